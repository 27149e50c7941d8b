package ssa

// Weights of an edge against an ordinary sibling, where no profile gives them.
const (
	coldWeight     = 1.0 / 4000
	loopExitWeight = 1.0 / 12
	callWeight     = 1.0 / 2
	equalWeight    = 2.0 / 3
)

const (
	maxTrips = 1000
	// Loops nested deeper count as running once, which keeps the work linear.
	maxWeighedDepth = 6
	minFrequency    = 1e-12
)

// estimateFrequencies gives each edge a chance, and derives each block's frequency.
// A loop's trip count follows from the share of its header's flow that comes back.
func (w *Flow) estimateFrequencies(f *Func) {
	for i := len(w.Order) - 1; i >= 0; i-- {
		w.classify(f, w.Order[i])
	}
	for _, b := range w.Order {
		w.weighEdges(f, b)
	}
	deepest := uint32(0)
	for i := range w.Loops {
		w.Loops[i].trips = 1
		deepest = max(deepest, w.Loops[i].Depth)
	}
	for depth := min(deepest, maxWeighedDepth); depth > 0; depth-- {
		w.propagate(f, depth)
		for i := range w.Loops {
			if loop := &w.Loops[i]; loop.Depth == depth {
				loop.trips = 1 / max(1-loop.back, 1.0/maxTrips)
			}
		}
	}
	w.propagate(f, 0)
}

func (w *Flow) classify(f *Func, b BlockID) {
	block, node := &f.Blocks[b], &w.Nodes[b]
	node.cold = len(block.Succs) > 0 || f.Insts[block.Last()].Op == Trap
	for _, succ := range block.Succs {
		node.cold = node.cold && w.Nodes[succ.Block].cold
	}
	node.cold = node.cold || block.Cold || f.Insts[block.Insts[0]].Op == Caught
	for _, v := range block.Insts {
		if f.Insts[v].Op.Is(Calls) {
			node.calls = true
			break
		}
	}
}

func (w *Flow) weighEdges(f *Func, b BlockID) {
	succs := f.Blocks[b].Succs
	known := true
	for i := range succs {
		known = known && succs[i].Weight > 0
	}
	total := float32(0)
	for i := range succs {
		if succs[i].Chance = succs[i].Weight; !known {
			succs[i].Chance = w.guessWeight(f, b, i)
		}
		total += succs[i].Chance
	}
	for i := range succs {
		succs[i].Chance /= total
	}
}

func (w *Flow) guessWeight(f *Func, b BlockID, succ int) float32 {
	block := &f.Blocks[b]
	to := block.Succs[succ].Block
	switch {
	case w.Nodes[to].cold:
		return coldWeight
	case !w.InLoop(to, w.Nodes[b].Loop):
		return loopExitWeight
	case w.Nodes[to].calls && len(f.Blocks[to].Preds) == 1:
		return callWeight
	}
	if last := &f.Insts[block.Last()]; last.Op == Branch {
		if op := f.Insts[last.Args[0]].Op; op == Eq && succ == 0 || op == Ne && succ == 1 {
			return equalWeight
		}
	}
	return 1
}

// propagate sends a unit of flow into the header of each loop of a depth, and
// records how much returns. The loops within must have their trips.
func (w *Flow) propagate(f *Func, depth uint32) {
	for _, b := range w.Order {
		node := &w.Nodes[b]
		loop := &w.Loops[node.Loop]
		if node.Frequency = 0; loop.Depth < depth {
			continue
		}
		flow := float32(minFrequency)
		for _, pred := range f.Blocks[b].Preds {
			if !w.IsBackEdge(pred.Block, b) && !w.entersSideways(pred.Block, b, depth) {
				flow += w.Nodes[pred.Block].Frequency * f.Blocks[pred.Block].Succs[pred.Index].Chance
			}
		}
		if loop.Header == b {
			if flow *= loop.trips; loop.Depth == depth {
				flow, loop.back = 1, 0
			}
		}
		node.Frequency = flow
		for _, succ := range f.Blocks[b].Succs {
			if target := &w.Loops[w.Nodes[succ.Block].Loop]; target.Depth == depth && w.IsBackEdge(b, succ.Block) {
				target.back += flow * succ.Chance
			}
		}
	}
}

// entersSideways reports whether an edge runs between two loops of a depth.
func (w *Flow) entersSideways(from, to BlockID, depth uint32) bool {
	loop := w.Nodes[to].Loop
	if depth == 0 || loop == w.Nodes[from].Loop || w.Loops[loop].Depth > maxWeighedDepth {
		return false
	}
	for w.Loops[loop].Depth > depth {
		loop = w.Loops[loop].Parent
	}
	return !w.InLoop(from, loop)
}
