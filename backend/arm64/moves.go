package arm64

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

func (e *encoder) move(t ssa.Type, to, from mir.Reg) {
	switch {
	case to == from:
	case t == ssa.V128:
		e.emit(vorr | rd(to) | rn(from) | rm(from))
	case to.IsVector():
		e.emit(fmov | double | rd(to) | rn(from))
	default:
		e.emit(orr | wide | rd(to) | rn(zr) | rm(from))
	}
}

func (e *encoder) EncodeEdit(edit *mir.Edit) {
	value := &e.Func.Values[edit.V]
	t, spare := value.Type, scratch2
	if t.InVectorRegister() {
		spare = vectorScratch
	} else {
		t = ssa.I64 // a slot holds an I32 zero-extended
	}
	to, from := mir.Reg(edit.To), mir.Reg(edit.From)
	if edit.Swap {
		if to.IsVector() {
			t = ssa.V128 // the other value may be wider
		}
		e.move(t, spare, to)
		e.move(t, to, from)
		e.move(t, from, spare)
		return
	}
	if !edit.To.IsReg() {
		to = spare
	}
	switch source := &e.Func.Graph.Insts[value.Source]; {
	case edit.From.IsReg() && edit.To.IsReg():
		e.move(t, to, from)
	case edit.From.IsReg():
		to = from
	case edit.From != mir.Remade:
		e.access(loads[t], to, slotAt(edit.From))
	case to == scratch2 && source.Op == ssa.Const && source.Imm == 0:
		to = zr
	default:
		e.EncodeRemake(to, source)
	}
	if !edit.To.IsReg() {
		e.access(storeOf(t), to, slotAt(edit.To))
	}
}

// IsCostly holds for all constants: one that is in no instruction takes at least one more.
func (t *selector) IsCostly(in *ssa.Inst) bool { return in.Op != ssa.Context }

func (e *encoder) EncodeRemake(to mir.Reg, in *ssa.Inst) {
	switch in.Op {
	case ssa.Context:
		e.move(ssa.I64, to, context)
	case ssa.Thread:
		mask, _ := logicalImmediate(orr|wide, abi.StackSlotSize-1)
		e.emit(addImmediate(0) | rd(to) | rn(sp))
		e.emit(mask | rd(to) | rn(to))
		if page, ok := logicalImmediate(and|wide, ^in.Imm); ok {
			e.emit(page | rd(to) | rn(to))
		}
	case ssa.Fixed:
		e.access(loads[in.Type], to, field(in.Offset()))
	case ssa.VConst:
		e.setVector(to, e.Func.Graph.Vectors[in.Imm])
	default:
		if to.IsVector() {
			e.setFloat(in.Type, to, in.Imm)
		} else {
			e.setInteger(to, in.Imm)
		}
	}
}

func (e *encoder) setInteger(to mir.Reg, n uint64) {
	for _, w := range integerWords(n, new([4]word)) {
		e.emit(w | rd(to))
	}
}

func (e *encoder) setFloat(t ssa.Type, to mir.Reg, n uint64) {
	var bytes [16]byte
	switch imm, ok := floatImmediate(t, n); {
	case ok:
		e.emit(fmovLiteral.sized(t) | imm<<13 | rd(to))
	case n == 0:
		e.setVector(to, bytes)
	case e.Far || len(integerWords(n, new([4]word))) == 1:
		e.setInteger(scratch, n)
		e.emit(fmovIn | wide | double | rd(to) | rn(scratch))
	default:
		binary.LittleEndian.PutUint64(bytes[:], n)
		e.Refer(e.Constant(bytes))
		e.emit(ldrLiteral | accessOf(uint(t-ssa.F32)) | rd(to))
	}
}

func (e *encoder) setVector(to mir.Reg, bytes [16]byte) {
	switch w, ok := vectorImmediate(bytes); {
	case ok:
		e.emit(w | rd(to))
	case e.Far:
		e.locate(e.Constant(bytes))
		e.access(loads[ssa.V128], to, place{base: scratch})
	default:
		e.Refer(e.Constant(bytes))
		e.emit(ldrLiteral | accessOf(2) | rd(to))
	}
}

// locate puts the address of a label in scratch.
func (e *encoder) locate(l backend.Label) {
	if e.Refer(l); !e.Far {
		e.emit(adr | rd(scratch))
		return
	}
	e.emit(movz | rd(scratch2))
	e.emit(movk | 1<<21 | rd(scratch2))
	e.emit(adr | rd(scratch))
	e.emit(add | wide | extended | sxtw | rd(scratch) | rn(scratch) | rm(scratch2))
}

func (e *encoder) Patch(code []byte, distance int32) {
	switch word(binary.LittleEndian.Uint32(code)) {
	case bl:
		complete(code, word(distance>>2)&0x3ffffff)
	case movz | rd(scratch2): // the ADR is two instructions on
		complete(code, word(distance-8)&0xffff<<5)
		complete(code[4:], word(distance-8)>>16<<5)
	default:
		complete(code, branchBy(distance>>2))
	}
}

// complete sets fields of the first instruction in code.
func complete(code []byte, w word) {
	binary.LittleEndian.PutUint32(code, binary.LittleEndian.Uint32(code)|uint32(w))
}
