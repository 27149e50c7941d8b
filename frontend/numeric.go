package frontend

import (
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// newest reports whether v is an op that the block ends with so far. If it was just
// popped, nothing else refers to it: a local that held it would have been set since.
func (t *Translator) newest(v ssa.Value, op ssa.Op) bool {
	return len(t.open) > 0 && t.open[len(t.open)-1] == v && t.inst(v).Op == op
}

// retract takes back the newest instruction, and returns its first operand.
func (t *Translator) retract(v ssa.Value) ssa.Value {
	t.open = t.open[:len(t.open)-1]
	return t.inst(v).Args[0]
}

// eqz and wrap undo the detours through i64 that Go's compiler takes for most
// conditions and addresses. That leaves less to do for either tier.
func (t *Translator) eqz(x ssa.Value) ssa.Value {
	if t.newest(x, ssa.ExtendU) {
		x = t.retract(x)
	}
	if in := t.inst(x); in.Op.ComparesIntegers() && t.newest(x, in.Op) {
		in.Op = in.Op.Negated()
		return x
	}
	return t.isZero(x)
}

func (t *Translator) wrap(x ssa.Value) ssa.Value {
	if t.newest(x, ssa.ExtendU) {
		return t.retract(x)
	}
	if bits, ok := t.known(x); ok {
		return t.i32(uint32(bits))
	}
	if t.newest(x, ssa.Add) {
		if addend, ok := t.known(t.inst(x).Args[1]); ok {
			if augend := t.retract(x); t.newest(augend, ssa.ExtendU) {
				return t.binaryConst(ssa.Add, t.retract(augend), addend)
			}
			t.open = append(t.open, x)
		}
	}
	return t.unary(ssa.Wrap, ssa.I32, x)
}

func (t *Translator) swapped(form form) {
	x, y := t.pop2()
	t.push(t.emit(form.op, form.typ, y, x))
}

func (t *Translator) floatUnary(form form) {
	t.push(t.canonical(t.unary(form.op, form.typ, t.pop())))
}

func (t *Translator) floatBinary(form form) {
	x, y := t.pop2()
	t.push(t.canonical(t.binary(form.op, x, y)))
}

// canonicalNaNs is indexed by type.
var canonicalNaNs = [...]uint64{ssa.F32: 0x7fc0_0000, ssa.F64: 0x7ff8 << 48}

func (t *Translator) canonical(x ssa.Value) ssa.Value {
	if !t.m.options.CanonicalNaNs {
		return x
	}
	return t.choose(t.compare(ssa.FNe, x, x), t.constantLike(x, canonicalNaNs[t.inst(x).Type]), x)
}

func (t *Translator) divide(form form) {
	x, y := t.pop2()
	divisor, known := t.known(y)
	if !known || divisor == 0 {
		t.trapIf(t.isZero(y), abi.TrapDivideByZero)
	}
	if form.op != ssa.DivS || known && t.inst(y).Signed() != -1 {
		t.push(t.binary(form.op, x, y))
		return
	}
	v, in := t.placeAtSite(ssa.DivS, form.typ, abi.TrapIntegerOverflow)
	in.Args[0], in.Args[1] = x, y
	t.push(v)
}

func (t *Translator) truncate(form form) {
	x, signed := t.pop(), form.op == ssa.TruncSatS
	// The nearest floats that are out of range.
	below, above := -1.0, math.Ldexp(1, 8*int(form.typ.Size()))
	if signed {
		above /= 2
		below = min(-above-1, math.Nextafter(-above, math.Inf(-1)))
		if t.inst(x).Type == ssa.F32 {
			below = float64(math.Nextafter32(float32(-above), float32(math.Inf(-1))))
		}
	}
	valid := ssa.BlockID(0)
	if t.optimize {
		// One test usually settles it. LLVM guards conversions with the same one, which makes it free.
		valid = t.f.NewBlock()
		if signed {
			t.jumpIf(t.compare(ssa.FLt, t.unary(ssa.FAbs, t.inst(x).Type, x), t.floatLike(x, above)), valid)
		} else {
			t.jumpIf(t.binary(ssa.And, t.compare(ssa.FLt, x, t.floatLike(x, above)), t.compare(ssa.FLe, t.floatLike(x, 0), x)), valid)
		}
		t.f.Blocks[t.block].Cold = true
	}
	t.trapIf(t.compare(ssa.FNe, x, x), abi.TrapInvalidConversion)
	t.trapIf(t.compare(ssa.FLe, x, t.floatLike(x, below)), abi.TrapIntegerOverflow)
	t.trapIf(t.compare(ssa.FLe, t.floatLike(x, above), x), abi.TrapIntegerOverflow)
	if valid != 0 {
		t.merge(valid)
	}
	switch {
	case signed:
		t.push(t.unary(ssa.TruncS, form.typ, x))
	case form.typ == ssa.I32:
		t.push(t.narrow(t.unary(ssa.TruncS, ssa.I64, x), ssa.I32))
	default:
		t.push(t.unary(ssa.TruncSatU, ssa.I64, x))
	}
}

func (t *Translator) floatLike(x ssa.Value, f float64) ssa.Value {
	if t.inst(x).Type == ssa.F32 {
		return t.constant(ssa.F32, uint64(math.Float32bits(float32(f))))
	}
	return t.constant(ssa.F64, math.Float64bits(f))
}

func (t *Translator) wide(form) {
	var low, high ssa.Value
	switch x, y := t.pop2(); t.in.Op {
	case wasm.I64MulWideS:
		low, high = t.binary(ssa.Mul, x, y), t.binary(ssa.MulHighS, x, y)
	case wasm.I64MulWideU:
		low, high = t.binary(ssa.Mul, x, y), t.binary(ssa.MulHighU, x, y)
	case wasm.I64Add128:
		firstLow, firstHigh := t.pop2()
		low, high = t.binary(ssa.Add, firstLow, x), t.binary(ssa.Add, firstHigh, y)
		high = t.binary(ssa.Add, high, t.widen(t.compare(ssa.LtU, low, firstLow)))
	case wasm.I64Sub128:
		firstLow, firstHigh := t.pop2()
		low, high = t.binary(ssa.Sub, firstLow, x), t.binary(ssa.Sub, firstHigh, y)
		high = t.binary(ssa.Sub, high, t.widen(t.compare(ssa.LtU, firstLow, x)))
	}
	t.push(low)
	t.push(high)
}
