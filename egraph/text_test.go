package egraph_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/wasm/text"
)

// layoutOffset matches the offsets that change with package abi.
var layoutOffset = regexp.MustCompile(`(context|thread)-\d+`)

// scripts runs a subtest for each script in testdata.
func scripts(t *testing.T, test func(t *testing.T, name, path string)) {
	paths, err := filepath.Glob("testdata/*.wast")
	if err != nil || len(paths) == 0 {
		t.Fatal("found no scripts: ", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".wast")
		t.Run(name, func(t *testing.T) { test(t, name, path) })
	}
}

// modules returns the modules that a script instantiates.
func modules(t *testing.T, path string) (binaries [][]byte) {
	commands, err := text.ParseScript(path, testkit.ReadFile(t, path))
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range commands {
		if command.Kind == text.DefineAndInstantiate {
			binary, _, err := command.Module.Compile()
			if err != nil {
				t.Fatal(err)
			}
			binaries = append(binaries, binary)
		}
	}
	return binaries
}

// TestText compares each exported function's SSA with NAME.ssa. If NAME is a mechanism,
// switching that off must change every function but those named keep_*.
func TestText(t *testing.T) {
	scripts(t, func(t *testing.T, name, path string) {
		var p pipeline
		var got strings.Builder
		p.load(t, modules(t, path)[0], mechanism.Inline)
		tested, err := mechanism.Parse([]string{name})
		for _, export := range p.module.Exports {
			p.optimize(t, export.Index, tested)
			without := p.f.String()
			p.optimize(t, export.Index, 0)
			with := p.f.String()
			if err == nil && (with == without) != strings.HasPrefix(export.Name, "keep_") {
				t.Errorf("%s with %s:\n%s\nand without:\n%s", export.Name, name, with, without)
			}
			fmt.Fprintf(&got, "; %s\n%s\n", export.Name, layoutOffset.ReplaceAllString(with, "$1-N"))
		}
		testkit.Golden(t, filepath.Join("testdata", name+".ssa"), got.String())
	})
}
