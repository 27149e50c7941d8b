package egraph

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// blockState is what the walk has found out about a block.
type blockState struct {
	start, end uint32 // the clock; start is zero if the block is dead or not yet visited
	lastCall   uint32 // the clock at the last call that the usual paths to the end make
	// firstCase and lastCase bound the indexes with which a Switch comes here.
	firstCase, lastCase uint32
	versions            versions // at the end
}

// build walks down the dominator tree, and fills the graph. It reaches a block after all
// its predecessors, but for those that close a loop.
//
// Afterwards the operands of all but phis are leaders. In place of a pure instruction a
// block lists its class, which marks where the source computed it. Decided branches are
// jumps and dead blocks have no successors, but f.Flow still describes the old graph,
// whose dominators remain dominators.
func (g *graph) build(f *ssa.Func, off mechanism.Set) {
	f.Analyze()
	g.reset(f, off)
	g.blocks, g.clock = reuse.Zeroed(g.blocks, len(f.Blocks)), 0
	g.facts, g.scopes = append(g.facts[:0], fact{}), g.scopes[:0]
	g.listPreorder()
	g.memory.reset()
	g.survey()
	g.sets.build(f, g.allocates && !off.Has(mechanism.Alias))
	for _, b := range g.order {
		if g.isLive(b) {
			g.visitBlock(b)
		} else {
			f.RemoveSuccs(b)
		}
	}
	g.finishPhis()
}

func (g *graph) listPreorder() {
	nodes := g.f.Flow.Nodes
	g.order = g.order[:0]
	for b := ssa.BlockID(0); ; {
		g.order = append(g.order, b)
		next := nodes[b].FirstChild
		for ; next == 0 && b != 0; b = nodes[b].Idom {
			next = nodes[b].NextSibling
		}
		if b = next; b == 0 {
			return
		}
	}
}

func (g *graph) isLive(b ssa.BlockID) bool {
	flow := &g.f.Flow
	if b == 0 || g.blocks[flow.Nodes[b].Idom].start == 0 {
		return b == 0
	}
	for _, pred := range g.f.Blocks[b].Preds {
		if !flow.Dominates(b, pred.Block) {
			return true
		}
	}
	return false
}

func (g *graph) visitBlock(b ssa.BlockID) {
	g.clock++
	g.block, g.blocks[b].start, g.effects = b, g.clock, noEffect
	g.openChecks = g.openChecks[:0]
	g.openScope(b)
	g.enterVersions(b)
	block := &g.f.Blocks[b]
	phis := block.Phis[:0]
	for _, phi := range block.Phis {
		if g.visitPhi(phi) {
			phis = append(phis, phi)
		}
	}
	block.Phis = phis
	g.assumeEdge(b)
	kept := block.Insts[:0]
	for _, v := range block.Insts {
		g.clock++
		if class := g.visit(v); class == v && !g.f.Insts[v].Op.Is(ssa.Pure) {
			kept = append(kept, v)
			g.noteEffect(&g.f.Insts[v])
		} else if g.nodes[v].leader = class; floats(g.f.Insts[class].Op) {
			kept = append(kept, class)
		}
	}
	block.Insts, g.blocks[b].end = kept, g.clock
}

// noteEffect records what may not be reordered with an instruction that stays.
func (g *graph) noteEffect(in *ssa.Inst) {
	g.effects = max(g.effects, effectsOf(in))
	if in.HasEffect() && !isBoundsCheck(in) {
		g.openChecks = g.openChecks[:0]
	}
}

// visitPhi reports whether a phi stays.
func (g *graph) visitPhi(phi ssa.Value) bool {
	g.define(phi, g.clock)
	flow := &g.f.Flow
	if flow.IsHeader(g.block) {
		return true
	}
	args := g.f.Args(phi)
	first, same, bits := g.leader(args[0]), true, uint64(0)
	for _, arg := range args {
		arg = g.leader(arg)
		same, bits = same && arg == first, bits|g.bits(arg)
	}
	// Once edges have gone, the operand may come from below the dominator on record.
	if same && g.nodes[first].since <= g.blocks[flow.Nodes[g.block].Idom].end {
		g.nodes[phi].leader = first
		return false
	}
	g.nodes[phi].bits = bits
	return true
}

// visit returns the class that stands for an instruction. That is the instruction itself
// if it stays, and zero if it has no value and goes.
func (g *graph) visit(v ssa.Value) ssa.Value {
	op, args := g.f.Insts[v].Op, g.f.Args(v)
	for i, arg := range args {
		args[i] = g.leader(arg)
	}
	if op.Is(ssa.Pure) {
		if decided := g.applyFacts(v); decided != 0 {
			return decided
		}
		return g.intern(v)
	}
	for _, arg := range args {
		g.nodes[arg].held = true
	}
	g.define(v, g.clock)
	switch {
	case op.Is(ssa.Loads):
		return g.visitLoad(v)
	case op.Is(ssa.Stores):
		g.visitStore(v)
	case op == ssa.Branch:
		g.visitBranch(v)
	case op == ssa.Switch:
		g.visitSwitch(v)
	case op == ssa.TrapIf:
		return g.visitCheck(v)
	case op.IsDivision():
		return g.visitDivision(v)
	case op == ssa.Alloc:
		g.assumeNonZero(v)
	case isWriter(op):
		g.visitWriter(v)
	}
	return v
}

// condition returns the simplest value that is zero exactly when v is.
func (g *graph) condition(v ssa.Value) ssa.Value {
	if in := &g.f.Insts[v]; in.Op == ssa.Ne && g.isZero(in.Args[1]) && g.typeOf(in.Args[0]) == ssa.I32 {
		return in.Args[0]
	}
	return v
}

func (g *graph) isZero(v ssa.Value) bool {
	in := &g.f.Insts[v]
	return in.Op == ssa.Const && in.Imm == 0
}

func (g *graph) visitBranch(v ssa.Value) {
	f := g.f
	condition := g.condition(f.Insts[v].Args[0])
	// A float comparison has no opposite, but the successors can change places.
	if in := &f.Insts[condition]; in.Op == ssa.Eq && g.isZero(in.Args[1]) && f.Insts[in.Args[0]].Op.Is(ssa.Compares) {
		condition = in.Args[0]
		succs := f.Blocks[g.block].Succs
		succs[0], succs[1] = succs[1], succs[0]
		for i, succ := range succs {
			f.Blocks[succ.Block].Preds[succ.Index].Index = uint32(i)
		}
	}
	f.Insts[v].Args[0] = condition
	if known := g.truth(condition); known != unknown {
		g.keepOnly(f.Taken(&f.Insts[v], known.bit()))
	}
}

func (g *graph) visitSwitch(v ssa.Value) {
	in, succs := &g.f.Insts[v], g.f.Blocks[g.block].Succs
	index, cases := g.rangeOf(in.Args[0]), g.f.Cases(in)
	if index.low == index.high || index.low >= uint64(len(cases)-1) {
		g.keepOnly(g.f.Taken(in, index.low))
		return
	}
	for i := range cases {
		g.blocks[succs[cases[i]].Block].lastCase = uint32(i)
		g.blocks[succs[cases[len(cases)-1-i]].Block].firstCase = uint32(len(cases) - 1 - i)
	}
	g.blocks[succs[cases[len(cases)-1]].Block].lastCase = ^uint32(0)
}

// keepOnly ends the current block with a jump. Its list of instructions is being
// compacted in place, but still ends with the terminator.
func (g *graph) keepOnly(succ uint32) { g.f.KeepOnlySucc(g.block, succ) }

func (g *graph) visitCheck(v ssa.Value) ssa.Value {
	condition := g.condition(g.f.Insts[v].Args[0])
	if g.truth(condition) == never || isBoundsCheck(&g.f.Insts[v]) && g.coversBounds(v, condition) {
		return 0
	}
	g.f.Insts[v].Args[0] = condition
	g.assume(condition, false, maxAssumeDepth)
	return v
}

// visitDivision numbers a division like a pure value, except that it never moves.
func (g *graph) visitDivision(v ssa.Value) ssa.Value {
	g.refineDivision(&g.f.Insts[v])
	if !g.off.Has(mechanism.Rules) {
		if folded := g.fold(v); folded != 0 && g.typeOf(folded).IsInt() {
			return folded
		}
		if class := g.rewrite(v); class != v {
			return class
		}
	}
	slot := g.find(v)
	if *slot != 0 && g.isAvailable(g.nodes[*slot].since) && !g.off.Has(mechanism.GVN) {
		return *slot
	}
	g.enter(slot, v)
	return v
}

// isAvailable reports whether what ran at some time dominates the current instruction.
func (g *graph) isAvailable(time uint32) bool {
	const maxClimb = 32
	b := g.block
	for range maxClimb {
		if g.blocks[b].start <= time {
			return b == g.block || time <= g.blocks[b].end
		}
		b = g.f.Flow.Nodes[b].Idom
	}
	return false
}

// refineDivision drops the overflow trap and the sign where the operands' ranges allow.
func (g *graph) refineDivision(in *ssa.Inst) {
	if in.Op != ssa.DivS && in.Op != ssa.RemS {
		return
	}
	x, y := g.rangeOf(in.Args[0]), g.rangeOf(in.Args[1])
	if x.min > in.Type.Signed(in.Type.SignBit()) || y.high < in.Type.Ones() {
		in.Trap = abi.NoTrap
	}
	if x.min >= 0 && y.min >= 0 {
		in.Op += ssa.DivU - ssa.DivS
	}
}
