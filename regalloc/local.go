package regalloc

import (
	"slices"

	"github.com/wrun-project/wrun/mir"
)

// assignLocally is local mode for a function without phis, which is all that the quick
// tier makes. No register is held between blocks, so one walk back finds all that the
// walk forward needs, and the edges need nothing.
func (a *Allocator) assignLocally() {
	a.scanLocally()
	a.homes = 0
	for _, b := range a.flow.Order {
		a.block = b
		for i, end := a.f.Blocks[b].First, a.f.Blocks[b].End; i < end; i++ {
			if in := &a.f.Insts[i]; in.Flags&(mir.Calls|mir.Constrained) != 0 || !a.assignPlainly(in) {
				a.now = step{position: i + 1}
				a.assignInst(i)
			}
		}
		a.releaseAll()
	}
	a.assignLocalSlots()
}

// scanLocally notes each operand's next use in its block, as one more than the index of
// that instruction, and where each value is defined and wanted.
func (a *Allocator) scanLocally() {
	f, values := a.f, a.values
	for _, b := range slices.Backward(a.flow.Order) {
		stamp := a.newStamp()
		for i, first := f.Blocks[b].End, f.Blocks[b].First; i > first; i-- {
			in := &f.Insts[i-1]
			operands, after := f.OperandsOf(in), a.after[in.First:][:in.Count]
			for k := range operands {
				op, v := &operands[k], &values[operands[k].V]
				if v.stamp != stamp {
					v.global, v.stamp, v.next = v.stamp != 0 && !v.remake, stamp, 0
				}
				after[k] = v.next
				if op.Role >= mir.Def {
					v.block, v.def = b, i-1
				} else {
					v.wanted = op.Reg
				}
			}
			for k := range operands {
				values[operands[k].V].next = i
			}
		}
	}
}

// assignPlainly is a short cut through assignFreely for the usual instruction: it has at
// most one result, its operands are in registers, and a register is free. It reports
// false, having changed nothing, for any other.
func (a *Allocator) assignPlainly(in *mir.Inst) bool {
	operands, after := a.f.OperandsOf(in), a.after[in.First:][:in.Count]
	uses := 0
	if len(operands) > 0 && operands[0].Role == mir.Def {
		if uses = 1; after[0] == 0 || a.Machine.Allocatable&a.values[operands[0].V].class()&^a.taken == 0 {
			return false
		}
	}
	for k := uses; k < len(operands); k++ {
		if op := &operands[k]; op.V != 0 && (op.Role >= mir.Def || a.values[op.V].reg == mir.NoReg) {
			return false
		}
	}
	var dying, late mir.RegSet
	for k := uses; k < len(operands); k++ {
		if op := &operands[k]; op.V != 0 {
			v := &a.values[op.V]
			if v.next, op.Reg = after[k], v.reg; after[k] == 0 {
				dying |= v.reg.Set()
			}
			if op.Role == mir.LateUse {
				late |= v.reg.Set()
			}
		}
	}
	for s := dying &^ late; s != 0; s &= s - 1 {
		a.release(s.First())
	}
	if uses == 1 {
		a.now.awaited = 0
		operands[0].Reg = a.pickResult(in, operands, 0, late)
		a.define(&operands[0], after[0])
	}
	for s := dying & late; s != 0; s &= s - 1 {
		a.release(s.First())
	}
	return true
}
