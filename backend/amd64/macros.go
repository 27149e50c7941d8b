package amd64

import (
	"math"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// encodeMacro writes the forms that are more than one machine instruction. Their rare
// cases go to EncodeAside.
func (e *encoder) encodeMacro(in *mir.Inst, ops []mir.Operand) {
	enc := encoding(in.Encoding)
	switch in.Op {
	case formDivide:
		e.divide(in, ops[2].Reg)
	case formMulHigh:
		e.opImm(enc, e.last(in, ops), 0)
	case formCountZeros:
		e.op(enc, ops[0].Reg, direct(ops[1].Reg))
		if e.Bind(e.asideIf(equal)); enc&^wide == bsr {
			e.opImm(withImm(groupXor), direct(ops[0].Reg), in.Imm-1)
		}
	case formMinMax:
		to, y := ops[0].Reg, direct(ops[2].Reg)
		e.move(to, ops[1].Reg)
		e.op(compareFloats(e.typeOf(ops[0])), to, y)
		back := e.asideIf(equal)
		e.binary(enc, to, to, y, 0)
		e.Bind(back)
	case formTruncSatS:
		e.op(enc, ops[0].Reg, direct(ops[1].Reg))
		e.Bind(e.asideIfLowest(ops[0].Reg, enc&wide))
	case formTruncSatU:
		e.truncSatU(enc, ops)
	case formConvertU64:
		e.op(test|wide, ops[1].Reg, direct(ops[1].Reg))
		back := e.asideIf(sign)
		e.unary(enc, ops[0].Reg, direct(ops[1].Reg), 0)
		e.Bind(back)
	case formExchange, formCompareSwap, formAtomicLoop:
		e.encodeAtomic(in, ops)
	case formByteSwap:
		e.move(ops[0].Reg, ops[1].Reg)
		e.writeShort(enc|0xc8, ops[0].Reg, 0, 0)
	case formFence:
		e.Code = append(e.Code, 0x0f, 0xae, 0xf0)
	case formBulk:
		e.opImm(callRM, at(context, in.Disp), 0)
		e.Called()
	default:
		panic("amd64: no such form")
	}
}

func (e *encoder) typeOf(op mir.Operand) ssa.Type { return e.Func.Values[op.V].Type }

func compareFloats(t ssa.Type) encoding {
	if t == ssa.F32 {
		return ucomiss
	}
	return ucomiss | prefix66
}

// asideIf jumps to the instruction's slow path, and returns the label to bind for its return.
func (e *encoder) asideIf(cond uint8) backend.Label {
	entry, back := e.Aside()
	e.Jump(cond, entry)
	return back
}

// asideIfLowest is asideIf for a register that holds the most negative integer.
func (e *encoder) asideIfLowest(r mir.Reg, width encoding) backend.Label {
	e.opImm(withImm(groupCmp)|width, direct(r), 1)
	return e.asideIf(overflow)
}

func (e *encoder) divide(in *mir.Inst, divisor mir.Reg) {
	enc := encoding(in.Encoding)
	if enc&^wide == divU {
		e.setInteger(rdx, 0)
	} else {
		if source := &e.Func.Graph.Insts[in.Source]; source.Op == ssa.RemS || source.Trap != abi.NoTrap {
			e.Bind(e.asideIfLowest(rax, enc&wide))
		}
		e.writeShort(enc&wide|0x99, 0, 0, 0)
	}
	e.opImm(enc, direct(divisor), 0)
}

func (e *encoder) truncSatU(enc encoding, ops []mir.Operand) {
	to, high := ops[0].Reg, ops[2].Reg
	e.op(enc, to, direct(ops[1].Reg))
	e.move(high, to)
	e.opImm(shiftImm|shifts[ssa.ShrU].digit|wide, direct(high), min(8*int64(e.typeOf(ops[0]).Size()), 63))
	e.Bind(e.asideIf(notEqual))
}

func (e *encoder) EncodeAside(in *mir.Inst, back backend.Label) {
	ops, enc := e.Func.OperandsOf(in), encoding(in.Encoding)
	to := ops[0].Reg
	switch in.Op {
	case formDivide:
		e.opImm(withImm(groupCmp)|enc&wide, direct(ops[2].Reg), -1)
		if e.Jump(notEqual, back); to == rax {
			e.EncodeTrap()
			return
		}
		e.setInteger(rax, 0)
	case formCountZeros:
		if enc&^wide == bsr {
			e.setInteger(to, uint64(2*in.Imm-1))
		} else {
			e.setInteger(to, uint64(in.Imm))
		}
	case formMinMax:
		e.minMaxAside(enc, e.typeOf(ops[0]), to, ops[2].Reg, back)
	case formTruncSatS:
		e.compareWithZero(ops[1])
		nan := e.NewLabel()
		e.Jump(parity, nan)
		e.Jump(below, back)
		e.opImm(not|enc&wide, direct(to), 0)
		e.Jump(backend.Always, back)
		e.Bind(nan)
		e.setInteger(to, 0)
	case formTruncSatU:
		e.truncSatUAside(enc, ops, back)
	case formConvertU64:
		// Halve the number, keeping its low bit for the rounding, and double the result.
		half, even := ops[2].Reg, e.NewLabel()
		e.modify(shiftImm|shifts[ssa.ShrU].digit|wide, half, ops[1].Reg, 1)
		e.Jump(aboveOrEqual, even)
		e.opImm(withImm(groupOr)|wide, direct(half), 1)
		e.Bind(even)
		e.unary(enc, to, direct(half), 0)
		e.binary(floatAdd.scalar(e.typeOf(ops[0])), to, to, direct(to), 0)
	}
	e.Jump(backend.Always, back)
}

// minMaxAside handles operands that are equal, and so may be zeros of either sign, or unordered.
func (e *encoder) minMaxAside(enc encoding, t ssa.Type, to, y mir.Reg, back backend.Label) {
	nan, signs := e.NewLabel(), andps
	if enc == floatMin.scalar(t) {
		signs = orps
	}
	e.Jump(parity, nan)
	e.binary(signs, to, to, direct(y), 0)
	e.Jump(backend.Always, back)
	e.Bind(nan)
	e.binary(floatAdd.scalar(t), to, to, direct(y), 0)
}

func (e *encoder) compareWithZero(x mir.Operand) {
	e.binary(xorps, scratch, scratch, direct(scratch), 0)
	e.op(compareFloats(e.typeOf(x)), x.Reg, direct(scratch))
}

func (e *encoder) truncSatUAside(enc encoding, ops []mir.Operand, back backend.Label) {
	to, from := ops[0].Reg, e.typeOf(ops[1])
	e.setInteger(to, 0)
	e.compareWithZero(ops[1])
	if e.Jump(belowOrEqual, back); e.typeOf(ops[0]) == ssa.I32 {
		e.setInteger(to, math.MaxUint32)
		return
	}
	half := math.Float64bits(1 << 63)
	if from == ssa.F32 {
		half = uint64(math.Float32bits(1 << 63))
	}
	e.binary(floatSub.scalar(from), scratch, ops[1].Reg, e.number(half), 0)
	e.op(enc, to, direct(scratch))
	e.opImm(bitImm|7*digit|wide, direct(to), 63) // btc
	e.Jump(aboveOrEqual, back)
	e.setInteger(to, math.MaxUint64)
}

// zeroExtensions is indexed by the size in bytes.
var zeroExtensions = [...]encoding{1: movzx8, 2: movzx16, 4: movLoad, 8: movLoad | wide}

func (e *encoder) encodeAtomic(in *mir.Inst, ops []mir.Operand) {
	to, address, bytes := ops[0].Reg, e.last(in, ops), uint32(in.Imm)
	switch enc := encoding(in.Encoding); in.Op {
	case formExchange:
		e.move(to, ops[1].Reg)
		e.op(enc.narrowed(bytes), to, address)
	case formCompareSwap:
		e.op(cmpxchg.narrowed(bytes), ops[2].Reg, address)
	case formAtomicLoop:
		retry, next := e.NewLabel(), ops[1].Reg
		e.op(zeroExtensions[bytes], rax, address)
		e.Bind(retry)
		e.binary(enc|wide, next, rax, direct(ops[2].Reg), 0)
		e.op(cmpxchg.narrowed(bytes), next, address)
		e.Jump(notEqual, retry)
	}
	if bytes < 8 {
		e.op(zeroExtensions[bytes], to, direct(to))
	}
}
