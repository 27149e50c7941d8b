package regalloc

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// Options say how to allocate.
type Options struct {
	Machine *mir.Machine
	Off     mechanism.Set
	// overBudget lets tests reach local mode with a small function.
	overBudget bool
}

// Allocator holds working arrays. Its zero value is ready, for one goroutine.
type Allocator struct {
	Options
	f    *mir.Func
	flow *ssa.Flow
	// local says that liveness exceeded its budget.
	local bool

	values []value
	blocks []block
	// stamp is advanced for each pass that marks values or blocks, to clear the marks.
	stamp uint32

	liveness
	distances
	registers
	entries
	edges
	spiller
	slots
}

// value is what the allocator knows of a virtual register.
type value struct {
	reg    mir.Reg // where it is now
	born   mir.Reg // where it was defined
	prefer mir.Reg // where it was last, or where a phi's first operand was
	wanted mir.Reg // where an instruction in this block will require it

	vector, remake, phi bool
	global              bool // used outside its block, or by a phi
	spilled             bool // has a slot
	savedAtBirth        bool

	stamp uint32
	next  uint32 // the position of its next use, if stamp is current
	block ssa.BlockID
	def   uint32   // its instruction or, for a phi, the start of its operands
	feeds mir.VReg // the phi that it flows into
	uses  uint32   // a list in liveness.uses
	saves uint32   // a list in spiller.saves
	index uint32   // scratch for the current pass
}

func (v *value) class() mir.RegSet {
	if v.vector {
		return mir.VectorRegs
	}
	return mir.IntegerRegs
}

// span is a range of an array.
type span struct{ first, end uint32 }

type block struct {
	live        span // of liveness.live
	entry, exit span // of registers.saved
	calls       bool
	stamp       uint32
	index       uint32 // scratch for the current pass
}

// Run fills in f's registers, slots, edits and stack maps. The graph must be analyzed,
// and have no critical edge.
func (a *Allocator) Run(f *mir.Func, options Options) {
	a.Options, a.f, a.flow, a.stamp = options, f, &f.Graph.Flow, 0
	a.values = reuse.Zeroed(a.values, len(f.Values))
	for i := range f.Values {
		v, info := &a.values[i], &f.Values[i]
		v.reg, v.born, v.prefer, v.wanted = mir.NoReg, mir.NoReg, mir.NoReg, mir.NoReg
		v.vector, v.remake = info.Type.InVectorRegister(), info.Remake
	}
	a.after = reuse.Resized(a.after, len(f.Operands))
	a.saved, a.saves, a.spilled = a.saved[:0], append(a.saves[:0], save{}), a.spilled[:0]
	a.spare = mir.Home

	a.assignAcrossBlocks()
	for i := range f.Edits {
		edit := &f.Edits[i]
		if edit.To == mir.Home {
			edit.To = f.Values[edit.V].Slot
		}
		if edit.From == mir.Home {
			edit.From = f.Values[edit.V].Slot
		}
	}
}

func (a *Allocator) assignAcrossBlocks() {
	a.findUses()
	a.local = a.overBudget || !a.findLiveness(livenessBudget(a.f))
	if !a.local {
		a.weighUses()
		a.weighLoops()
	}
	for _, b := range a.flow.Order {
		a.assignBlock(b)
	}
	a.surveyEdges()
	if a.local {
		a.assignLocalSlots()
	} else {
		a.assignSharedSlots()
		a.placeSpills()
	}
	a.resolveEdges()
}

func (a *Allocator) newStamp() uint32 {
	a.stamp++
	return a.stamp
}

func (a *Allocator) frequency(b ssa.BlockID) float32 { return a.flow.Nodes[b].Frequency }

// isPhiOf reports whether v is one of a block's own phis.
func (a *Allocator) isPhiOf(v mir.VReg, b ssa.BlockID) bool {
	return a.values[v].phi && a.values[v].block == b
}

// editBefore directs the next edits to the end of those before an instruction.
func (a *Allocator) editBefore(inst uint32) {
	a.inst, a.lastEdit = inst, 0
	for e := a.f.Insts[inst].Edits; e != 0; e = a.f.Edits[e].Next {
		a.lastEdit = e
	}
}

func (a *Allocator) addEdit(edit mir.Edit) uint32 {
	index, added := uint32(len(a.f.Edits)), reuse.Extend(&a.f.Edits)
	added.V, added.To, added.From, added.Swap = edit.V, edit.To, edit.From, edit.Swap
	if a.lastEdit == 0 {
		a.f.Insts[a.inst].Edits = index
	} else {
		a.f.Edits[a.lastEdit].Next = index
	}
	a.lastEdit = index
	return index
}

// addFirstEdit puts an edit ahead of all others before an instruction.
func (a *Allocator) addFirstEdit(inst uint32, edit mir.Edit) {
	edit.Next, a.f.Insts[inst].Edits = a.f.Insts[inst].Edits, uint32(len(a.f.Edits))
	a.f.Edits = append(a.f.Edits, edit)
}
