package text

import (
	"fmt"
	"strings"

	"github.com/wrun-project/wrun/wasm"
)

// Print returns a module as text that [Compile] turns into an equivalent module.
// It is all ASCII, with each field and each instruction of a function on a line
// of its own. The names of the module and its functions and its branch hints are
// kept; other names and custom sections are not.
func Print(m *wasm.Module) []byte {
	p := newPrinter(m)
	p.printf("(module")
	if name := m.Name(); name != "" {
		p.printf(" %s", formatID(name))
	}
	p.printf("\n")
	p.margin = indentation
	p.types()
	for _, in := range m.Imports {
		p.field("(import %s %s (%s))", quote(in.Module), quote(in.Name), p.description(in.Kind, in.Index))
	}
	p.definitions()
	for _, e := range m.Exports {
		p.field("(export %s (%s %s))", quote(e.Name), externKeywords[e.Kind], p.reference(e.Kind, e.Index))
	}
	if m.HasStart {
		p.field("(start %s)", p.reference(wasm.ExternFunc, m.Start))
	}
	for i := range m.Elements {
		p.field("(elem (;%d;)%s)", i, p.elements(&m.Elements[i]))
	}
	for i := m.ImportedFuncs; i < uint32(len(m.Funcs)); i++ {
		p.function(i)
	}
	for i, d := range m.Datas {
		p.field("(data (;%d;)%s %s)", i, p.destination(d.Mode, "memory", d.Memory, m.At(d.Offset)), quote(string(m.At(d.Contents))))
	}
	p.printf(")\n")
	return p.out
}

const indentation = "  "

type printer struct {
	m      *wasm.Module
	out    []byte
	margin string            // what precedes a field
	ids    map[uint32]string // of the functions that have one
}

// maxIDLength keeps the text in proportion to the module, given that an
// identifier is repeated at every call.
const maxIDLength = 200

// newPrinter makes a function's name its identifier, unless that is taken or too long.
func newPrinter(m *wasm.Module) *printer {
	p, taken := &printer{m: m, ids: map[uint32]string{}}, map[string]bool{"": true}
	for i := range uint32(len(m.Funcs)) {
		if name := m.FuncName(i); !taken[name] && len(name) <= maxIDLength {
			p.ids[i], taken[name] = formatID(name), true
		}
	}
	return p
}

func (p *printer) printf(format string, args ...any) { p.out = fmt.Appendf(p.out, format, args...) }

func (p *printer) field(format string, args ...any) { p.printf(p.margin+format+"\n", args...) }

func formatID(name string) string {
	for i := range len(name) {
		if !isIDChar[name[i]] {
			return "$" + quote(name)
		}
	}
	return "$" + name
}

func (p *printer) reference(kind wasm.ExternKind, index uint32) string {
	if id, ok := p.ids[index]; ok && kind == wasm.ExternFunc {
		return id
	}
	return fmt.Sprint(index)
}

func (p *printer) types() {
	groups := p.m.RecGroups
	for i := uint32(0); i < uint32(len(p.m.Types)); {
		if len(groups) == 0 || groups[0].First != i {
			p.field("(type (;%d;) %s)", i, formatSubtype(&p.m.Types[i]))
			i++
			continue
		}
		p.field("(rec")
		for end := i + groups[0].Size; i < end; i++ {
			p.field(indentation+"(type (;%d;) %s)", i, formatSubtype(&p.m.Types[i]))
		}
		p.field(")")
		groups = groups[1:]
	}
}

func formatSubtype(t *wasm.DefType) string {
	switch {
	case t.Final && t.Super == 0:
		return formatComposite(t)
	case t.Final:
		return fmt.Sprintf("(sub final %v %s)", t.Super, formatComposite(t))
	case t.Super != 0:
		return fmt.Sprintf("(sub %v %s)", t.Super, formatComposite(t))
	}
	return fmt.Sprintf("(sub %s)", formatComposite(t))
}

func formatComposite(t *wasm.DefType) string {
	switch t.Kind {
	case wasm.HeapFunc:
		return "(func" + formatSignature(t.FuncType) + ")"
	case wasm.HeapArray:
		return "(array " + formatMutable(t.Fields[0]) + ")"
	}
	var fields strings.Builder
	for _, f := range t.Fields {
		fields.WriteString(" (field " + formatMutable(f) + ")")
	}
	return "(struct" + fields.String() + ")"
}

func formatMutable(f wasm.Field) string {
	if f.Mutable {
		return "(mut " + f.Type.String() + ")"
	}
	return f.Type.String()
}

func formatSignature(f wasm.FuncType) string {
	return formatTypes(" (param", f.Params) + formatTypes(" (result", f.Results)
}

// formatTypes returns a group of types, or nothing if there are none.
func formatTypes(opening string, types []wasm.ValType) string {
	if len(types) == 0 {
		return ""
	}
	group := []byte(opening)
	for _, t := range types {
		group = append(append(group, ' '), t.String()...)
	}
	return string(append(group, ')'))
}

func formatLimits(l wasm.Limits) string {
	s := fmt.Sprint(l.Min)
	if l.Is64 {
		s = "i64 " + s
	}
	if l.HasMax {
		s += fmt.Sprint(" ", l.Max)
	}
	return s
}

func formatMemoryType(t wasm.MemoryType) string {
	s := formatLimits(t.Limits)
	if t.Shared {
		s += " shared"
	}
	if t.PageSizeLog2 != wasm.DefaultPageSizeLog2 {
		s += fmt.Sprintf(" (pagesize %d)", t.PageSize())
	}
	return s
}

// description returns what an import and a definition have in common: the
// keyword, the index and the type.
func (p *printer) description(kind wasm.ExternKind, index uint32) string {
	var binding, externType string
	switch m := p.m; kind {
	case wasm.ExternFunc:
		if id, ok := p.ids[index]; ok {
			binding = " " + id
		} else if name := m.FuncName(index); name != "" {
			binding = " (@name " + quote(name) + ")"
		}
		externType = p.typeUse(m.Funcs[index].Type)
	case wasm.ExternTable:
		externType = formatLimits(m.Tables[index].Limits) + " " + m.Tables[index].Elem.String()
	case wasm.ExternMemory:
		externType = formatMemoryType(m.Memories[index])
	case wasm.ExternGlobal:
		externType = formatMutable(wasm.Field(m.Globals[index].GlobalType))
	case wasm.ExternTag:
		externType = p.typeUse(m.Tags[index].Type)
	}
	return fmt.Sprintf("%s%s (;%d;) %s", externKeywords[kind], binding, index, externType)
}

func (p *printer) typeUse(index uint32) string {
	return fmt.Sprintf("(type %d)%s", index, formatSignature(p.m.Types[index].FuncType))
}

// definitions prints the tables, memories, tags and globals that are not imported.
func (p *printer) definitions() {
	m := p.m
	for i := m.ImportedTables; i < uint32(len(m.Tables)); i++ {
		p.field("(%s%s)", p.description(wasm.ExternTable, i), p.constant(m.Tables[i].Init))
	}
	for i := m.ImportedMemories; i < uint32(len(m.Memories)); i++ {
		p.field("(%s)", p.description(wasm.ExternMemory, i))
	}
	for i := m.ImportedTags; i < uint32(len(m.Tags)); i++ {
		p.field("(%s)", p.description(wasm.ExternTag, i))
	}
	for i := m.ImportedGlobals; i < uint32(len(m.Globals)); i++ {
		p.field("(%s%s)", p.description(wasm.ExternGlobal, i), p.constant(m.Globals[i].Init))
	}
}

func (p *printer) destination(mode wasm.SegmentMode, keyword string, target uint32, offset wasm.ConstExpr) string {
	switch mode {
	case wasm.Active:
		return fmt.Sprintf(" (%s %d) (offset%s)", keyword, target, p.constant(offset))
	case wasm.Declarative:
		return " declare"
	}
	return ""
}

func (p *printer) elements(e *wasm.Element) []byte {
	out := []byte(p.destination(e.Mode, "table", e.Table, e.Offset))
	if len(e.Exprs) == 0 && e.Type == wasm.FuncRef.NonNull() {
		out = append(out, " func"...)
	} else {
		out = fmt.Append(out, " ", e.Type)
	}
	for _, index := range e.Funcs {
		out = append(append(out, ' '), p.reference(wasm.ExternFunc, index)...)
	}
	for _, expr := range e.Exprs {
		out = fmt.Appendf(out, " (item%s)", p.constant(expr))
	}
	return out
}
