package arm64

import (
	"math"
	"math/bits"

	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// operand is the second operand of an arithmetic or logical instruction: a value, and the
// fields that shift, extend or invert it on the way.
type operand struct {
	value  ssa.Value
	fields word
	// field, if not zero, is a UBFM that must first take some bits out of the value.
	field  word
	merged int // the number of instructions that this saves
}

// shiftOf returns the count of a shift by a constant.
func (t *selector) shiftOf(in *ssa.Inst) (count uint, ok bool) {
	if in.Op < ssa.Shl || in.Op > ssa.Rotr {
		return 0, false
	}
	n, ok := t.constant(in.Args[1])
	if in.Op == ssa.Rotl {
		n = -n
	}
	return uint(n) % widthOf(in.Type), ok
}

// soleShift matches a shift by a constant that has no other user.
func (t *selector) soleShift(v ssa.Value, op ssa.Op) (x ssa.Value, count uint, ok bool) {
	if in := t.Sole(v, op); in != nil {
		count, ok = t.shiftOf(in)
		return in.Args[0], count, ok
	}
	return 0, 0, false
}

var shiftKinds = [...]struct{ operand, variable word }{
	ssa.Shl: {lsl, lslv}, ssa.ShrU: {lsr, lsrv}, ssa.ShrS: {asr, asrv}, ssa.Rotl: {ror, rorv}, ssa.Rotr: {ror, rorv},
}

// shifted takes a shift, and for logic also a rotation, out of a value.
func (t *selector) shifted(v ssa.Value, logical bool) operand {
	in := t.Inst(v)
	if count, ok := t.shiftOf(in); ok && t.IsSole(v) && (logical || in.Op < ssa.Rotl) {
		return operand{value: in.Args[0], fields: shiftKinds[in.Op].operand | amount(count), merged: 1}
	}
	if in.Op == ssa.And && t.IsSole(v) {
		mask, masked := t.constant(in.Args[1])
		low := uint(bits.TrailingZeros64(mask))
		x, count, ok := t.soleShift(in.Args[0], ssa.ShrU)
		if length := lowOnes(mask >> low); ok && masked && low > 0 && length > 0 && count+low+length <= widthOf(in.Type) {
			return operand{value: x, fields: lsl | amount(low), field: bitfield(ubfm, in.Type, count+low, 0, length), merged: 1}
		}
	}
	return operand{value: v}
}

// source returns the register that an operand's fields apply to.
func (t *selector) source(op operand) mir.Operand {
	if op.field != 0 {
		return t.compute(ssa.I64, op.field, t.register(op.value))
	}
	return t.register(op.value)
}

func (t *selector) logicalOperand(v ssa.Value) operand {
	flip := t.Sole(v, ssa.Xor)
	if flip == nil || !t.IsConstant(flip.Args[1], -1) {
		return t.shifted(v, true)
	}
	op := t.shifted(flip.Args[0], true)
	op.fields, op.merged = op.fields|inverted, op.merged+1
	return op
}

// arithmeticOperand may also extend. Register 31 is then sp as the first operand.
func (t *selector) arithmeticOperand(v ssa.Value) operand {
	if x, count, ok := t.soleShift(v, ssa.Shl); ok && count <= maxScale {
		if op := t.extension(x); op.merged > 0 {
			return operand{value: op.value, fields: op.fields | amount(count), merged: op.merged + 1}
		}
	}
	if widen := t.Sole(v, ssa.ExtendU); widen != nil {
		if x, count, ok := t.soleShift(widen.Args[0], ssa.Shl); ok && count <= maxScale && t.UpperBound(x)<<count <= math.MaxUint32 {
			if op := t.extension(x); op.merged > 0 && op.fields < extended|uxtw {
				return operand{value: op.value, fields: op.fields | amount(count), merged: op.merged + 1}
			}
			return operand{value: x, fields: extended | uxtw | amount(count), merged: 1}
		}
	}
	if op := t.extension(v); op.merged > 0 {
		return op
	}
	return t.shifted(v, false)
}

// extension takes a widening out of a value. The caller reads the rest with UseLow.
func (t *selector) extension(v ssa.Value) operand {
	in := t.Inst(v)
	if in.Op == ssa.ExtendU {
		x := in.Args[0]
		if t.Inst(x).Op == ssa.Wrap && t.IsLocal(x) {
			return operand{value: x, fields: extended | uxtw, merged: 1}
		}
		if t.Inst(x).Op != ssa.And {
			return operand{value: v}
		}
		v, in = x, t.Inst(x)
	}
	if !t.IsSole(v) {
		return operand{value: v}
	}
	var kind word
	switch mask, _ := t.constant(in.Args[1]); {
	case in.Op == ssa.Extend8S:
		kind = sxtb
	case in.Op == ssa.Extend16S:
		kind = sxth
	case in.Op == ssa.Extend32S, in.Op == ssa.ExtendS:
		kind = sxtw
	case in.Op != ssa.And || t.Inst(in.Args[1]).Op != ssa.Const:
		return operand{value: v}
	case t.Sole(in.Args[0], ssa.ShrU) != nil: // UBFX does both
		return operand{value: v}
	case mask == math.MaxUint8:
		kind = uxtb
	case mask == math.MaxUint16:
		kind = uxth
	case mask == math.MaxUint32:
		kind = uxtw
	default:
		return operand{value: v}
	}
	return operand{value: in.Args[0], fields: extended | kind, merged: 1}
}
