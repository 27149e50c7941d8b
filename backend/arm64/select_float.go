package arm64

import "github.com/wrun-project/wrun/ssa"

// floatOps holds instructions whose treatment of NaNs, zeros and overflow is already Wasm's.
var floatOps = [...]word{
	ssa.FAdd: fadd, ssa.FSub: fsub, ssa.FMul: fmul, ssa.FDiv: fdiv, ssa.FMin: fmin, ssa.FMax: fmax,
	ssa.FAbs: fabs, ssa.FNeg: fneg, ssa.FSqrt: fsqrt,
	ssa.FCeil: frintp, ssa.FFloor: frintm, ssa.FTrunc: frintz, ssa.FNearest: frintn,
	ssa.ConvertS: scvtf, ssa.ConvertU: ucvtf, ssa.TruncSatS: fcvtzs, ssa.TruncSatU: fcvtzu, ssa.TruncS: fcvtzs,
}

// floatLike returns the float type that is as wide as an integer type.
func floatLike(t ssa.Type) ssa.Type {
	if t == ssa.I32 {
		return ssa.F32
	}
	return ssa.F64
}

func (t *selector) selectFloat(v ssa.Value, in *ssa.Inst) {
	x, y := in.Args[0], in.Args[1]
	from, size := t.Inst(x).Type, sizeOf(in.Type.Size())
	switch {
	case in.Op == ssa.FCopysign:
		top := widthOf(from) - 1
		t.emitUpdate(sli|leftBy(size, top), t.Def(v), t.Use(x), t.compute(from, sshr|rightBy(size, top), t.Use(y)))
	case in.Op == ssa.FResize && from == ssa.F32:
		t.emit(fcvtWiden, t.Def(v), t.Use(x))
	case in.Op == ssa.FResize:
		t.emit(fcvtNarrow, t.Def(v), t.Use(x))
	case y != 0:
		t.emit(floatOps[in.Op].sized(from), t.Def(v), t.Use(x), t.Use(y))
	case in.Op != ssa.Bitcast:
		t.emit(floatOps[in.Op].sized(from).sized(in.Type), t.Def(v), t.UseLow(x))
	case from.InVectorRegister():
		t.emit(fmovOut.sized(from).sized(in.Type), t.Def(v), t.Use(x))
	case !in.Type.InVectorRegister():
		t.emitCopy(v, t.Use(x))
	case t.canLoadLane(x, size):
		t.loadLane(t.Def(v), x, size)
	default:
		t.emit(fmovIn.sized(from).sized(in.Type), t.Def(v), t.UseLow(x))
	}
}
