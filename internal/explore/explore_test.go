package explore

import (
	"bufio"
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

func exploreAll(t *testing.T, source []byte, options compiler.Options) (functions []*Function) {
	binary, _, err := text.Compile("test.wat", source)
	if err != nil {
		t.Fatal(err)
	}
	module, err := wasm.Decode(binary, wasm.AllFeatures)
	if err != nil {
		t.Fatal(err)
	}
	e, err := New(module, options)
	if err != nil {
		t.Fatal(err)
	}
	indices, err := e.Find("")
	if err != nil {
		t.Fatal(err)
	}
	for _, index := range indices {
		f, err := e.Function(index)
		if err != nil {
			t.Fatal(err)
		}
		functions = append(functions, f)
	}
	return functions
}

// The subtraction is inlined, and the multiplication rewritten as a shift.
func TestStagesShareOrigins(t *testing.T) {
	f := exploreAll(t, []byte(`(module
	  (func (param i32 i32) (result i32) (i32.mul (call $less (local.get 0) (local.get 1)) (i32.const 64)))
	  (func $less (param i32 i32) (result i32) (i32.sub (local.get 0) (local.get 1))))`), compiler.Options{})[0]
	for _, texts := range [][3]string{{"i32.sub", "sub.i32", "sub"}, {"i32.mul", "shl.i32", "6"}} {
		origin := 0
		for i, stage := range []Stage{f.Wasm, f.Passes[len(f.Passes)-1], f.Code} {
			at := slices.IndexFunc(stage.Lines, func(line Line) bool {
				return strings.Contains(line.Text, texts[i]) && (i == 0 || line.Origin == origin)
			})
			if at < 0 || stage.Lines[at].Origin <= 0 {
				t.Fatalf("%s has no %q from offset %d: %v", stage.Name, texts[i], origin, stage.Lines)
			}
			origin = stage.Lines[at].Origin
		}
	}
}

func TestPageEscapesNames(t *testing.T) {
	const name = `"'></template><img src=x>&%s`
	var out strings.Builder
	w := bufio.NewWriter(&out)
	page := NewPage(w, name)
	for _, f := range exploreAll(t, []byte(`(module (func (@name "\"'></template><img src=x>&%s") (call 0) (call 0)))`), compiler.Options{}) {
		page.Add(f)
	}
	page.Close()
	w.Flush()
	if got := out.String(); strings.Contains(got, "<img") || strings.Count(got, "</template>") != 1 || !strings.Contains(got, "&lt;img src=x&gt;&amp;%s") {
		t.Errorf("the name is not escaped in:\n%s", got)
	}
}

func TestAllGeneratedCodeDecodes(t *testing.T) {
	for seed := range uint64(100) {
		module := generate.New(seed, generate.Config{Features: wasm.AllFeatures, Size: 300})
		options := compiler.Options{Target: []string{"amd64", "arm64"}[seed%2], BaselineCPU: seed%3 == 1, NoAVX512: seed%3 == 2}
		for _, f := range exploreAll(t, module.Text(), options) {
			for _, line := range f.Code.Lines {
				if strings.Contains(line.Text, ".byte") {
					t.Fatalf("seed %d: %s: %v is no instruction", seed, f.Title, line)
				}
			}
		}
	}
}
