package amd64

import (
	"math"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

var shifts = [...]struct{ digit, flagless encoding }{
	ssa.Rotl: {0 * digit, 0},
	ssa.Rotr: {1 * digit, 0},
	ssa.Shl:  {4 * digit, vex | prefix66 | map0F38 | 0xf7},
	ssa.ShrU: {5 * digit, vex | prefixF2 | map0F38 | 0xf7},
	ssa.ShrS: {7 * digit, vex | prefixF3 | map0F38 | 0xf7},
}

func arithmeticGroup(op ssa.Op) (encoding, bool) {
	switch op {
	case ssa.Add:
		return groupAdd, true
	case ssa.Sub:
		return groupSub, true
	case ssa.And:
		return groupAnd, true
	case ssa.Or:
		return groupOr, true
	case ssa.Xor:
		return groupXor, true
	}
	return 0, false
}

func (t *selector) selectInteger(v ssa.Value, in *ssa.Inst) {
	x, y := in.Args[0], in.Args[1]
	if in.Op.Is(ssa.Commutes) && t.Inst(x).Op == ssa.Const {
		x, y = y, x
	}
	switch in.Op {
	case ssa.Add, ssa.Interior:
		t.selectSum(v, x, y)
	case ssa.Sub:
		t.selectSub(v, x, y)
	case ssa.And:
		t.selectAnd(v, x, y)
	case ssa.Or:
		if !t.selectBytes(v) {
			t.selectArithmetic(groupOr, v, x, y)
		}
	case ssa.Xor:
		if t.IsConstant(y, -1) {
			t.emitModify(not.sized(in.Type), 0, t.Def(v), t.UseLow(x))
		} else {
			t.selectArithmetic(groupXor, v, x, y)
		}
	case ssa.Mul:
		t.selectMul(v, x, y)
	case ssa.MulHighS, ssa.MulHighU:
		multiply := mir.Inst{Op: formMulHigh, Flags: mir.Constrained, Clobbers: clobbersWide, Encoding: uint32(mulU | wide)}
		if in.Op == ssa.MulHighS {
			multiply.Encoding = uint32(mulS | wide)
		}
		t.emitInst(multiply, t.source(x), backend.In(t.Def(v), rdx), backend.In(t.Use(y), rax))
	case ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr:
		t.selectShift(v, in)
	case ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU:
		t.selectDivision(v, in)
	case ssa.Clz, ssa.Ctz:
		t.selectCountZeros(v, in)
	case ssa.Popcnt:
		t.emit(formUnary, popcnt.sized(in.Type), 0, t.source(x), t.Def(v))
	case ssa.Extend8S:
		t.emitExtension(movsx8.sized(in.Type), v, x)
	case ssa.Extend16S:
		t.emitExtension(movsx16.sized(in.Type), v, x)
	case ssa.Extend32S, ssa.ExtendS:
		t.emitExtension(movsxd, v, x)
	case ssa.Wrap:
		if !t.selectNarrowed(v, x) {
			t.emitExtension(movLoad, v, x)
		}
	}
}

// selectNarrowed computes only the low half of 64-bit arithmetic that is then wrapped.
func (t *selector) selectNarrowed(v, sum ssa.Value) bool {
	in := t.Inst(sum)
	if !t.IsSole(sum) || in.Op < ssa.Add || in.Op > ssa.Shl || t.foldable(in.Args[0]) || t.foldable(in.Args[1]) {
		return false
	}
	x, y := in.Args[0], in.Args[1]
	switch count, constant := t.immediate(y); {
	case in.Op == ssa.Add:
		t.selectSum(v, x, y)
	case in.Op == ssa.Sub:
		t.selectSub(v, x, y)
	case in.Op == ssa.Mul:
		t.selectMul(v, x, y)
	case in.Op == ssa.Shl && constant && count > 0 && count < 32:
		t.emitModify(shiftImm|shifts[ssa.Shl].digit, count, t.Def(v), t.Use(x))
	default:
		group, ok := arithmeticGroup(in.Op)
		if ok {
			t.selectArithmetic(group, v, x, y)
		}
		return ok
	}
	return true
}

func (t *selector) selectSum(v, x, y ssa.Value) {
	if !t.selectCarry(groupAdc, v, x, y) && !t.selectCarry(groupAdc, v, y, x) && !t.selectLea(v, x, y) {
		t.selectArithmetic(groupAdd, v, x, y)
	}
}

// selectCarry adds or subtracts the result of an unsigned comparison, straight from the flags.
func (t *selector) selectCarry(group encoding, v, x, bit ssa.Value) bool {
	if extended := t.Sole(bit, ssa.ExtendU); extended != nil {
		bit = extended.Args[0]
	}
	in := t.Inst(bit)
	if !t.IsSole(bit) || in.Op != ssa.LtU && in.Op != ssa.GtU {
		return false
	}
	less, greater := in.Args[0], in.Args[1]
	if in.Op == ssa.GtU {
		less, greater = greater, less
	}
	c := comparison{enc: fromRM(groupCmp).sized(t.Inst(less).Type), cond: uint8(group / digit), reg: t.UseLow(less), rm: t.source(greater)}
	t.emitConditional(formCarry, mir.Tied, c, t.Def(v), t.UseLow(x))
	return true
}

// emitExtension reads the low part of x. It folds no load, which would then miss a fault.
func (t *selector) emitExtension(enc encoding, v, x ssa.Value) {
	t.emit(formUnary, enc, 0, register(backend.Foldable(t.UseLow(x))), t.Def(v))
}

func (t *selector) selectArithmetic(group encoding, v, x, y ssa.Value) {
	typ := t.Inst(v).Type
	if imm, ok := t.immediate(y); ok {
		t.emitModify(withImm(group).sized(typ), imm, t.Def(v), t.base(x))
	} else {
		t.emitCommuting(fromRM(group).sized(typ), v, x, y)
	}
}

// scaled takes a shift that an address can perform out of a value.
func (t *selector) scaled(v ssa.Value) (ssa.Value, uint8) {
	if shift := t.Inst(v); shift.Op == ssa.Shl && t.IsLocal(v) {
		if count, ok := t.immediate(shift.Args[1]); ok && count > 0 && count <= maxScale {
			return shift.Args[0], uint8(count)
		}
	}
	return v, 0
}

// selectLea computes x + y with LEA where that merges another instruction.
func (t *selector) selectLea(v, x, y ssa.Value) bool {
	sum := inMemory(absent, mir.Operand{}, 0, 0, 0)
	merged := x == ssa.TheContext
	if imm, ok := t.immediate(y); ok {
		sum.disp, x, y = int32(imm), 0, x
		if inner := t.Sole(y, ssa.Add); inner != nil && !t.foldable(inner.Args[0]) && !t.foldable(inner.Args[1]) {
			x, y, merged = inner.Args[0], inner.Args[1], true
		}
	}
	index, scale := t.scaled(y)
	if scale == 0 && x != 0 {
		if other, otherScale := t.scaled(x); otherScale != 0 {
			x, index, scale = y, other, otherScale
		}
	}
	if scale == 0 && (!merged || x == 0) {
		return false
	}
	if sum.index, sum.scale = t.UseLow(index), scale; x != 0 {
		sum.first = t.base(x)
	}
	t.emit(formUnary, lea.sized(t.Inst(v).Type), 0, sum, t.Def(v))
	return true
}

func (t *selector) selectSub(v, x, y ssa.Value) {
	typ := t.Inst(v).Type
	if imm, ok := t.immediate(y); ok && imm != math.MinInt32 {
		t.emitModify(withImm(groupAdd).sized(typ), -imm, t.Def(v), t.base(x))
	} else if t.IsConstant(x, 0) {
		t.emitModify(neg.sized(typ), 0, t.Def(v), t.UseLow(y))
	} else if !t.selectCarry(groupSbb, v, x, y) {
		t.emitBinary(fromRM(groupSub).sized(typ), false, 0, t.Def(v), t.UseLow(x), t.source(y))
	}
}

func (t *selector) selectAnd(v, x, y ssa.Value) {
	switch mask := t.Inst(y); {
	case mask.Op != ssa.Const:
		if !t.v3 || !t.selectMasking(v, x, y) && !t.selectMasking(v, y, x) {
			t.selectArithmetic(groupAnd, v, x, y)
		}
	case mask.Imm == math.MaxUint8:
		t.emitExtension(movzx8, v, x)
	case mask.Imm == math.MaxUint16:
		t.emitExtension(movzx16, v, x)
	case mask.Imm == math.MaxUint32:
		t.emitExtension(movLoad, v, x)
	case mask.Imm < math.MaxUint32:
		t.emitModify(withImm(groupAnd), int64(int32(mask.Imm)), t.Def(v), t.UseLow(x))
	default:
		t.selectArithmetic(groupAnd, v, x, y)
	}
}

// selectMasking computes mask & y by one of BMI's instructions, if one makes that mask.
func (t *selector) selectMasking(v, mask, y ssa.Value) bool {
	switch in := t.Inst(mask); {
	case !t.IsSole(mask):
		return false
	case in.Op == ssa.Xor && t.IsConstant(in.Args[1], -1):
		t.emitBinary(andn.sized(in.Type), false, 0, t.Def(v), t.UseLow(in.Args[0]), t.source(y))
	case in.Op == ssa.Add && in.Args[0] == y && t.IsConstant(in.Args[1], -1):
		t.emitModify(blsr.sized(in.Type), 0, t.Def(v), t.UseLow(y))
	case in.Op == ssa.Sub && in.Args[1] == y && t.IsConstant(in.Args[0], 0):
		t.emitModify(blsi.sized(in.Type), 0, t.Def(v), t.UseLow(y))
	default:
		return false
	}
	return true
}

// selectBytes handles an Or that reverses a value's bytes, or joins adjacent loads.
func (t *selector) selectBytes(v ssa.Value) bool {
	word, ok := t.MatchBytes(v)
	if !ok {
		return false
	}
	x := mir.Operand{}
	if word.IsLoad {
		loaded := t.Def(v)
		if word.Swapped {
			loaded = t.NewDef(t.Inst(v).Type)
		}
		t.emit(formUnary, zeroExtensions[word.Bytes], 0, t.address(word.Source), loaded)
		x = backend.UseOf(loaded)
	} else {
		x = t.UseLow(word.Source)
	}
	if word.Swapped && word.Bytes == 2 {
		t.emitModify(shiftImm|prefix66, 8, t.Def(v), x)
	} else if word.Swapped {
		t.Emit(mir.Inst{Op: formByteSwap, Flags: mir.Tied, Encoding: uint32(map0F.narrowed(word.Bytes))}, t.Def(v), x)
	}
	return true
}

func (t *selector) selectMul(v, x, y ssa.Value) {
	typ := t.Inst(v).Type
	switch imm, ok := t.immediate(y); {
	case !ok:
		t.emitCommuting(imul.sized(typ), v, x, y)
	case imm == 3 || imm == 5 || imm == 9:
		t.emit(formUnary, lea.sized(typ), 0, inMemory(t.UseLow(x), t.UseLow(x), uint8(imm/4+1), 0, 0), t.Def(v))
	default:
		t.emit(formUnary, imulImm.sized(typ), imm, t.source(x), t.Def(v))
	}
}

func (t *selector) selectShift(v ssa.Value, in *ssa.Inst) {
	x, count, shift := in.Args[0], in.Args[1], shifts[in.Op]
	mask := int64(8*in.Type.Size() - 1)
	if c := t.Inst(count); c.Op == ssa.Const {
		switch n := int64(c.Imm); {
		case t.v3 && in.Op == ssa.Rotr:
			t.emit(formUnary, rorx.sized(in.Type), n&mask, t.source(x), t.Def(v))
		case t.v3 && in.Op == ssa.Rotl:
			t.emit(formUnary, rorx.sized(in.Type), -n&mask, t.source(x), t.Def(v))
		case n&mask == 0: // a shift by zero leaves the upper half alone
			t.emit(formUnary, movLoad.sized(in.Type), 0, t.source(x), t.Def(v))
		default:
			t.emitModify((shiftImm | shift.digit).sized(in.Type), n&mask, t.Def(v), t.UseLow(x))
		}
		return
	}
	if t.v3 && shift.flagless != 0 {
		t.emitBinary(shift.flagless.sized(in.Type), false, 0, t.Def(v), t.UseLow(count), t.source(x))
		return
	}
	byCL := mir.Inst{Op: formModify, Flags: mir.Tied | mir.Constrained, Encoding: uint32((shiftCL | shift.digit).sized(in.Type))}
	t.Emit(byCL, t.Def(v), t.Use(x), backend.In(t.UseLow(count), rcx))
}

func (t *selector) selectDivision(v ssa.Value, in *ssa.Inst) {
	enc, result := divU, rax
	if in.Op == ssa.DivS || in.Op == ssa.RemS {
		enc = divS
	}
	if in.Op == ssa.RemS || in.Op == ssa.RemU {
		result = rdx
	}
	divide := mir.Inst{Op: formDivide, Flags: mir.Constrained, Clobbers: clobbersWide, Encoding: uint32(enc.sized(in.Type))}
	t.Emit(divide, backend.In(t.Def(v), result), backend.In(t.UseLow(in.Args[0]), rax), t.UseLow(in.Args[1]))
}

func (t *selector) selectCountZeros(v ssa.Value, in *ssa.Inst) {
	scan := bsf.sized(in.Type)
	if in.Op == ssa.Clz {
		scan = bsr.sized(in.Type)
	}
	if t.v3 {
		t.emit(formUnary, scan|prefixF3, 0, t.source(in.Args[0]), t.Def(v))
	} else {
		t.emit(formCountZeros, scan, int64(8*in.Type.Size()), register(t.UseLow(in.Args[0])), t.Def(v))
	}
}
