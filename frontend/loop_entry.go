package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// A call that stays long in quick code moves to optimized code at the header of a loop.
// Quick code puts its locals, and then the operands below the loop, in abi.Thread.Values, and
// makes a tail call to a version of the function that starts at that loop.
//
// Jumping straight there would give each enclosing loop a second entry, and spoil its
// optimization. The way in passes through their headers instead:
//
//	entering = 1; goto before_outer
//	...
//	before_outer: loop $outer
//	  if entering goto before_inner
//	  ...
//	  before_inner: entering = 0; loop $inner
//
// Nothing inside a construct touches the operands below it. So each construct around the
// loop stashes them in variables, which the way in fills too, and its end reads them back.

// maxHandedOperands keeps the ways out of quick code in proportion to the function.
const maxHandedOperands = 32

// handover is the block that leaves quick code, and the variable that says for where.
type handover struct {
	block ssa.BlockID
	code  uint32
	words int32 // that the locals take, once counted
}

func (t *Translator) canHandOver(h *handover, operands []operand) bool {
	if h.words == 0 {
		for _, typ := range t.f.Vars[:len(t.localTypes)] {
			h.words += wordsOf(typ)
		}
	}
	return h.words+wordsOf(ssa.V128)*int32(len(operands)) <= abi.MaxValueWords
}

// offerHandover leaves for some code, or goes on with the loop if that is zero.
func (t *Translator) offerHandover(h *handover, code ssa.Value, r report) {
	if h.block == 0 {
		h.block, h.code = t.f.NewBlock(), t.newVariable(wasm.I64)
	}
	t.setVar(h.code, code)
	word := h.words
	for _, o := range r.operands {
		t.storeWord(word, o.value())
		word += wordsOf(t.inst(o.value()).Type)
	}
	t.terminate(ssa.Branch, t.isZero(code), r.resume, h.block)
}

// operandTypes returns Profile.operands.
func (t *Translator) operandTypes() (types map[uint32][]ssa.Type) {
	for _, r := range t.reports {
		for _, o := range r.operands {
			if types == nil {
				types = map[uint32][]ssa.Type{}
			}
			types[r.loop] = append(types[r.loop], t.inst(o.value()).Type)
		}
	}
	return types
}

// emitHandover also passes the locals that were never set. Nothing reads those.
func (t *Translator) emitHandover(h *handover) {
	if h.block == 0 {
		return
	}
	t.start(h.block)
	word := int32(0)
	for local := range t.localTypes {
		t.storeWord(word, t.getVar(uint32(local)))
		word += wordsOf(t.f.Vars[local])
	}
	t.args = append(t.args, t.getVar(h.code))
	t.exit(ssa.TailCallIndirect, 0)
}

// loopEntry is the state of a translation that starts at a loop.
type loopEntry struct {
	// path holds the positions of the loops that are still to come, the innermost last.
	path     []uint32
	before   ssa.BlockID // precedes the first of them
	entering uint32      // a variable

	// enclosing is path for all constructs.
	enclosing []uint32
	// The operands below the loop have the variables from firstOperand on.
	operands              []ssa.Type
	firstOperand, stashed uint32
	// mismatched says that they are not those that quick code hands over.
	mismatched bool
}

// planEntry finds the loops around the one that a guide names. It reports false if the way
// in would miss a value: the parameter of such a loop, or an exception being handled.
func (t *Translator) planEntry(index uint32, guide Guide) bool {
	type construct struct {
		pos           uint32
		loop, blocked bool
	}
	var open []construct
	reader, in := t.readLocals(index), &t.other
	for reader.Next(in) && in.Pos <= guide.Loop {
		switch in.Op {
		case wasm.Loop:
			params, _ := t.m.wasm.BlockSignature(in.Block)
			open = append(open, construct{in.Pos, true, len(params) > 0})
		case wasm.Block, wasm.If, wasm.Try, wasm.TryTable:
			open = append(open, construct{pos: in.Pos})
		case wasm.Catch, wasm.CatchAll:
			open[len(open)-1].blocked = true
		case wasm.End, wasm.Delegate:
			open = open[:len(open)-1]
		}
	}
	for _, c := range open {
		if c.blocked {
			return false
		}
		if t.entry.enclosing = append(t.entry.enclosing, c.pos); c.loop {
			t.entry.path = append(t.entry.path, c.pos)
		}
	}
	if guide.Profile != nil {
		if p := guide.Profile(index); p != nil {
			t.entry.operands = p.operands[guide.Loop]
		}
	}
	return true
}

// takeOver begins the body with the values that quick code left.
func (t *Translator) takeOver(index uint32) {
	for _, typ := range t.m.wasm.FuncType(index).Params {
		t.push(t.f.Zero(t.m.typeOf(typ)))
	}
	t.enter(index, t.readLocals(index))
	t.entry.firstOperand = uint32(len(t.variables))
	for _, typ := range t.entry.operands {
		t.newVariable(holders[typ])
	}
	word := int32(0)
	for local, typ := range t.f.Vars {
		t.setLocal(uint32(local), t.load(typ, valueWord(word)))
		word += wordsOf(typ)
	}
	t.entry.entering = t.newVariable(wasm.I32)
	t.setVar(t.entry.entering, t.i32(1))
	t.skipToLoop()
}

// holders gives a Wasm type for each kind of value.
var holders = [...]wasm.ValType{
	ssa.I32: wasm.I32, ssa.I64: wasm.I64, ssa.F32: wasm.F32, ssa.F64: wasm.F64, ssa.V128: wasm.V128, ssa.Ref: wasm.AnyRef,
}

// stash precedes each construct. If that encloses the loop to be entered, stash puts the
// operands below it that are in no variable yet in theirs, and returns their number.
func (t *Translator) stash(params int) uint32 {
	e := &t.entry
	if len(e.enclosing) == 0 || e.enclosing[0] != t.pos || t.depth > 0 {
		return 0
	}
	first, height := e.stashed, uint32(len(t.stack)-params)
	for ; e.stashed < height; e.stashed++ {
		x := t.stack[e.stashed].value()
		if int(e.stashed) == len(e.operands) || e.operands[e.stashed] != t.inst(x).Type {
			e.mismatched, e.enclosing = true, nil
			return 0
		}
		t.setVar(e.firstOperand+e.stashed, x)
	}
	e.enclosing = e.enclosing[1:]
	return height - first
}

// unstash follows the end of a construct.
func (t *Translator) unstash(c *control) {
	for i := c.height - c.stashed; i < c.height; i++ {
		t.stack[i] = t.stack[i]&(notNull|notI31) | operand(t.getVar(t.entry.firstOperand+i))
	}
}

// skipToLoop goes on to the next loop of the path, on the way in.
func (t *Translator) skipToLoop() {
	t.entry.before = t.f.NewBlock()
	next := t.f.NewBlock()
	t.terminate(ssa.Branch, t.getVar(t.entry.entering), t.entry.before, next)
	t.weigh(false, unlikelyWeight)
	t.proceed(next)
}

// approachLoop precedes each loop, and reports whether the way in leads through it.
func (t *Translator) approachLoop() (passesThrough bool) {
	e := &t.entry
	if len(e.path) == 0 || e.path[0] != t.pos || t.depth > 0 {
		return false
	}
	t.merge(e.before)
	if e.path = e.path[1:]; len(e.path) == 0 {
		t.setVar(e.entering, t.i32(0))
	}
	return len(e.path) > 0
}
