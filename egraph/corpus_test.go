package egraph_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/wrun-project/wrun/egraph"
	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// pipeline is the optimizer with the steps that come before it.
type pipeline struct {
	module     *wasm.Module
	front      *frontend.Module
	translator frontend.Translator
	promoter   ssa.Promoter
	optimizer  egraph.Optimizer
	f          ssa.Func
}

func (p *pipeline) load(t testing.TB, binary []byte, off mechanism.Set) {
	var err error
	if p.module, err = wasm.Decode(binary, wasm.AllFeatures); err != nil {
		t.Fatal(err)
	}
	p.front = frontend.NewModule(p.module, abi.NewLayout(p.module), frontend.Options{Off: off})
}

func (p *pipeline) translate(index uint32) {
	p.translator.Function(p.front, &p.f, index, true)
	p.promoter.Run(&p.f)
}

// optimize checks the function after each pass, and what Run promises after the last.
func (p *pipeline) optimize(t testing.TB, index uint32, off mechanism.Set) {
	p.translate(index)
	p.optimizer.Run(&p.f, off, func(pass string) {
		if err := p.f.Verify(); err != nil {
			t.Fatalf("function %d, after %s: %v", index, pass, err)
		}
	})
	if problem := findLeftovers(&p.f); problem != "" {
		t.Fatalf("function %d has %s:\n%v", index, problem, &p.f)
	}
}

func (p *pipeline) optimizeAll(t testing.TB, binary []byte, off mechanism.Set) {
	p.load(t, binary, off)
	for index := range uint32(len(p.module.Funcs)) {
		p.optimize(t, index, off)
	}
}

func findLeftovers(f *ssa.Func) string {
	f.OrderBlocks()
	var placed []ssa.Value
	for _, b := range f.Flow.Order {
		placed = append(append(placed, f.Blocks[b].Phis...), f.Blocks[b].Insts...)
	}
	used, constants := make([]bool, len(f.Insts)), map[ssa.Inst]ssa.Value{}
	for _, v := range placed {
		for _, arg := range f.Args(v) {
			used[arg] = true
			if in := f.Insts[arg]; in.Op == ssa.Const {
				if other := constants[in]; other != 0 && other != arg {
					return "one constant twice"
				}
				constants[in] = arg
			}
		}
	}
	for _, v := range placed {
		if !used[v] && !f.Insts[v].HasEffect() {
			return "a dead " + f.Insts[v].Op.String()
		}
	}
	return ""
}

func TestCorpus(t *testing.T) {
	var p pipeline
	for _, path := range testkit.Modules(t) {
		t.Run(filepath.Base(path), func(t *testing.T) { p.optimizeAll(t, testkit.ReadFile(t, path), 0) })
	}
}

func BenchmarkCorpus(b *testing.B) {
	for _, path := range testkit.Modules(b) {
		b.Run(filepath.Base(path), func(b *testing.B) { benchmark(b, testkit.ReadFile(b, path)) })
	}
}

// benchmark reports the optimizer's own rate. The time for each operation includes the front end.
func benchmark(b *testing.B, binary []byte) {
	var p pipeline
	var size int
	var spent time.Duration
	p.load(b, binary, 0)
	for b.Loop() {
		for index := range uint32(len(p.module.Funcs)) {
			p.translate(index)
			start := time.Now()
			p.optimizer.Run(&p.f, 0, nil)
			size, spent = size+len(p.module.Funcs[index].Body), spent+time.Since(start)
		}
	}
	b.ReportMetric(float64(size)/1e6/spent.Seconds(), "MB/s")
}
