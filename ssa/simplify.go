package ssa

import (
	"slices"

	"github.com/wrun-project/wrun/internal/reuse"
)

// Simplifier cleans up control flow. Its zero value is ready, and it keeps its
// arrays between functions.
type Simplifier struct {
	f       *Func
	uses    []uint32 // by Value; never too low
	passed  []uint32 // by phi: its uses that forwarding an edge takes care of
	headers []bool
	work    []Value
	// stale says that an edit may have left unreachable blocks, trivial phis or dead code.
	stale bool
}

const (
	maxPhiRounds = 4
	// maxSkippedPhis bounds the operands that forwarding one edge adds.
	maxSkippedPhis = 24
	// maxEdgeSearch bounds the search for an existing edge between two blocks.
	maxEdgeSearch = 64
)

// Run folds constant branches, threads jumps, bypasses empty blocks, merges blocks
// that follow each other, and turns the smallest diamonds into selects. The empty
// block before a loop stays, as a place to hoist to.
//
// It accepts copies. Afterwards there is none, nor a dead instruction or phi, nor an
// edge from an unreachable block. It creates no constant. f.Flow is out of date.
func (s *Simplifier) Run(f *Func) {
	s.f = f
	s.clean()
	order := f.Flow.Order
	s.passed = reuse.Zeroed(s.passed, len(f.Insts))
	for _, b := range slices.Backward(order) {
		s.reshape(b)
	}
	if s.stale {
		s.clean()
	}
	for _, b := range f.Flow.Order {
		s.absorbSuccessors(b)
	}
}

func (s *Simplifier) clean() {
	f := s.f
	f.OrderBlocks()
	for round := 0; round < maxPhiRounds && removeTrivialPhis(f); round++ {
	}
	s.headers = reuse.Zeroed(s.headers, len(f.Blocks))
	s.uses, s.stale = reuse.Zeroed(s.uses, len(f.Insts)), false
	for _, b := range f.Flow.Order {
		block := &f.Blocks[b]
		for _, succ := range block.Succs {
			s.headers[succ.Block] = s.headers[succ.Block] || f.Flow.IsBackEdge(b, succ.Block)
		}
		for _, v := range block.Insts {
			if f.Insts[v].HasEffect() {
				s.uses[v]++
				s.markOperands(v)
			}
		}
	}
	for _, b := range f.Flow.Order {
		block := &f.Blocks[b]
		block.Phis, block.Insts = s.keepUsed(block.Phis), s.keepUsed(block.Insts)
	}
}

// markOperands counts the uses that v makes, and those of all that it keeps alive.
// An instruction with an effect counts as used once more.
func (s *Simplifier) markOperands(v Value) {
	f, work := s.f, s.work[:0]
	for {
		args := f.Args(v)
		for i, arg := range args {
			if f.Insts[arg].Op == Copy {
				arg = f.Resolve(arg)
				args[i] = arg
			}
			if s.uses[arg]++; s.uses[arg] == 1 && !f.Insts[arg].HasEffect() && !f.Insts[arg].Op.Is(Unplaced) {
				work = append(work, arg)
			}
		}
		if len(work) == 0 {
			s.work = work
			return
		}
		v, work = work[len(work)-1], work[:len(work)-1]
	}
}

func (s *Simplifier) keepUsed(values []Value) []Value {
	kept := values[:0]
	for _, v := range values {
		if s.uses[v] != 0 {
			kept = append(kept, v)
		}
	}
	return kept
}

func (s *Simplifier) reshape(b BlockID) {
	f := s.f
	block := &f.Blocks[b]
	switch last := &f.Insts[block.Last()]; {
	case last.Op == Jump:
		if len(block.Insts) == 1 && b != 0 {
			s.bypass(b)
		}
	case last.Op != Branch && last.Op != Switch:
	case len(block.Succs) == 1:
		f.KeepOnlySucc(b, 0)
		s.stale = true
	case f.Insts[last.Args[0]].Op == Const:
		f.KeepOnlySucc(b, f.Taken(last, f.Insts[last.Args[0]].Imm))
		s.stale = true
	default:
		if len(block.Insts) <= 2 && len(block.Phis) > 0 {
			s.thread(b)
		}
		if last = &f.Insts[block.Last()]; last.Op == Branch {
			s.flattenDiamond(b)
		}
	}
}

// Taken returns the position in Succs that a Branch or Switch picks for an operand.
func (f *Func) Taken(in *Inst, operand uint64) uint32 {
	if in.Op == Branch {
		return uint32(1 - min(operand, 1))
	}
	cases := f.Cases(in)
	return cases[min(operand, uint64(len(cases)-1))]
}

// bypass points the predecessors of an empty block at its successor, unless that
// would repeat the successor's phi moves on each of their edges.
func (s *Simplifier) bypass(b BlockID) {
	block := &s.f.Blocks[b]
	target := &s.f.Blocks[block.Succs[0].Block]
	if len(target.Phis) > len(block.Phis) || block.Cold && !target.Cold || !s.isSkippable(b, 0) {
		return
	}
	for i := len(block.Preds) - 1; i >= 0; i-- {
		s.forward(b, i, 0)
	}
	if len(block.Preds) == 0 {
		s.detach(b)
	}
	s.stale = s.stale || len(block.Preds) == 1 && len(block.Phis) > 0
}

// isSkippable reports whether edges may go around a block: its phis must be used only
// by its successors' phis, except for one use of tested.
func (s *Simplifier) isSkippable(b BlockID, tested Value) bool {
	f := s.f
	block := &f.Blocks[b]
	if s.headers[b] || len(block.Phis) > maxSkippedPhis {
		return false
	}
	for _, phi := range block.Phis {
		s.passed[phi] = 0
	}
	s.passed[tested]++
	for _, succ := range block.Succs {
		for _, phi := range f.Blocks[succ.Block].Phis {
			s.passed[f.Args(phi)[succ.Index]]++
		}
	}
	for _, phi := range block.Phis {
		if s.passed[phi] != s.uses[phi] {
			return false
		}
	}
	return true
}

// forward points a predecessor of a skippable block at one of its successors, if it can.
func (s *Simplifier) forward(b BlockID, pred int, succ uint32) {
	f := s.f
	from, to := f.Blocks[b].Preds[pred], f.Blocks[b].Succs[succ]
	if s.entersLoop(b, to.Block) || f.Insts[f.Blocks[from.Block].Last()].Op == Invoke || s.mayHaveEdge(from.Block, to.Block) {
		return
	}
	s.extendPhis(b, pred, to)
	s.release(b, uint32(pred))
	f.Redirect(from.Block, from.Index, to.Block)
}

func (s *Simplifier) entersLoop(from, to BlockID) bool {
	return s.headers[to] && !s.f.Flow.IsBackEdge(from, to)
}

func (s *Simplifier) mayHaveEdge(from, to BlockID) bool {
	edges, wanted := s.f.Blocks[from].Succs, to
	if preds := s.f.Blocks[to].Preds; len(preds) < len(edges) {
		edges, wanted = preds, from
	}
	return len(edges) > maxEdgeSearch || slices.ContainsFunc(edges, func(e Edge) bool { return e.Block == wanted })
}

// extendPhis gives each phi at the end of an edge from b one more operand: what it
// receives when control enters b from a predecessor.
func (s *Simplifier) extendPhis(b BlockID, pred int, to Edge) {
	f := s.f
	for _, phi := range f.Blocks[to.Block].Phis {
		arg := f.Args(phi)[to.Index]
		if slices.Contains(f.Blocks[b].Phis, arg) {
			arg = f.Args(arg)[pred]
		}
		f.AppendArg(phi, arg)
		s.uses[arg]++
	}
}

// release discounts the phi operands of an edge that is about to go.
func (s *Simplifier) release(b BlockID, pred uint32) {
	for _, phi := range s.f.Blocks[b].Phis {
		s.uses[s.f.Args(phi)[pred]]--
	}
}

// detach cuts the edges that leave a block that nothing enters any more.
func (s *Simplifier) detach(b BlockID) {
	for _, succ := range s.f.Blocks[b].Succs {
		s.release(succ.Block, succ.Index)
		target := &s.f.Blocks[succ.Block]
		s.stale = s.stale || len(target.Preds) <= 2 && len(target.Phis) > 0
	}
	s.f.RemoveSuccs(b)
}

// absorbSuccessors appends to a block the chain of blocks that only it leads to.
func (s *Simplifier) absorbSuccessors(b BlockID) {
	f := s.f
	block := &f.Blocks[b]
	for len(block.Succs) == 1 && f.Insts[block.Last()].Op == Jump {
		next := block.Succs[0].Block
		absorbed := &f.Blocks[next]
		if len(absorbed.Preds) != 1 || len(absorbed.Phis) != 0 {
			return
		}
		block.Insts = block.Insts[:len(block.Insts)-1]
		for _, v := range absorbed.Insts {
			f.Place(b, v)
		}
		block.Cold = block.Cold || absorbed.Cold && b != 0
		f.MoveSuccs(next, b)
		absorbed.Insts, absorbed.Preds = nil, nil
	}
}
