package frontend

import (
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
)

// ExpandAllocations replaces each Alloc by code that advances the heap's pointer, and
// asks the runtime when there is no room:
//
//	b0: next = load Heap.Next; end = next + size; branch end > Heap.Limit -> b2, b1
//	b1: store Heap.Next, end; jump -> b3
//	b2: cold; request Allocate; jump -> b3
//	b3: object = phi next, answer
//
// It runs last, so that the optimizer sees allocations whole. Unless the function was
// optimized, a variable stands for the phi. It leaves f.Flow out of date.
func ExpandAllocations(f *ssa.Func, optimized bool) {
	if !f.Allocates {
		return
	}
	e := expander{builder: builder{f: f}, optimized: optimized, variable: uint32(len(f.Vars))}
	if !optimized {
		f.Vars = append(f.Vars, ssa.Ref)
		e.zeroAtEntry([]uint32{e.variable})
	}
	for b := range ssa.BlockID(len(f.Blocks)) {
		if slices.ContainsFunc(f.Blocks[b].Insts, func(v ssa.Value) bool { return f.Insts[v].Op == ssa.Alloc }) {
			e.expandBlock(b)
		}
	}
}

type expander struct {
	builder
	optimized bool
	variable  uint32
}

func (e *expander) expandBlock(b ssa.BlockID) {
	e.block = b
	for _, v := range e.f.Blocks[b].Insts {
		if e.inst(v).Op == ssa.Alloc {
			e.expand(v)
		} else {
			e.open = append(e.open, v)
		}
	}
	e.finish()
}

// sibling returns a new block that is laid out with the open one.
func (e *expander) sibling() ssa.BlockID {
	b := e.f.NewBlock()
	e.f.Blocks[b].Rank, e.f.Blocks[b].Cold = e.f.Blocks[e.block].Rank, e.f.Blocks[e.block].Cold
	return b
}

// expand leaves the block open in which the object, under its old name, is ready.
func (e *expander) expand(object ssa.Value) {
	f, alloc := e.f, *e.inst(object)
	size := alloc.Args[0]
	e.pos, e.inline = alloc.Pos, alloc.Inline
	fast, slow, done := e.sibling(), e.sibling(), e.sibling()
	f.Blocks[slow].Cold = true
	f.MoveSuccs(e.block, done)

	// The context names another heap once its instance has joined another group.
	heap := e.load(ssa.I64, field(ssa.TheContext, abi.ContextHeap, volatile))
	next := e.load(ssa.I64, field(heap, abi.HeapNext, volatile))
	end := e.binary(ssa.Add, next, size)
	e.terminate(ssa.Branch, e.compare(ssa.GtU, end, e.load(ssa.I64, field(heap, abi.HeapLimit, volatile))), slow, fast)

	e.block = fast
	e.store(field(heap, abi.HeapNext, volatile), end)
	fresh := e.unary(ssa.Bitcast, ssa.Ref, next) // only here, or the slow path might trace it
	e.yield(fresh, done)

	e.block = slow
	e.request(abi.Allocate, immutable, size)
	answer := e.answer(ssa.Ref)
	e.yield(answer, done)

	if e.block = done; e.optimized {
		f.Insts[object] = ssa.Inst{Op: ssa.Phi, Type: ssa.Ref, Args: f.List(fresh, answer)}
		f.Blocks[done].Phis = []ssa.Value{object}
	} else {
		f.Insts[object] = ssa.Inst{Op: ssa.GetVar, Type: ssa.Ref, Imm: uint64(e.variable)}
		e.open = append(e.open, object)
	}
}

func (e *expander) yield(object ssa.Value, done ssa.BlockID) {
	if !e.optimized {
		e.setVar(e.variable, object)
	}
	e.terminate(ssa.Jump, 0, done)
}
