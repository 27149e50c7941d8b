package amd64

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

func (t *selector) lowerIntegers(in *ssa.Inst, op *vectorOp) vec {
	x, y, l := in.Args[0], in.Args[1], op.lane
	switch op.kind {
	case asAdd:
		return t.op2(padd[l], once(x), once(y))
	case asSubtract:
		return t.op2(psub[l], once(x), once(y))
	case asMinSigned:
		return t.op2(pmins[l], once(x), once(y))
	case asMinUnsigned:
		return t.op2(pminu[l], once(x), once(y))
	case asNegate:
		return t.op2(psub[l], t.zero(), once(x))
	case asAbs:
		if t.supports(pabs[l]) {
			return t.op1(pabs[l], once(x))
		}
		return t.flipAndSubtract(l, many(x), t.op2(pcmpgt[l], t.zero(), many(x)))
	case asPopcount:
		return t.popcount(many(x))
	case asMultiply64:
		return t.multiply64(x, y)
	case asMultiplyQ15: // only -1 * -1 overflows
		product := t.op2(pmulhrsw, once(x), once(y))
		return t.op2(pxor, product, t.op2(pcmpeq[l], product, t.repeated(l, l.signBit())))
	case asExtend:
		return t.extend(l, op.imm, once(x))
	case asExtendedMultiply:
		return t.extendedMultiply(l, op.imm, x, y)
	case asPairwiseAdd:
		return t.pairwiseAdd(l, op.imm, x)
	case asRelaxedDotAdd:
		pairs := t.op2(pmaddubsw, once(y), once(x))
		return t.op2(padd[lane32], t.op2(pmaddwd, pairs, t.repeated(lane16, 1)), once(in.Args[2]))
	}
	panic("amd64: cannot select " + wasm.Opcode(in.Class).String())
}

// flipAndSubtract returns (x ^ y) - y. That negates x where y is -1, and extends the
// sign of x where y is its sign bit.
func (t *selector) flipAndSubtract(l lane, x, y vec) vec {
	return t.op2(psub[l], t.op2(pxor, x, y), y)
}

func (t *selector) popcount(x vec) vec {
	counts := t.constant([16]byte{0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4})
	low := t.op2(pshufb, counts, t.op2(pand, x, t.repeated(lane8, 0x0f)))
	return t.op2(padd[lane8], low, t.op2(pshufb, counts, t.shiftBy(right, lane8, x, 4)))
}

// multiply64 sums the products of 32-bit halves, leaving out those known to be zero.
func (t *selector) multiply64(x, y ssa.Value) vec {
	if t.fitsHalf(x) {
		x, y = y, x
	}
	switch {
	case t.fitsHalf(x):
		return t.op2(pmuludq, t.lowHalves(x), t.lowHalves(y))
	case t.hasAVX512() && !t.fitsHalf(y):
		return t.op2(vpmullq, once(x), once(y))
	}
	cross := t.op2(pmuludq, t.shiftBy(right, lane64, many(x), 32), many(y))
	if !t.fitsHalf(y) {
		cross = t.op2(padd[lane64], cross, t.op2(pmuludq, t.shiftBy(right, lane64, many(y), 32), many(x)))
	}
	return t.op2(padd[lane64], t.shiftBy(left, lane64, cross, 32), t.op2(pmuludq, many(x), many(y)))
}

// fitsHalf reports whether the upper half of each 64-bit lane is known to be zero.
func (t *selector) fitsHalf(v ssa.Value) bool {
	in := t.Inst(v)
	if in.Op != ssa.Vector {
		return t.constantBits(v)>>32 == 0
	}
	switch wasm.Opcode(in.Class) {
	case wasm.V128And:
		return t.constantBits(in.Args[0])>>32 == 0 || t.constantBits(in.Args[1])>>32 == 0
	case wasm.I64x2ShrU:
		count, ok := t.immediate(in.Args[1])
		return ok && count&63 >= 32
	case wasm.I64x2ExtendLowI32x4U, wasm.I64x2ExtendHighI32x4U:
		return true
	}
	return false
}

// constantBits returns the bits that may be set in either 64-bit lane.
func (t *selector) constantBits(v ssa.Value) uint64 {
	if bytes, ok := t.known(v); ok {
		return binary.LittleEndian.Uint64(bytes[:]) | binary.LittleEndian.Uint64(bytes[8:])
	}
	return lane64.ones()
}

// lowHalves looks through a mask that clears only the upper halves of 64-bit lanes.
func (t *selector) lowHalves(v ssa.Value) vec {
	if in := t.Inst(v); t.vectorOp(v).enc == pand && t.IsSole(v) {
		for i, arg := range in.Args[:2] {
			if mask, _ := t.known(arg); mask == [16]byte{255, 255, 255, 255, 8: 255, 255, 255, 255} {
				return many(in.Args[1-i])
			}
		}
	}
	return once(v)
}

func (t *selector) extend(l lane, how uint8, x vec) vec {
	if inner := t.vectorOp(x.value); inner.kind == asExtend && inner.lane == l-1 && how&highHalf == 0 && x.once && t.IsSole(x.value) {
		switch narrow := once(t.Inst(x.value).Args[0]); {
		case inner.imm == 0:
			return t.widen(pmovzxTwice[inner.lane], ssa.Load32U, narrow)
		case inner.imm == signedLanes && how == signedLanes:
			return t.widen(pmovsxTwice[inner.lane], ssa.Load32U, narrow)
		}
	}
	switch how {
	case signedLanes:
		return t.widen(pmovsx[l], ssa.Load64U, x)
	case signedLanes | highHalf:
		return t.widen(pmovsx[l], ssa.Load64U, t.op1Imm(pshufd, x, 0b11_10_11_10))
	case highHalf:
		return t.op2(punpckh[l], x, t.zero())
	}
	return t.widen(pmovzx[l], ssa.Load64U, x)
}

func (t *selector) extendedMultiply(l lane, how uint8, x, y ssa.Value) vec {
	upper, multiply := pmulhuw, pmuludq
	if how&signedLanes != 0 {
		upper, multiply = pmulhw, pmuldq
	}
	interleave, spread := punpckl[l], int64(0b01_01_00_00)
	if how&highHalf != 0 {
		interleave, spread = punpckh[l], 0b11_11_10_10
	}
	switch l {
	case lane8:
		return t.op2(pmullw, t.extend(l, how, once(x)), t.extend(l, how, once(y)))
	case lane16:
		return t.op2(interleave, t.op2(pmullw, many(x), many(y)), t.op2(upper, many(x), many(y)))
	}
	return t.op2(multiply, t.op1Imm(pshufd, once(x), spread), t.op1Imm(pshufd, once(y), spread))
}

func (t *selector) pairwiseAdd(l lane, how uint8, x ssa.Value) vec {
	switch signed := how&signedLanes != 0; {
	case l == lane8 && signed:
		return t.op2(pmaddubsw, t.repeated(l, 1), once(x))
	case l == lane8:
		return t.op2(pmaddubsw, once(x), t.repeated(l, 1))
	case signed:
		return t.op2(pmaddwd, once(x), t.repeated(l, 1))
	}
	return t.op2(padd[lane32], t.op2(pand, many(x), t.repeated(lane32, 0xffff)), t.shiftBy(right, lane32, many(x), 16))
}

func (t *selector) lowerShift(d direction, l lane, x vec, count ssa.Value) vec {
	if n, ok := t.immediate(count); ok {
		return t.shiftBy(d, l, x, n&(l.bits()-1))
	}
	masked := t.NewDef(ssa.I32)
	t.emitModify(withImm(groupAnd), l.bits()-1, masked, t.UseLow(count))
	return t.shiftByVector(d, l, x, t.fromSource(movdIn, register(backend.UseOf(masked)), 0))
}

// shiftBy shifts by less than a lane's width. Bytes shift as words, and lose the bits
// that crossed from a neighbour.
func (t *selector) shiftBy(d direction, l lane, x vec, n int64) vec {
	switch enc := packedShifts[d][l].byImm; {
	case n == 0:
		return x
	case d == left && n == 1:
		return t.op2(padd[l], x, x)
	case t.supports(enc):
		return t.opDigit(enc, x, n)
	case d == rightSigned && n == l.bits()-1:
		return t.op2(pcmpgt[l], t.zero(), x)
	case d == rightSigned:
		return t.flipAndSubtract(l, t.shiftBy(right, l, x, n), t.repeated(l, l.signBit()>>n))
	case d == right:
		return t.op2(pand, t.shiftBy(d, lane16, x, n), t.repeated(l, 0xff>>n))
	}
	return t.op2(pand, t.shiftBy(d, lane16, x, n), t.repeated(l, 0xff<<n))
}

func (t *selector) shiftByVector(d direction, l lane, x, count vec) vec {
	switch enc := packedShifts[d][l].byReg; {
	case t.supports(enc):
		return t.op2(enc, x, count)
	case d == rightSigned:
		return t.flipAndSubtract(l, t.shiftByVector(right, l, x, count), t.shiftedConstant(right, l, l.signBit(), count))
	}
	return t.op2(pand, t.shiftByVector(d, lane16, x, count), t.shiftedConstant(d, l, 0xff, count))
}

// shiftedConstant returns n, shifted, in every lane.
func (t *selector) shiftedConstant(d direction, l lane, n uint64, count vec) vec {
	if l != lane8 {
		return t.shiftByVector(d, l, t.repeated(l, n), count)
	}
	return t.broadcast(l, t.shiftByVector(d, lane16, t.repeated(lane16, n), count))
}

// rotation recognizes two opposite shifts of one value that lose no bit between them.
// It returns the count of the one to the left.
func (t *selector) rotation(a, b ssa.Value) (x ssa.Value, l lane, n int64, ok bool) {
	if direction(t.vectorOp(a).imm) != left {
		a, b = b, a
	}
	l = t.vectorOp(a).lane
	if *t.vectorOp(a) != (vectorOp{kind: asShift, lane: l, imm: uint8(left)}) || *t.vectorOp(b) != (vectorOp{kind: asShift, lane: l, imm: uint8(right)}) {
		return 0, 0, 0, false
	}
	up, down := t.Inst(a), t.Inst(b)
	n, ok = t.immediate(up.Args[1])
	ok = ok && 0 < n && n < l.bits() && t.IsConstant(down.Args[1], l.bits()-n) && up.Args[0] == down.Args[0]
	return up.Args[0], l, n, ok && t.IsLocal(a) && t.IsLocal(b)
}

// rotate lowers the union of two shifts as one instruction, if there is one for it.
func (t *selector) rotate(a, b ssa.Value) (vec, bool) {
	switch x, l, n, ok := t.rotation(a, b); {
	case ok && l == lane32 && t.hasAVX512():
		return t.opDigit(vprold, many(x), n), true
	case ok && l == lane64 && t.hasAVX512():
		return t.opDigit(vprold|wide, many(x), n), true
	case ok && n%8 == 0:
		var p pattern
		for i := range p {
			p[i] = byte(i&-l.bytes() | (i-int(n/8))&(l.bytes()-1))
		}
		return t.permute(many(x), p), true
	}
	return vec{}, false
}
