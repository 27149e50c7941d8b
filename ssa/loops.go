package ssa

// LoopID indexes Flow.Loops. Zero is outside every loop.
type LoopID uint32

// Loop is a header with the blocks that lie on its cycles.
type Loop struct {
	Header BlockID
	Parent LoopID
	Depth  uint32
	// Irreducible says that some edge enters the loop elsewhere than at its header,
	// which then does not dominate it.
	Irreducible bool

	enter, size uint32  // of the subtree of loops, in preorder
	trips, back float32 // see estimateFrequencies
}

// sideEntry is a list node: a block that enters a collapsed loop from outside.
type sideEntry struct{ from, next uint32 }

// findLoops collapses loops from the innermost out, by Havlak's method.
func (w *Flow) findLoops(f *Func) {
	w.Loops, w.entries = append(w.Loops[:0], Loop{}), append(w.entries[:0], sideEntry{})
	for h := uint32(len(w.search)) - 1; h > 0; h-- {
		header := w.preorder[h]
		w.work = w.work[:0]
		cyclic := false
		for _, pred := range f.Blocks[header].Preds {
			if w.IsBackEdge(pred.Block, header) {
				cyclic = true
				w.reach(w.Nodes[pred.Block].pre, h)
			}
		}
		if cyclic {
			w.collapse(f, h)
		}
	}
	w.numberLoops()
}

// collapse makes a loop of the header numbered h and all that reaches the work list.
func (w *Flow) collapse(f *Func, h uint32) {
	id := LoopID(len(w.Loops))
	w.Nodes[w.preorder[h]].Loop = id
	for i := 0; i < len(w.work); i++ {
		member := w.work[i]
		b := w.preorder[member]
		if node := &w.Nodes[b]; node.Loop == 0 {
			node.Loop = id
		} else {
			w.Loops[node.Loop].Parent = id
		}
		for _, pred := range f.Blocks[b].Preds {
			w.reach(w.Nodes[pred.Block].pre, h)
		}
		for e := w.search[member].sideways; e != 0; e = w.entries[e].next {
			w.reach(w.entries[e].from, h)
		}
	}
	for _, member := range w.work {
		w.search[member].outer = h
	}
	w.Loops = append(w.Loops, Loop{Header: w.preorder[h], Irreducible: w.search[h].sideways != 0})
}

// reach notes that block n leads into the loop headed by h.
func (w *Flow) reach(n, h uint32) {
	search := w.search
	for search[n].outer != n {
		search[n].outer = search[search[n].outer].outer
		n = search[n].outer
	}
	if n == h || search[n].visitor == h {
		return
	}
	search[n].visitor = h
	if h < n && n <= search[h].last {
		w.work = append(w.work, n)
		return
	}
	w.entries = append(w.entries, sideEntry{n, search[h].sideways})
	search[h].sideways = uint32(len(w.entries) - 1)
}

func (w *Flow) numberLoops() {
	for i := 1; i < len(w.Loops); i++ {
		loop := &w.Loops[i]
		parent := &w.Loops[loop.Parent]
		loop.size++
		loop.enter = parent.size + 1
		parent.size += loop.size
	}
	w.Loops[0].size++
	for i := len(w.Loops) - 1; i > 0; i-- {
		loop := &w.Loops[i]
		loop.enter += w.Loops[loop.Parent].enter
		loop.Depth = w.Loops[loop.Parent].Depth + 1
	}
}

// InLoop reports whether a block lies in a loop, at any depth.
func (w *Flow) InLoop(b BlockID, loop LoopID) bool {
	return w.Loops[w.Nodes[b].Loop].enter-w.Loops[loop].enter < w.Loops[loop].size
}

// IsHeader reports whether a block heads a loop.
func (w *Flow) IsHeader(b BlockID) bool { return b != 0 && w.Loops[w.Nodes[b].Loop].Header == b }
