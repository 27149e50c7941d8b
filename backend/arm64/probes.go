package arm64

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// probeRemover clears the Trap of each store that cannot fault, which then needs no probe
// and may join a pair. A memory never shrinks, so a store is safe if it ends within the
// memory's first size, or no later than an access from the same index that dominates it.
//
//	load [memory+v1+8]
//	store [memory+v1+4]    <- safe
//	store [memory+v1+12]   <- not
//
// It requires dominators. Selection may delay a load, but never past a store.
type probeRemover struct {
	proofs []proof // by index, or none
}

// proof records that the bytes up to end from an index were in bounds, by the end of a block.
type proof struct {
	base  ssa.Value
	block ssa.BlockID
	end   uint32
}

func (r *probeRemover) run(f *ssa.Func) {
	r.proofs = reuse.Zeroed(r.proofs, len(f.Insts))
	for _, b := range f.Flow.Order {
		for _, v := range f.Blocks[b].Insts {
			in := &f.Insts[v]
			if in.Trap != abi.TrapMemoryBounds || !in.Op.Is(ssa.Loads|ssa.Stores) || in.Offset() < 0 {
				continue
			}
			base, index, end := in.Args[0], in.Args[1], uint32(in.Offset())+f.AccessBytes(in)
			known := &r.proofs[index]
			proven := known.base == base && known.end >= end && f.Flow.Dominates(known.block, b)
			if !proven && (index != 0 || base != ssa.TheContext || uint64(end) > f.MinMemory) {
				*known = proof{base, b, end}
			} else if in.Op.Is(ssa.Stores) {
				in.Trap = abi.NoTrap
			}
		}
	}
}
