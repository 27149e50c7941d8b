package egraph_test

import (
	"path/filepath"
	"testing"

	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

func TestSpecSuite(t *testing.T) {
	dir, names := testkit.SpecSuite(t)
	var p pipeline
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			for _, binary := range modules(t, filepath.Join(dir, name)) {
				p.optimizeAll(t, binary, 0)
			}
		})
	}
}

func assemble(t testing.TB, m *generate.Module) []byte {
	binary, _, err := text.Compile("generated", m.Text())
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

// TestMechanismsOff checks the IR of generated modules under many sets of mechanisms.
func TestMechanismsOff(t *testing.T) {
	var p pipeline
	for seed := range uint64(2 * mechanism.Escape) {
		m := generate.New(seed, generate.Config{Features: wasm.AllFeatures, Size: 200})
		p.optimizeAll(t, assemble(t, m), mechanism.Set(seed))
	}
}

// TestGrowth checks that no shape of function makes the optimizer's output outgrow its input.
func TestGrowth(t *testing.T) {
	for _, shape := range generate.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			var p pipeline
			p.load(t, assemble(t, shape.Module(shape.Limit/10)), 0)
			index := uint32(len(p.module.Funcs) - 1)
			p.translate(index)
			before := len(p.f.Insts)
			if p.optimize(t, index, 0); len(p.f.Insts) > 2*before {
				t.Errorf("%d instructions became %d", before, len(p.f.Insts))
			}
		})
	}
}

// BenchmarkScale shows whether ten times the size takes much more than ten times as long.
func BenchmarkScale(b *testing.B) {
	for _, shape := range generate.Shapes {
		for name, size := range map[string]int{"tenth": shape.Limit / 10, "whole": shape.Limit} {
			b.Run(shape.Name+"/"+name, func(b *testing.B) { benchmark(b, assemble(b, shape.Module(size))) })
		}
	}
}
