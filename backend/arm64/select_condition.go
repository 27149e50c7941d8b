package arm64

import (
	"math"
	"math/bits"

	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// comparison is an instruction that sets the flags, perhaps a conditional compare after
// it, and the condition to read from them.
type comparison struct {
	first, second word
	operands      [4]mir.Operand // Rn and Rm of each
	cond          uint8
	// branch, if not zero, is CBZ or one of its kin that makes the same test of the first operand.
	branch word
}

func (c comparison) negated() comparison {
	if c.cond ^= 1; c.branch != 0 {
		c.branch ^= notZero
	}
	return c
}

var conditions = [...]uint8{
	ssa.Eq: eq, ssa.Ne: ne, ssa.LtS: lt, ssa.GeS: ge, ssa.GtS: gt, ssa.LeS: le,
	ssa.LtU: lo, ssa.GeU: hs, ssa.GtU: hi, ssa.LeU: ls,
	ssa.FEq: eq, ssa.FNe: ne, ssa.FLt: mi, ssa.FLe: ls,
}

// satisfying holds, for each condition, values of N, Z, C and V under which it holds.
var satisfying = [...]word{eq: 4, hs: 2, mi: 8, hi: 2, lt: 8, le: 4}

func (t *selector) emitConditional(in mir.Inst, c comparison, leading ...mir.Operand) {
	var operands [7]mir.Operand
	n := copy(operands[:], leading)
	if copy(operands[n:], c.operands[:]); c.second != 0 {
		n += 2
	}
	in.Encoding, in.Cond, in.Imm = uint32(c.first), c.cond, in.Imm|int64(c.second)<<32
	t.Emit(in, operands[:n+2]...)
}

// emitChoice adds a conditional select, or for vectors, which have none, a branch.
func (t *selector) emitChoice(w word, result, x, y mir.Operand, c comparison) {
	in := mir.Inst{Op: formChoose, Imm: int64(w)}
	if w == 0 {
		in.Flags = mir.Tied | mir.Commutes
	}
	t.emitConditional(in, c, result, x, y)
}

func (t *selector) emitSet(result mir.Operand, c comparison) {
	t.emitChoice(csinc, result, zero, zero, c.negated())
}

func (t *selector) selectBranch(onFlags, onRegister mir.Op, condition ssa.Value) {
	if c := t.condition(condition); c.branch != 0 {
		t.Emit(mir.Inst{Op: onRegister, Encoding: uint32(c.branch)}, c.operands[0])
	} else {
		t.emitConditional(mir.Inst{Op: onFlags}, c)
	}
}

func (t *selector) selectChoice(v ssa.Value, in *ssa.Inst) {
	if x, ok := t.positivePart(in); ok {
		t.emit(and.sized(in.Type)|inverted|asr|amount(widthOf(in.Type)-1), t.Def(v), t.register(x), t.register(x))
		return
	}
	c, x, y := t.condition(in.Args[0]), in.Args[1], in.Args[2]
	switch in.Type {
	case ssa.V128:
		t.emitChoice(0, t.Def(v), t.Use(x), t.Use(y), c)
		return
	case ssa.F32, ssa.F64:
		t.emitChoice(fcsel.sized(in.Type), t.Def(v), t.Use(x), t.Use(y), c)
		return
	}
	op, source := t.alternative(y)
	if other, otherSource := t.alternative(x); op == csel && other != csel {
		c, x, op, source = c.negated(), y, other, otherSource
	}
	second := zero
	if source != 0 {
		second = t.orZero(source)
	}
	t.emitChoice(op.sized(in.Type), t.Def(v), t.orZero(x), second, c)
}

// positivePart matches a Select of the greater of x and zero.
func (t *selector) positivePart(choice *ssa.Inst) (x ssa.Value, ok bool) {
	test, x, other := t.Inst(choice.Args[0]), choice.Args[1], choice.Args[2]
	if test.Op == ssa.LtS || test.Op == ssa.LeS {
		x, other = other, x
	}
	return x, test.Op >= ssa.LtS && test.Op <= ssa.LeS && test.Args[0] == x && t.IsConstant(test.Args[1], 0) && t.IsConstant(other, 0)
}

// alternative returns the select that makes v from its second operand, which is none for zero.
func (t *selector) alternative(v ssa.Value) (word, ssa.Value) {
	switch in := t.Inst(v); {
	case t.IsConstant(v, 1):
		return csinc, 0
	case t.IsConstant(v, -1):
		return csinv, 0
	case !t.IsSole(v):
	case in.Op == ssa.Add && t.IsConstant(in.Args[1], 1):
		return csinc, in.Args[0]
	case in.Op == ssa.Xor && t.IsConstant(in.Args[1], -1):
		return csinv, in.Args[0]
	case in.Op == ssa.Sub && t.IsConstant(in.Args[0], 0):
		return csinv | csinc, in.Args[1] // CSNEG
	}
	return csel, v
}

// condition returns a test that a value is not zero.
func (t *selector) condition(v ssa.Value) comparison {
	v, negate, _ := t.Tested(v)
	var c comparison
	switch in := t.Inst(v); {
	case in.Op.Is(ssa.Compares) && t.IsLocal(v):
		c = t.comparisonOf(in)
	case (in.Op == ssa.And || in.Op == ssa.Or) && t.IsSole(v) && t.chains(in.Args[0], in.Args[1]):
		c = t.chain(in.Op, in.Args[0], in.Args[1])
	case in.Op == ssa.Vector && t.IsSole(v) && vectorOps[in.Class].kind == truth:
		c = t.truthOf(in)
	default:
		c = t.nonZero(v)
	}
	if negate {
		return c.negated()
	}
	return c
}

func (t *selector) nonZero(v ssa.Value) comparison {
	both := t.Sole(v, ssa.And)
	if both == nil {
		return isNotZero(t.Inst(v).Type, t.register(v))
	}
	x, y := both.Args[0], both.Args[1]
	mask, known := t.constant(y)
	if source, count, ok := t.soleShift(x, ssa.ShrU); ok && known && bits.Len64(mask)+int(count) <= int(widthOf(both.Type)) {
		if _, fits := logicalImmediate(ands.sized(both.Type), mask<<count); fits {
			x, mask = source, mask<<count
		}
	}
	c := comparison{cond: ne}
	if w, fits := logicalImmediate(ands.sized(both.Type), mask); known && fits {
		if c.first, c.operands[0], c.operands[1] = w, t.register(x), unused; bits.OnesCount64(mask) == 1 {
			c.branch = testBit(uint(bits.TrailingZeros64(mask))) | notZero
		}
	} else {
		c.first, c.operands[0], c.operands[1] = t.logic(ands.sized(both.Type), x, y)
	}
	c.first |= rd(zr)
	return c
}

func isNotZero(typ ssa.Type, x mir.Operand) comparison {
	w, _ := arithmeticImmediate(subs.sized(typ), 0)
	return comparison{first: w | rd(zr), operands: [4]mir.Operand{x, unused}, cond: ne, branch: cbz.sized(typ) | notZero}
}

func testBit(n uint) word { return tbz | word(n>>5)<<31 | word(n&31)<<19 }

// comparisonOf returns the test that a comparison makes.
func (t *selector) comparisonOf(in *ssa.Inst) comparison {
	op, x, y := in.Op, in.Args[0], in.Args[1]
	typ := t.Inst(x).Type
	if !op.ComparesIntegers() {
		return t.compareFloats(op, x, y)
	}
	second := t.arithmeticOperand(y)
	if first := t.arithmeticOperand(x); t.Inst(y).Op != ssa.Const && (t.Inst(x).Op == ssa.Const || first.merged > second.merged) {
		op, x, y, second = op.Swapped(), y, x, first
	}
	if t.Inst(y).Op == ssa.Const {
		if c, ok := t.compareConstant(op, x, t.Inst(y).Signed()); ok {
			return c
		}
	}
	operands := [4]mir.Operand{t.register(x), t.source(second)}
	return comparison{first: subs.sized(typ) | second.fields | rd(zr), operands: operands, cond: conditions[op]}
}

// neighbours says how a comparison with a constant is said with the next one up or down.
var neighbours = [...]struct {
	op   ssa.Op
	step int64
}{
	ssa.Eq: {ssa.Eq, 0}, ssa.Ne: {ssa.Ne, 0},
	ssa.LtS: {ssa.LeS, -1}, ssa.GeS: {ssa.GtS, -1}, ssa.GtS: {ssa.GeS, 1}, ssa.LeS: {ssa.LtS, 1},
	ssa.LtU: {ssa.LeU, -1}, ssa.GeU: {ssa.GtU, -1}, ssa.GtU: {ssa.GeU, 1}, ssa.LeU: {ssa.LtU, 1},
}

func (t *selector) compareConstant(op ssa.Op, x ssa.Value, n int64) (comparison, bool) {
	typ := t.Inst(x).Type
	if n == 0 && op == ssa.Ne {
		return t.nonZero(x), true
	} else if n == 0 && op == ssa.Eq {
		return t.nonZero(x).negated(), true
	}
	w, ok := arithmeticImmediate(subs.sized(typ), n)
	// A constant that does not fit is far from zero, and one that is near a fitting one cannot wrap.
	if next := neighbours[op]; !ok && n > math.MinInt32 && n < math.MaxInt32 || n == -1 && (op == ssa.GtS || op == ssa.LeS) {
		op, n = next.op, n+next.step
		w, ok = arithmeticImmediate(subs.sized(typ), n)
	}
	if !ok {
		return comparison{}, false
	}
	c := comparison{first: w | rd(zr), operands: [4]mir.Operand{t.register(x), unused}, cond: conditions[op]}
	if n == 0 && op == ssa.GeS {
		c.branch = testBit(widthOf(typ) - 1)
	} else if n == 0 && op == ssa.LtS {
		c.branch = testBit(widthOf(typ)-1) | notZero
	}
	return c, true
}

func (t *selector) compareFloats(op ssa.Op, x, y ssa.Value) comparison {
	typ, cond := t.Inst(x).Type, conditions[op]
	if t.IsConstant(x, 0) {
		x, y, cond = y, x, [...]uint8{eq, ne, gt, ge}[op-ssa.FEq]
	}
	if t.IsConstant(y, 0) {
		return comparison{first: fcmpZero.sized(typ), operands: [4]mir.Operand{t.Use(x), unused}, cond: cond}
	}
	return comparison{first: fcmp.sized(typ), operands: [4]mir.Operand{t.Use(x), t.Use(y)}, cond: cond}
}

// chains reports whether two values are comparisons that need no register between them.
func (t *selector) chains(x, y ssa.Value) bool {
	return t.IsSole(x) && t.IsSole(y) && t.Inst(x).Op.Is(ssa.Compares) && t.Inst(y).Op.Is(ssa.Compares)
}

// chain makes the second comparison only if the first has not settled the answer.
func (t *selector) chain(op ssa.Op, first, second ssa.Value) comparison {
	if in := t.Inst(second); t.isSmall(t.Inst(first).Args[1]) || !in.Op.ComparesIntegers() && (t.IsConstant(in.Args[0], 0) || t.IsConstant(in.Args[1], 0)) {
		first, second = second, first
	}
	c, in := t.comparisonOf(t.Inst(first)), t.Inst(second)
	x, y := in.Args[0], in.Args[1]
	open, cond := c.cond, conditions[in.Op]
	settled := cond ^ 1
	if op == ssa.Or {
		open, settled = open^1, cond
	}
	c.second, c.operands[2], c.operands[3] = ccmp, t.register(x), unused
	switch n := t.Inst(y).Signed(); {
	case !in.Op.ComparesIntegers():
		c.second, c.operands[3] = fccmp, t.Use(y)
	case !t.isSmall(y):
		c.operands[3] = t.register(y)
	case n < 0:
		c.second = ccmn | ccmpImmediate | rm(mir.Reg(-n))
	default:
		c.second |= ccmpImmediate | rm(mir.Reg(n))
	}
	c.second, c.cond, c.branch = c.second.sized(t.Inst(x).Type)|when(open)|satisfying[settled], cond, 0
	return c
}

// isSmall reports whether a conditional compare can hold a value.
func (t *selector) isSmall(v ssa.Value) bool {
	in := t.Inst(v)
	return in.Op == ssa.Const && !in.Type.InVectorRegister() && -32 < in.Signed() && in.Signed() < 32
}
