package backend

import (
	"cmp"
	"slices"

	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// layout orders blocks so that likely edges fall through. It joins blocks into chains along
// the heaviest edges first, which also rotates loops, and keeps chains in source order
// with the cold ones last.
type layout struct {
	order  []ssa.BlockID
	placed []placement // by block
	keys   []uint64    // a rank, then a place in the graph's order
	arcs   []arc
	heads  []ssa.BlockID
}

type placement struct {
	// target is the block itself or, if it only jumps, where that leads.
	target ssa.BlockID
	// next and previous link a chain, and end joins its first and last blocks.
	next, previous, end ssa.BlockID
	position            uint32 // in source order, and later in the final order
	cold, aligned       bool
	// spare is how many more instructions a copy of the block, and of the usual path from
	// it to a dispatch or a return, could take. It is negative if it is not to be copied.
	spare int32
	table Label // of its Switch, once there is one
}

type arc struct {
	from, to ssa.BlockID
	weight   float32
}

const (
	none = ^ssa.BlockID(0)
	// An edge is cold below this share of an even split.
	coldShare = 0.02
	// Estimates are rough, so the source's order wins unless they differ clearly.
	sourceOrderBonus = 1.6
	// Falling through in place of an unconditional jump also saves an instruction.
	jumpBonus = 1.25
	// A loop is aligned if it is jumped to this many times for each time its padding runs.
	alignmentGain = 4
)

func (l *layout) arrange(f *mir.Func) {
	graph := f.Graph
	l.placed = reuse.Zeroed(l.placed, len(graph.Blocks))
	l.order = l.order[:0]
	l.bypassEmptyBlocks(f)
	l.keys = l.keys[:0]
	for i, b := range graph.Flow.Order {
		if l.placed[b].target == b {
			l.keys = append(l.keys, uint64(graph.Blocks[b].Rank)<<32|uint64(i))
		}
	}
	slices.Sort(l.keys[1:])
	for _, key := range l.keys {
		l.order = append(l.order, graph.Flow.Order[uint32(key)])
	}
	l.findCold(graph)
	l.chain(graph)
	l.concatenate()
	l.alignLoops(graph)
	l.findTails(f)
}

func (l *layout) bypassEmptyBlocks(f *mir.Func) {
	flow := &f.Graph.Flow
	for _, b := range flow.Order {
		p := &l.placed[b]
		p.target, p.next, p.previous, p.end, p.spare = b, none, none, b, -noTail
	}
	for _, b := range slices.Backward(flow.Order[1:]) {
		// A loop's header stays, or an empty loop would lead nowhere.
		if isEmpty(f, b) && !slices.ContainsFunc(f.Graph.Blocks[b].Preds, func(p ssa.Edge) bool { return flow.IsBackEdge(p.Block, b) }) {
			l.placed[b].target = l.placed[f.Graph.Blocks[b].Succs[0].Block].target
		}
	}
}

func isEmpty(f *mir.Func, b ssa.BlockID) bool {
	in := &f.Insts[f.Blocks[b].First]
	if in.Op != mir.Op(ssa.Jump) {
		return false
	}
	for e := in.Edits; e != 0; e = f.Edits[e].Next {
		if f.Edits[e].V != 0 {
			return false
		}
	}
	return true
}

func (l *layout) findCold(graph *ssa.Func) {
	for _, b := range graph.Flow.Order[1:] {
		cold := true
		for _, pred := range graph.Blocks[b].Preds {
			succs := graph.Blocks[pred.Block].Succs
			rare := succs[pred.Index].Chance*float32(len(succs)) < coldShare && graph.Flow.InLoop(b, graph.Flow.Nodes[pred.Block].Loop)
			cold = cold && (rare || l.placed[pred.Block].cold || graph.Flow.IsBackEdge(pred.Block, b))
		}
		l.placed[b].cold = cold || graph.Blocks[b].Cold
	}
}

func (l *layout) chain(graph *ssa.Func) {
	warm := uint32(0)
	for _, b := range l.order {
		if l.placed[b].position = warm; !l.placed[b].cold {
			warm++
		}
	}
	l.arcs = l.arcs[:0]
	for _, b := range l.order {
		block := &graph.Blocks[b]
		if graph.Insts[block.Last()].Op == ssa.Switch {
			if i := likeliestSucc(block); block.Succs[i].Chance > 0.5 {
				l.addArc(graph, b, block.Succs[i])
			}
			continue
		}
		for _, edge := range block.Succs {
			l.addArc(graph, b, edge)
		}
	}
	slices.SortStableFunc(l.arcs, func(x, y arc) int { return cmp.Compare(y.weight, x.weight) })
	for _, arc := range l.arcs {
		from, to := &l.placed[arc.from], &l.placed[arc.to]
		if from.next == none && to.previous == none && from.end != arc.to {
			first, last := from.end, to.end
			from.next, to.previous = arc.to, arc.from
			l.placed[first].end, l.placed[last].end = last, first
		}
	}
}

func likeliestSucc(block *ssa.Block) (best int) {
	for i, edge := range block.Succs {
		if edge.Chance > block.Succs[best].Chance {
			best = i
		}
	}
	return best
}

func (l *layout) addArc(graph *ssa.Func, from ssa.BlockID, edge ssa.Edge) {
	to := l.placed[edge.Block].target
	if l.placed[from].cold != l.placed[to].cold {
		return
	}
	weight := graph.Flow.Nodes[from].Frequency * edge.Chance
	if l.placed[to].position == l.placed[from].position+1 && edge.Weight == 0 {
		weight *= sourceOrderBonus
	}
	if len(graph.Blocks[from].Succs) == 1 {
		if weight *= jumpBonus; graph.Flow.IsBackEdge(from, to) {
			weight *= sourceOrderBonus
		}
	}
	l.arcs = append(l.arcs, arc{from, to, weight})
}

func (l *layout) concatenate() {
	l.heads = append(l.heads[:0], l.order...)
	l.order = l.order[:0]
	for _, cold := range [...]bool{false, true} {
		for _, head := range l.heads {
			if l.placed[head].previous != none || l.placed[head].cold != cold {
				continue
			}
			for b := head; b != none; b = l.placed[b].next {
				l.placed[b].position = uint32(len(l.order))
				l.order = append(l.order, b)
			}
		}
	}
}

// alignLoops marks the tops of loops that run much more often than they are fallen into.
func (l *layout) alignLoops(graph *ssa.Func) {
	for _, b := range l.order {
		if graph.Flow.Nodes[b].Loop == 0 || l.placed[b].cold {
			continue
		}
		for _, edge := range graph.Blocks[b].Succs {
			to := l.placed[edge.Block].target
			top := &l.placed[to]
			if top.position > l.placed[b].position {
				continue
			}
			before := l.order[top.position-1]
			if !graph.Flow.InLoop(before, graph.Flow.Nodes[to].Loop) {
				taken := graph.Flow.Nodes[b].Frequency * edge.Chance
				top.aligned = top.aligned || taken > 1 && taken > alignmentGain*(graph.Flow.Nodes[to].Frequency-taken)
			}
		}
	}
}
