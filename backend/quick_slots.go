package backend

import (
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// quickSlots gives homes to the quick tier's values. Those that end with their block take
// turns in slots. Any other keeps its own, since a loop may come back to its last use.
type quickSlots struct {
	// Every stack map lists the slots for references, so no number may share one.
	words, vectors, refs slotPool
	spilledRefs          []int32
}

type slotPool struct {
	slots []sharedSlot
	next  int // where the search for a free one goes on
	// restart is the position from which the search may start again. Making it wait in
	// proportion to the number of slots keeps the time linear.
	restart uint32
}

type sharedSlot struct {
	home  mir.Location
	until uint32 // the last position at which it is in use
}

func (q *quickSlots) resetSlots() {
	for _, pool := range [...]*slotPool{&q.words, &q.vectors, &q.refs} {
		*pool = slotPool{slots: pool.slots[:0]}
	}
	q.spilledRefs = q.spilledRefs[:0]
}

// newHome returns a slot that is free from the instruction in hand to a value's last use.
func (q *quick) newHome(t ssa.Type, last uint32) mir.Location {
	pool := &q.words
	switch {
	case last > q.blockEnd:
		return q.newSlot(t)
	case t == ssa.V128:
		pool = &q.vectors
	case t == ssa.Ref:
		pool = &q.refs
	}
	slot := pool.find(q.position)
	if slot.until = max(last, q.position); slot.home == 0 { // a step towards a result has no last use
		slot.home = q.newSlot(t)
	}
	return slot.home
}

func (q *quick) newSlot(t ssa.Type) mir.Location {
	slot := q.Func.NewSlot(t)
	if t == ssa.Ref {
		q.Func.RefSlots, q.spilledRefs = append(q.Func.RefSlots, uint32(slot.Offset())), append(q.spilledRefs, slot.Offset())
	}
	return slot
}

// find returns a slot that is free at a position, or a new one without a home.
func (p *slotPool) find(position uint32) *sharedSlot {
	if position >= p.restart {
		p.next, p.restart = 0, position+1+uint32(len(p.slots))/4
	}
	for p.next < len(p.slots) && p.slots[p.next].until >= position {
		p.next++
	}
	if p.next == len(p.slots) {
		p.slots = append(p.slots, sharedSlot{})
	}
	return &p.slots[p.next]
}
