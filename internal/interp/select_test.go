package interp

import (
	"testing"

	"github.com/wrun-project/wrun/ssa"
)

func TestChainsAreWalkedOnce(t *testing.T) {
	g := Generator{f: new(ssa.Func)}
	g.f.Reset()
	chain := []ssa.Value{g.f.Emit(0, ssa.Inst{Op: ssa.Param, Type: ssa.I32})}
	for i := range 10 {
		chain = append(chain, g.f.Emit(0, ssa.Inst{Op: ssa.Bitcast, Type: []ssa.Type{ssa.F32, ssa.I32}[i%2], Args: [3]ssa.Value{chain[i]}}))
	}
	g.origin(chain[10])
	for _, link := range chain[1:] {
		if got := g.inst(link).Args[0]; got != chain[0] {
			t.Errorf("v%d still leads to v%d", link, got)
		}
	}
}
