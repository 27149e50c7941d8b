package arm64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type selector struct {
	*backend.Selector
	features Features
	page     ssa.Value // see threadPage; it may be left from another function
}

func (t *selector) Select(v ssa.Value) {
	switch in := t.Inst(v); {
	case in.Op.Is(ssa.Loads), in.Op == ssa.GetVar, in.Op == ssa.Fixed:
		t.emitAccess(loadOf(in), t.Def(v), v)
	case in.Op.Is(ssa.Stores), in.Op == ssa.SetVar:
		t.selectStore(v, in)
	case in.Op >= ssa.Add && in.Op <= ssa.RemU, in.Op == ssa.Interior:
		t.selectInteger(v, in)
	case in.Op.Is(ssa.Compares):
		t.emitSet(t.Def(v), t.comparisonOf(in))
	case in.Op == ssa.Branch:
		t.selectBranch(formBranch, formBranchOn, in.Args[0])
	case in.Op == ssa.TrapIf:
		t.selectBranch(formTrapIf, formTrapOn, in.Args[0])
	case in.Op == ssa.Select:
		t.selectChoice(v, in)
	case in.Op >= ssa.FAdd && in.Op <= ssa.Bitcast:
		t.selectFloat(v, in)
	case in.Op == ssa.Switch:
		t.Emit(mir.Inst{Op: formSwitch, Imm: int64(t.UpperBound(in.Args[0]))}, t.Use(in.Args[0]))
	case in.Op == ssa.StackPointer:
		t.emit(addImmediate(0), t.Def(v), backend.Pinned(sp))
	case in.Op == ssa.Vector:
		t.selectVector(v, in)
	case in.Op.Is(ssa.Atomic):
		t.selectAtomic(v, in)
	case in.Op == ssa.Move, in.Op == ssa.Fill:
		t.selectBulk(in)
	default:
		panic("arm64: cannot select " + in.Op.String())
	}
}

var (
	zero = backend.Pinned(zr)
	// unused adds no bits, for a register field that holds part of an immediate.
	unused = backend.Pinned(0)
)

// emit adds one instruction. Its operands are Rd, Rn, Rm and Ra.
func (t *selector) emit(w word, operands ...mir.Operand) {
	t.Emit(mir.Inst{Op: formPlain, Encoding: uint32(w)}, operands...)
}

// compute is emit for a step on the way to a result, and returns its use.
func (t *selector) compute(typ ssa.Type, w word, sources ...mir.Operand) mir.Operand {
	operands := [4]mir.Operand{t.NewDef(typ)}
	t.emit(w, operands[:1+copy(operands[1:], sources)]...)
	return backend.UseOf(operands[0])
}

// emitUpdate adds an instruction that reads its destination, which holds before.
func (t *selector) emitUpdate(w word, result, before mir.Operand, sources ...mir.Operand) {
	operands := [4]mir.Operand{result, before}
	for i, source := range sources {
		operands[2+i] = backend.Late(source)
	}
	t.Emit(mir.Inst{Op: formUpdate, Flags: mir.Tied, Encoding: uint32(w)}, operands[:2+len(sources)]...)
}

func (t *selector) emitCopy(v ssa.Value, x mir.Operand) {
	t.Emit(mir.Inst{Op: formCopy, Flags: mir.Tied}, t.Def(v), x)
}

// register is UseLow that knows the pinned registers.
func (t *selector) register(v ssa.Value) mir.Operand {
	if v == ssa.TheContext {
		return backend.Pinned(context)
	}
	return t.UseLow(v)
}

// orZero is register for an integer operand in which number 31 is not sp.
func (t *selector) orZero(v ssa.Value) mir.Operand {
	if t.IsConstant(v, 0) {
		return zero
	}
	return t.register(v)
}

// constant returns a constant's bits, zero-extended.
func (t *selector) constant(v ssa.Value) (uint64, bool) {
	in := t.Inst(v)
	return in.Imm, in.Op == ssa.Const
}
