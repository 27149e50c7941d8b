package amd64

import (
	"encoding/binary"
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

func (e *encoder) move(to, from mir.Reg) {
	switch {
	case to == from:
	case to.IsVector():
		e.op(movaps, to, direct(from))
	default:
		e.writeDirect(movLoad|wide, to, 0, from, 0)
	}
}

// The instructions that move a whole value of each type.
var (
	loads = [...]encoding{
		ssa.I32: movLoad, ssa.I64: movLoad | wide, ssa.Ref: movLoad | wide,
		ssa.F32: movups | prefixF3, ssa.F64: movups | prefixF2, ssa.V128: movups,
	}
	stores = [...]encoding{
		ssa.I32: movStore, ssa.I64: movStore | wide, ssa.Ref: movStore | wide,
		ssa.F32: movupsOut | prefixF3, ssa.F64: movupsOut | prefixF2, ssa.V128: movupsOut,
	}
)

func (e *encoder) EncodeEdit(edit *mir.Edit) {
	value := &e.Func.Values[edit.V]
	t := value.Type
	if t == ssa.I32 {
		t = ssa.I64 // a slot holds it zero-extended
	}
	to, from := mir.Reg(edit.To), mir.Reg(edit.From)
	switch {
	case edit.Swap && to.IsVector():
		e.move(scratch, to)
		e.move(to, from)
		e.move(from, scratch)
	case edit.Swap:
		e.op(xchg|wide, to, direct(from))
	case edit.From == mir.Remade && edit.To.IsReg():
		e.EncodeRemake(to, &e.Func.Graph.Insts[value.Source])
	case edit.From == mir.Remade:
		e.remakeInSlot(at(rsp, edit.To.Offset()), &e.Func.Graph.Insts[value.Source])
	case edit.To.IsReg() && edit.From.IsReg():
		e.EncodeMove(value.Type, to, from)
	case edit.To.IsReg():
		e.op(loads[t], to, at(rsp, edit.From.Offset()))
	case edit.From.IsReg():
		e.op(stores[t], from, at(rsp, edit.To.Offset()))
	default:
		e.copyMemory(t, at(rsp, edit.To.Offset()), at(rsp, edit.From.Offset()))
	}
}

func (e *encoder) copyMemory(t ssa.Type, to, from place) {
	if !t.InVectorRegister() {
		t = ssa.F64
	}
	e.op(loads[t], scratch, from)
	e.op(stores[t], scratch, to)
}

func (t *selector) IsCostly(in *ssa.Inst) bool {
	switch in.Op {
	case ssa.Const:
		return in.Type.InVectorRegister() || in.Imm > math.MaxUint32 && !fitsInt32(int64(in.Imm))
	case ssa.VConst, ssa.Fixed:
		return true
	}
	return false
}

func fitsInt32(n int64) bool { return n == int64(int32(n)) }

// stored returns where in memory a costly value can be read.
func (e *encoder) stored(in *ssa.Inst) place {
	switch in.Op {
	case ssa.Fixed:
		return at(context, in.Offset())
	case ssa.VConst:
		return labelled(e.Constant(e.Func.Graph.Vectors[in.Imm]))
	}
	return e.number(in.Imm)
}

func (e *encoder) number(bits uint64) place {
	var bytes [16]byte
	binary.LittleEndian.PutUint64(bytes[:], bits)
	return labelled(e.Constant(bytes))
}

func (e *encoder) EncodeRemake(to mir.Reg, in *ssa.Inst) {
	switch {
	case in.Op == ssa.Context:
		e.move(to, context)
	case in.Op == ssa.Thread:
		e.move(to, rsp)
		e.opImm(withImm(groupOr)|wide, direct(to), abi.StackSlotSize-1)
	case in.Op == ssa.Const && !to.IsVector():
		e.setInteger(to, in.Imm)
	case in.Op == ssa.Const && in.Imm == 0, in.Op == ssa.VConst && e.Func.Graph.Vectors[in.Imm] == [16]byte{}:
		e.binary(xorps, to, to, direct(to), 0)
	default:
		e.op(loads[in.Type], to, e.stored(in))
	}
}

// setInteger may change the flags.
func (e *encoder) setInteger(to mir.Reg, n uint64) {
	switch {
	case n == 0:
		e.writeDirect(fromRM(groupXor), to, 0, to, 0)
	case n <= math.MaxUint32:
		e.writeShort(movShort, to, n, 4)
	case fitsInt32(int64(n)):
		e.writeDirect(movImm|wide, 0, 0, to, int64(n))
	default:
		e.writeShort(movShort|wide, to, n, 8)
	}
}

func (e *encoder) remakeInSlot(slot place, in *ssa.Inst) {
	switch {
	case in.Op == ssa.Context:
		e.op(movStore|wide, context, slot)
	case in.Op == ssa.Thread:
		e.op(movStore|wide, rsp, slot)
		e.opImm(withImm(groupOr)|wide, slot, abi.StackSlotSize-1)
	case in.Op == ssa.Const && fitsInt32(int64(in.Imm)):
		e.opImm(movImm|wide, slot, int64(in.Imm))
	default:
		e.copyMemory(in.Type, slot, e.stored(in))
	}
}
