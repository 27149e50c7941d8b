package amd64

import (
	"math"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// comparison is an instruction that sets the flags, and the condition to read from them.
type comparison struct {
	enc  encoding
	cond uint8
	imm  int64
	reg  mir.Operand // unless enc has an immediate
	rm   source
}

var conditions = [...]uint8{
	ssa.Eq: equal, ssa.Ne: notEqual,
	ssa.LtS: less, ssa.GeS: greaterOrEqual, ssa.GtS: greater, ssa.LeS: lessOrEqual,
	ssa.LtU: below, ssa.GeU: aboveOrEqual, ssa.GtU: above, ssa.LeU: belowOrEqual,
	// The operands of these are swapped, so that unordered ones fail.
	ssa.FEq: orderedEqual, ssa.FNe: unorderedOrUnequal, ssa.FLt: above, ssa.FLe: aboveOrEqual,
}

func (t *selector) emitConditional(form mir.Op, flags mir.Flags, c comparison, leading ...mir.Operand) {
	in := t.Begin(form, leading)
	in.Flags, in.Encoding, in.Cond, in.Imm = flags, uint32(c.enc), c.cond, c.imm
	if c.enc&immMask == 0 {
		t.Append(in, c.reg)
	}
	t.endWith(in, &c.rm)
}

// condition returns a test that an operand of the instruction in hand is not zero.
func (t *selector) condition(v ssa.Value) comparison { return t.nonZero(v, true) }

// nonZero tests a value. Here and below, owned says that nothing else computes the
// value's user, which may therefore perform a load.
func (t *selector) nonZero(v ssa.Value, owned bool) comparison {
	v, negated, sole := t.Tested(v)
	c := t.plainNonZero(v, owned && sole)
	if negated {
		c.cond ^= 1
	}
	return c
}

func (t *selector) plainNonZero(v ssa.Value, owned bool) comparison {
	in := t.Inst(v)
	if in.Op.Is(ssa.Compares) && t.IsLocal(v) {
		return t.comparisonOf(v, owned && t.IsSole(v))
	}
	if t.vectorOp(v).kind == asTest && t.IsSole(v) {
		return t.vectorTest(v)
	}
	if and := t.Sole(v, ssa.And); and != nil && owned {
		return t.testBits(and)
	}
	return t.compareImmediate(ssa.Ne, v, 0, owned)
}

func (t *selector) testBits(and *ssa.Inst) comparison {
	x, y := and.Args[0], and.Args[1]
	mask, ok := t.immediate(y)
	switch {
	case !ok && t.isBit(x):
		return comparison{enc: bitTest.sized(and.Type), cond: below, reg: t.UseLow(t.Inst(x).Args[1]), rm: register(t.UseLow(y))}
	case !ok && t.isBit(y):
		return comparison{enc: bitTest.sized(and.Type), cond: below, reg: t.UseLow(t.Inst(y).Args[1]), rm: register(t.UseLow(x))}
	case ok && mask == 1 && t.Sole(x, ssa.ShrU) != nil && t.Inst(t.Inst(x).Args[1]).Op != ssa.Const:
		return comparison{enc: bitTest.sized(and.Type), cond: below, reg: t.UseLow(t.Inst(x).Args[1]), rm: register(t.UseLow(t.Inst(x).Args[0]))}
	case !ok:
		return comparison{enc: test.sized(and.Type), cond: notEqual, reg: t.UseLow(x), rm: t.source(y)}
	case mask < 0 || mask > math.MaxUint8 || t.foldable(x):
		return comparison{enc: testImm.sized(and.Type), cond: notEqual, imm: mask, rm: t.source(x)}
	case t.Inst(x).Op == ssa.Load8U && t.CanFold(x):
		return comparison{enc: testImm.narrowed(1), cond: notEqual, imm: mask, rm: t.fold(x)}
	}
	return comparison{enc: testImm.narrowed(1), cond: notEqual, imm: mask, rm: t.source(x)}
}

// isBit reports whether a value is 1 shifted left, for this use alone.
func (t *selector) isBit(v ssa.Value) bool {
	shift := t.Sole(v, ssa.Shl)
	return shift != nil && t.IsConstant(shift.Args[0], 1)
}

// comparisonOf returns the test that a comparison makes.
func (t *selector) comparisonOf(v ssa.Value, owned bool) comparison {
	in := t.Inst(v)
	op, x, y := in.Op, in.Args[0], in.Args[1]
	typ := t.Inst(x).Type
	if !op.ComparesIntegers() {
		return comparison{enc: compareFloats(typ), cond: conditions[op], reg: t.Use(y), rm: t.sourceIf(x, owned)}
	}
	if _, ok := t.immediate(x); ok {
		op, x, y = op.Swapped(), y, x
	}
	if imm, ok := t.immediate(y); ok {
		if and := t.Sole(x, ssa.And); and != nil && owned && imm == 0 && op <= ssa.Ne {
			c := t.testBits(and)
			if op == ssa.Eq {
				c.cond ^= 1
			}
			return c
		}
		return t.compareImmediate(op, x, imm, owned)
	}
	if owned && t.foldable(x) {
		op, x, y = op.Swapped(), y, x
	}
	return comparison{enc: fromRM(groupCmp).sized(typ), cond: conditions[op], reg: t.UseLow(x), rm: t.sourceIf(y, owned)}
}

func (t *selector) compareImmediate(op ssa.Op, x ssa.Value, imm int64, owned bool) comparison {
	c, in := comparison{enc: withImm(groupCmp), cond: conditions[op], imm: imm}, t.Inst(x)
	if unsigned := op <= ssa.Ne || op >= ssa.LtU; owned && unsigned && imm >= 0 && t.CanFold(x) {
		// A 16-bit immediate would stall the decoder.
		if in.Op == ssa.Load8U && imm <= math.MaxUint8 || in.Op == ssa.Load16U && imm <= math.MaxInt8 || in.Op == ssa.Load32U {
			c.enc, c.rm = c.enc.narrowed(t.Func.AccessBytes(in)), t.fold(x)
			return c
		}
	}
	c.enc, c.rm = c.enc.sized(in.Type), t.sourceIf(x, owned)
	return c
}

func (t *selector) sourceIf(v ssa.Value, owned bool) source {
	if owned {
		return t.source(v)
	}
	return register(backend.Foldable(t.UseLow(v)))
}

func (t *selector) selectChoice(v ssa.Value, in *ssa.Inst) {
	cond, x, y := t.Inst(in.Args[0]), in.Args[1], in.Args[2]
	switch {
	case cond.Op == ssa.FLt && cond.Args[0] == x && cond.Args[1] == y:
		t.emitBinary(floatMin.scalar(in.Type), false, 0, t.Def(v), t.Use(x), register(t.Use(y)))
	case cond.Op == ssa.FLt && cond.Args[0] == y && cond.Args[1] == x:
		t.emitBinary(floatMax.scalar(in.Type), false, 0, t.Def(v), t.Use(x), register(t.Use(y)))
	case cond.Op >= ssa.FEq && cond.Op <= ssa.FLe && t.Inst(cond.Args[0]).Type == in.Type:
		t.selectByMask(v, cond, x, y)
	case t.selectByLane(v, in):
	default:
		c := t.condition(in.Args[0])
		if c.cond >= orderedEqual {
			t.emitConditional(formSelect, mir.Tied|mir.Commutes, c, t.Def(v), t.Use(x), t.Use(y))
		} else {
			t.emitConditional(formSelect, mir.Tied|mir.Commutes, c, t.Def(v), t.UseLow(x), t.UseLow(y))
		}
	}
}

// floatPredicates holds the immediates of CMPSS and its kin.
var floatPredicates = [...]int64{ssa.FEq: floatsEqual, ssa.FLt: floatsLess, ssa.FLe: floatsLessOrEqual, ssa.FNe: floatsUnequal}

// selectByMask chooses between floats without a branch, which the data may make unpredictable.
func (t *selector) selectByMask(v ssa.Value, cond *ssa.Inst, x, y ssa.Value) {
	typ := t.Inst(v).Type
	mask := t.NewDef(typ)
	t.emitBinary(cmpps.scalar(typ), false, floatPredicates[cond.Op], mask, t.Use(cond.Args[0]), t.sourceIf(cond.Args[1], false))
	if t.IsConstant(y, 0) {
		t.emitBinary(andps, true, 0, t.Def(v), backend.UseOf(mask), register(t.Use(x)))
		return
	}
	if t.IsConstant(x, 0) {
		t.emitBinary(andnps, false, 0, t.Def(v), backend.UseOf(mask), register(t.Use(y)))
		return
	}
	chosen, other := t.NewDef(typ), t.NewDef(typ)
	t.emitBinary(andps, true, 0, chosen, backend.UseOf(mask), register(t.Use(x)))
	t.emitBinary(andnps, false, 0, other, backend.UseOf(mask), register(t.Use(y)))
	t.emitBinary(orps, true, 0, t.Def(v), backend.UseOf(chosen), register(backend.UseOf(other)))
}
