package frontend_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// TestText compares the SSA of the exported functions of each testdata/NAME.wat with
// NAME.ssa. The first line of the module may name "optimize", "fuel" and "nans".
func TestText(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.wat")
	if len(paths) == 0 {
		t.Fatal("testdata is empty")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			testkit.Golden(t, strings.TrimSuffix(path, "wat")+"ssa", translateFile(t, path))
		})
	}
}

func parse(t testing.TB, name, src string) *wasm.Module {
	binary, _, err := text.Compile(name, []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	module, err := wasm.Decode(binary, wasm.AllFeatures)
	if err != nil {
		t.Fatal(err)
	}
	return module
}

func translateFile(t *testing.T, path string) string {
	src := string(testkit.ReadFile(t, path))
	firstLine, _, _ := strings.Cut(src, "\n")
	has := func(word string) bool { return slices.Contains(strings.Fields(firstLine), word) }
	module := parse(t, path, src)
	layout := abi.NewLayout(module)
	m := frontend.NewModule(module, layout, frontend.Options{Fuel: has("fuel"), CanonicalNaNs: has("nans")})
	var p pipeline
	var parts []string
	for _, export := range module.Exports {
		if export.Kind != wasm.ExternFunc {
			continue
		}
		if has("optimize") {
			p.promoted(m, export.Index)
		} else {
			p.quick(m, export.Index)
		}
		if err := p.f.Verify(); err != nil {
			t.Errorf("%s: %v", export.Name, err)
		}
		parts = append(parts, fmt.Sprintf("func %s\n%v", export.Name, &p.f))
	}
	return fieldNames(layout).Replace(strings.Join(parts, "\n"))
}

// fieldNames puts names for offsets, so that the text does not depend on the layout.
func fieldNames(layout *abi.Layout) *strings.Replacer {
	var pairs []string
	name := func(base string, offset int32, name string) {
		pairs = append(pairs, fmt.Sprintf("[%s%d]", base, offset), "["+base+"."+name+"]")
	}
	name("context", abi.ContextMemory+abi.MemoryLength, "length")
	name("context", abi.ContextTypeIDs, "type_ids")
	name("context", abi.ContextTypeTable, "type_table")
	name("context", abi.ContextHeap, "heap")
	for kind, offsets := range map[string][]int32{
		"global": layout.Globals, "memory": layout.Memories, "table": layout.Tables, "tag": layout.Tags,
	} {
		for i, offset := range offsets {
			name("context", offset, fmt.Sprint(kind, i))
		}
	}
	for i, offset := range layout.Funcs {
		name("context", offset+abi.FuncRefCode, fmt.Sprintf("f%d.code", i))
		name("context", offset+abi.FuncRefContext, fmt.Sprintf("f%d.context", i))
	}
	name("thread", abi.ThreadFuel, "fuel")
	for word := range int32(16) {
		name("thread", abi.ThreadValues+8*word, fmt.Sprint("word", word))
	}
	return strings.NewReplacer(pairs...)
}
