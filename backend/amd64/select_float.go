package amd64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

var floatOps = [...]encoding{
	ssa.FAdd:    floatAdd,
	ssa.FSub:    floatSub,
	ssa.FMul:    sse | map0F | 0x59,
	ssa.FDiv:    sse | map0F | 0x5e,
	ssa.FMin:    floatMin,
	ssa.FMax:    floatMax,
	ssa.FSqrt:   sse | map0F | 0x51 | merges,
	ssa.FResize: sse | map0F | 0x5a | merges,
}

// The immediates of ROUNDSS and its kin.
const (
	toNearest = 8 + iota
	toFloor
	toCeil
	toTrunc
)

var roundings = [...]int64{ssa.FNearest: toNearest, ssa.FFloor: toFloor, ssa.FCeil: toCeil, ssa.FTrunc: toTrunc}

const roundss = sse | prefix66 | map0F3A | 0x0a | imm8 | merges

func (t *selector) selectFloat(v ssa.Value, in *ssa.Inst) {
	x, y := in.Args[0], in.Args[1]
	from := t.Inst(x).Type
	switch in.Op {
	case ssa.FAdd, ssa.FMul:
		t.emitCommuting(floatOps[in.Op].scalar(from), v, x, y)
	case ssa.FSub, ssa.FDiv:
		t.emitBinary(floatOps[in.Op].scalar(from), false, 0, t.Def(v), t.Use(x), t.source(y))
	case ssa.FMin, ssa.FMax:
		t.Emit(mir.Inst{Op: formMinMax, Flags: mir.Tied, Encoding: uint32(floatOps[in.Op].scalar(from))}, t.Def(v), t.Use(x), backend.Late(t.Use(y)))
	case ssa.FSqrt, ssa.FResize:
		t.emit(formUnary, floatOps[in.Op].scalar(from), 0, t.source(x), t.Def(v))
	case ssa.FCeil, ssa.FFloor, ssa.FTrunc, ssa.FNearest:
		t.emit(formUnary, roundss|encoding(from-ssa.F32), roundings[in.Op], t.source(x), t.Def(v))
	case ssa.FAbs:
		t.emitMask(andps, t.Def(v), x, ^signBit(from))
	case ssa.FNeg:
		t.emitMask(xorps, t.Def(v), x, signBit(from))
	case ssa.FCopysign:
		magnitude, sign := t.NewDef(from), t.NewDef(from)
		t.emitMask(andps, magnitude, x, ^signBit(from))
		t.emitMask(andps, sign, y, signBit(from))
		t.emitBinary(orps, true, 0, t.Def(v), backend.UseOf(magnitude), register(backend.UseOf(sign)))
	default:
		t.selectConversion(v, in, from)
	}
}

func signBit(t ssa.Type) uint64 { return 1 << (8*t.Size() - 1) }

// emitMask applies a bitwise op with a constant. That may be read from memory as a whole
// vector, since constants are padded and aligned.
func (t *selector) emitMask(enc encoding, result mir.Operand, x ssa.Value, bits uint64) {
	mask := t.Use(t.Func.Const(t.Inst(x).Type, bits))
	mask.MayFold = t.Machine.Values[mask.V].Remake
	t.emitBinary(enc, true, 0, result, t.Use(x), register(mask))
}

func (t *selector) selectConversion(v ssa.Value, in *ssa.Inst, from ssa.Type) {
	x := in.Args[0]
	switch in.Op {
	case ssa.ConvertS:
		t.emit(formUnary, intToFloat.scalar(in.Type).sized(from), 0, t.source(x), t.Def(v))
	case ssa.ConvertU:
		if enc := intToFloat.scalar(in.Type) | wide; t.UpperBound(x) < 1<<63 {
			t.emit(formUnary, enc, 0, register(t.Use(x)), t.Def(v))
		} else {
			t.Emit(mir.Inst{Op: formConvertU64, Encoding: uint32(enc)}, t.Def(v), t.Use(x), t.Temp(ssa.I64))
		}
	case ssa.TruncS:
		t.emit(formUnary, floatToInt.scalar(from).sized(in.Type), 0, t.source(x), t.Def(v))
	case ssa.TruncSatS:
		t.emit(formTruncSatS, floatToInt.scalar(from).sized(in.Type), 0, register(t.Use(x)), t.Def(v))
	case ssa.TruncSatU:
		t.Emit(mir.Inst{Op: formTruncSatU, Encoding: uint32(floatToInt.scalar(from) | wide)}, t.Def(v), t.Use(x), t.Temp(ssa.I64))
	case ssa.Bitcast:
		switch {
		case t.foldable(x):
			t.emit(formUnary, loads[in.Type], 0, t.fold(x), t.Def(v))
		case from.InVectorRegister():
			t.Emit(mir.Inst{Op: formExtract, Encoding: uint32(movdOut.sized(from))}, t.Def(v), t.Use(x))
		case in.Type.InVectorRegister():
			t.emit(formUnary, movdIn.sized(from), 0, t.source(x), t.Def(v))
		default:
			t.Emit(mir.Inst{Op: formCopy, Flags: mir.Tied}, t.Def(v), t.Use(x))
		}
	}
}
