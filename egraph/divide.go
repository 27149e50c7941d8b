package egraph

import (
	"math/bits"

	"github.com/wrun-project/wrun/ssa"
)

// reciprocal returns 2^k / d rounded up, which must fit 64 bits, and by how much its
// product with d exceeds 2^k. The divisor is no power of two.
//
// x * reciprocal >> k is then x / d wherever x * excess < 2^k.
func reciprocal(k, d uint64) (m, excess uint64) {
	high, low := uint64(0), uint64(1)<<k
	if k >= 64 {
		high = 1 << (k - 64)
	}
	quotient, remainder := bits.Div64(high, low, d)
	return quotient + 1, d - remainder
}

// apply returns the class of an operation whose operands have the type of its result.
func (g *graph) apply(op ssa.Op, x, y ssa.Value) ssa.Value { return g.make(op, g.typeOf(x), x, y, 0) }

func (g *graph) applyConstant(op ssa.Op, x ssa.Value, c uint64) ssa.Value {
	return g.apply(op, x, g.constant(g.typeOf(x), c))
}

func (g *graph) convert(op ssa.Op, t ssa.Type, x ssa.Value) ssa.Value { return g.make(op, t, x, 0, 0) }

// quotientUnsigned returns x / d, for a d that is neither zero nor a power of two.
func (g *graph) quotientUnsigned(x ssa.Value, d uint64) ssa.Value {
	t, shift := g.typeOf(x), log2(d)
	m, excess := reciprocal(t.Width()+shift, d)
	high, low := bits.Mul64(excess, g.bits(x))
	if t == ssa.I32 {
		wide := g.convert(ssa.ExtendU, ssa.I64, x)
		if low>>(32+shift) == 0 {
			return g.convert(ssa.Wrap, t, g.applyConstant(ssa.ShrU, g.applyConstant(ssa.Mul, wide, m), 32+shift))
		}
		m, _ = reciprocal(64, d)
		return g.convert(ssa.Wrap, t, g.applyConstant(ssa.MulHighU, wide, m))
	}
	if high>>shift == 0 {
		return g.applyConstant(ssa.ShrU, g.applyConstant(ssa.MulHighU, x, m), shift)
	}
	// The reciprocal needs 65 bits. Its highest stands for x itself, which is added by
	// taking a mean, since the sum may overflow.
	m, _ = bits.Div64(2<<shift-d, 0, d)
	part := g.applyConstant(ssa.MulHighU, x, m+1)
	mean := g.apply(ssa.Add, g.applyConstant(ssa.ShrU, g.apply(ssa.Sub, x, part), 1), part)
	return g.applyConstant(ssa.ShrU, mean, shift)
}

// quotientSigned returns x / c, for a c that is not 0, 1 or -1.
func (g *graph) quotientSigned(x ssa.Value, c uint64) ssa.Value {
	t := g.typeOf(x)
	if t.Signed(c) > 0 {
		return g.quotientByMagnitude(x, c)
	}
	return g.apply(ssa.Sub, g.constant(t, 0), g.quotientByMagnitude(x, -c&t.Ones()))
}

func (g *graph) quotientByMagnitude(x ssa.Value, d uint64) ssa.Value {
	t, shift := g.typeOf(x), log2(d)
	sign := g.applyConstant(ssa.ShrS, x, t.Width()-1)
	if isPowerOfTwo(d) {
		bias := g.applyConstant(ssa.ShrU, sign, t.Width()-shift)
		return g.applyConstant(ssa.ShrS, g.apply(ssa.Add, x, bias), shift)
	}
	var floor ssa.Value
	if t == ssa.I32 {
		m, _ := reciprocal(32+shift, d)
		product := g.applyConstant(ssa.Mul, g.convert(ssa.ExtendS, ssa.I64, x), m)
		floor = g.convert(ssa.Wrap, t, g.applyConstant(ssa.ShrS, product, 32+shift))
	} else if m, excess := reciprocal(63+shift, d); excess <= 1<<shift {
		floor = g.applyConstant(ssa.ShrS, g.applyConstant(ssa.MulHighS, x, m), shift-1)
	} else {
		// This reciprocal reads as negative, which adding x makes up for.
		m, _ = reciprocal(64+shift, d)
		floor = g.applyConstant(ssa.ShrS, g.apply(ssa.Add, g.applyConstant(ssa.MulHighS, x, m), x), shift)
	}
	return g.apply(ssa.Sub, floor, sign)
}
