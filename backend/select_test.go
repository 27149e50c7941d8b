package backend

import (
	"testing"

	"github.com/wrun-project/wrun/ssa"
)

func TestTestedStopsInALongChain(t *testing.T) {
	f := new(ssa.Func)
	f.Reset()
	chain := []ssa.Value{f.Emit(0, ssa.Inst{Op: ssa.Param, Type: ssa.I32})}
	for i := range 100 {
		chain = append(chain, f.Emit(0, ssa.Inst{Op: ssa.Eq, Type: ssa.I32, Args: [3]ssa.Value{chain[i], f.Const(ssa.I32, 0)}}))
	}
	f.Emit(0, ssa.Inst{Op: ssa.Return})
	f.OrderBlocks()
	s := Selector{Func: f, values: make([]selection, len(f.Insts))}
	s.countUses()
	for i, v := range chain {
		steps := min(i, maxNegations)
		if got, negated, _ := s.Tested(v); got != chain[i-steps] || negated != (steps%2 == 1) {
			t.Fatalf("link %d leads to v%d, negated %v", i, got, negated)
		}
	}
}
