package egraph

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// location is the bytes that a load or store touches.
type location struct {
	base, index ssa.Value
	offset      int32
	// The access starts at root + start, modulo 2^32, where root is the index
	// without its constant part.
	root  ssa.Value
	start uint32
	class ssa.Class
	size  uint16
}

func (g *graph) locate(in *ssa.Inst) location {
	at := location{
		base: in.Args[0], index: in.Args[1], offset: in.Offset(),
		root: in.Args[1], start: uint32(in.Offset()), class: in.Class, size: uint16(g.f.AccessBytes(in)),
	}
	const maxSums = 4
	for range maxSums {
		sum := &g.f.Insts[at.root]
		if sum.Op != ssa.Add || g.f.Insts[sum.Args[1]].Op != ssa.Const {
			break
		}
		at.root, at.start = sum.Args[0], at.start+uint32(g.f.Insts[sum.Args[1]].Imm)
	}
	if c, ok := g.integer(at.root); ok {
		at.root, at.start = 0, at.start+uint32(c)
	}
	return at
}

// mayChange is the one alias query: whether a write may change a location. It tries
// classes, then byte ranges from a common base, then the sets of references.
//
// Ranges are compared modulo 2^32, so the answer holds whether or not a sum wraps.
func (g *graph) mayChange(write *version, at *location) bool {
	switch to := &write.at; {
	case g.off.Has(mechanism.Alias):
		return true
	case to.size == 0:
		return g.writesOf(&g.f.Insts[write.inst]).Has(at.class) && !g.sets.isPrivate(at.base)
	case to.class != at.class:
		return false
	case to.base == at.base:
		return to.root != at.root || to.start-at.start < uint32(at.size) || at.start-to.start < uint32(to.size)
	default:
		bothNew := g.f.Insts[to.base].Op == ssa.Alloc && g.f.Insts[at.base].Op == ssa.Alloc
		return !bothNew && !g.sets.areApart(to.base, at.base)
	}
}

// writesOf returns what an instruction that is no plain store may change.
func (g *graph) writesOf(in *ssa.Inst) ssa.Writes {
	switch {
	case in.Op == ssa.Call && in.Imm < uint64(len(g.f.Callees)) && !g.off.Has(mechanism.Summaries):
		return g.f.Callees[in.Imm]
	case in.Op == ssa.Request && in.Class.Kind() == ssa.Immutable:
		return ssa.Writes{}
	case in.Op.Is(ssa.Atomic):
		return ssa.Writes{Kinds: 1 << ssa.LinearMemory}
	case in.Op == ssa.Move || in.Op == ssa.Fill:
		return ssa.Writes{Kinds: 1 << in.Class.Kind()}
	}
	return ssa.WritesAll
}
