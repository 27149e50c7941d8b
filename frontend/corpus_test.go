package frontend_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

func decodeFile(t testing.TB, path string) (*wasm.Module, *frontend.Module) {
	binary, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	module, err := wasm.Decode(binary, wasm.AllFeatures)
	if err != nil {
		t.Fatal(err)
	}
	return module, frontend.NewModule(module, abi.NewLayout(module), frontend.Options{})
}

// pipeline is the front end with the steps that follow it in each tier.
type pipeline struct {
	translator frontend.Translator
	promoter   ssa.Promoter
	f          ssa.Func
}

func (p *pipeline) quick(m *frontend.Module, index uint32) {
	p.translator.Function(m, &p.f, index, false)
	frontend.ExpandAllocations(&p.f, false)
}

func (p *pipeline) optimizing(m *frontend.Module, index uint32) {
	p.translator.Function(m, &p.f, index, true)
}

func (p *pipeline) promoted(m *frontend.Module, index uint32) {
	p.optimizing(m, index)
	p.promoter.Run(&p.f)
}

var modes = []struct {
	name string
	run  func(*pipeline, *frontend.Module, uint32)
}{{"quick", (*pipeline).quick}, {"optimizing", (*pipeline).optimizing}, {"promoted", (*pipeline).promoted}}

func TestCorpus(t *testing.T) {
	var p pipeline
	for _, path := range testkit.Modules(t) {
		module, m := decodeFile(t, path)
		for index := range uint32(len(module.Funcs)) {
			for _, mode := range modes {
				mode.run(&p, m, index)
				if err := p.f.Verify(); err != nil {
					t.Fatalf("%s: function %d, %s: %v", path, index, mode.name, err)
				}
			}
			if len(p.f.Vars) > 0 {
				t.Errorf("%s: function %d keeps %d variables", path, index, len(p.f.Vars))
			}
		}
	}
}

func BenchmarkCorpus(b *testing.B) {
	var p pipeline
	for _, path := range testkit.Modules(b) {
		module, m := decodeFile(b, path)
		size := 0
		for i := range module.Funcs {
			size += len(module.Funcs[i].Body)
		}
		for _, mode := range modes {
			b.Run(filepath.Base(path)+"/"+mode.name, func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					for index := range uint32(len(module.Funcs)) {
						mode.run(&p, m, index)
					}
				}
			})
		}
	}
}
