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
		return kindsWritten(&g.f.Insts[write.inst]).has(at.class.Kind()) && !g.sets.isPrivate(at.base)
	case to.class != at.class:
		return false
	case to.base == at.base:
		return to.root != at.root || to.start-at.start < uint32(at.size) || at.start-to.start < uint32(to.size)
	default:
		bothNew := g.f.Insts[to.base].Op == ssa.Alloc && g.f.Insts[at.base].Op == ssa.Alloc
		return !bothNew && !g.sets.areApart(to.base, at.base)
	}
}

// kindSet has a bit for each ssa.ClassKind.
type kindSet uint8

func (s kindSet) has(kind ssa.ClassKind) bool { return s>>kind&1 != 0 }

// kindsWritten returns what an instruction that is no plain store may change.
func kindsWritten(in *ssa.Inst) kindSet {
	switch {
	case in.Op == ssa.Request && in.Class.Kind() == ssa.Immutable:
		return 0
	case in.Op.Is(ssa.Atomic):
		return 1 << ssa.LinearMemory
	case in.Op == ssa.Move || in.Op == ssa.Fill:
		return 1 << in.Class.Kind()
	}
	return ^kindSet(1 << ssa.Immutable)
}
