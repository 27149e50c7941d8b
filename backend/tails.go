package backend

import (
	"slices"

	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// Tail duplication writes a short block again where a jump to it would be. Registers
// are already assigned, so the copy needs no repair. An interpreter's handlers thereby
// each end in their own indirect jump, which saves a taken branch and predicts better.

// Lengths count instructions and edits.
const (
	maxDispatchTail = 14
	maxReturnTail   = 4
	// A Switch in a loop is a dispatch if it has enough successors. Encoding each copy takes
	// time for every case, hence the upper limit.
	minDispatchCases = 8
	maxDispatchCases = 1024
	// usualChance lets a tail continue through a Branch.
	usualChance = 0.85
	noTail      = 1 << 20
)

func (l *layout) findTails(f *mir.Func) {
	graph := f.Graph
	// The second round follows the back edges to a dispatch at the top of a loop.
	for range min(len(graph.Flow.Loops), 2) {
		for _, b := range slices.Backward(graph.Flow.Order) {
			if length := blockLength(f, b); length <= maxDispatchTail {
				l.placed[b].spare = l.spareAfter(graph, b) - length
			}
		}
	}
}

func (l *layout) spareAfter(graph *ssa.Func, b ssa.BlockID) int32 {
	block := &graph.Blocks[b]
	switch graph.Insts[block.Last()].Op {
	case ssa.Return:
		return maxReturnTail
	case ssa.Switch:
		if len(block.Succs) >= minDispatchCases && len(graph.Cases(&graph.Insts[block.Last()])) <= maxDispatchCases && graph.Flow.Nodes[b].Loop != 0 {
			return maxDispatchTail
		}
	case ssa.Jump, ssa.Branch:
		edge := block.Succs[likeliestSucc(block)]
		if to, ok := decidedSuccessor(graph, edge); ok && len(block.Succs) == 1 {
			return l.placed[to].spare
		}
		if edge.Chance > usualChance {
			return l.placed[edge.Block].spare
		}
	}
	return -noTail
}

// blockLength counts what a copy of a block would hold, or returns noTail.
func blockLength(f *mir.Func, b ssa.BlockID) (length int32) {
	block := f.Blocks[b]
	if block.End-block.First > maxDispatchTail {
		return noTail
	}
	for i := block.First; i < block.End; i++ {
		in := &f.Insts[i]
		if in.Flags&mir.Calls != 0 && in.Op != mir.Op(ssa.Return) || in.Op == mir.Op(ssa.Caught) {
			return noTail
		}
		if in.Op != mir.Op(ssa.Jump) {
			length++
		}
		for e := in.Edits; e != 0; e = f.Edits[e].Next {
			if f.Edits[e].V != 0 {
				length++
			}
		}
	}
	return length
}

// decidedSuccessor returns where an edge leads if its block does nothing but branch on a
// phi, which this edge makes a constant. Producers route irreducible loops that way.
func decidedSuccessor(graph *ssa.Func, edge ssa.Edge) (ssa.BlockID, bool) {
	block := &graph.Blocks[edge.Block]
	branch := &graph.Insts[block.Last()]
	if len(block.Insts) != 1 || branch.Op != ssa.Branch || !slices.Contains(block.Phis[:min(len(block.Phis), 64)], branch.Args[0]) {
		return 0, false
	}
	switch known := &graph.Insts[graph.Args(branch.Args[0])[edge.Index]]; {
	case known.Op != ssa.Const:
		return 0, false
	case known.Imm != 0:
		return block.Succs[0].Block, true
	}
	return block.Succs[1].Block, true
}

// encodeJump ends a block whose only successor is known, skipping a branch that it decides.
func (a *Assembler) encodeJump() {
	graph := a.Func.Graph
	edge := graph.Blocks[a.block].Succs[0]
	to, ok := decidedSuccessor(graph, edge)
	if !ok || a.IsNext(a.Successor(0)) || blockLength(a.Func, edge.Block) != 1 {
		to = edge.Block
	}
	a.Goto(Label(a.placed[to].target))
}

// Goto ends a block by falling through, by jumping, or with a copy of what follows.
func (a *Assembler) Goto(l Label) {
	if a.IsNext(l) {
		return
	}
	b := ssa.BlockID(l)
	if a.quick || a.placed[b].spare < 0 || a.placed[a.origin].cold || a.copies == maxDispatchTail {
		a.Jump(Always, l)
		return
	}
	a.copies++
	block, inst := a.block, a.inst
	a.encodeInsts(b)
	a.block, a.inst = block, inst
}
