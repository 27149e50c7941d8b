package amd64

import (
	"encoding/binary"
	"math"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// These methods make up backend.Direct.

func (e *encoder) EncodeMove(t ssa.Type, to, from mir.Reg) {
	if t == ssa.I32 {
		e.writeDirect(movLoad, to, 0, from, 0)
	} else {
		e.move(to, from)
	}
}

func (e *encoder) EncodeReload(t ssa.Type, to mir.Reg, slot int32) { e.writeSlot(loads[t], to, slot) }

func (e *encoder) EncodeSpill(t ssa.Type, from backend.Operand, slot int32) {
	if from.Reg != mir.NoReg {
		e.writeSlot(stores[t], from.Reg, slot)
	} else {
		e.writeMemory(movImm.sized(t), 0, 0, rsp, mir.NoReg, 0, slot, int64(from.Imm))
	}
}

// writeSlot is a short cut through writeMemory for a third of all quick code.
func (e *encoder) writeSlot(enc encoding, reg mir.Reg, slot int32) {
	if enc&sse != 0 {
		e.writeMemory(enc, reg, 0, rsp, mir.NoReg, 0, slot, 0)
		return
	}
	prefix, prefixed := rex(enc, high(reg)<<2, 0)
	far := bit(slot > math.MaxInt8)
	modRM := uint64(0x44+0x40*far) | uint64(reg&7)<<3
	bytes := uint64(prefix) | uint64(enc.opcode())<<8 | modRM<<16 | 0x24<<24 | uint64(slot)<<32
	e.Code = binary.LittleEndian.AppendUint64(e.Code, bytes>>((8-8*prefixed)&63))
	e.Code = e.Code[:uint(len(e.Code))-4+prefixed+3*far]
}

func (e *encoder) EncodeLoad(v ssa.Value, to, base, index mir.Reg) {
	in := &e.Func.Graph.Insts[v]
	e.Accesses(v)
	e.writeMemory(loadEncoding(in), to, 0, base, index, 0, in.Offset(), 0)
}

func (e *encoder) EncodeStore(v ssa.Value, x backend.Operand, base, index mir.Reg) {
	f := e.Func.Graph
	in := &f.Insts[v]
	if e.Accesses(v); x.Reg != mir.NoReg {
		e.writeMemory(storeEncoding(f.Insts[in.Args[2]].Type, f.AccessBytes(in)), x.Reg, 0, base, index, 0, in.Offset(), 0)
	} else {
		e.writeMemory(movImm.narrowed(f.AccessBytes(in)), 0, 0, base, index, 0, in.Offset(), int64(x.Imm))
	}
}

func (e *encoder) EncodeCount(temp mir.Reg, address uint64) {
	e.Code = binary.LittleEndian.AppendUint64(append(e.Code, 0x48|high(temp), byte(movShort)|byte(temp)&7), address)
	if temp == rax {
		e.Code = append(e.Code, inc.opcode(), 0)
	} else {
		e.opImm(inc, at(temp, 0), 0)
	}
}

func (e *encoder) EncodeArithmetic(op ssa.Op, t ssa.Type, to, x mir.Reg, y backend.Operand) {
	imm := int64(y.Imm)
	switch group, grouped := arithmeticGroup(op); {
	case grouped && y.Reg == mir.NoReg:
		e.modify(withImm(group).sized(t), to, x, imm)
	case grouped:
		e.binary(fromRM(group).sized(t), to, x, direct(y.Reg), 0)
	case op == ssa.Mul && y.Reg == mir.NoReg:
		e.write(imulImm.sized(t), to, 0, direct(x), imm)
	case op == ssa.Mul:
		e.binary(imul.sized(t), to, x, direct(y.Reg), 0)
	default:
		e.modify((shiftImm | shifts[op].digit).sized(t), to, x, imm&int64(8*t.Size()-1))
	}
}

func (e *encoder) compareIntegers(t ssa.Type, x mir.Reg, y backend.Operand) {
	switch {
	case y.Reg != mir.NoReg:
		e.writeDirect(fromRM(groupCmp).sized(t), x, 0, y.Reg, 0)
	case y.Imm == 0:
		e.writeDirect(test.sized(t), x, 0, x, 0)
	default:
		e.writeDirect(withImm(groupCmp).sized(t), groupCmp.extension(), 0, x, int64(y.Imm))
	}
}

func (e *encoder) EncodeTest(op ssa.Op, t ssa.Type, to, x mir.Reg, y backend.Operand) {
	e.compareIntegers(t, x, y)
	e.writeDirect(setcc|encoding(conditions[op]), 0, 0, to, 0)
	e.writeDirect(movzx8, to, 0, to, 0)
}

func (e *encoder) EncodeJumpIf(op ssa.Op, t ssa.Type, x mir.Reg, y backend.Operand, to backend.Label) {
	e.compareIntegers(t, x, y)
	e.Jump(conditions[op], to)
}
