package egraph

import (
	"slices"

	"github.com/wrun-project/wrun/ssa"
)

// dropOverwrittenStores removes a store to a global that the next effect overwrites. Go
// guests adjust their stack pointer twice at each return. Anything between that may trap,
// or that loads, keeps it.
func dropOverwrittenStores(f *ssa.Func) {
	for b := range f.Blocks {
		block, last, dropped := &f.Blocks[b], -1, false
		for i, v := range block.Insts {
			switch in := &f.Insts[v]; {
			case in.Op == ssa.Store && in.Class.Kind() == ssa.GlobalCell:
				if last >= 0 {
					if old := &f.Insts[block.Insts[last]]; old.Imm == in.Imm && old.Args[0] == in.Args[0] && f.AccessBytes(old) == f.AccessBytes(in) {
						block.Insts[last], dropped = 0, true
					}
				}
				last = i
			case !in.Op.Is(ssa.Pure):
				last = -1
			}
		}
		if dropped {
			block.Insts = slices.DeleteFunc(block.Insts, func(v ssa.Value) bool { return v == 0 })
		}
	}
}
