package ssa

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// arbitraryGraph returns a function of empty blocks with any edges, so that many are
// irreducible and have unreachable blocks. Its one parameter is the first value placed.
func arbitraryGraph(r *rand.Rand) *Func {
	f := new(Func)
	f.Reset()
	selector, n := f.Emit(0, Inst{Op: Param, Type: I32}), 2+r.IntN(14)
	for range n - 1 {
		f.NewBlock()
	}
	for b := range BlockID(n) {
		targets := r.Perm(n - 1)[:min(n-1, [...]int{0, 1, 1, 2, 2, 2, 3, 4}[r.IntN(8)])]
		if next := int(b); next < n-1 && r.IntN(2) == 0 && !slices.Contains(targets, next) {
			targets = append(targets, next)
		}
		switch len(targets) {
		case 0:
			f.Emit(b, Inst{Op: Return})
		case 1:
			f.Emit(b, Inst{Op: Jump})
		default:
			f.Emit(b, Inst{Op: Switch, Args: [3]Value{selector}, Imm: f.NewCases([]uint32{0, 1, 2, 3, 4}[:len(targets)])})
		}
		for _, target := range targets {
			f.AddEdge(b, BlockID(target+1))
		}
	}
	return f
}

// reachedFrom marks the blocks at the end of a path of one edge or more through allowed blocks.
func reachedFrom(f *Func, start BlockID, allowed func(BlockID) bool) []bool {
	reached := make([]bool, len(f.Blocks))
	for work := []BlockID{start}; len(work) > 0; work = work[1:] {
		for _, e := range f.Blocks[work[0]].Succs {
			if !reached[e.Block] && allowed(e.Block) {
				reached[e.Block], work = true, append(work, e.Block)
			}
		}
	}
	return reached
}

func forAnalyzedGraphs(t *testing.T, check func(f *Func, w *Flow) (problem string)) {
	for seed := range uint64(3000) {
		f := arbitraryGraph(rand.New(rand.NewPCG(seed, 0)))
		f.Analyze()
		if problem := check(f, &f.Flow); problem != "" {
			t.Fatalf("seed %d: %s\n%v", seed, problem, f)
		}
	}
}

func TestOrder(t *testing.T) {
	forAnalyzedGraphs(t, func(f *Func, w *Flow) string {
		reached := reachedFrom(f, 0, func(BlockID) bool { return true })
		for b := range BlockID(len(f.Blocks)) {
			number := w.Nodes[b].Number
			if (number >= 0) != (b == 0 || reached[b]) || number >= 0 && w.Order[number] != b {
				return "the order does not list the reachable blocks"
			}
			for _, e := range f.Blocks[b].Succs {
				if number < 0 {
					return "an unreachable block keeps an edge"
				}
				if w.IsBackEdge(b, e.Block) && !(w.IsHeader(e.Block) && w.InLoop(b, w.Nodes[e.Block].Loop)) {
					return "an edge runs against the order, and closes no loop"
				}
			}
		}
		return ""
	})
}

func TestDominators(t *testing.T) {
	forAnalyzedGraphs(t, func(f *Func, w *Flow) string {
		for _, a := range w.Order {
			without := reachedFrom(f, 0, func(b BlockID) bool { return b != a })
			var children, listed []BlockID
			for _, b := range w.Order {
				dominates := a == 0 || b != 0 && !without[b]
				if w.Dominates(a, b) != dominates {
					return "Dominates disagrees with the paths"
				}
				if dominates && w.Nodes[b].Depth == w.Nodes[a].Depth+1 {
					children = append(children, b)
				}
			}
			for b := w.Nodes[a].FirstChild; b != 0; b = w.Nodes[b].NextSibling {
				if listed = append(listed, b); w.Nodes[b].Idom != a {
					return "a child has another Idom"
				}
			}
			if !slices.Equal(children, listed) {
				return "the tree has the wrong children"
			}
		}
		return ""
	})
}

// A loop is all that lies on a cycle with its header, among the blocks that the
// search reached from the header.
func TestLoops(t *testing.T) {
	irreducible := 0
	forAnalyzedGraphs(t, func(f *Func, w *Flow) string {
		depths := make([]uint32, len(f.Blocks))
		for _, h := range w.Order[1:] {
			pre := w.Nodes[h].pre
			below := func(b BlockID) bool { return pre <= w.Nodes[b].pre && w.Nodes[b].pre <= w.search[pre].last }
			reached, loop, sideEntry := reachedFrom(f, h, below), w.Nodes[h].Loop, false
			if reached[h] != w.IsHeader(h) {
				return "wrong header"
			}
			for _, b := range w.Order {
				if member := reached[b] && reachedFrom(f, b, below)[h]; reached[h] && member != w.InLoop(b, loop) {
					return "wrong member"
				} else if member {
					depths[b]++
					sideEntry = sideEntry || !w.Dominates(h, b)
				}
			}
			if reached[h] && sideEntry != w.Loops[loop].Irreducible {
				return "wrong about irreducibility"
			}
			if sideEntry {
				irreducible++
			}
		}
		for _, b := range w.Order {
			if w.Loops[w.Nodes[b].Loop].Depth != depths[b] {
				return "wrong depth"
			}
		}
		return ""
	})
	if irreducible < 500 {
		t.Errorf("only %d loops were irreducible", irreducible)
	}
}

// Flow is conserved at every block but a header, whose trips are capped.
func TestFrequencies(t *testing.T) {
	forAnalyzedGraphs(t, func(f *Func, w *Flow) string {
		for _, b := range w.Order {
			in, out, frequency := 0.0, 0.0, float64(w.Nodes[b].Frequency)
			for _, e := range f.Blocks[b].Preds {
				in += float64(w.Nodes[e.Block].Frequency * f.Blocks[e.Block].Succs[e.Index].Chance)
			}
			for _, e := range f.Blocks[b].Succs {
				out += float64(e.Chance)
			}
			switch {
			case !(frequency > 0) || math.IsInf(frequency, 0):
				return "a frequency is not a positive number"
			case len(f.Blocks[b].Succs) > 0 && math.Abs(out-1) > 1e-4:
				return "chances do not add up"
			case b != 0 && !w.IsHeader(b) && math.Abs(in-frequency) > 1e-4*frequency+1e-9:
				return "flow is lost"
			}
		}
		return ""
	})
}
