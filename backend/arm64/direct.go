package arm64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// These methods make up backend.Direct.

func (e *encoder) EncodeMove(t ssa.Type, to, from mir.Reg) {
	if t == ssa.I32 {
		e.emit(orr | rd(to) | rn(zr) | rm(from))
	} else {
		e.move(t, to, from)
	}
}

func (e *encoder) EncodeReload(t ssa.Type, to mir.Reg, slot int32) {
	e.access(loads[t], to, place{sp, slot})
}

func (e *encoder) EncodeSpill(t ssa.Type, from backend.Operand, slot int32) {
	e.access(storeOf(t), e.inRegister(from), place{sp, slot})
}

func (e *encoder) EncodeLoad(v ssa.Value, to, base, index mir.Reg) {
	e.accessFor(v, loadOf(&e.Func.Graph.Insts[v]), to, base, index)
}

func (e *encoder) EncodeStore(v ssa.Value, x backend.Operand, base, index mir.Reg) {
	f := e.Func.Graph
	in := &f.Insts[v]
	e.accessFor(v, storeFrom(f.Insts[in.Args[2]].Type, sizeOf(f.AccessBytes(in))), x.Reg, base, index)
}

func (e *encoder) accessFor(v ssa.Value, op word, data, base, index mir.Reg) {
	in := &e.Func.Graph.Insts[v]
	p := place{base, in.Offset()}
	if base == context && index == mir.NoReg && p.offset < 0 {
		p = field(p.offset)
	}
	access := mir.Inst{Encoding: uint32(op), Disp: p.offset, Cond: probeFor(in, op), Access: v}
	e.encodeAccess(&access, []mir.Operand{{Reg: data}, {Reg: p.base}, {Reg: index}})
}

func (e *encoder) EncodeCount(temp mir.Reg, address uint64) {
	e.setInteger(temp, address)
	e.emit(loads[ssa.I32] | rd(scratch) | rn(temp))
	e.emit(addImmediate(1) | rd(scratch) | rn(scratch))
	e.emit(storeOf(ssa.I32) | rd(scratch) | rn(temp))
}

func (e *encoder) EncodeArithmetic(op ssa.Op, t ssa.Type, to, x mir.Reg, y backend.Operand) {
	var w word
	switch op {
	case ssa.Add:
		w = e.arithmeticWith(add.sized(t), y)
	case ssa.Sub:
		w = e.arithmeticWith(sub.sized(t), y)
	case ssa.Mul:
		w = madd.sized(t) | rm(e.inRegister(y)) | ra(zr)
	case ssa.And, ssa.Or, ssa.Xor:
		w = integerOps[op].sized(t) | rm(e.inRegister(y))
	default:
		w = shiftKinds[op].variable.sized(t) | rm(e.inRegister(y))
	}
	e.emit(w | rd(to) | rn(x))
}

func (e *encoder) inRegister(y backend.Operand) mir.Reg {
	switch {
	case y.Reg != mir.NoReg:
		return y.Reg
	case y.Imm == 0:
		return zr
	}
	e.setInteger(scratch2, uint64(y.Imm))
	return scratch2
}

// arithmeticWith completes an addition, a subtraction or a comparison with its second operand.
func (e *encoder) arithmeticWith(op word, y backend.Operand) word {
	if w, fits := arithmeticImmediate(op, int64(y.Imm)); fits && y.Reg == mir.NoReg {
		return w
	}
	return op | rm(e.inRegister(y))
}

func (e *encoder) EncodeTest(op ssa.Op, t ssa.Type, to, x mir.Reg, y backend.Operand) {
	e.emit(e.arithmeticWith(subs.sized(t), y) | rd(zr) | rn(x))
	e.emit(csinc | when(conditions[op]^1) | rd(to) | rn(zr) | rm(zr))
}

func (e *encoder) EncodeJumpIf(op ssa.Op, t ssa.Type, x mir.Reg, y backend.Operand, to backend.Label) {
	e.emit(e.arithmeticWith(subs.sized(t), y) | rd(zr) | rn(x))
	e.jumpIf(bcond|word(conditions[op]), to)
}
