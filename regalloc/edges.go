package regalloc

import (
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type edges struct {
	// arriving is indexed like PhiArgs, and says where each leaves its predecessor.
	arriving []held
	parallelMoves
}

// isDeadPhi reports whether nothing reads a phi.
func (v *value) isDeadPhi() bool { return v.uses == 0 }

// surveyEdges saves the values that a join expects in their slots, and notes where the
// operands of phis are.
func (a *Allocator) surveyEdges() {
	f := a.f
	a.arriving = reuse.Resized(a.arriving, len(f.PhiArgs))
	for _, b := range a.flow.Order {
		preds := f.Graph.Blocks[b].Preds
		if len(preds) < 2 {
			continue
		}
		for _, phi := range f.PhisOf(b) {
			if v := &a.values[phi.V]; v.born == mir.NoReg && !v.isDeadPhi() {
				v.savedAtBirth = true
				a.giveSlot(phi.V)
			}
		}
		expected := a.markExpectedInSlots(b)
		for i, pred := range preds {
			a.block = pred.Block
			a.editBefore(f.Blocks[pred.Block].End - 1)
			a.restoreExit(pred.Block)
			for s := a.taken &^ a.clean; s != 0; s &= s - 1 {
				if r := s.First(); a.values[a.holder[r]].stamp == expected {
					a.save(a.holder[r], r)
					a.clean |= r.Set()
				}
			}
			for _, phi := range f.PhisOf(b) {
				arg := f.PhiArgs[phi.Args+uint32(i)]
				r := a.values[arg].reg
				a.arriving[phi.Args+uint32(i)] = held{arg, r, r == mir.NoReg || a.clean.Has(r)}
			}
			a.releaseAll()
		}
	}
}

func (a *Allocator) markExpectedInSlots(b ssa.BlockID) uint32 {
	stamp := a.newStamp()
	for _, l := range a.liveAt(b) {
		if !a.isPhiOf(l.v, b) {
			a.values[l.v].stamp = stamp
		}
	}
	for _, h := range a.heldIn(a.blocks[b].entry) {
		if !h.clean {
			a.values[h.v].stamp = 0
		}
	}
	return stamp
}

func (a *Allocator) restoreExit(b ssa.BlockID) {
	for _, h := range a.heldIn(a.blocks[b].exit) {
		a.hold(h.v, h.reg, h.clean)
	}
}

func (a *Allocator) releaseAll() {
	for a.taken != 0 {
		a.release(a.taken.First())
	}
}

// resolveEdges adds the moves that turn each predecessor's exit into a join's entry.
// It requires slots.
func (a *Allocator) resolveEdges() {
	f := a.f
	for _, b := range a.flow.Order {
		preds, entry := f.Graph.Blocks[b].Preds, a.heldIn(a.blocks[b].entry)
		if len(preds) < 2 || len(entry) == 0 && len(f.PhisOf(b)) == 0 {
			continue
		}
		for i, pred := range preds {
			a.editBefore(f.Blocks[pred.Block].End - 1)
			a.restoreExit(pred.Block)
			a.moves = a.moves[:0]
			for _, h := range entry {
				v := a.across(ssa.Edge{Block: b, Index: uint32(i)}, h.v)
				a.addMove(v, mir.Location(h.reg), a.placedSource(v))
			}
			for _, phi := range f.PhisOf(b) {
				if at := phi.Args + uint32(i); a.isFilledByEdges(phi.V) && !a.isInSlotOf(a.arriving[at], phi.V) {
					a.addMove(f.PhiArgs[at], f.Values[phi.V].Slot, a.placedSource(f.PhiArgs[at]))
				}
			}
			a.releaseAll()
			a.moveInParallel()
		}
	}
}

// isFilledByEdges reports whether a phi's slot must hold it as its block starts.
func (a *Allocator) isFilledByEdges(phi mir.VReg) bool {
	v := &a.values[phi]
	return v.spilled && v.born == mir.NoReg || !a.local && a.inherits(phi)
}

// isInSlotOf reports whether a phi's operand is in the phi's slot already.
func (a *Allocator) isInSlotOf(arg held, phi mir.VReg) bool {
	v := &a.values[arg.v]
	return v.spilled && (arg.clean || v.savedAtBirth) && a.f.Values[arg.v].Slot == a.f.Values[phi].Slot
}

func (a *Allocator) placedSource(v mir.VReg) mir.Location {
	if source := a.source(v); source != mir.Home {
		return source
	}
	return a.f.Values[v].Slot
}
