package regalloc

import "github.com/wrun-project/wrun/mir"

// assignCall saves whatever outlives a call, and moves its arguments into place.
func (a *Allocator) assignCall(in *mir.Inst) {
	a.gatherRequired(in)
	for a.taken != 0 {
		if r := a.taken.First(); a.values[a.holder[r]].next != 0 {
			a.evict(r)
		} else {
			a.release(r)
		}
	}
	a.moveInParallel()
	a.defineRequired(in, a.requiredResults(in))
}

// assignConstrained clears the registers that an instruction requires or destroys, and
// then treats its other operands as usual.
func (a *Allocator) assignConstrained(in *mir.Inst) {
	operands, after := a.f.OperandsOf(in), a.after[in.First:][:in.Count]
	blocked := a.Machine.Clobbers[in.Clobbers]
	var reading, needed mir.RegSet
	for k, op := range operands {
		if op.V == 0 {
			continue
		}
		blocked |= op.Reg.Set()
		if r := a.values[op.V].reg; op.Role < mir.Def {
			if reading |= r.Set(); op.Reg == mir.NoReg || after[k] != 0 {
				needed |= r.Set()
			}
		}
	}
	// The values that only the required registers need are moved there directly.
	spent := reading &^ needed
	for s := a.taken & blocked &^ spent; s != 0; s &= s - 1 {
		reading |= a.vacate(s.First(), blocked|reading)
	}
	a.gatherRequired(in)
	a.moveInParallel()
	for ; spent != 0; spent &= spent - 1 {
		a.release(spent.First())
	}
	results := a.requiredResults(in)
	a.assignFreely(in, blocked)
	a.defineRequired(in, results)
}

// vacate moves a value to a register outside excluded, unless it is the best one to
// evict. If it is an operand, vacate returns its new register.
func (a *Allocator) vacate(r mir.Reg, excluded mir.RegSet) mir.RegSet {
	reg, clean := a.holder[r], a.clean.Has(r)
	v := &a.values[reg]
	allowed := a.Machine.Allocatable & v.class() &^ excluded
	if allowed&^a.taken == 0 || v.remake {
		if _, distance := a.farthest(allowed & a.taken); v.remake || distance <= a.evictionDistance(r) {
			a.evict(r)
			return 0
		}
	}
	to := a.pick(v, excluded)
	a.addEdit(mir.Edit{V: reg, To: mir.Location(to), From: mir.Location(r)})
	a.release(r)
	if a.hold(reg, to, clean); v.next == a.now.position {
		return to.Set()
	}
	return 0
}

// gatherRequired lists the moves into the registers that an instruction's uses require.
func (a *Allocator) gatherRequired(in *mir.Inst) {
	a.moves = a.moves[:0]
	for k, op := range a.f.OperandsOf(in) {
		if op.Role < mir.Def && op.Reg != mir.NoReg && op.V != 0 {
			a.addMove(op.V, mir.Location(op.Reg), a.source(op.V))
			a.values[op.V].next = a.after[in.First+uint32(k)]
		}
	}
}

// requiredResults returns a bit for each operand that is a result in a required register.
func (a *Allocator) requiredResults(in *mir.Inst) (results uint64) {
	for k, op := range a.f.OperandsOf(in) {
		if op.Role >= mir.Def && op.Reg != mir.NoReg {
			results |= 1 << k
		}
	}
	return results
}

func (a *Allocator) defineRequired(in *mir.Inst, results uint64) {
	for k := in.First; results != 0; k, results = k+1, results>>1 {
		if op := &a.f.Operands[k]; results&1 != 0 && a.define(op, a.after[k]) != 0 {
			a.release(op.Reg)
		}
	}
}
