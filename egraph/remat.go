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
	from, flow := e.blockAt[s.at], &e.g.f.Flow
	loop := flow.Nodes[e.blockAt[limit]].Loop
	return s.at != e.ends[from] || flow.InLoop(from, loop) || e.g.oftenCalls(loop)
}

func (e *elaborator) use(v ssa.Value, at position) {
	p := &e.placed[v]
	if p.uses++; p.uses == 1 {
		p.firstUse = at
		return
	}
	p.spread = p.spread || e.blockAt[p.firstUse] != e.blockAt[at]
	p.firstUse = min(p.firstUse, at)
}

// sink moves each pure value whose uses are all in one colder block down to them, unless
// that makes more values live on the way. It also finishes counting uses.
func (e *elaborator) sink() {
	for v := len(e.out) - 1; v > 0; v-- {
		in, p := &e.out[v], &e.placed[v]
		if !floats(in.Op) {
			continue
		}
		if !p.spread && p.uses > 0 && e.blockAt[p.at] != e.blockAt[p.firstUse] && e.shouldSink(in, e.blockAt[p.at], e.blockAt[p.firstUse]) {
			p.at = p.firstUse
		}
		for _, arg := range in.Args {
			e.use(arg, p.at)
		}
	}
}

func (e *elaborator) shouldSink(in *ssa.Inst, from, to ssa.BlockID) bool {
	flow := &e.g.f.Flow
	if flow.Nodes[to].Frequency > sinkShare*flow.Nodes[from].Frequency || !flow.InLoop(from, flow.Nodes[to].Loop) ||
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
