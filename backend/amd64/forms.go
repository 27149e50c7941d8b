package amd64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// The forms, with their operands. "rm" is a register or slot or, if the instruction is
// marked mir.Addresses, a base and an index. "compared" is an rm for an encoding with an
// immediate, and otherwise a register and an rm.
const (
	formUnary   = mir.FirstForm + iota // result, rm
	formBinary                         // result, x, rm
	formModify                         // result, x; the encoding has a digit
	formStore                          // x, rm
	formUpdate                         // rm; the encoding has a digit
	formExtract                        // result, x; the result is ModRM's second operand
	formTernary                        // result, x, y, rm; the machine overwrites x or y
	formBlend                          // result, mask, x, rm

	formSet         // result, compared
	formSelect      // result, x, y, compared
	formBranch      // compared
	formTrapIf      // compared
	formCarry       // result, x, compared; Cond is the digit of ADC or SBB
	formByteSwap    // result, x
	formSwitch      // temporary, temporary, index; Imm is the highest possible index
	formDivide      // result, dividend, divisor
	formMulHigh     // result, x, rm
	formCountZeros  // result, x; by BSF or BSR
	formMinMax      // result, x, y
	formTruncSatS   // result, x
	formTruncSatU   // result, x, temporary
	formConvertU64  // result, x, temporary
	formExchange    // result, x, rm; XCHG or XADD, on Imm bytes
	formCompareSwap // result, expected, replacement, rm
	formAtomicLoop  // result, temporary, x, rm
	formFence
	formBulk // the arguments of the routine at Disp from the context

	formCopy = mir.Op(ssa.Copy) // result, x
)

type encoder struct {
	*backend.Assembler
	avx bool
	// flags says whose value ZF and SF describe, if no code has followed.
	flags struct {
		end  int
		reg  mir.Reg
		wide encoding
	}
}

func (e *encoder) Encode(in *mir.Inst) {
	ops, enc := e.Func.OperandsOf(in), encoding(in.Encoding)
	switch in.Op {
	case formUnary:
		e.unary(enc, ops[0].Reg, e.last(in, ops), in.Imm)
	case formBinary:
		e.encodeBinary(in, ops)
	case formModify:
		e.modify(enc, ops[0].Reg, ops[1].Reg, in.Imm)
	case formStore:
		e.write(enc, ops[0].Reg, 0, e.last(in, ops), in.Imm)
	case formUpdate:
		e.opImm(enc, e.last(in, ops), in.Imm)
	case formExtract:
		e.write(enc, ops[1].Reg, 0, direct(ops[0].Reg), in.Imm)
	case formTernary:
		e.encodeTernary(in, ops)
	case formBlend:
		e.write(enc, ops[0].Reg, ops[2].Reg, e.last(in, ops), int64(ops[1].Reg&15)<<4)
	case formCopy:
		e.move(ops[0].Reg, ops[1].Reg)
	case formSet, formSelect, formCarry, formBranch, formTrapIf:
		e.encodeConditional(in, ops)
	case formSwitch:
		e.encodeSwitch(in, ops)
	default:
		if in.Op < mir.FirstForm {
			e.encodeCall(in)
		} else {
			e.encodeMacro(in, ops)
		}
	}
}

// last returns an instruction's rm operand.
func (e *encoder) last(in *mir.Inst, ops []mir.Operand) place {
	n := len(ops)
	if in.Flags&mir.Addresses == 0 {
		return e.operand(ops[n-1])
	}
	return place{registers: registers{mir.NoReg, ops[n-2].Reg, ops[n-1].Reg, in.Scale}, disp: in.Disp, access: in.Access}
}

func (e *encoder) operand(op mir.Operand) place {
	if op.Reg != mir.InMemory {
		return direct(op.Reg)
	}
	value := &e.Func.Values[op.V]
	if value.Remake {
		return e.stored(&e.Func.Graph.Insts[value.Source])
	}
	return at(rsp, value.Slot.Offset())
}

func (e *encoder) unary(enc encoding, to mir.Reg, from place, imm int64) {
	third := mir.Reg(0)
	if enc&merges != 0 {
		// The other lanes must not make the result wait for an unrelated instruction.
		if third = scratch; from.reg != mir.NoReg && from.reg.IsVector() {
			third = from.reg
		}
		if !e.avx && from.reg != to {
			e.op(xorps, to, direct(to))
		}
	}
	e.write(enc, to, third, from, imm)
}

func (e *encoder) encodeBinary(in *mir.Inst, ops []mir.Operand) {
	to, x, y := ops[0].Reg, ops[1].Reg, e.last(in, ops)
	if x == mir.InMemory {
		x, y = y.reg, e.operand(ops[1])
	} else if in.Flags&mir.Commutes != 0 && y.reg == to {
		x, y = to, direct(x)
	}
	e.binary(encoding(in.Encoding), to, x, y, in.Imm)
}

// binary computes to = x op y. Without VEX, y must not read to, unless x is to.
func (e *encoder) binary(enc encoding, to, x mir.Reg, y place, imm int64) {
	switch {
	case enc&vex != 0 || enc&sse != 0 && e.avx:
	case to != x && enc&^wide == fromRM(groupAdd) && y.reg != mir.NoReg:
		e.op(lea|enc&wide, to, indexed(x, y.reg, 0, 0))
		return
	default:
		e.move(to, x)
	}
	e.write(enc, to, x, y, imm)
	e.noteFlags(enc, to)
}

func (e *encoder) modify(enc encoding, to, x mir.Reg, imm int64) {
	switch {
	case enc&vex != 0 || enc&sse != 0 && e.avx:
		e.write(enc, enc.extension(), to, direct(x), imm)
	case to != x && enc&^wide == withImm(groupAdd):
		e.op(lea|enc&wide, to, at(x, int32(imm)))
	case to != x && enc&^wide == shiftImm|shifts[ssa.Shl].digit && imm == 1:
		e.op(lea|enc&wide, to, indexed(x, x, 0, 0))
	default:
		e.move(to, x)
		e.writeDirect(enc, enc.extension(), 0, to, imm)
		e.noteFlags(enc, to)
	}
}

func (e *encoder) noteFlags(enc encoding, r mir.Reg) {
	if enc&setsZero != 0 {
		e.flags.end, e.flags.reg, e.flags.wide = len(e.Code), r, enc&wide
	}
}
