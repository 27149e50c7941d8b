package ssa

// findDominators builds the dominator tree by the Semi-NCA method, which stays near
// linear on deep nests and wide switches.
func (w *Flow) findDominators(f *Func) {
	search := w.search
	for n := uint32(len(search)) - 1; n > 0; n-- {
		semi := search[n].parent
		for _, pred := range f.Blocks[w.preorder[n]].Preds {
			p := w.Nodes[pred.Block].pre
			if p > n {
				p = search[w.lowestSemi(p, n)].semi
			}
			semi = min(semi, p)
		}
		search[n].semi = semi
	}
	for n := 1; n < len(search); n++ {
		idom := search[n].idom
		for idom > search[n].semi {
			idom = search[idom].idom
		}
		search[n].idom = idom
		w.Nodes[w.preorder[n]].Idom = w.preorder[idom]
	}
	w.linkTree()
}

// lowestSemi returns the node of least semidominator among v and its ancestors
// numbered above done, compressing the path.
func (w *Flow) lowestSemi(v, done uint32) uint32 {
	search, path := w.search, w.work[:0]
	for u := v; search[u].link > done; u = search[u].link {
		path = append(path, u)
	}
	for i := len(path) - 1; i >= 0; i-- {
		node := &search[path[i]]
		above := &search[node.link]
		if search[above.label].semi < search[node.label].semi {
			node.label = above.label
		}
		node.link = above.link
	}
	w.work = path
	return search[v].label
}

func (w *Flow) linkTree() {
	for i := len(w.Order) - 1; i > 0; i-- {
		node := &w.Nodes[w.Order[i]]
		parent := &w.Nodes[node.Idom]
		node.size++
		node.enter = parent.size + 1 // relative to the parent, for now
		parent.size += node.size
		node.NextSibling, parent.FirstChild = parent.FirstChild, w.Order[i]
	}
	w.Nodes[0].size++
	for _, b := range w.Order[1:] {
		node := &w.Nodes[b]
		node.enter += w.Nodes[node.Idom].enter
		node.Depth = w.Nodes[node.Idom].Depth + 1
	}
}

// Dominates reports whether every path from the entry to b passes through a.
// A block dominates itself.
func (w *Flow) Dominates(a, b BlockID) bool {
	return w.Nodes[b].enter-w.Nodes[a].enter < w.Nodes[a].size
}
