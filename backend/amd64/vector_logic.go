package amd64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// A truth table has a bit for each setting of three inputs, in VPTERNLOG's order. These
// are the tables of the inputs themselves.
const (
	truthX = 0xf0
	truthY = 0xcc
	truthZ = 0xaa

	truthSelect = truthX&truthZ | truthY&^truthZ
)

func (t *selector) lowerLogic(v ssa.Value, in *ssa.Inst, op *vectorOp) vec {
	x, y := in.Args[0], in.Args[1]
	if op.enc == por || op.enc == pxor {
		if rotated, ok := t.rotate(x, y); ok {
			return rotated
		}
	}
	if op.imm == truthSelect {
		return t.bitselect(x, y, in.Args[2])
	}
	if t.hasAVX512() {
		if fused, ok := t.fuseLogic(v); ok {
			return fused
		}
	}
	switch op.enc {
	case 0:
		return t.invert(once(x))
	case pandn:
		return t.op2(pandn, once(y), once(x))
	}
	return t.op2(op.enc, once(x), once(y))
}

func (t *selector) invert(x vec) vec { return t.op2(pxor, x, t.repeated(lane8, 0xff)) }

// logicInputs collects the operands of one VPTERNLOG.
type logicInputs struct {
	values [3]ssa.Value
	count  int
}

// truthOf returns the table of an input. The count exceeds three if there are too many.
func (inputs *logicInputs) truthOf(v ssa.Value) uint8 {
	i := 0
	for i < min(inputs.count, 3) && inputs.values[i] != v {
		i++
	}
	if inputs.count = max(inputs.count, i+1); i == 3 {
		return 0
	}
	inputs.values[i] = v
	return [3]uint8{truthX, truthY, truthZ}[i]
}

// truth returns the table of a bitwise op, merging into it the operands that have a bit in merged.
func (t *selector) truth(v ssa.Value, merged int, inputs *logicInputs) (table uint8) {
	var operands [3]uint8
	for i, arg := range t.Inst(v).Args {
		if merged>>i&1 != 0 {
			operands[i] = t.truth(arg, 0, inputs)
		} else if arg != 0 {
			operands[i] = inputs.truthOf(arg)
		}
	}
	for bit := range 8 {
		row := operands[0]>>bit&1<<2 | operands[1]>>bit&1<<1 | operands[2]>>bit&1
		table |= t.vectorOp(v).imm >> row & 1 << bit
	}
	return table
}

// fuseLogic computes a bitwise op and those that feed it alone with one instruction.
func (t *selector) fuseLogic(v ssa.Value) (vec, bool) {
	mergeable := 0
	for i, arg := range t.Inst(v).Args[:2] {
		if t.vectorOp(arg).kind == asLogic && t.IsSole(arg) {
			if _, _, _, rotates := t.rotation(t.Inst(arg).Args[0], t.Inst(arg).Args[1]); !rotates {
				mergeable |= 1 << i
			}
		}
	}
	for merged := mergeable; merged != 0; merged = (merged - 1) & mergeable {
		var inputs logicInputs
		if table := t.truth(v, merged, &inputs); inputs.count == 3 {
			return t.op3(vpternlogd, many(inputs.values[0]), many(inputs.values[1]), once(inputs.values[2]), int64(table)), true
		} else if inputs.count == 2 {
			return t.op3(vpternlogd, many(inputs.values[0]), many(inputs.values[1]), many(inputs.values[1]), int64(table)), true
		}
	}
	return vec{}, false
}

func (t *selector) bitselect(x, y, selector ssa.Value) vec {
	if p, ok := t.blendPattern(selector); ok {
		return t.shuffle(once(x), once(y), p)
	}
	mask := many(selector)
	if t.vectorOp(selector).kind == asCompare && t.IsSole(selector) {
		var inverted bool
		if mask, inverted = t.compareLanes(selector, true); inverted {
			x, y = y, x
		}
	}
	return t.blend(once(x), once(y), mask, t.isMask(selector, lane8))
}

// selectByLane chooses between floats or vectors without a branch, if the condition is a
// lane of a mask. LLVM writes that where it vectorizes only a comparison.
func (t *selector) selectByLane(v ssa.Value, in *ssa.Inst) bool {
	cond := in.Args[0]
	if and := t.Sole(cond, ssa.And); and != nil && t.IsConstant(and.Args[1], 1) {
		cond = and.Args[0]
	}
	op, extract := t.vectorOp(cond), t.Inst(cond)
	if !in.Type.InVectorRegister() || op.kind != asExtract || op.lane != lane32 || !t.IsLocal(cond) || !t.isMask(extract.Args[0], lane32) {
		return false
	}
	mask := t.op1Imm(pshufd, many(extract.Args[0]), int64(extract.Imm)*0b01_01_01_01)
	t.define(v, t.blend(many(in.Args[1]), many(in.Args[2]), mask, true))
	return true
}

// blend takes x where mask is set and y elsewhere. wholeBytes says that no byte is mixed.
func (t *selector) blend(x, y, mask vec, wholeBytes bool) vec {
	switch {
	case t.hasAVX512():
		return t.op3(vpternlogd, mask, y, x, truthZ&truthX|truthY&^truthX)
	case t.v3 && wholeBytes:
		def := t.NewDef(ssa.V128)
		t.emit(formBlend, vpblendvb, 0, t.vectorSource(x), def, t.in(mask), t.in(y))
		return vec{reg: def.V}
	}
	return t.op2(por, t.op2(pand, x, mask), t.op2(pandn, mask, y))
}

// blendPattern returns the shuffle that a constant mask of whole bytes stands for.
func (t *selector) blendPattern(mask ssa.Value) (p pattern, ok bool) {
	bytes, ok := t.known(mask)
	for i, b := range bytes {
		p[i], ok = byte(i)|^b&second, ok && (b == 0 || b == 0xff)
	}
	return p, ok
}

// isMask reports whether each lane of a value is known to be all ones or all zeros.
func (t *selector) isMask(v ssa.Value, l lane) bool {
	op, args := t.vectorOp(v), t.Inst(v).Args
	if op.kind == asLogic && op.imm != truthSelect {
		return t.isComparison(args[0], l) && (args[1] == 0 || t.isComparison(args[1], l))
	}
	return t.isComparison(v, l)
}

func (t *selector) isComparison(v ssa.Value, l lane) bool {
	op := t.vectorOp(v)
	return op.kind == asCompare && op.lane >= l || op.enc == cmpps && lane32 >= l || op.enc == cmpps|prefix66
}

// The relations that x86 can test, and the ways to derive the others.
const (
	isEqual = iota
	isGreater
	isAtMostUnsigned

	swapped = 4
	negated = 8
)

func (t *selector) lowerComparison(v ssa.Value) vec {
	op, args := t.vectorOp(v), t.Inst(v).Args
	if op.imm&^swapped == isGreater|negated && t.supports(pmins[op.lane]) {
		if op.imm&swapped != 0 {
			return t.atMost(pmins[op.lane], op.lane, many(args[1]), once(args[0]))
		}
		return t.atMost(pmins[op.lane], op.lane, many(args[0]), once(args[1]))
	}
	mask, inverted := t.compareLanes(v, true)
	if inverted {
		return t.invert(mask)
	}
	return mask
}

// compareLanes computes a comparison of integers, or its opposite. For owned, see nonZero.
func (t *selector) compareLanes(v ssa.Value, owned bool) (mask vec, inverted bool) {
	op, args := t.vectorOp(v), t.Inst(v).Args
	x, y := vec{value: args[0], once: owned}, vec{value: args[1], once: owned}
	if op.imm&swapped != 0 {
		x, y = y, x
	}
	switch op.imm &^ (swapped | negated) {
	case isEqual:
		mask = t.op2(pcmpeq[op.lane], x, y)
	case isGreater:
		mask = t.op2(pcmpgt[op.lane], x, y)
	default:
		mask = t.atMost(pminu[op.lane], op.lane, many(x.value), y)
	}
	return mask, op.imm&negated != 0
}

func (t *selector) atMost(minimum encoding, l lane, x, y vec) vec {
	return t.op2(pcmpeq[l], t.op2(minimum, x, y), x)
}

// vectorTest returns the test that an any_true or all_true makes. Masks are tested
// through their sign bits, which fuses with a branch as PTEST does not.
func (t *selector) vectorTest(v ssa.Value) comparison {
	x, l := t.Inst(v).Args[0], t.vectorOp(v).lane
	all := wasm.Opcode(t.Inst(v).Class) != wasm.V128AnyTrue
	switch mask, inverted := many(x), false; {
	case t.isMask(x, l):
		if t.vectorOp(x).kind == asCompare && t.IsSole(x) {
			mask, inverted = t.compareLanes(x, false)
		}
		return t.testSigns(mask, all, inverted)
	case all:
		return t.testSigns(t.op2(pcmpeq[l], mask, t.zero()), true, true)
	}
	return comparison{enc: ptest, cond: notEqual, reg: t.Use(x), rm: register(t.Use(x))}
}

// testSigns tests that all or any of a mask's bytes are set or, if inverted, clear.
func (t *selector) testSigns(mask vec, all, inverted bool) comparison {
	signs := t.NewDef(ssa.I32)
	t.emit(formUnary, pmovmskb, 0, register(t.in(mask)), signs)
	c := comparison{enc: withImm(groupCmp), cond: notEqual, rm: register(backend.UseOf(signs))}
	if all {
		c.cond = equal
	}
	if all != inverted {
		c.imm = 0xffff
	}
	return c
}

func (t *selector) selectBitmask(result mir.Operand, l lane, x vec) {
	if l == lane16 {
		l, x = lane8, t.op2(packsswb, x, t.zero())
	}
	t.emit(formUnary, movmsk[l], 0, register(t.in(x)), result)
}
