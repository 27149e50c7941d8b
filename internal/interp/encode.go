package interp

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

type encoder struct {
	insts  []inst
	code   *abi.Code
	starts []uint32 // of each block, in insts
	jumps  []jump
	traps  []jump
	// scratch locates, for each operand, a slot for a constant. It is zero until needed.
	scratch [3]uint32
}

// jump is an instruction that leads to a block or, among the traps, to the trap of a value.
type jump struct{ at, to uint32 }

// encode writes the steps, and after them the traps that conditions jump to.
func (g *Generator) encode() *abi.Code {
	g.code = &abi.Code{BodyStart: instSize, Inlined: slices.Clone(g.f.Inlined)}
	g.code.Sites = append(g.code.Sites, abi.Site{PC: overflowPC, Trap: abi.TrapStackOverflow})
	for n := range g.slots.count[refClass] {
		g.code.RefSlots = append(g.code.RefSlots, g.slots.start[refClass]+8*n)
	}
	g.insts, g.jumps, g.traps, g.scratch = append(g.insts[:0], inst{}), g.jumps[:0], g.traps[:0], [3]uint32{}
	g.starts = reuse.Zeroed(g.starts, len(g.f.Blocks))
	for i := range slices.Backward(g.steps) {
		s := &g.steps[i]
		if i == len(g.steps)-1 || s.block != g.steps[i+1].block {
			g.starts[s.block] = uint32(len(g.insts))
		}
		var next ssa.BlockID // the entry, which nothing jumps to
		if i > 0 {
			next = g.steps[i-1].block
		}
		g.encodeStep(s, next)
	}
	for _, trap := range g.traps {
		g.aim(trap.at, uint32(len(g.insts)))
		g.emit(inst{op: opTrap})
		g.noteSite(ssa.Value(trap.to))
	}
	return g.finish()
}

func (g *Generator) finish() *abi.Code {
	code := g.code
	code.FrameSize, g.code = g.slots.size, nil
	g.insts[0] = inst{op: opEnter, aux: uint16(min(len(g.insts), math.MaxUint16)), d: code.FrameSize, imm: uint64(len(code.RefSlots))}
	for i := range g.insts {
		if in := &g.insts[i]; opTailCall <= in.op && in.op <= opReturn {
			in.d = code.FrameSize
		}
	}
	for _, j := range g.jumps {
		g.aim(j.at, g.starts[j.to])
	}
	for i := range code.Handlers {
		code.Handlers[i].Landing = g.starts[code.Handlers[i].Landing] * instSize
	}
	code.Bytes = slices.Clone(asBytes(g.insts))
	return code
}

func (g *Generator) emit(in inst) { g.insts = append(g.insts, in) }

func (g *Generator) pc() uint32 { return uint32(len(g.insts)) * instSize }

func (g *Generator) aim(jump, target uint32) { g.insts[jump].d = (target - jump - 1) * instSize }

// noteSite describes the instruction that was emitted last.
func (g *Generator) noteSite(source ssa.Value) {
	in := g.inst(source)
	g.code.Sites = append(g.code.Sites, abi.Site{PC: g.pc(), Offset: in.Pos, Inline: in.Inline, Trap: in.Trap})
}

// slotOf returns the slot from which to read a value as the n-th operand.
func (g *Generator) slotOf(v ssa.Value, n int) uint32 {
	switch {
	case g.needsSlot(v):
		return g.offset(v)
	case v == ssa.TheContext:
		return contextSlot
	case v == ssa.TheThread:
		return threadSlot
	case g.inst(v).Op == ssa.VConst:
		return g.vectorSlot(g.inst(v).Imm, n)
	case g.inst(v).Imm == 0:
		return zeroSlot
	}
	return g.constantSlot(n, g.inst(v).Imm)
}

func (g *Generator) vectorSlot(index uint64, n int) uint32 {
	bytes := g.f.Vectors[index][:]
	return g.constantSlot(n, binary.LittleEndian.Uint64(bytes), binary.LittleEndian.Uint64(bytes[8:]))
}

func (g *Generator) constantSlot(n int, words ...uint64) uint32 {
	if g.scratch[n] == 0 {
		g.scratch[n] = g.slots.size
		g.slots.size += slotSizes[vectorClass]
	}
	for i, word := range words {
		g.emit(inst{op: opCopy, d: g.scratch[n] + 8*uint32(i), imm: word})
	}
	return g.scratch[n]
}

// operands returns a step's instruction, after emitting the constants that need slots.
func (g *Generator) operands(s *step) inst {
	in := inst{op: s.op, checked: s.checked, aux: s.aux, a: g.slotOf(s.x, 0), imm: s.imm}
	needsImm := s.op == opSelect || s.op == opVector || s.op == opAtomic
	if !needsImm && !g.needsSlot(s.y) && g.inst(s.y).Op == ssa.Const {
		in.imm += g.inst(s.y).Imm
	} else {
		in.b = g.slotOf(s.y, 1)
	}
	if in.d = g.slotOf(s.z, 2); needsImm {
		in.imm = uint64(in.d)
	}
	if s.result != 0 {
		in.d = g.offset(s.result)
	}
	return in
}

// encodeStep is told which block comes next, if the step ends one.
func (g *Generator) encodeStep(s *step, next ssa.BlockID) {
	in, source := g.operands(s), g.inst(s.source)
	switch s.op {
	case opJump, opJumpIf, opSwitch:
		g.encodeControl(s, in, next)
		return
	case opVector:
		if wasm.Opcode(s.aux) == wasm.I8x16Shuffle {
			in.imm = uint64(g.vectorSlot(source.Imm, 2))
		} else {
			in.imm |= source.Imm << 32
		}
	case opCall, opTailCall:
		g.code.Calls = append(g.code.Calls, abi.DirectCall{At: g.pc() + uint32(StubSlot), Func: uint32(source.Imm)})
	}
	g.emit(in)
	if source.Op.Is(ssa.Safepoint) && s.op != opPass && s.op != opReceive {
		g.noteSite(s.source)
		if n := uint32(len(g.code.RefSlots)); n > 0 {
			g.code.StackMaps = append(g.code.StackMaps, abi.StackMap{PC: g.pc(), Count: n})
		}
	} else if source.Trap != abi.NoTrap {
		g.noteSite(s.source)
	}
	if g.typeOf(s.result) == ssa.V128 || s.op == opPass && g.typeOf(s.y) == ssa.V128 {
		g.encodeUpperHalf(in)
	}
}

// encodeUpperHalf completes an instruction that moved only the first word of a vector.
func (g *Generator) encodeUpperHalf(in inst) {
	switch in.op {
	case opCopy:
		g.emit(inst{op: opCopy, d: in.d + 8, b: in.b + 8})
	case opSelect:
		g.emit(inst{op: opSelect, d: in.d + 8, a: in.a, b: in.b + 8, imm: in.imm + 8})
	case opPass:
		g.emit(inst{op: opPass, aux: in.aux + 1, b: in.b + 8})
	case opReceive:
		g.emit(inst{op: opReceive, aux: in.aux + 1, d: in.d + 8})
	case opLoad32U, opLoad64:
		g.emit(inst{op: opCopy, d: in.d + 8})
	}
}

func (g *Generator) encodeControl(s *step, in inst, next ssa.BlockID) {
	source, succs := g.inst(s.source), g.f.Blocks[s.block].Succs
	switch source.Op {
	case ssa.TrapIf:
		g.traps = append(g.traps, jump{uint32(len(g.insts)), uint32(s.source)})
		g.emit(specialized(in))
		return
	case ssa.Switch:
		cases := g.f.Cases(source)
		in.d = uint32(len(cases))
		g.emit(in)
		for _, succ := range cases {
			g.emitJump(inst{op: opJump}, succs[succ].Block)
		}
		return
	case ssa.Invoke:
		call := g.code.Sites[len(g.code.Sites)-1]
		g.code.Handlers = append(g.code.Handlers, abi.Handler{PC: call.PC, Landing: uint32(succs[1].Block)})
	case ssa.Branch:
		if succs[0].Block == next {
			in.aux ^= ifLess | ifEqual | ifGreater
			g.emitJump(specialized(in), succs[1].Block)
			return
		}
		g.emitJump(specialized(in), succs[0].Block)
		succs = succs[1:]
	}
	if succs[0].Block != next {
		g.emitJump(inst{op: opJump}, succs[0].Block)
	}
}

func (g *Generator) emitJump(in inst, to ssa.BlockID) {
	g.jumps = append(g.jumps, jump{uint32(len(g.insts)), uint32(to)})
	g.emit(in)
}

// specialized picks the cheapest form of an opJumpIf.
func specialized(in inst) inst {
	switch in.aux & 0xff {
	case ifEqual:
		in.op = opJumpEq
	case ifLess | ifGreater:
		in.op = opJumpNe
	}
	return in
}
