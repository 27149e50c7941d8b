package amd64

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// A SIMD instruction is lowered as an expression: each of the helpers below emits one
// machine instruction and returns its result, to pass to the next.

// vec is an operand in such an expression: an SSA value or an intermediate result.
type vec struct {
	value ssa.Value
	reg   mir.VReg
	// once says that one machine instruction reads the value, and so may perform its load.
	once bool
}

func many(v ssa.Value) vec { return vec{value: v} }
func once(v ssa.Value) vec { return vec{value: v, once: true} }

func (x vec) reused() vec { x.once = false; return x }

// noVectorOp is the row of every value that is not a SIMD instruction.
var noVectorOp vectorOp

func (t *selector) vectorOp(v ssa.Value) *vectorOp {
	if in := t.Inst(v); in.Op == ssa.Vector {
		return &vectorOps[in.Class]
	}
	return &noVectorOp
}

func (t *selector) hasAVX512() bool { return t.features&AVX512 != 0 }

// supports reports whether a member of a family of instructions exists on this CPU.
func (t *selector) supports(enc encoding) bool { return enc != 0 && (enc&evex == 0 || t.hasAVX512()) }

func (t *selector) selectVector(v ssa.Value, in *ssa.Inst) {
	switch op := t.vectorOp(v); op.kind {
	case asTest:
		t.emitConditional(formSet, 0, t.vectorTest(v), t.Def(v))
	case asBitmask:
		t.selectBitmask(t.Def(v), op.lane, many(in.Args[0]))
	case asExtract:
		t.selectExtract(v, in, op)
	default:
		t.define(v, t.lowerVector(v, in, op))
	}
}

func (t *selector) lowerVector(v ssa.Value, in *ssa.Inst, op *vectorOp) vec {
	x, y := in.Args[0], in.Args[1]
	switch op.kind {
	case asUnary:
		return t.op1Imm(op.enc, once(x), int64(op.imm))
	case asBinary:
		return t.op2Imm(op.enc, once(x), once(y), int64(op.imm))
	case asSwapped:
		return t.op2Imm(op.enc, once(y), once(x), int64(op.imm))
	case asWidening:
		return t.widen(op.enc, ssa.Load64U, once(x))
	case asLogic:
		return t.lowerLogic(v, in, op)
	case asCompare:
		return t.lowerComparison(v)
	case asShift:
		return t.lowerShift(direction(op.imm), op.lane, many(x), y)
	case asShuffle:
		return t.shuffle(once(x), once(y), t.Func.Vectors[in.Imm])
	case asSwizzle:
		return t.swizzle(x, y)
	case asSplat:
		return t.splat(op.lane, x)
	case asReplace:
		return t.replace(op.lane, many(x), y, int64(in.Imm))
	}
	if op.kind >= asFloatAbs {
		return t.lowerFloats(in, op)
	}
	return t.lowerIntegers(in, op)
}

// define makes v the result of an expression.
func (t *selector) define(v ssa.Value, result vec) {
	def, m := t.Def(v), t.Machine
	if result.reg != 0 {
		if last := &m.Operands[m.Insts[len(m.Insts)-1].First]; last.V == result.reg && last.Role == mir.Def {
			last.V = def.V
			return
		}
	}
	t.Emit(mir.Inst{Op: formCopy, Flags: mir.Tied}, def, t.in(result))
}

// in returns an operand that reads x from a register.
func (t *selector) in(x vec) mir.Operand {
	if x.reg != 0 {
		return mir.Operand{V: x.reg, Reg: mir.NoReg}
	}
	return t.Use(x.value)
}

// anywhere lets x stay in memory if the instruction can read it there. Without VEX that
// takes alignment, which only constants have.
func (t *selector) anywhere(x vec) mir.Operand {
	op := t.in(x)
	op.MayFold = t.v3 || t.Machine.Values[op.V].Remake
	return op
}

func (t *selector) isLoad(x vec) bool { return x.once && t.v3 && t.foldable(x.value) }

func (t *selector) vectorSource(x vec) source {
	if t.isLoad(x) {
		return t.fold(x.value)
	}
	return register(t.anywhere(x))
}

func (t *selector) fromSource(enc encoding, rm source, imm int64) vec {
	def := t.NewDef(ssa.V128)
	t.emit(formUnary, enc, imm, rm, def)
	return vec{reg: def.V}
}

func (t *selector) op1(enc encoding, x vec) vec { return t.op1Imm(enc, x, 0) }

func (t *selector) op1Imm(enc encoding, x vec, imm int64) vec {
	return t.fromSource(enc, t.vectorSource(x), imm)
}

func (t *selector) op2(enc encoding, x, y vec) vec { return t.op2Imm(enc, x, y, 0) }

func (t *selector) op2Imm(enc encoding, x, y vec, imm int64) vec {
	if enc&commutative == 0 {
		return t.withSource(enc, t.in(x), t.vectorSource(y), imm)
	}
	if t.isLoad(x) && !t.isLoad(y) {
		x, y = y, x
	}
	if t.isLoad(y) {
		return t.withSource(enc, t.in(x), t.fold(y.value), imm)
	}
	return t.withSource(enc, t.anywhere(x), register(t.anywhere(y)), imm)
}

func (t *selector) withSource(enc encoding, x mir.Operand, y source, imm int64) vec {
	def := t.NewDef(ssa.V128)
	t.emitBinary(enc, enc&commutative != 0, imm, def, x, y)
	return vec{reg: def.V}
}

// op3 emits an instruction of formTernary.
func (t *selector) op3(enc encoding, x, y, z vec, imm int64) vec {
	def := t.NewDef(ssa.V128)
	in := mir.Inst{Op: formTernary, Flags: mir.Tied | mir.Commutes, Encoding: uint32(enc), Imm: imm}
	t.emitInst(in, t.vectorSource(z).late(), def, t.in(x), t.in(y))
	return vec{reg: def.V}
}

// opDigit emits an instruction with a digit and an immediate.
func (t *selector) opDigit(enc encoding, x vec, imm int64) vec {
	def := t.NewDef(ssa.V128)
	t.emitModify(enc, imm, def, t.in(x))
	return vec{reg: def.V}
}

// widen emits an instruction that reads only the bytes of a narrow load, at any alignment.
// It folds no wider one, which would then miss a fault.
func (t *selector) widen(enc encoding, load ssa.Op, x vec) vec {
	if x.once && t.Inst(x.value).Op == load && t.CanFold(x.value) {
		return t.fromSource(enc, t.fold(x.value), 0)
	}
	return t.fromSource(enc, register(backend.Foldable(t.in(x))), 0)
}

// recentConstants bounds the search for a constant that selection has already added.
const recentConstants = 48

// constant returns a vector. Equal ones are shared, so that they take one register.
func (t *selector) constant(bytes [16]byte) vec {
	f := t.Func
	for v := len(f.Insts) - 1; v >= max(0, len(f.Insts)-recentConstants); v-- {
		if in := &f.Insts[v]; in.Op == ssa.VConst && f.Vectors[in.Imm] == bytes {
			return many(ssa.Value(v))
		}
	}
	return many(f.VConst(bytes))
}

// repeated returns the constant with n in every lane.
func (t *selector) repeated(l lane, n uint64) vec {
	var bytes [16]byte
	word := n & l.ones() * (lane64.ones() / l.ones())
	binary.LittleEndian.PutUint64(bytes[:], word)
	binary.LittleEndian.PutUint64(bytes[8:], word)
	return t.constant(bytes)
}

func (t *selector) zero() vec { return t.constant([16]byte{}) }

// known returns the bytes of a constant vector.
func (t *selector) known(v ssa.Value) (bytes [16]byte, ok bool) {
	if in := t.Inst(v); in.Op == ssa.VConst {
		return t.Func.Vectors[in.Imm], true
	}
	return bytes, false
}

func (t *selector) isZero(x vec) bool {
	bytes, ok := t.known(x.value)
	return ok && bytes == [16]byte{}
}
