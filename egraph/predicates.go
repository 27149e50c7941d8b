package egraph

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// fact is what branches, switch cases, passed checks and accesses prove of a value.
//
//	b0: branch (lt_u i, 10) -> b1, b2
//	b1: trap_if (ge_u i, 16)           <- goes: here, i is at most 9
//
// Facts form a stack that follows the walk, so each holds only in the blocks that its
// proof dominates. They decide single uses, and never enter the e-graph.
type fact struct {
	interval
	value ssa.Value
	prior uint32 // the previous fact about the value, which this one includes but for other
	// The value compares with other, if there is one, in one of these ways.
	other ssa.Value
	order ordering
	// As an index, the value has reached this many bytes into memory, at that time.
	reach, reachedAt uint32
	// An explicit check has found this many bytes of memory 0 at it.
	checked uint32
}

const (
	maxAssumeDepth = 3
	maxRangeDepth  = 2
	maxRelations   = 8
)

// verdict says whether a condition holds.
type verdict uint8

const (
	unknown verdict = iota
	never
	always
)

func (v verdict) bit() uint64 { return uint64(v - never) }

// openScope forgets the facts of the blocks that do not dominate b.
func (g *graph) openScope(b ssa.BlockID) {
	if depth := int(g.f.Flow.Nodes[b].Depth); depth < len(g.scopes) {
		for i := len(g.facts) - 1; i >= g.scopes[depth]; i-- {
			g.nodes[g.facts[i].value].fact = g.facts[i].prior
		}
		g.facts, g.scopes = g.facts[:g.scopes[depth]], g.scopes[:depth]
	}
	g.scopes = append(g.scopes, len(g.facts))
}

// learn records a narrower range for a value, and returns the new fact. It ignores a
// contradiction, since the code that follows one cannot run.
func (g *graph) learn(v ssa.Value, r interval) *fact {
	if r.isEmpty() || r.high > g.typeOf(v).Ones() {
		r = g.rangeOf(v)
	}
	prior := g.nodes[v].fact
	g.nodes[v].fact = uint32(len(g.facts))
	g.facts = append(g.facts, fact{})
	about := &g.facts[len(g.facts)-1]
	about.interval, about.value, about.prior = r, v, prior
	about.reach, about.reachedAt, about.checked = g.facts[prior].reach, g.facts[prior].reachedAt, g.facts[prior].checked
	return about
}

// assumeEdge learns from the one edge by which a block is entered.
func (g *graph) assumeEdge(b ssa.BlockID) {
	preds := g.f.Blocks[b].Preds
	if len(preds) != 1 || g.blocks[preds[0].Block].start == 0 || g.off.Has(mechanism.Predicates) {
		return
	}
	switch last := &g.f.Insts[g.f.Blocks[preds[0].Block].Last()]; last.Op {
	case ssa.Branch:
		g.assume(last.Args[0], preds[0].Index == 0, maxAssumeDepth)
	case ssa.Switch:
		cases := between(ssa.I32, uint64(g.blocks[b].firstCase), uint64(g.blocks[b].lastCase))
		g.learn(last.Args[0], g.rangeOf(last.Args[0]).intersect(cases))
	}
}

// assume learns that a condition is true or false from here on.
func (g *graph) assume(condition ssa.Value, holds bool, depth int) {
	in := g.f.Insts[condition]
	switch {
	case depth == 0 || in.Op == ssa.Const || g.off.Has(mechanism.Predicates):
	case in.Op.ComparesIntegers():
		if !holds {
			in.Op = in.Op.Negated()
		}
		if g.isZero(in.Args[1]) && (in.Op == ssa.Eq || in.Op == ssa.Ne) {
			g.assume(in.Args[0], in.Op == ssa.Ne, depth-1)
		} else {
			g.assumeComparison(in.Op, in.Args[0], in.Args[1])
		}
	default:
		if holds {
			g.assumeNonZero(condition)
		} else {
			g.learn(condition, exactly(in.Type, 0))
		}
		if in.Op == ssa.And && holds || in.Op == ssa.Or && !holds {
			g.assume(in.Args[0], holds, depth-1)
			g.assume(in.Args[1], holds, depth-1)
		}
	}
}

func (g *graph) assumeNonZero(v ssa.Value) {
	if r := g.rangeOf(v); r.low == 0 && !g.off.Has(mechanism.Predicates) {
		g.learn(v, r.narrow(g.typeOf(v), ssa.Ne, interval{}))
	}
}

func (g *graph) assumeComparison(op ssa.Op, x, y ssa.Value) {
	t, left, right := g.typeOf(x), g.rangeOf(x), g.rangeOf(y)
	if g.f.Insts[x].Op == ssa.Const {
		return
	}
	about := g.learn(x, left.narrow(t, op, right))
	about.other, about.order = y, orderings[op]
	if g.f.Insts[y].Op != ssa.Const {
		about = g.learn(y, right.narrow(t, op.Swapped(), left))
		about.other, about.order = x, orderings[op.Swapped()]
	}
}

// rangeOf bounds an integer at the current instruction. Of a Ref it tells only whether
// it is null, or a certain i31.
func (g *graph) rangeOf(v ssa.Value) interval { return g.deriveRange(v, maxRangeDepth) }

func (g *graph) deriveRange(v ssa.Value, depth int) interval {
	in, known := &g.f.Insts[v], &g.nodes[v]
	t := in.Type
	if in.Op == ssa.Const {
		return exactly(t, in.Imm)
	}
	r := between(t, 0, known.bits&t.Ones())
	if known.fact != 0 {
		r = g.facts[known.fact].interval
	}
	if depth == 0 {
		return r
	}
	var derived interval
	switch in.Op {
	case ssa.Add:
		c, ok := g.integer(in.Args[1])
		if !ok {
			return r
		}
		derived = g.deriveRange(in.Args[0], depth-1).plus(t, c)
	case ssa.ExtendS:
		x := g.deriveRange(in.Args[0], depth-1)
		derived = betweenSigned(t, x.min, x.max)
	case ssa.ExtendU, ssa.Wrap:
		x := g.deriveRange(in.Args[0], depth-1)
		if x.high > t.Ones() {
			return r
		}
		derived = between(t, x.low, x.high)
	default:
		return r
	}
	if derived = derived.intersect(r); derived.isEmpty() {
		return r
	}
	return derived
}

// truth tells whether a condition holds at the current instruction.
func (g *graph) truth(condition ssa.Value) verdict {
	in := &g.f.Insts[condition]
	if in.Op != ssa.Const && g.off.Has(mechanism.Predicates) {
		return unknown
	}
	if in.Op.ComparesIntegers() {
		return g.decide(in.Op, in.Args[0], in.Args[1])
	}
	switch r := g.rangeOf(condition); {
	case r.low > 0:
		return always
	case r.high == 0:
		return never
	}
	return unknown
}

func (g *graph) decide(op ssa.Op, x, y ssa.Value) verdict {
	possible := g.rangeOf(x).compare(g.rangeOf(y))
	for i, n := g.nodes[x].fact, 0; i != 0 && n < maxRelations; i, n = g.facts[i].prior, n+1 {
		if g.facts[i].other == y {
			possible &= g.facts[i].order
		}
	}
	switch {
	case possible&orderings[op] == 0:
		return never
	case possible&^orderings[op] == 0:
		return always
	}
	return unknown
}

// applyFacts returns what a pure instruction is known to give here, or zero. It also
// replaces the operands that have a single possible value.
func (g *graph) applyFacts(v ssa.Value) ssa.Value {
	if g.off.Has(mechanism.Predicates) {
		return 0
	}
	in := &g.f.Insts[v]
	switch {
	case in.Op.ComparesIntegers():
		if known := g.decide(in.Op, in.Args[0], in.Args[1]); known != unknown {
			return g.constant(ssa.I32, known.bit())
		}
	case in.Op == ssa.Select:
		if known := g.truth(in.Args[0]); known != unknown {
			return in.Args[2-known.bit()]
		}
	}
	for i := range in.Args {
		arg := g.f.Insts[v].Args[i]
		if about := g.nodes[arg].fact; about != 0 && g.facts[about].low == g.facts[about].high && g.typeOf(arg).IsInt() {
			only := g.constant(g.typeOf(arg), g.facts[about].low)
			g.f.Insts[v].Args[i] = only
		}
	}
	return 0
}
