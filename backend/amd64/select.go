package amd64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type selector struct {
	*backend.Selector
	features Features
	v3       bool
}

func (t *selector) Select(v ssa.Value) {
	switch in := t.Inst(v); {
	case in.Op.Is(ssa.Loads), in.Op == ssa.GetVar, in.Op == ssa.Fixed:
		t.emit(formUnary, loadEncoding(in), 0, t.address(v), t.Def(v))
	case in.Op.Is(ssa.Stores), in.Op == ssa.SetVar:
		t.selectStore(v, in)
	case in.Op >= ssa.Add && in.Op <= ssa.RemU, in.Op == ssa.Interior:
		t.selectInteger(v, in)
	case in.Op.Is(ssa.Compares):
		t.emitConditional(formSet, 0, t.comparisonOf(v, true), t.Def(v))
	case in.Op == ssa.Branch:
		t.emitConditional(formBranch, 0, t.condition(in.Args[0]))
	case in.Op == ssa.TrapIf:
		t.emitConditional(formTrapIf, 0, t.condition(in.Args[0]))
	case in.Op == ssa.Select:
		t.selectChoice(v, in)
	case in.Op >= ssa.FAdd && in.Op <= ssa.Bitcast:
		t.selectFloat(v, in)
	case in.Op == ssa.Switch:
		t.Emit(mir.Inst{Op: formSwitch, Imm: int64(t.UpperBound(in.Args[0]))}, t.Temp(ssa.I64), t.NewDef(ssa.I64), t.Use(in.Args[0]))
	case in.Op == ssa.StackPointer:
		t.emit(formUnary, lea|wide, 0, inMemory(backend.Pinned(rsp), absent, 0, 0, 0), t.Def(v))
	case in.Op == ssa.Vector:
		t.selectVector(v, in)
	case in.Op.Is(ssa.Atomic):
		t.selectAtomic(v, in)
	case in.Op == ssa.Move, in.Op == ssa.Fill:
		t.selectBulk(in)
	default:
		panic("amd64: cannot select " + in.Op.String())
	}
}

// source is an instruction's rm operand, as selection sees it.
type source struct {
	// first is the operand itself or, with addresses set, the base.
	first, index mir.Operand
	addressing
}

// addressing is apart because Go keeps only structs of up to four fields in registers.
type addressing struct {
	addresses bool
	scale     uint8
	disp      int32
	access    ssa.Value
}

// inMemory returns the source at base + index<<scale + disp.
func inMemory(base, index mir.Operand, scale uint8, disp int32, access ssa.Value) source {
	return source{base, index, addressing{true, scale, disp, access}}
}

var absent = backend.Pinned(mir.NoReg)

func register(op mir.Operand) source { return source{first: op} }

func (s source) late() source {
	s.first.Role, s.index.Role = mir.LateUse, mir.LateUse
	return s
}

// emit adds an instruction whose operands end with an rm.
func (t *selector) emit(form mir.Op, enc encoding, imm int64, rm source, leading ...mir.Operand) {
	in := t.Begin(form, leading)
	in.Encoding, in.Imm = uint32(enc), imm
	t.endWith(in, &rm)
}

func (t *selector) emitInst(in mir.Inst, rm source, leading ...mir.Operand) {
	t.Emit(in, leading...)
	t.endWith(&t.Machine.Insts[len(t.Machine.Insts)-1], &rm)
}

func (t *selector) endWith(in *mir.Inst, rm *source) {
	if t.Append(in, rm.first); rm.addresses {
		t.Append(in, rm.index)
		in.Flags |= mir.Addresses
		in.Scale, in.Disp, in.Access = rm.scale, rm.disp, rm.access
	}
}

// emitBinary adds result = x op y. Only if the op commutes may x be Foldable.
func (t *selector) emitBinary(enc encoding, commutes bool, imm int64, result, x mir.Operand, y source) {
	in := mir.Inst{Op: formBinary, Encoding: uint32(enc), Imm: imm}
	if enc&vex == 0 && (enc&sse == 0 || !t.v3) {
		if in.Flags = mir.Tied; !commutes || y.addresses {
			y = y.late()
		}
	}
	if commutes && !y.addresses {
		in.Flags |= mir.Commutes
	}
	t.emitInst(in, y, result, x)
}

// emitCommuting adds v = x op y, with either operand in memory.
func (t *selector) emitCommuting(enc encoding, v, x, y ssa.Value) {
	if t.foldable(x) && !t.foldable(y) {
		x, y = y, x
	}
	rm, first := t.source(y), t.UseLow(x)
	first.MayFold = !rm.addresses
	t.emitBinary(enc, true, 0, t.Def(v), first, rm)
}

func (t *selector) emitModify(enc encoding, imm int64, result, x mir.Operand) {
	in := mir.Inst{Op: formModify, Encoding: uint32(enc), Imm: imm}
	if enc&vex == 0 && (enc&sse == 0 || !t.v3) {
		in.Flags = mir.Tied
	}
	t.Emit(in, result, x)
}

// immediate returns an integer constant that an instruction can hold.
func (t *selector) immediate(v ssa.Value) (int64, bool) {
	in := t.Inst(v)
	return in.Signed(), in.Op == ssa.Const && fitsInt32(in.Signed())
}

// foldable reports whether a value is a load of its whole type that its user can perform.
// The caller must be that user, or reach it through sole uses.
func (t *selector) foldable(v ssa.Value) bool {
	op := t.Inst(v).Op
	return (op == ssa.Load || op == ssa.GetVar || op == ssa.Fixed) && t.CanFold(v)
}

// source returns a scalar as an rm operand, for an instruction of the scalar's own width.
func (t *selector) source(v ssa.Value) source {
	if t.foldable(v) {
		return t.fold(v)
	}
	return register(backend.Foldable(t.UseLow(v)))
}

func (t *selector) fold(load ssa.Value) source {
	t.Fold(load)
	return t.address(load)
}
