package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// A call that stays long in quick code moves to optimized code at the header of a loop
// where the operand stack is empty. Quick code puts its locals in abi.Thread.Values and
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

// handover is the block that leaves quick code, and the variable that says for where.
type handover struct {
	block ssa.BlockID
	code  uint32
	words int32 // that the locals take, once counted
}

func (t *Translator) canHandOver(h *handover) bool {
	if h.words == 0 {
		for _, typ := range t.f.Vars[:len(t.localTypes)] {
			h.words += wordsOf(typ)
		}
	}
	return h.words <= abi.MaxValueWords
}

// offerHandover leaves for some code, or goes on in a block if that is zero.
func (t *Translator) offerHandover(h *handover, code ssa.Value, otherwise ssa.BlockID) {
	if h.block == 0 {
		h.block, h.code = t.f.NewBlock(), t.newVariable(wasm.I64)
	}
	t.setVar(h.code, code)
	t.terminate(ssa.Branch, t.isZero(code), otherwise, h.block)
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
}

// planEntry finds the loops around the one at a position. It reports false if the way
// in would miss a value: the parameter of such a loop, or an exception being handled.
func (t *Translator) planEntry(index, pos uint32) bool {
	type construct struct {
		pos           uint32
		loop, blocked bool
	}
	var open []construct
	reader, in := t.readLocals(index), &t.other
	for reader.Next(in) && in.Pos <= pos {
		switch in.Op {
		case wasm.Loop:
			params, _ := t.m.wasm.BlockSignature(in.Block)
			open = append(open, construct{in.Pos, true, len(params) > 0})
		case wasm.Block, wasm.If, wasm.Try, wasm.TryTable:
			open = append(open, construct{})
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
		if c.loop {
			t.entry.path = append(t.entry.path, c.pos)
		}
	}
	return true
}

// takeOver begins the body with the locals that quick code left.
func (t *Translator) takeOver(index uint32) {
	for _, typ := range t.m.wasm.FuncType(index).Params {
		t.push(t.f.Zero(t.m.typeOf(typ)))
	}
	t.enter(index, t.readLocals(index))
	word := int32(0)
	for local, typ := range t.f.Vars {
		t.setLocal(uint32(local), t.load(typ, valueWord(word)))
		word += wordsOf(typ)
	}
	t.entry.entering = t.newVariable(wasm.I32)
	t.setVar(t.entry.entering, t.i32(1))
	t.skipToLoop()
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
