package arm64

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// The loads of a whole value of each type. Without the bits of load^store they store it.
var loads = [...]word{
	ssa.I32: load | 2<<30, ssa.I64: load | 3<<30, ssa.Ref: load | 3<<30,
	ssa.F32: load | floating | 2<<30, ssa.F64: load | floating | 3<<30, ssa.V128: load | quad,
}

const reading = load ^ store

func storeOf(t ssa.Type) word { return loads[t] &^ reading }

// Bits of a formAccess's Cond.
const (
	narrowIndex = 1 << iota // only the low half of the index counts
	probed                  // a store that must not be the one to fault
)

// place is base + offset.
type place struct {
	base   mir.Reg
	offset int32
}

func slotAt(l mir.Location) place { return place{sp, l.Offset()} }

// field returns the place at an offset from the context pointer.
func field(offset int32) place { return place{fields, offset + abi.FieldsDistance} }

func (e *encoder) encodeAccess(in *mir.Inst, ops []mir.Operand) {
	op, rt, index := word(in.Encoding), ops[0].Reg, ops[2].Reg
	p, extension := place{ops[1].Reg, in.Disp}, uxtx
	if in.Cond&narrowIndex != 0 {
		extension = uxtw
	}
	if index != mir.NoReg && (p.offset != 0 || in.Scale != 0 && uint(in.Scale) != op.size()) {
		e.emit(add | wide | extended | extension | amount(uint(in.Scale)) | rd(scratch) | rn(p.base) | rm(index))
		p.base, index = scratch, mir.NoReg
	}
	var mode word
	if index == mir.NoReg {
		mode, p = e.reach(op.size(), p)
	} else {
		if mode = registerOffset | extension | rn(p.base) | rm(index); in.Scale != 0 {
			mode |= scaledIndex
		}
		p.base = mir.NoReg
	}
	access := in.Access
	if in.Cond&probed != 0 {
		e.Accesses(access)
		access = 0
		if op.size() == 4 {
			e.emit(loads[ssa.V128] | mode | rd(vectorScratch))
		} else {
			e.emit(load | accessOf(op.size()) | mode | rd(zr))
		}
	}
	e.transfer(pairable{op: op, rt: rt, place: p, access: access}, mode)
}

// access loads or stores something that cannot fault.
func (e *encoder) access(op word, rt mir.Reg, p place) {
	mode, p := e.reach(op.size(), p)
	e.transfer(pairable{op: op, rt: rt, place: p}, mode)
}

// reach returns the addressing mode for a place, and the base and offset in that mode. The
// base is NoReg if the mode has no offset.
func (e *encoder) reach(size uint, p place) (word, place) {
	if offset, ok := offsetField(size, p.offset); ok {
		return offset | rn(p.base), p
	}
	low := p.offset & 0xfff
	offset, lowFits := offsetField(size, low)
	high, highFits := arithmeticImmediate(add|wide, int64(p.offset-low))
	if lowFits && highFits {
		e.emit(high | rd(scratch) | rn(p.base))
		return offset | rn(scratch), place{scratch, low}
	}
	index := scratch
	if p.base == scratch {
		index = scratch2
	}
	e.setInteger(index, uint64(uint32(p.offset)))
	return registerOffset | sxtw | rn(p.base) | rm(index), place{base: mir.NoReg}
}

// pairable is a load or store that the next one may join.
type pairable struct {
	op word
	rt mir.Reg
	place
	access ssa.Value
	end    int
}

// transfer writes an access, or turns the one before it into a pair.
func (e *encoder) transfer(next pairable, mode word) {
	w, paired := e.pair(&e.previous, &next)
	if paired {
		e.Code = e.Code[:len(e.Code)-4]
	} else {
		w = next.op | mode | rd(next.rt)
	}
	if !paired || e.trapOf(e.previous.access) == abi.NoTrap {
		e.Accesses(next.access)
	}
	if e.emit(w); !paired && next.base != mir.NoReg {
		next.end = len(e.Code)
	}
	e.previous = next
}

func (e *encoder) trapOf(v ssa.Value) abi.Trap { return e.Func.Graph.Insts[v].Trap }

func (e *encoder) pair(first, second *pairable) (word, bool) {
	op, size := first.op, first.op.size()
	if !e.follows(first.end) || op != second.op || first.base != second.base || size < 2 || op&quad == quad&^floating {
		return 0, false
	}
	if op&reading == 0 {
		// The first store must be complete before the second one faults.
		if e.trapOf(first.access) != abi.NoTrap || e.trapOf(second.access) != abi.NoTrap {
			return 0, false
		}
	} else if first.rt == second.rt || first.rt == first.base || !e.faultAlike(first.access, second.access) {
		return 0, false
	}
	if second.offset < first.offset {
		first, second = second, first
	}
	steps := first.offset >> size
	if second.offset-first.offset != 1<<size || steps<<size != first.offset || steps < -64 || steps > 63 {
		return 0, false
	}
	width := word(size-2) << 31
	if op&floating != 0 {
		width = word(size-2) << 30
	}
	return stp | width | op&(floating|reading) | word(steps)&0x7f<<15 | rd(first.rt) | rn(first.base) | ra(second.rt), true
}

// faultAlike reports whether the site of one load can stand for that of the next.
func (e *encoder) faultAlike(first, second ssa.Value) bool {
	x, y := &e.Func.Graph.Insts[first], &e.Func.Graph.Insts[second]
	return x.Trap == abi.NoTrap || y.Trap == abi.NoTrap || x.Trap == y.Trap && x.Inline == y.Inline
}

// branchBy returns the offset field of a conditional branch over a number of instructions.
func branchBy(instructions int32) word { return word(instructions) & 0x7ffff << 5 }

// encodeAtomic writes sequentially consistent accesses. The loops hold no other access and
// no label, so nothing can come between the exclusive load and its store.
func (e *encoder) encodeAtomic(in *mir.Inst, ops []mir.Operand) {
	w, size, to := word(in.Encoding), accessOf(uint(in.Imm)), ops[0].Reg
	switch in.Op {
	case formAtomic:
		if e.Accesses(in.Source); len(ops) > 2 {
			w |= rm(ops[2].Reg)
		}
		e.emit(w | size | rd(to) | rn(ops[1].Reg))
	case formCompareSwap:
		e.move(ssa.I64, to, ops[1].Reg)
		e.Accesses(in.Source)
		e.emit(casal | size | rm(to) | rn(ops[2].Reg) | rd(ops[3].Reg))
	case formAtomicLoop:
		e.Accesses(in.Source)
		e.emit(ldaxr | size | rd(to) | rn(ops[1].Reg))
		next, back := ops[2].Reg, int32(-2)
		if w != 0 {
			e.emit(w | rd(scratch) | rn(to) | rm(next))
			next, back = scratch, -3
		}
		e.storeExclusive(size, next, ops[1].Reg, back)
	case formCompareLoop:
		e.Accesses(in.Source)
		e.emit(ldaxr | size | rd(to) | rn(ops[2].Reg))
		e.emit(subs | wide | extended | word(in.Imm)<<13 | rd(zr) | rn(to) | rm(ops[1].Reg))
		e.emit(bcond | ne | branchBy(3))
		e.storeExclusive(size, ops[3].Reg, ops[2].Reg, -4)
	}
}

func (e *encoder) storeExclusive(size word, x, address mir.Reg, retry int32) {
	e.emit(stlxr | size | rm(scratch2) | rd(x) | rn(address))
	e.emit(cbz | notZero | rd(scratch2) | branchBy(retry))
}
