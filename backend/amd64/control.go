package amd64

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// The conditions, as the processor numbers them. Flipping the low bit negates one.
const (
	overflow = iota
	_
	below
	aboveOrEqual
	equal
	notEqual
	belowOrEqual
	above
	sign
	noSign
	parity
	noParity
	less
	greaterOrEqual
	lessOrEqual
	greater
	// These two follow a comparison of floats, and take two jumps.
	orderedEqual
	unorderedOrUnequal
)

func (e *encoder) Reset() { e.flags.end = -1 }

func (e *encoder) EncodePrologue() {
	size := e.Func.FrameSize
	for depth := int32(abi.StackGuard / 2); depth <= size; depth += abi.StackGuard / 2 {
		e.op(test, rax, at(rsp, -depth))
	}
	e.adjustStack(groupSub)
}

func (e *encoder) adjustStack(group encoding) {
	if size := e.Func.FrameSize; size != 0 {
		e.opImm(withImm(group)|wide, direct(rsp), int64(size))
	}
}

func (e *encoder) EncodeTrapCall() { e.opImm(callRM, at(context, abi.ContextTrap), 0) }

// encodeCall encodes the ops that package backend selects.
func (e *encoder) encodeCall(in *mir.Inst) {
	op, saved := ssa.Op(in.Op), at(rsp, in.Disp)
	if op == ssa.Caught {
		e.op(movLoad|wide, context, saved)
		return
	}
	if in.Cond&backend.SavesContext != 0 {
		e.op(movStore|wide, context, saved)
	}
	if op == ssa.CallRef || op == ssa.TailCallRef {
		e.move(context, convention.CalleeContext)
	}
	indirect, relative := callRM, byte(0xe8)
	if op.Is(ssa.Terminates) {
		e.adjustStack(groupAdd)
		indirect, relative = jumpRM, 0xe9
	}
	switch op {
	case ssa.Return:
		e.Code = append(e.Code, 0xc3)
	case ssa.Call, ssa.TailCall:
		e.AlignCall()
		e.Code = append(e.Code, relative)
		e.DirectCall(uint32(in.Imm))
		e.Code = appendInt32(e.Code, 0)
	case ssa.Request:
		e.setInteger(rax, uint64(in.Imm))
		e.opImm(callRM, at(context, abi.ContextExit), 0)
	default:
		e.opImm(indirect, direct(convention.Code), 0)
	}
	if !op.Is(ssa.Terminates) {
		e.Called()
	}
	if in.Cond&backend.RestoresContext != 0 {
		e.op(movLoad|wide, context, saved)
	}
}

func (e *encoder) encodeConditional(in *mir.Inst, ops []mir.Operand) {
	switch in.Op {
	case formBranch:
		e.compare(in, ops)
		taken, other, negate := e.BranchTargets()
		if negate {
			e.jumpIf(in.Cond^1, taken)
		} else {
			e.jumpIf(in.Cond, taken)
		}
		e.Goto(other)
	case formTrapIf:
		e.compare(in, ops)
		e.jumpIf(in.Cond, e.TrapLabel())
	case formCarry:
		e.compare(in, ops[2:])
		e.move(ops[0].Reg, ops[1].Reg)
		e.opImm(withImm(encoding(in.Cond)*digit).sized(e.typeOf(ops[0])), direct(ops[0].Reg), 0)
	case formSet:
		e.encodeSet(in, ops[0].Reg, ops[1:])
	case formSelect:
		e.compare(in, ops[3:])
		e.choose(in.Cond, e.Func.Values[ops[0].V].Type, ops[0].Reg, ops[1].Reg, ops[2].Reg)
	}
}

// compare sets the flags, unless the instruction before has just done so.
func (e *encoder) compare(in *mir.Inst, ops []mir.Operand) {
	enc, rm := encoding(in.Encoding), e.last(in, ops)
	switch {
	case enc&immMask == 0:
		e.op(enc, ops[0].Reg, rm)
	case enc&^wide != withImm(groupCmp) || in.Imm != 0 || rm.reg == mir.NoReg:
		e.opImm(enc, rm, in.Imm)
	case e.flags.end != len(e.Code) || e.Entered == len(e.Code) || e.flags.reg != rm.reg || e.flags.wide != enc&wide || in.Cond|1 != notEqual:
		e.op(test|enc&wide, rm.reg, rm)
	}
}

func (e *encoder) jumpIf(cond uint8, to backend.Label) {
	switch cond {
	case orderedEqual:
		skip := e.NewLabel()
		e.Jump(parity, skip)
		e.Jump(equal, to)
		e.Bind(skip)
	case unorderedOrUnequal:
		e.Jump(notEqual, to)
		e.Jump(parity, to)
	default:
		e.Jump(cond, to)
	}
}

func (e *encoder) encodeSet(in *mir.Inst, to mir.Reg, compared []mir.Operand) {
	unread := compared[0].Reg != to && !e.last(in, compared).reads(to)
	if unread {
		e.setInteger(to, 0)
	}
	e.compare(in, compared)
	if in.Cond >= orderedEqual {
		done := e.NewLabel()
		e.opImm(setcc|encoding(noParity^in.Cond&1), direct(to), 0)
		e.Jump(parity, done)
		e.opImm(setcc|encoding(equal^in.Cond&1), direct(to), 0)
		e.Bind(done)
	} else {
		e.opImm(setcc|encoding(in.Cond), direct(to), 0)
	}
	if !unread {
		e.op(movzx8, to, direct(to))
	}
}

// choose sets to = cond ? x : y.
func (e *encoder) choose(cond uint8, t ssa.Type, to, x, y mir.Reg) {
	if to == x {
		cond, x, y = cond^1, y, x
	}
	e.move(to, y)
	if !to.IsVector() && cond < orderedEqual {
		e.op((cmov | encoding(cond)).sized(t), to, direct(x))
		return
	}
	done := e.NewLabel()
	e.jumpIf(cond^1, done)
	if t == ssa.I32 {
		e.op(movLoad, to, direct(x))
	} else {
		e.move(to, x)
	}
	e.Bind(done)
}

func (e *encoder) encodeSwitch(in *mir.Inst, ops []mir.Operand) {
	table, distance, index := ops[0].Reg, ops[1].Reg, ops[2].Reg
	needsTable := e.TestCases(in.Imm, func(n int, orAbove bool, to backend.Label) {
		if e.opImm(withImm(groupCmp), direct(index), int64(n)); orAbove {
			e.Jump(aboveOrEqual, to)
		} else {
			e.Jump(equal, to)
		}
	})
	if !needsTable {
		return
	}
	e.op(lea|wide, table, labelled(e.Table()))
	e.op(movsxd, distance, indexed(table, index, 2, 0))
	e.op(fromRM(groupAdd)|wide, table, direct(distance))
	e.opImm(jumpRM, direct(table), 0)
}

func (e *encoder) JumpSize(cond uint8, distance int32) int32 {
	switch {
	case fitsByte(int64(distance - 2)):
		return 2
	case cond == backend.Always:
		return 5
	}
	return 6
}

func (e *encoder) AppendJump(code []byte, cond uint8, size, distance int32) []byte {
	distance -= size
	switch {
	case size == 2 && cond == backend.Always:
		return append(code, 0xeb, byte(distance))
	case size == 2:
		return append(code, 0x70|cond, byte(distance))
	case cond == backend.Always:
		return appendInt32(append(code, 0xe9), distance)
	}
	return appendInt32(append(code, 0x0f, 0x80|cond), distance)
}

// nops holds the no-op of each length that the vendors recommend.
var nops = [...]string{
	"", "\x90", "\x66\x90", "\x0f\x1f\x00", "\x0f\x1f\x40\x00", "\x0f\x1f\x44\x00\x00", "\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00", "\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x66\x0f\x1f\x84\x00\x00\x00\x00\x00", "\x66\x66\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
}

func (e *encoder) AppendPadding(code []byte, n int) []byte {
	for n > 0 {
		nop := nops[min(n, len(nops)-1)]
		code, n = append(code, nop...), n-len(nop)
	}
	return code
}

func (e *encoder) Patch(code []byte, distance int32) {
	binary.LittleEndian.PutUint32(code, binary.LittleEndian.Uint32(code)+uint32(distance))
}
