package regalloc

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// registers is the state of the walk. A live value that is in no register is in its
// slot, or can be remade.
type registers struct {
	holder [mir.NumRegs]mir.VReg
	taken  mir.RegSet
	clean  mir.RegSet // their values need no store
	// homes holds the registers that the loop's header expects to be filled.
	homes mir.RegSet
	saved []held

	block    ssa.BlockID
	now      step
	inst     uint32
	lastEdit uint32
}

// held records a value in a register at the start or end of a block.
type held struct {
	v     mir.VReg
	reg   mir.Reg
	clean bool
}

const (
	// foldDistance is how far off a value's next use makes a register not worth loading.
	foldDistance = 2 * halfLife
	// maxFeeds bounds the search through phis for a preferred register.
	maxFeeds = 6
)

func (a *Allocator) assignBlock(b ssa.BlockID) {
	a.block = b
	if !a.local && len(a.f.Graph.Blocks[b].Preds) > 1 {
		a.chooseEntry(b)
	}
	a.scanBlock(b)
	if !a.local {
		a.enter(b)
	}
	first := a.f.Blocks[b].First
	for i := first; i < a.f.Blocks[b].End; i++ {
		a.now = a.steps[i-first]
		a.assignInst(i)
	}
	a.leave(b)
}

func (a *Allocator) assignInst(i uint32) {
	a.inst, a.lastEdit = i, 0
	switch in := &a.f.Insts[i]; {
	case in.Flags&mir.Calls != 0:
		a.assignCall(in)
	case in.Flags&mir.Constrained != 0:
		a.assignConstrained(in)
	default:
		a.assignFreely(in, 0)
	}
}

func (a *Allocator) heldIn(s span) []held { return a.saved[s.first:s.end] }

// enter fills the registers for the start of a block.
func (a *Allocator) enter(b ssa.BlockID) {
	if preds := a.f.Graph.Blocks[b].Preds; len(preds) == 1 && !a.isLanding(preds[0]) {
		a.blocks[b].entry = a.blocks[preds[0].Block].exit
	}
	for _, h := range a.heldIn(a.blocks[b].entry) {
		if v := &a.values[h.v]; a.nextUse(v) != 0 && (v.phi || v.remake || v.block != b) {
			a.hold(h.v, h.reg, h.clean)
		}
	}
	a.homes = 0
	if loop := a.flow.Nodes[b].Loop; loop != 0 {
		for _, h := range a.heldIn(a.blocks[a.flow.Loops[loop].Header].entry) {
			a.homes |= h.reg.Set()
			a.values[h.v].prefer = h.reg
		}
	}
}

// isLanding reports whether a predecessor reaches a block by an exception.
func (a *Allocator) isLanding(pred ssa.Edge) bool {
	return pred.Index == 1 && a.f.Insts[a.f.Blocks[pred.Block].End-1].Op == mir.Op(ssa.Invoke)
}

// leave records and empties the registers at the end of a block.
func (a *Allocator) leave(b ssa.BlockID) {
	first := uint32(len(a.saved))
	for s := a.taken; s != 0; s &= s - 1 {
		r := s.First()
		v := &a.values[a.holder[r]]
		a.saved = append(a.saved, held{a.holder[r], r, a.clean.Has(r)})
		if phi := &a.values[v.feeds]; phi.prefer == mir.NoReg && a.wish(phi) == mir.NoReg && v.feeds != 0 {
			phi.prefer = r
		}
		v.reg = mir.NoReg
	}
	a.taken = 0
	a.blocks[b].exit = span{first, uint32(len(a.saved))}
}

func (a *Allocator) hold(v mir.VReg, r mir.Reg, clean bool) {
	a.holder[r], a.values[v].reg, a.values[v].prefer = v, r, r
	a.taken |= r.Set()
	if a.clean &^= r.Set(); clean {
		a.clean |= r.Set()
	}
}

func (a *Allocator) release(r mir.Reg) {
	a.values[a.holder[r]].reg = mir.NoReg
	a.taken &^= r.Set()
}

// evict frees a register whose value is still live.
func (a *Allocator) evict(r mir.Reg) {
	if !a.clean.Has(r) {
		a.save(a.holder[r], r)
	}
	a.release(r)
}

// source returns where a value can be copied from.
func (a *Allocator) source(v mir.VReg) mir.Location {
	switch info := &a.values[v]; {
	case info.reg != mir.NoReg:
		return mir.Location(info.reg)
	case info.remake:
		return mir.Remade
	}
	return mir.Home
}

// wish returns the register in which a value would save a move later, or NoReg.
func (a *Allocator) wish(v *value) mir.Reg {
	for range maxFeeds {
		if v.feeds == 0 {
			break
		}
		if v = &a.values[v.feeds]; v.prefer != mir.NoReg {
			return v.prefer
		}
	}
	return mir.NoReg
}

// pick returns an empty register for a value, outside excluded. It may evict.
func (a *Allocator) pick(v *value, excluded mir.RegSet) mir.Reg {
	allowed := a.Machine.Allocatable & v.class() &^ excluded
	free := allowed &^ a.taken
	if free == 0 {
		r, _ := a.farthest(allowed)
		a.evict(r)
		return r
	}
	if free.Has(v.wanted) {
		return v.wanted
	}
	if free.Has(v.prefer) {
		return v.prefer
	}
	if r := a.wish(v); free.Has(r) {
		return r
	}
	if s := free &^ a.homes; s != 0 {
		free = s
	}
	if s := free &^ a.now.awaited; s != 0 {
		free = s
	}
	return free.First()
}

// farthest returns the register of a full set that is cheapest to give up.
func (a *Allocator) farthest(among mir.RegSet) (best mir.Reg, distance uint32) {
	for s := among; s != 0; s &= s - 1 {
		if d := a.evictionDistance(s.First()); d >= distance {
			best, distance = s.First(), d
		}
	}
	return best, distance
}

func (a *Allocator) evictionDistance(r mir.Reg) uint32 {
	v := &a.values[a.holder[r]]
	d := v.next - a.now.position
	if v.remake {
		return 4*d + 2*halfLife
	}
	if a.clean.Has(r) || v.spilled {
		return d + d/2 + halfLife/4
	}
	return d
}

func (a *Allocator) reload(v mir.VReg, excluded mir.RegSet) mir.Reg {
	info := &a.values[v]
	r := a.pick(info, excluded)
	a.addEdit(mir.Edit{V: v, To: mir.Location(r), From: a.source(v)})
	a.hold(v, r, info.remake || !a.Off.Has(mechanism.SpillRedundant))
	return r
}

// shouldFold reports whether an operand is better read from memory than loaded.
func (a *Allocator) shouldFold(v mir.VReg, next uint32) bool {
	info := &a.values[v]
	if info.remake && !a.f.Values[v].Costly || a.Off.Has(mechanism.SpillFold) {
		return false
	}
	return next == 0 || next-a.now.position > foldDistance && !a.homes.Has(info.prefer) || a.Machine.Allocatable&info.class()&^a.taken == 0
}

// assignFreely gives registers outside excluded to the operands that require none.
func (a *Allocator) assignFreely(in *mir.Inst, excluded mir.RegSet) {
	operands, after := a.f.OperandsOf(in), a.after[in.First:][:in.Count]
	reading, missing := excluded, false
	for _, op := range operands {
		if op.Role < mir.Def && op.Reg == mir.NoReg && op.V != 0 {
			r := a.values[op.V].reg
			reading |= r.Set()
			missing = missing || r == mir.NoReg
		}
	}
	if missing {
		reading = a.loadOperands(operands, after, reading)
	}
	var dying, early mir.RegSet
	for k := range operands {
		op := &operands[k]
		if op.Role >= mir.Def || op.Reg != mir.NoReg || op.V == 0 {
			continue
		}
		v := &a.values[op.V]
		if v.next, op.Reg = after[k], v.reg; v.reg == mir.NoReg {
			op.Reg = mir.InMemory
		} else if after[k] == 0 {
			dying |= v.reg.Set()
		}
		if op.Role == mir.LateUse {
			excluded |= v.reg.Set()
		}
	}
	for k := range operands {
		if op := &operands[k]; op.Role == mir.EarlyDef && op.Reg == mir.NoReg {
			op.Reg = a.pick(&a.values[op.V], reading|early)
			early |= op.Reg.Set()
			dying |= a.define(op, after[k])
		}
	}
	excluded |= early
	for s := dying &^ excluded; s != 0; s &= s - 1 {
		a.release(s.First())
	}
	dying &= excluded
	for k := range operands {
		if op := &operands[k]; op.Role == mir.Def && op.Reg == mir.NoReg {
			op.Reg = a.pickResult(in, operands, k, excluded)
			excluded |= op.Reg.Set()
			dying |= a.define(op, after[k])
		}
	}
	for ; dying != 0; dying &= dying - 1 {
		a.release(dying.First())
	}
}

// loadOperands brings operands into registers, bar one that may stay in memory. It
// adds their registers to reading.
func (a *Allocator) loadOperands(operands []mir.Operand, after []uint32, reading mir.RegSet) mir.RegSet {
	folded := false
	for k := len(operands) - 1; k >= 0; k-- {
		op := operands[k]
		if op.Role >= mir.Def || op.Reg != mir.NoReg || op.V == 0 || a.values[op.V].reg != mir.NoReg {
			continue
		}
		if op.MayFold && !folded && a.shouldFold(op.V, after[k]) {
			folded = true
		} else {
			reading |= a.reload(op.V, reading).Set()
		}
	}
	return reading
}

func (a *Allocator) pickResult(in *mir.Inst, operands []mir.Operand, k int, excluded mir.RegSet) mir.Reg {
	v := &a.values[operands[k].V]
	if k == 0 && in.Flags&mir.Tied != 0 {
		tied := operands[1].Reg.Set()
		if in.Flags&mir.Commutes != 0 {
			tied |= operands[2].Reg.Set()
		}
		if tied &= a.Machine.Allocatable & v.class() &^ a.taken &^ excluded; tied != 0 {
			return a.pick(v, ^tied)
		}
	}
	return a.pick(v, excluded)
}

// define puts a result in its register, and returns that register if nothing reads it.
func (a *Allocator) define(op *mir.Operand, next uint32) mir.RegSet {
	v := &a.values[op.V]
	v.born, v.next = op.Reg, next
	a.hold(op.V, op.Reg, a.local && v.global)
	if a.local && v.global {
		a.giveSlot(op.V)
	}
	if next == 0 {
		return op.Reg.Set()
	}
	return 0
}
