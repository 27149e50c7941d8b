package ssa

import "github.com/wrun-project/wrun/internal/reuse"

// Flow is what is known of a control-flow graph: an order, dominators, loops and
// frequencies.
type Flow struct {
	// Order lists the reachable blocks in reverse postorder. Only the back edges of
	// loops run against it.
	Order []BlockID
	// Nodes is indexed by BlockID.
	Nodes []Node
	// Loops has each loop before its parent. Loops[0] stands for the whole function.
	Loops []Loop

	preorder []BlockID
	search   []searchNode // by preorder number
	stack    []searchStep
	work     []uint32
	entries  []sideEntry
}

// Node is what is known of one block.
type Node struct {
	// Number is the block's position in Order, or -1 if it is unreachable.
	Number int32
	// Idom is the immediate dominator. FirstChild and NextSibling list the blocks
	// that it is Idom of, in Order, and end with zero.
	Idom, FirstChild, NextSibling BlockID
	Depth                         uint32 // in the dominator tree
	Loop                          LoopID // the innermost
	// Frequency estimates how often the block runs for each call of the function.
	Frequency float32

	pre         uint32 // in the depth-first search
	enter, size uint32 // of the dominator subtree, in preorder
	cold, calls bool
}

// searchNode is a block as the depth-first search saw it. It links by preorder numbers.
type searchNode struct {
	parent, last             uint32 // last is the highest number in the subtree
	semi, label, link, idom  uint32
	outer, visitor, sideways uint32
}

type searchStep struct {
	block      BlockID
	first, ran uint32
}

// Analyze brings f.Flow up to date. It first cuts the edges that leave unreachable blocks.
func (f *Func) Analyze() {
	f.OrderBlocks()
	f.Flow.findDominators(f)
	f.Flow.findLoops(f)
	f.Flow.estimateFrequencies(f)
}

// AnalyzeDominators is Analyze without loops and frequencies.
func (f *Func) AnalyzeDominators() {
	f.OrderBlocks()
	f.Flow.findDominators(f)
}

// OrderBlocks is Analyze for Order and Node.Number alone.
//
// The search takes a block's heaviest edge first. Where a cycle has several
// entries, the usual one thereby becomes its header.
func (f *Func) OrderBlocks() {
	w := &f.Flow
	w.Nodes = reuse.Filled(w.Nodes, len(f.Blocks), Node{Number: -1})
	w.Order, w.preorder, w.search, w.stack = w.Order[:0], w.preorder[:0], w.search[:0], w.stack[:0]
	reuse.Reserve(&w.search, len(f.Blocks))
	w.discover(f, 0, 0)
	for len(w.stack) > 0 {
		step := &w.stack[len(w.stack)-1]
		succs, pre := f.Blocks[step.block].Succs, w.Nodes[step.block].pre
		if int(step.ran) == len(succs) {
			w.search[pre].last = uint32(len(w.search) - 1)
			w.Order = append(w.Order, step.block)
			w.stack = w.stack[:len(w.stack)-1]
			continue
		}
		next := step.first + step.ran
		if int(next) >= len(succs) {
			next -= uint32(len(succs))
		}
		step.ran++
		if s := succs[next].Block; w.Nodes[s].Number < 0 {
			w.discover(f, s, pre)
		}
	}
	for i, j := 0, len(w.Order)-1; i <= j; i, j = i+1, j-1 {
		w.Order[i], w.Order[j] = w.Order[j], w.Order[i]
		w.Nodes[w.Order[i]].Number, w.Nodes[w.Order[j]].Number = int32(i), int32(j)
	}
	for b := range f.Blocks {
		if w.Nodes[b].Number < 0 {
			f.RemoveSuccs(BlockID(b))
		}
	}
}

func (w *Flow) discover(f *Func, b BlockID, parent uint32) {
	pre := uint32(len(w.search))
	w.Nodes[b].Number, w.Nodes[b].pre = 0, pre
	w.preorder = append(w.preorder, b)
	node := reuse.Extend(&w.search)
	node.parent, node.semi, node.label, node.link, node.idom, node.outer = parent, pre, pre, parent, parent, pre
	succs, heaviest := f.Blocks[b].Succs, 0
	for i := range succs {
		if succs[i].Weight > succs[heaviest].Weight {
			heaviest = i
		}
	}
	w.stack = append(w.stack, searchStep{block: b, first: uint32(heaviest)})
}

// IsBackEdge reports whether an edge from one block to another closes a loop.
func (w *Flow) IsBackEdge(from, to BlockID) bool { return w.Nodes[to].Number <= w.Nodes[from].Number }
