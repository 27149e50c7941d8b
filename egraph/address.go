package egraph

import (
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// foldAddress moves the constant part of an access's index into its offset.
//
// An I32 sum wraps and an offset does not: with p = -4, p+8 is address 4, but p with
// offset 8 is out of bounds. So p must be known to be small enough.
func (g *graph) foldAddress(v ssa.Value) {
	in := &g.f.Insts[v]
	if in.Args[1] == 0 || g.off.Has(mechanism.Rules) {
		return
	}
	index, offset := &g.f.Insts[in.Args[1]], int64(in.Offset())
	var rest ssa.Value
	c := index.Imm
	if index.Op != ssa.Const {
		if index.Op != ssa.Add {
			return
		}
		var isConstant bool
		rest = index.Args[0]
		if c, isConstant = g.integer(index.Args[1]); !isConstant || g.rangeOf(rest).high > index.Type.Ones()-c {
			return
		}
	}
	if c <= math.MaxInt32 && offset+int64(c) <= math.MaxInt32 {
		in.Args[1], in.Imm = rest, uint64(offset+int64(c))
	}
}

// isGuarded reports whether an access relies on the guard of the one memory whose
// bounds are tracked.
func (g *graph) isGuarded(in *ssa.Inst) bool {
	if in.Trap != abi.TrapMemoryBounds || in.Class.Kind() != ssa.LinearMemory || in.Offset() < 0 {
		return false
	}
	if g.memory.base == 0 {
		g.memory.base = in.Args[0]
	}
	return in.Args[0] == g.memory.base
}

// checkAccess learns from an access that does not trap, and returns when an earlier one
// proved that it cannot, or zero. A memory never shrinks.
func (g *graph) checkAccess(v ssa.Value) (provenAt uint32) {
	in := &g.f.Insts[v]
	if in.Trap == abi.NoTrap || g.off.Has(mechanism.Predicates) {
		return 0
	}
	if g.typeOf(in.Args[0]) == ssa.Ref {
		g.assumeNonZero(in.Args[0])
	}
	if !g.isGuarded(in) {
		return 0
	}
	index, end := in.Args[1], uint32(in.Offset())+g.f.AccessBytes(in)
	if prior := &g.facts[g.nodes[index].fact]; prior.reach >= end {
		return prior.reachedAt
	}
	var r interval
	if index != 0 {
		// An I32 index belongs to a memory of at most 4 GiB.
		if r = g.rangeOf(index); g.typeOf(index) == ssa.I32 {
			r.high = min(r.high, 1<<32-uint64(end))
		}
	}
	about := g.learn(index, r)
	about.reach, about.reachedAt = end, g.clock
	return 0
}

// restoreTraps undoes the proofs that loads are in bounds, once they have served to remove
// the dead ones. A back end may reorder loads, and so put one before its proof.
func (g *graph) restoreTraps() {
	if g.memory.base == 0 {
		return
	}
	for i := range g.f.Insts {
		if in := &g.f.Insts[i]; in.Class.Kind() == ssa.LinearMemory && in.Op.Is(ssa.Loads) {
			in.Trap = abi.TrapMemoryBounds
		}
	}
}

// narrowStore drops the operations that only change bits which a store leaves out.
func (g *graph) narrowStore(v ssa.Value) {
	const maxSteps = 3
	in := &g.f.Insts[v]
	if !g.typeOf(in.Args[2]).IsInt() || g.off.Has(mechanism.Rules) {
		return
	}
	bytes := g.f.AccessBytes(in)
	for range maxSteps {
		x := &g.f.Insts[in.Args[2]]
		if g.bytesKept(x) < bytes {
			break
		}
		in.Args[2] = x.Args[0]
	}
	if bytes == 4 {
		if in.Op = ssa.Store32; g.typeOf(in.Args[2]) == ssa.I32 {
			in.Op = ssa.Store
		}
	}
}

// bytesKept returns how many low bytes of its first operand an instruction passes on.
func (g *graph) bytesKept(in *ssa.Inst) uint32 {
	switch in.Op {
	case ssa.Extend8S:
		return 1
	case ssa.Extend16S:
		return 2
	case ssa.Extend32S, ssa.ExtendS, ssa.ExtendU, ssa.Wrap:
		return 4
	case ssa.And:
		if mask, ok := g.integer(in.Args[1]); ok {
			return uint32(log2(^mask&(mask+1)|1) / 8)
		}
	}
	return 0
}
