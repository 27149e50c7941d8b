package arm64

import (
	"math"
	"math/bits"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

var integerOps = [...]word{
	ssa.And: and, ssa.Or: orr, ssa.Xor: eor, ssa.MulHighS: smulh, ssa.MulHighU: umulh,
	ssa.DivS: sdiv, ssa.DivU: udiv, ssa.RemS: sdiv, ssa.RemU: udiv,
}

// extendedBits is how many bits each sign extension keeps.
var extendedBits = [...]uint{ssa.Extend8S: 8, ssa.Extend16S: 16, ssa.Extend32S: 32, ssa.ExtendS: 32}

func (t *selector) selectInteger(v ssa.Value, in *ssa.Inst) {
	x, y, typ := in.Args[0], in.Args[1], in.Type
	if in.Op.Is(ssa.Commutes) && t.Inst(x).Op == ssa.Const {
		x, y = y, x
	}
	switch in.Op {
	case ssa.Add, ssa.Interior:
		t.selectSum(add, v, x, y)
	case ssa.Sub:
		t.selectSum(sub, v, x, y)
	case ssa.And, ssa.Or, ssa.Xor:
		if in.Op == ssa.And && t.selectMaskedShift(v, x, y) || in.Op == ssa.Or && t.selectBytes(v) {
			return
		}
		w, first, second := t.logic(integerOps[in.Op].sized(typ), x, y)
		t.emit(w, t.Def(v), first, second)
	case ssa.Mul:
		if n, ok := t.constant(y); ok && n > 1 && bits.OnesCount64(n-1) == 1 {
			t.emit(add.sized(typ)|amount(uint(bits.TrailingZeros64(n-1))), t.Def(v), t.register(x), t.register(x))
		} else {
			t.emitProduct(madd, v, x, y, zero)
		}
	case ssa.MulHighS, ssa.MulHighU:
		t.emit(integerOps[in.Op], t.Def(v), t.register(x), t.register(y))
	case ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr:
		t.selectShift(v, in)
	case ssa.DivS, ssa.DivU:
		divide := mir.Inst{Op: formPlain, Encoding: uint32(integerOps[in.Op].sized(typ))}
		if in.Trap != abi.NoTrap {
			divide.Op = formDivide
		}
		t.Emit(divide, t.Def(v), t.register(x), t.register(y))
	case ssa.RemS, ssa.RemU:
		quotient := t.compute(typ, integerOps[in.Op].sized(typ), t.register(x), t.register(y))
		t.emit(msub.sized(typ), t.Def(v), quotient, t.register(y), t.register(x))
	case ssa.Clz:
		t.emit(clz.sized(typ), t.Def(v), t.register(x))
	case ssa.Ctz:
		t.emit(clz.sized(typ), t.Def(v), t.compute(typ, rbit.sized(typ), t.register(x)))
	case ssa.Popcnt:
		counts := t.compute(ssa.F64, cnt&^upper, t.compute(ssa.F64, fmovIn.sized(typ).sized(floatLike(typ)), t.register(x)))
		t.emit(fmovOut, t.Def(v), t.compute(ssa.F64, addv&^upper, counts))
	case ssa.Wrap:
		if t.UpperBound(x) <= math.MaxUint32 {
			t.emitCopy(v, t.Use(x))
		} else {
			t.emit(orr, t.Def(v), zero, t.register(x))
		}
	default:
		t.emit(bitfield(sbfm, typ, 0, 0, extendedBits[in.Op]), t.Def(v), t.register(x))
	}
}

// selectSum computes x + y or x - y.
func (t *selector) selectSum(op word, v, x, y ssa.Value) {
	typ := t.Inst(v).Type
	if t.selectSumWithConstant(op.sized(typ), v, x, y) {
		return
	}
	second := t.arithmeticOperand(y)
	if op == add {
		first := t.arithmeticOperand(x)
		if first.merged > second.merged || second.merged == 0 && (t.Sole(x, ssa.Mul) != nil || t.soleFlag(x) != nil) {
			x, y, second = y, x, first
		}
	}
	if product := t.Sole(y, ssa.Mul); product != nil {
		if op == add {
			t.emitProduct(madd, v, product.Args[0], product.Args[1], t.register(x))
		} else {
			t.emitProduct(msub, v, product.Args[0], product.Args[1], t.orZero(x))
		}
		return
	}
	if flag := t.soleFlag(y); flag != nil && op == add {
		t.emitChoice(csinc.sized(typ), t.Def(v), t.register(x), t.register(x), t.comparisonOf(flag).negated())
		return
	} else if flag != nil && t.IsConstant(x, 0) {
		t.emitChoice(csinv.sized(typ), t.Def(v), zero, zero, t.comparisonOf(flag).negated())
		return
	}
	if t.IsConstant(x, 0) {
		second = t.shifted(y, false)
		t.emit(op.sized(typ)|second.fields, t.Def(v), zero, t.source(second))
		return
	}
	t.emit(op.sized(typ)|second.fields, t.Def(v), t.register(x), t.source(second))
}

// selectSumWithConstant takes two steps for up to 24 bits, except in a loop, where the
// constant is better held in a register.
func (t *selector) selectSumWithConstant(op word, v, x, y ssa.Value) bool {
	if t.Inst(y).Op != ssa.Const {
		return false
	}
	n := t.Inst(y).Signed()
	if w, ok := arithmeticImmediate(op, n); ok {
		t.emit(w, t.Def(v), t.register(x))
		return true
	}
	high, ok := arithmeticImmediate(op, n-n%0x1000)
	if !ok || t.InLoop() {
		return false
	}
	low, _ := arithmeticImmediate(op, n%0x1000)
	t.emit(low, t.Def(v), t.compute(t.Inst(v).Type, high, t.register(x)))
	return true
}

// soleFlag returns the comparison whose result, perhaps widened, a value is.
func (t *selector) soleFlag(v ssa.Value) *ssa.Inst {
	if widen := t.Sole(v, ssa.ExtendU); widen != nil {
		v = widen.Args[0]
	}
	if in := t.Inst(v); in.Op.Is(ssa.Compares) && t.IsSole(v) {
		return in
	}
	return nil
}

// emitProduct adds MADD or MSUB, in its widening variant if both factors have 32 bits.
func (t *selector) emitProduct(op word, v, x, y ssa.Value, addend mir.Operand) {
	typ := t.Inst(v).Type
	if typ == ssa.I64 {
		for _, kind := range [...]struct {
			widen ssa.Op
			word  word
		}{{ssa.ExtendU, umaddl}, {ssa.ExtendS, smaddl}} {
			first, firstIs := t.narrowFactor(x, kind.widen)
			second, secondIs := t.narrowFactor(y, kind.widen)
			if firstIs && secondIs {
				op, x, y = op|kind.word, first, second
				break
			}
		}
	}
	t.emit(op.sized(typ), t.Def(v), t.register(x), t.register(y), addend)
}

// narrowFactor returns a value whose low half, widened, is v.
func (t *selector) narrowFactor(v ssa.Value, widen ssa.Op) (ssa.Value, bool) {
	switch in := t.Inst(v); {
	case (in.Op == widen || in.Op == ssa.Extend32S && widen == ssa.ExtendS) && t.IsLocal(v):
		return in.Args[0], true
	case widen == ssa.ExtendS:
		return v, in.Op == ssa.Const && in.Signed() == int64(int32(in.Imm))
	case in.Op == ssa.And && t.IsLocal(v) && t.IsConstant(in.Args[1], math.MaxUint32):
		return in.Args[0], true
	}
	return v, t.UpperBound(v) <= math.MaxUint32
}

// logic returns a logical instruction with its Rn and Rm.
func (t *selector) logic(op word, x, y ssa.Value) (w word, first, second mir.Operand) {
	if op&^wide == eor && t.IsConstant(y, -1) {
		if inner := t.Sole(x, ssa.Xor); inner != nil {
			return op | inverted, t.register(inner.Args[0]), t.register(inner.Args[1])
		}
		source := t.shifted(x, true)
		return orr | op&wide | inverted | source.fields, zero, t.source(source)
	}
	if n, ok := t.constant(y); ok {
		if w, ok := logicalImmediate(op, n); ok {
			return w, t.register(x), unused
		}
	}
	source := t.logicalOperand(y)
	if other := t.logicalOperand(x); other.merged > source.merged {
		x, source = y, other
	}
	return op | source.fields, t.register(x), t.source(source)
}

// selectBytes handles an Or that reverses a value's bytes, or joins adjacent loads.
func (t *selector) selectBytes(v ssa.Value) bool {
	match, ok := t.MatchBytes(v)
	if !ok {
		return false
	}
	size := sizeOf(match.Bytes)
	reverse := rbit | word(size)<<10 // REV16, and REV of either width
	if size == 3 {
		reverse |= wide
	}
	switch whole := load | accessOf(size); {
	case !match.IsLoad:
		t.emit(reverse, t.Def(v), t.register(match.Source))
	case match.Swapped:
		loaded := t.NewDef(ssa.I64)
		t.emitAccess(whole, loaded, match.Source)
		t.emit(reverse, t.Def(v), backend.UseOf(loaded))
	default:
		t.emitAccess(whole, t.Def(v), match.Source)
	}
	return true
}

// selectMaskedShift turns a shift and a mask into one move of a field.
func (t *selector) selectMaskedShift(v, x, y ssa.Value) bool {
	mask, ok := t.constant(y)
	if !ok {
		return false
	}
	typ := t.Inst(v).Type
	if wrap := t.Sole(x, ssa.Wrap); wrap != nil && t.Sole(wrap.Args[0], ssa.ShrU) != nil {
		x, typ = wrap.Args[0], ssa.I64
	}
	if source, count, ok := t.soleShift(x, ssa.ShrU); ok && lowOnes(mask) > 0 {
		t.emit(bitfield(ubfm, typ, count, 0, min(lowOnes(mask), widthOf(typ)-count)), t.Def(v), t.register(source))
		return true
	}
	if source, count, ok := t.soleShift(x, ssa.Shl); ok && lowOnes(mask>>count) > 0 {
		t.emit(bitfield(ubfm, typ, 0, count, lowOnes(mask>>count)), t.Def(v), t.register(source))
		return true
	}
	return false
}

func (t *selector) selectShift(v ssa.Value, in *ssa.Inst) {
	x, typ := in.Args[0], in.Type
	count, known := t.shiftOf(in)
	switch {
	case !known:
		by := t.register(in.Args[1])
		if in.Op == ssa.Rotl {
			by = t.compute(ssa.I32, sub, zero, by)
		}
		t.emit(shiftKinds[in.Op].variable.sized(typ), t.Def(v), t.register(x), by)
	case in.Op >= ssa.Rotl:
		t.emit(bitfield(extr, typ, 0, 0, count+1), t.Def(v), t.register(x), t.register(x))
	case in.Op == ssa.Shl:
		op, source, length := t.field(x)
		t.emit(bitfield(op, typ, 0, count, min(length, widthOf(typ)-count)), t.Def(v), t.register(source))
	default:
		t.selectRightShift(v, in, count)
	}
}

// field returns a value as the low bits of another, extended by UBFM or by SBFM.
func (t *selector) field(v ssa.Value) (op word, source ssa.Value, length uint) {
	in := t.Inst(v)
	mask, masked := t.constant(in.Args[1])
	switch {
	case in.Op == ssa.ExtendU:
		return ubfm, in.Args[0], 32
	case !t.IsSole(v):
	case in.Op >= ssa.Extend8S && in.Op <= ssa.ExtendS:
		return sbfm, in.Args[0], extendedBits[in.Op]
	case in.Op == ssa.And && masked && lowOnes(mask) > 0:
		return ubfm, in.Args[0], lowOnes(mask)
	}
	return ubfm, v, widthOf(in.Type)
}

func (t *selector) selectRightShift(v ssa.Value, in *ssa.Inst, count uint) {
	op, x, typ, width := ubfm, in.Args[0], in.Type, widthOf(in.Type)
	if in.Op == ssa.ShrS {
		op = sbfm
	}
	w := bitfield(op, typ, count, 0, width-count)
	if source, left, ok := t.soleShift(x, ssa.Shl); ok && left <= count {
		w, x = bitfield(op, typ, count-left, 0, width-count), source
	} else if ok {
		w, x = bitfield(op, typ, 0, left-count, width-left), source
	} else if extension, source, length := t.field(x); extension == op && count < length {
		w, x = bitfield(op, typ, count, 0, length-count), source
	}
	t.emit(w, t.Def(v), t.register(x))
}
