package arm64

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// linkSlot is where the return address lies, when the stack pointer is the caller's.
// Interrupts leave it alone.
var linkSlot = place{sp, -8}

// survey counts the function's traps, and reports whether anything overwrites the link register.
func (e *encoder) survey() (calls bool) {
	e.traps, e.trapExit = 0, 0
	for i := range e.Func.Insts {
		switch in := &e.Func.Insts[i]; {
		case in.Op == formTrapIf, in.Op == formTrapOn, in.Op == formDivide, in.Op == mir.Op(ssa.Trap):
			e.traps++
		case in.Op == formBulk, in.Op < mir.FirstForm && ssa.Op(in.Op).Is(ssa.Calls):
			calls = true
		}
	}
	return calls || e.traps > 0
}

func (e *encoder) Reset() { e.previous.end, e.flags.end = -1, -1 }

func (e *encoder) EncodePrologue() {
	f := e.Func
	if !e.survey() && f.FrameSize == 0 {
		return
	}
	f.FrameSize |= 8 // with the return address, a multiple of 16
	for depth := int32(abi.StackGuard / 2); depth <= f.FrameSize; depth += abi.StackGuard / 2 {
		e.access(loads[ssa.I64], zr, place{sp, -depth})
	}
	if f.FrameSize == 8 {
		e.emit(pushPair | rd(zr) | ra(link) | rn(sp))
		return
	}
	e.access(storeOf(ssa.I64), link, linkSlot)
	e.adjustStack(-f.FrameSize - 8)
}

func (e *encoder) epilogue() {
	switch size := e.Func.FrameSize; size {
	case 0:
	case 8:
		e.emit(popPair | rd(scratch) | ra(link) | rn(sp))
	default:
		e.adjustStack(size + 8)
		e.access(loads[ssa.I64], link, linkSlot)
	}
}

// adjustStack moves the stack pointer in one step.
func (e *encoder) adjustStack(by int32) {
	w, ok := arithmeticImmediate(add|wide, int64(by))
	if !ok {
		e.setInteger(scratch, uint64(uint32(by)))
		w = add | wide | extended | sxtw | rm(scratch)
	}
	e.emit(w | rd(sp) | rn(sp))
}

func (e *encoder) callStub(branch word, offset int32) {
	e.access(loads[ssa.I64], scratch, field(offset))
	e.emit(branch | rn(scratch))
}

// minSharedTraps is how many traps make a common exit the shorter way.
const minSharedTraps = 3

func (e *encoder) EncodeTrapCall() {
	if e.traps < minSharedTraps {
		e.callStub(blr, abi.ContextTrap)
		return
	}
	if e.trapExit == 0 {
		e.trapExit, _ = e.Aside()
	}
	e.Refer(e.trapExit)
	e.emit(bl)
}

// EncodeAside writes the traps' common exit, since no instruction has a slow path.
func (e *encoder) EncodeAside(*mir.Inst, backend.Label) { e.callStub(br, abi.ContextTrap) }

func (e *encoder) deriveFields() {
	e.emit(addImmediate(-abi.FieldsDistance) | rd(fields) | rn(context))
}

// encodeCall encodes the ops that package backend selects.
func (e *encoder) encodeCall(in *mir.Inst) {
	op, saved := ssa.Op(in.Op), place{sp, in.Disp}
	if in.Cond&backend.SavesContext != 0 {
		e.access(storeOf(ssa.I64), context, saved)
	}
	if op == ssa.CallRef || op == ssa.TailCallRef {
		e.move(ssa.I64, context, convention.CalleeContext)
		e.deriveFields()
	}
	direct, indirect := bl, blr
	if op.Is(ssa.Terminates) {
		e.epilogue()
		direct, indirect = b, br
	}
	switch op {
	case ssa.Caught:
	case ssa.Return:
		e.emit(ret)
	case ssa.Call, ssa.TailCall:
		e.DirectCall(uint32(in.Imm))
		e.emit(direct)
	case ssa.Request:
		e.setInteger(x0, uint64(in.Imm))
		e.callStub(blr, abi.ContextExit)
	default:
		e.emit(indirect | rn(convention.Code))
	}
	if op.Is(ssa.Calls) {
		e.Called()
	}
	if op == ssa.Caught || in.Cond&backend.RestoresContext != 0 {
		e.access(loads[ssa.I64], context, saved)
		e.deriveFields()
	}
}

// compare sets the flags, unless they are still right.
func (e *encoder) compare(in *mir.Inst, ops []mir.Operand) {
	w := word(in.Encoding) | rn(ops[0].Reg) | rm(ops[1].Reg)
	if len(ops) > 2 {
		e.emit(w)
		e.emit(word(in.Imm>>32) | rn(ops[2].Reg) | rm(ops[3].Reg))
		e.flags.word = 0
	} else if w != e.flags.word || !e.follows(e.flags.end) && (in != e.flags.heir || e.flags.end != len(e.Code)) {
		e.emit(w)
		e.flags.word = w
	}
}

func (e *encoder) encodeChoice(in *mir.Inst, ops []mir.Operand) {
	to, x, y, cond := ops[0].Reg, ops[1].Reg, ops[2].Reg, in.Cond
	e.compare(in, ops[3:])
	if w := word(in.Imm); w != 0 {
		e.emit(w | when(cond) | rd(to) | rn(x) | rm(y))
	} else if x == y {
		e.move(ssa.V128, to, x)
	} else { // vectors have no conditional select
		if to == y {
			cond, x, y = cond^1, y, x
		}
		e.move(ssa.V128, to, x)
		e.emit(bcond | word(cond) | branchBy(2))
		e.move(ssa.V128, to, y)
	}
	if to != ops[3].Reg && to != ops[4].Reg {
		e.flags.end, e.flags.heir = len(e.Code), nil
	}
}

func (e *encoder) encodeBranch(in *mir.Inst, ops []mir.Operand) {
	branch := word(in.Encoding) | rd(ops[0].Reg)
	if in.Op == formBranch || in.Op == formTrapIf {
		e.compare(in, ops)
		branch = bcond | word(in.Cond)
	}
	if in.Op == formTrapIf || in.Op == formTrapOn {
		e.jumpIf(branch, e.TrapLabel())
		return
	}
	taken, other, negate := e.BranchTargets()
	if negate {
		branch = negated(branch)
	}
	if e.jumpIf(branch, taken); in.Op == formBranch && e.IsNext(other) {
		e.bequeathFlags(in, other)
	}
	e.Goto(other)
}

// bequeathFlags lets the block that a branch falls into reuse its comparison, if nothing
// else leads there.
func (e *encoder) bequeathFlags(branch *mir.Inst, next backend.Label) {
	f := e.Func
	if preds := f.Graph.Blocks[next].Preds; len(preds) == 1 && &f.Insts[f.Blocks[preds[0].Block].End-1] == branch {
		e.flags.end, e.flags.heir = len(e.Code), &f.Insts[f.Blocks[next].First]
	}
}

func (e *encoder) encodeSwitch(in *mir.Inst, index mir.Reg) {
	needsTable := e.TestCases(in.Imm, func(n int, orAbove bool, to backend.Label) {
		if n == 0 && !orAbove {
			e.jumpIf(cbz|rd(index), to)
			return
		}
		w, ok := arithmeticImmediate(subs, int64(n))
		if !ok {
			e.setInteger(scratch, uint64(n))
			w = subs | rm(scratch)
		}
		cond := word(eq)
		if orAbove {
			cond = hs
		}
		e.emit(w | rd(zr) | rn(index))
		e.jumpIf(bcond|cond, to)
	})
	if needsTable {
		e.locate(e.Table())
		e.emit(loadSignedX | accessOf(2) | registerOffset | uxtx | scaledIndex | rd(scratch2) | rn(scratch) | rm(index))
		e.emit(add | wide | rd(scratch) | rn(scratch) | rm(scratch2))
		e.emit(br | rn(scratch))
	}
}

// A conditional branch is written at once, and a jump of the assembler's follows it. That
// takes no room if the branch reaches, and is otherwise a B that the negated branch skips.
// The jump's condition is the number of bits in the branch's offset.
const (
	testOffsetBits   = 14
	branchOffsetBits = 19
)

func (e *encoder) jumpIf(branch word, to backend.Label) {
	if e.emit(branch); branch&^(wide|notZero|0xffffff) == tbz {
		e.Jump(testOffsetBits, to)
	} else {
		e.Jump(branchOffsetBits, to)
	}
}

func negated(branch word) word {
	if branch&^0xffffff == bcond {
		return branch ^ 1
	}
	return branch ^ notZero
}

func (e *encoder) JumpSize(offsetBits uint8, distance int32) int32 {
	if offsetBits != backend.Always && max(distance, -distance)+4 < 2<<offsetBits {
		return 0
	}
	return 4
}

func (e *encoder) AppendJump(code []byte, offsetBits uint8, size, distance int32) []byte {
	if offsetBits != backend.Always {
		branch := code[len(code)-4:]
		if size == 0 {
			complete(branch, word(distance>>2+1)&(1<<offsetBits-1)<<5)
			return code
		}
		binary.LittleEndian.PutUint32(branch, uint32(negated(word(binary.LittleEndian.Uint32(branch)))|branchBy(2)))
	}
	return binary.LittleEndian.AppendUint32(code, uint32(b|word(distance>>2)&0x3ffffff))
}

func (e *encoder) AppendPadding(code []byte, n int) []byte {
	for ; n > 0; n -= 4 {
		code = binary.LittleEndian.AppendUint32(code, uint32(nop))
	}
	return code
}
