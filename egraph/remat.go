package egraph

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// maxGrowth is how many times over rematerializing may repeat a function's instructions.
const maxGrowth = 2

// sinkShare is how often a block may run, against a value's own, to be given that value.
const sinkShare = 0.6

func (e *elaborator) mayRepeat() bool {
	return !e.g.off.Has(mechanism.Remat) && len(e.out) < maxGrowth*len(e.spots)
}

// fusesWith reports whether an op gets its own copy of its first operand: a comparison,
// which the back end then fuses with it.
func (e *elaborator) fusesWith(op ssa.Op, condition ssa.Value) bool {
	return (op == ssa.Branch || op == ssa.TrapIf || op == ssa.Select) && e.g.f.Insts[condition].Op.Is(ssa.Compares) && e.mayRepeat()
}

// isCheap reports whether computing a node again beats holding a register for it. Such a
// node is not shared between blocks or across calls where the source did not share it.
func (e *elaborator) isCheap(v ssa.Value) bool {
	switch in := &e.g.f.Insts[v]; in.Op {
	case ssa.Add:
		return e.g.f.Insts[in.Args[1]].Op == ssa.Const && e.mayRepeat()
	case ssa.Wrap, ssa.ExtendU, ssa.Fixed:
		return e.mayRepeat()
	}
	return false
}

// isAlwaysRepeated reports whether a node has no operand to keep alive, so that even the
// source's sharing is undone.
func (e *elaborator) isAlwaysRepeated(v ssa.Value) bool {
	return e.g.f.Insts[v].Op == ssa.Fixed && e.mayRepeat()
}

// isStale reports whether a node that is in scope should be computed again for a position.
// It is not if it was hoisted out of a loop around that position.
func (e *elaborator) isStale(v ssa.Value, limit position) bool {
	s := &e.spots[v]
	newer := s.at < s.home && s.home <= limit && e.isCheap(v) && e.inScope(s.home)
	if !newer && (s.at >= e.lastCall || limit < e.lastCall || !e.isAlwaysRepeated(v)) {
		return false
	}
	from, flow := e.blockAt(s.at), &e.g.f.Flow
	loop := flow.Nodes[e.blockAt(limit)].Loop
	return s.at != e.ends[from] || flow.InLoop(from, loop) || e.g.oftenCalls(loop)
}

// shouldSink reports whether a pure value whose uses are all in one block should move down
// to them: if that block is colder, and no more values are live on the way.
func (e *elaborator) shouldSink(in *ssa.Inst, from, to ssa.BlockID) bool {
	flow := &e.g.f.Flow
	if from == to || flow.Nodes[to].Frequency > sinkShare*flow.Nodes[from].Frequency || !flow.InLoop(from, flow.Nodes[to].Loop) ||
		in.Op == ssa.Select || in.Type == ssa.Ref || e.g.off.Has(mechanism.Remat) {
		return false
	}
	held := 0
	for _, arg := range in.Args {
		if arg != 0 && !e.out[arg].Op.Is(ssa.Unplaced) {
			held++
		}
	}
	return held <= 1
}
