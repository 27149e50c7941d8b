package amd64

import (
	"math"

	"github.com/wrun-project/wrun/ssa"
)

func (t *selector) lowerFloats(in *ssa.Inst, op *vectorOp) vec {
	x, y, l := in.Args[0], in.Args[1], op.lane
	switch op.kind {
	case asFloatAbs:
		return t.op2(andps|commutative, once(x), t.repeated(l, ^l.signBit()))
	case asFloatNegate:
		return t.op2(xorps|commutative, once(x), t.repeated(l, l.signBit()))
	case asFloatMin:
		return t.floatMin(l, many(x), many(y))
	case asFloatMax:
		return t.floatMax(l, many(x), many(y))
	case asMultiplyAdd:
		return t.multiplyAdd(op.enc, l, once(x), once(y), once(in.Args[2]))
	case asSaturateSingles:
		return t.saturateSingles(many(x), op.imm&signedLanes != 0)
	case asSaturateDoubles:
		return t.saturateDoubles(many(x), op.imm&signedLanes != 0)
	}
	if from := t.vectorOp(x); l == lane32 && from.kind == asExtend && from.lane == lane16 && from.imm&signedLanes == 0 {
		return t.op1(cvtdq2ps, many(x)) // no lane has its top bit set
	}
	return t.convertUnsigned(l, many(x))
}

func (t *selector) singles(n float32) vec { return t.repeated(lane32, uint64(math.Float32bits(n))) }
func (t *selector) doubles(n float64) vec { return t.repeated(lane64, math.Float64bits(n)) }

// MINPS and MAXPS return their second operand for a NaN or a pair of zeros. So both
// orders are computed, and their union keeps any NaN and any negative zero.

func (t *selector) floatMin(l lane, x, y vec) vec {
	either := t.op2(orps|commutative, t.op2(l.floats(floatMin), x, y), t.op2(l.floats(floatMin), y, x))
	nans := t.op2Imm(l.floats(cmpps), either, either, floatsUnordered)
	return t.clearPayloads(l, t.op2(orps|commutative, either, nans), nans)
}

func (t *selector) floatMax(l lane, x, y vec) vec {
	a, b := t.op2(l.floats(floatMax), x, y), t.op2(l.floats(floatMax), y, x)
	// Subtracting the bits that differ makes mixed zeros positive, and NaNs quiet.
	larger := t.op2(l.floats(floatSub), t.op2(orps|commutative, a, b), t.op2(xorps|commutative, a, b))
	return t.clearPayloads(l, larger, t.op2Imm(l.floats(cmpps), larger, larger, floatsUnordered))
}

// clearPayloads makes quiet NaNs canonical.
func (t *selector) clearPayloads(l lane, x, nans vec) vec {
	kept := [...]int64{lane32: 10, lane64: 13} // the sign, the exponent and the quiet bit
	return t.op2(andnps, t.shiftBy(right, l, nans, kept[l]), x)
}

// multiplyAdd is always fused on a CPU that has FMA, and never on another.
func (t *selector) multiplyAdd(fused encoding, l lane, x, y, z vec) vec {
	if t.v3 {
		if t.isLoad(x) {
			x, y = y, x
		}
		return t.op3(l.floats(fused), z, x, y, 0)
	}
	product := t.op2(l.floats(mulps), x, y)
	if fused == fnmadd {
		return t.op2(l.floats(floatSub), z, product)
	}
	return t.op2(l.floats(addps), z, product)
}

// saturateSingles corrects CVTTPS2DQ, which gives the lowest integer for anything out of range.
func (t *selector) saturateSingles(x vec, signed bool) vec {
	if signed {
		numbers := t.op2(andps|commutative, x, t.op2Imm(cmpps, x, x, floatsEqual))
		return t.op2(pxor, t.op1(cvttps2dq, numbers), t.op2Imm(cmpps, t.singles(1<<31), x, floatsLessOrEqual))
	}
	if x = t.op2(floatMax, x, t.zero()); t.hasAVX512() {
		return t.op1(vcvttps2udq, x)
	}
	low, excess := t.op1(cvttps2dq, x), t.op2(floatSub, x, t.singles(1<<31))
	high := t.op2(pand, t.op1(cvttps2dq, excess), t.shiftBy(rightSigned, lane32, low, 31))
	return t.op2(por, t.op2(por, low, high), t.op2Imm(cmpps, t.singles(1<<31), excess, floatsLessOrEqual))
}

// Adding integerBias to a 32-bit integer leaves it in the low half of the double.
const integerBias = 1 << 52

func (t *selector) saturateDoubles(x vec, signed bool) vec {
	const l = lane64
	if signed {
		limit := t.op2(andps|commutative, t.op2Imm(l.floats(cmpps), x, x, floatsEqual), t.doubles(math.MaxInt32))
		return t.op1(cvttpd2dq, t.op2(l.floats(floatMin), x, limit))
	}
	if x = t.op2(l.floats(floatMax), x, t.zero()); t.hasAVX512() {
		return t.op1(vcvttpd2udq, x)
	}
	whole := t.op1Imm(roundpd, t.op2(l.floats(floatMin), x, t.doubles(math.MaxUint32)), toTrunc)
	return t.op2Imm(shufps, t.op2(l.floats(addps), whole, t.doubles(integerBias)), t.zero(), 0b00_00_10_00)
}

func (t *selector) convertUnsigned(l lane, x vec) vec {
	switch {
	case t.hasAVX512() && l == lane32:
		return t.op1(vcvtudq2ps, x)
	case t.hasAVX512(): // in a register, since EVEX scales the offset of a half vector otherwise
		return t.fromSource(vcvtudq2pd, register(t.in(x)), 0)
	case l == lane64:
		biased := t.op2(punpckl[lane32], x, t.repeated(lane32, math.Float64bits(integerBias)>>32))
		return t.op2(l.floats(floatSub), biased, t.doubles(integerBias))
	}
	// Each half converts exactly, so only the sum rounds.
	high := t.op2(mulps, t.op1(cvtdq2ps, t.shiftBy(right, l, x, 16)), t.singles(1<<16))
	return t.op2(addps, high, t.op1(cvtdq2ps, t.op2(pand, x, t.repeated(l, 0xffff))))
}
