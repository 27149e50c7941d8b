package backend

import (
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// quickRegisters says where the quick tier's values are. A live value is in a register, in
// its home, or both. Constants are in neither: they are made again for each use.
type quickRegisters struct {
	// position counts instructions, and blockEnd is that of the block's terminator.
	position, blockEnd uint32

	allocatable [8]mir.RegSet          // by ssa.Type
	values      []quickValue           // by ssa.Value
	holder      [mir.NumRegs]ssa.Value // of each register that is taken
	taken       mir.RegSet
	// locked holds the registers that the instruction in hand needs, and dying those
	// whose values no later one does.
	locked, dying mir.RegSet
	// borrowers has, for each variable, the last value whose home was the variable's slot.
	borrowers []ssa.Value
	quickSlots
}

type quickValue struct {
	last uint32       // the position of its last use
	home mir.Location // a slot, or zero
	reg  mir.Reg      // if that still holds it
}

func (q *quickRegisters) setMachine(m *mir.Machine) {
	for t := range ssa.Type(len(q.allocatable)) {
		if q.allocatable[t] = m.Allocatable & mir.IntegerRegs; t.InVectorRegister() {
			q.allocatable[t] = m.Allocatable & mir.VectorRegs
		}
	}
}

func (q *quickRegisters) resetRegisters(f *ssa.Func) {
	q.values, q.borrowers = reuse.Zeroed(q.values, len(f.Insts)), reuse.Zeroed(q.borrowers, len(f.Vars))
	q.resetSlots()
	q.endBlock()
}

func (q *quickRegisters) endBlock() { q.taken = 0 }

func (q *quickRegisters) release(r mir.Reg) { q.taken &^= 1 << (r % mir.NumRegs) }

func (q *quickRegisters) hold(v ssa.Value, r mir.Reg) {
	q.holder[r%mir.NumRegs], q.values[v].reg = v, r
	q.taken |= 1 << (r % mir.NumRegs)
}

// registerOf returns the register that holds a value, if one does.
func (q *quickRegisters) registerOf(v ssa.Value) (mir.Reg, bool) {
	r := q.values[v].reg % mir.NumRegs
	return r, q.holder[r] == v && q.taken&(1<<r) != 0
}

func (q *quick) allowed(t ssa.Type) mir.RegSet {
	return q.allocatable[t&7] &^ q.locked
}

// pick returns an empty register that is not locked.
func (q *quick) pick(t ssa.Type) mir.Reg {
	if free := q.allowed(t) &^ q.taken; free != 0 {
		return free.First()
	}
	return q.evict(t)
}

// evict empties the register whose value lives longest.
func (q *quick) evict(t ssa.Type) mir.Reg {
	full := q.allowed(t)
	best := full.First()
	for ; full != 0; full &= full - 1 {
		if r := full.First(); q.values[q.holder[r]].last > q.values[q.holder[best]].last {
			best = r
		}
	}
	q.save(best)
	q.release(best)
	return best
}

// save gives a register's value a home, unless it has one.
func (q *quick) save(r mir.Reg) {
	v := q.holder[r]
	if value, t := &q.values[v], q.f.Insts[v].Type; value.home == 0 {
		value.home = q.newHome(t, value.last)
		q.target.EncodeSpill(t, Operand{Reg: r}, value.home.Offset())
	}
}

// use returns a locked register that holds a value.
func (q *quick) use(v ssa.Value) mir.Reg {
	r, ok := q.registerOf(v)
	if !ok {
		r = q.bring(v)
	}
	set := mir.RegSet(1) << (r % mir.NumRegs)
	if q.locked |= set; q.values[v].last <= q.position {
		q.dying |= set
	}
	return r
}

func (q *quick) bring(v ssa.Value) mir.Reg {
	in := &q.f.Insts[v]
	r := q.pick(in.Type)
	q.hold(v, r)
	q.restore(v, in, r)
	return r
}

// restore fills a register with a value that is in none.
func (q *quick) restore(v ssa.Value, in *ssa.Inst, to mir.Reg) {
	if home := q.values[v].home; home != 0 {
		q.target.EncodeReload(in.Type, to, home.Offset())
		return
	}
	if !isRemade(in) {
		panic("backend: a value is used before it is defined")
	}
	q.target.EncodeRemake(to, in)
	q.values[v].last = 0 // so that it is not kept
}

// vacate moves a register's value, if any, to one that is not locked or to its home.
func (q *quick) vacate(r mir.Reg) {
	if !q.taken.Has(r) {
		return
	}
	v := q.holder[r]
	t := q.f.Insts[v].Type
	if free := q.allowed(t) &^ q.taken; free != 0 && q.values[v].home == 0 {
		q.target.EncodeMove(t, free.First(), r)
		q.hold(v, free.First())
	} else {
		q.save(r)
	}
	q.release(r)
}

// copyTo fills an empty register with a value, which stays where it was.
func (q *quick) copyTo(to mir.Reg, v ssa.Value) {
	if from, ok := q.registerOf(v); ok {
		q.target.EncodeMove(q.f.Insts[v].Type, to, from)
	} else {
		q.restore(v, &q.f.Insts[v], to)
	}
}

// require puts an argument in its register, and locks that.
func (q *quick) require(v ssa.Value, r mir.Reg) {
	if q.locked |= r.Set(); q.holder[r] == v && q.taken.Has(r) {
		return
	}
	q.vacate(r)
	q.copyTo(r, v)
	if from, ok := q.registerOf(v); ok {
		q.release(from)
		q.hold(v, r)
	}
}

// retire frees the registers of the operands that are used for the last time, and unlocks all.
func (q *quickRegisters) retire() {
	q.taken &^= q.dying
	q.locked, q.dying = 0, 0
}

// inherit retires the operands, and returns a register for the result: x if its value dies,
// and otherwise none of theirs.
func (q *quick) inherit(x mir.Reg, t ssa.Type) mir.Reg {
	if !q.dying.Has(x) {
		x = q.pick(t)
	}
	q.retire()
	return x
}

// define records a result. One that other blocks use goes to its home at once.
func (q *quick) define(v ssa.Value, r mir.Reg) {
	if last := q.values[v].last; last != 0 {
		if q.hold(v, r); last > q.blockEnd {
			q.save(r)
		}
	}
}

// reclaim moves a value that is still needed out of the slot of a GetVar's or a SetVar's variable.
func (q *quick) reclaim(in *ssa.Inst) {
	v := q.borrowers[in.Imm]
	q.use(v)
	q.values[v].home, q.borrowers[in.Imm] = 0, 0
}

func (q *quick) isBorrowed(in *ssa.Inst) bool {
	v := q.borrowers[in.Imm]
	return v != 0 && q.values[v].last > q.position
}

// getVar leaves the value in the variable's slot, where it can, until it is wanted.
func (q *quick) getVar(v ssa.Value, in *ssa.Inst) {
	slot, value := q.selector.VarOffset(in), &q.values[v]
	if value.last <= q.blockEnd && !q.isBorrowed(in) {
		value.home, q.borrowers[in.Imm] = mir.Slot(slot), v
		return
	}
	r := q.pick(in.Type)
	q.target.EncodeReload(in.Type, r, slot)
	q.define(v, r)
}

func (q *quick) setVar(in *ssa.Inst) {
	x := q.operand(in.Args[0])
	if q.isBorrowed(in) {
		q.reclaim(in)
	}
	q.target.EncodeSpill(q.f.Vars[in.Imm], x, q.selector.VarOffset(in))
	q.retire()
}
