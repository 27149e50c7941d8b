package interp

import (
	"slices"

	"github.com/wrun-project/wrun/ssa"
)

// The classes of slots, in their order within a frame. Slots of references hold nothing
// else and start out null, so one stack map serves a whole function.
const (
	refClass = iota
	wordClass
	vectorClass
	numClasses
)

var slotSizes = [numClasses]uint32{8, 8, 16}

func classOf(t ssa.Type) int {
	switch t {
	case ssa.Ref:
		return refClass
	case ssa.V128:
		return vectorClass
	}
	return wordClass
}

type slots struct {
	count, start [numClasses]uint32
	free         [numClasses][]uint32
	size         uint32 // of the frame
}

// assignSlots gives a slot of its own to each variable and to each value that leaves its
// block. The other values pass theirs on after their last use.
func (g *Generator) assignSlots() {
	s := &g.slots
	for class := range numClasses {
		s.count[class], s.free[class] = 0, s.free[class][:0]
	}
	for i := range slices.Backward(g.steps) {
		next := &g.steps[i]
		for _, v := range [...]ssa.Value{next.x, next.y, next.z} {
			if g.needsSlot(v) {
				g.occupy(v)
				g.release(v, uint32(i+1))
			}
		}
		if next.result != 0 {
			g.occupy(next.result)
			g.release(next.result, 0)
		}
	}
	s.size = firstFreeSlot
	for class := range numClasses {
		s.start[class] = s.size
		s.size += s.count[class] * slotSizes[class]
	}
}

func (g *Generator) needsSlot(v ssa.Value) bool {
	return v != 0 && (g.isVariable(v) || !g.inst(v).Op.Is(ssa.Unplaced))
}

func (g *Generator) holder(v ssa.Value) ssa.Value {
	if home := g.values[v].home; home != 0 {
		return home
	}
	return v
}

func (g *Generator) isTemporary(v ssa.Value) bool {
	return !g.isVariable(g.holder(v)) && !g.values[v].leavesBlock
}

func (g *Generator) occupy(v ssa.Value) {
	known, class := &g.values[g.holder(v)], classOf(g.typeOf(v))
	switch free := g.slots.free[class]; {
	case known.slot != 0:
	case len(free) > 0 && g.isTemporary(v):
		known.slot, g.slots.free[class] = free[len(free)-1], free[:len(free)-1]
	default:
		g.slots.count[class]++
		known.slot = g.slots.count[class]
	}
}

// release frees a value's slot if its last use is the given one.
func (g *Generator) release(v ssa.Value, use uint32) {
	if known := &g.values[v]; known.lastUse == use && g.isTemporary(v) {
		class := classOf(g.typeOf(v))
		g.slots.free[class] = append(g.slots.free[class], known.slot)
		known.lastUse = ^uint32(0) // a step may read it twice
	}
}

// offset returns where a value that has a slot lies in the frame.
func (g *Generator) offset(v ssa.Value) uint32 {
	class := classOf(g.typeOf(v))
	return g.slots.start[class] + (g.values[g.holder(v)].slot-1)*slotSizes[class]
}
