package regalloc

import (
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type parallelMoves struct {
	moves []mir.Edit
	// places is indexed by placeIndex, and is all zero between uses.
	places []place
	// spare is a slot for breaking cycles, or Home until one is needed.
	spare mir.Location
}

type place struct {
	readers uint32 // moves that have yet to read it
	writer  uint32 // one more than the index of the move that has yet to write it
}

func (a *Allocator) addMove(v mir.VReg, to, from mir.Location) {
	if to != from {
		a.moves = append(a.moves, mir.Edit{V: v, To: to, From: from})
	}
}

// placeOf returns the counts for a location. Remade and Home, which no move writes,
// have entries too.
func (a *Allocator) placeOf(l mir.Location) *place {
	index := int(l - mir.Home)
	if l >= mir.Slot(0) {
		index = int(mir.Slot(0)-mir.Home) + int(l.Offset()/8)
	}
	if index >= len(a.places) {
		a.places = append(a.places, make([]place, index+1-len(a.places))...)
	}
	return &a.places[index]
}

// moveInParallel adds edits with the effect of all of a.moves happening at once.
func (a *Allocator) moveInParallel() {
	if len(a.moves) == 1 {
		a.addEdit(a.moves[0])
		return
	}
	for i, move := range a.moves {
		a.placeOf(move.From).readers++
		a.placeOf(move.To).writer = uint32(i + 1)
	}
	for i := range a.moves {
		a.drain(a.moves[i].To)
	}
	for i := range a.moves {
		if a.placeOf(a.moves[i].To).writer != 0 {
			a.breakCycle(&a.moves[i])
		}
	}
}

// drain fills a location if nothing has yet to read it, then that move's source, and so on.
func (a *Allocator) drain(l mir.Location) {
	for p := a.placeOf(l); p.writer != 0 && p.readers == 0; {
		move := a.moves[p.writer-1]
		a.addEdit(move)
		p.writer = 0
		p = a.placeOf(move.From)
		p.readers--
	}
}

// breakCycle performs the cycle of moves through first: by swaps if it is all in
// registers, or else through the spare slot.
func (a *Allocator) breakCycle(first *mir.Edit) {
	last, inRegisters := first, first.To.IsReg()
	for last.From != first.To {
		inRegisters = inRegisters && last.From.IsReg()
		last = &a.moves[a.placeOf(last.From).writer-1]
	}
	if inRegisters {
		for move := first; ; {
			*a.placeOf(move.To) = place{}
			if move == last {
				return
			}
			a.addEdit(mir.Edit{V: move.V, To: move.To, From: move.From, Swap: true})
			move = &a.moves[a.placeOf(move.From).writer-1]
		}
	}
	if a.spare == mir.Home {
		a.spare = a.f.NewSlot(ssa.V128)
	}
	a.addEdit(mir.Edit{V: last.V, To: a.spare, From: last.From})
	a.placeOf(last.From).readers--
	last.From = a.spare
	a.placeOf(a.spare).readers++
	a.drain(first.To)
}
