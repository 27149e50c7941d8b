package main

import (
	"cmp"
	"fmt"
	"io"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

func decodeFile(path string) (*wasm.Module, error) {
	source, err := load(path)
	if err != nil {
		return nil, err
	}
	return source.decode()
}

func validate(c console, paths []string) (verdict error) {
	if len(paths) == 0 {
		return usagef("there is no FILE to validate")
	}
	for _, path := range paths {
		if _, err := decodeFile(path); err != nil {
			printError(c.stderr, err)
			verdict = errReported
		} else if _, err := fmt.Fprintf(c.stdout, "%s: valid\n", wasm.Printable(path)); err != nil {
			return err
		}
	}
	return verdict
}

func inspect(c console, operands []string) error {
	if len(operands) != 1 {
		return usagef("inspect takes one FILE")
	}
	m, err := decodeFile(operands[0])
	if err != nil {
		return err
	}
	table := newTable(c.stdout)
	printSummary(table, m)
	printList(table, "Imports", m.Imports, func(in wasm.Import) (string, string) {
		return in.Module + "." + in.Name, externType(m, in.Kind, in.Index).String()
	})
	printList(table, "Exports", m.Exports, func(out wasm.Export) (string, string) {
		return out.Name, externType(m, out.Kind, out.Index).String()
	})
	printList(table, "Custom sections", m.Customs, func(section wasm.Custom) (string, string) {
		return section.Name, formatSize(uint64(len(section.Bytes)))
	})
	return table.Flush()
}

func printSummary(w io.Writer, m *wasm.Module) {
	if name := m.Name(); name != "" {
		fmt.Fprintf(w, "Name\t%s\n", wasm.Printable(name))
	}
	fmt.Fprintf(w, "Size\t%s\n", formatSize(uint64(len(m.Bytes))))
	fmt.Fprintf(w, "Features\t%s\n", cmp.Or(m.Used.String(), "WebAssembly 1.0 only"))
	fmt.Fprintf(w, "Functions\t%d defined, %d imported\n", len(m.Funcs)-int(m.ImportedFuncs), m.ImportedFuncs)
	for i := range m.Memories {
		fmt.Fprintf(w, "Storage\t%s\n", externType(m, wasm.ExternMemory, uint32(i)))
	}
	for i := range m.Tables {
		fmt.Fprintf(w, "Storage\t%s\n", externType(m, wasm.ExternTable, uint32(i)))
	}
	fmt.Fprintf(w, "Globals\t%d\n", len(m.Globals))
	fmt.Fprintf(w, "Segments\t%d data, %d element\n", len(m.Datas), len(m.Elements))
}

// printList keeps long names out of the table's columns, where one would pad every row to its width.
func printList[T any](w io.Writer, title string, items []T, describe func(T) (name, detail string)) {
	const widestAligned = 60
	if len(items) > 0 {
		fmt.Fprintf(w, "\n%s:\n", title)
	}
	for _, item := range items {
		name, detail := describe(item)
		separator := "\t"
		if name = wasm.Printable(name); len(name) > widestAligned {
			separator = "  "
		}
		fmt.Fprintf(w, "  %s%s%s\n", name, separator, detail)
	}
}

func externType(m *wasm.Module, kind wasm.ExternKind, index uint32) jit.ExternType {
	t := jit.ExternType{Kind: kind}
	switch kind {
	case wasm.ExternFunc:
		t.Func = m.FuncType(index).FuncType
	case wasm.ExternTag:
		t.Func = m.TagType(index).FuncType
	case wasm.ExternTable:
		t.Table = m.Tables[index].TableType
	case wasm.ExternMemory:
		t.Memory = m.Memories[index]
	case wasm.ExternGlobal:
		t.Global = m.Globals[index].GlobalType
	}
	return t
}
