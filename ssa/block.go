package ssa

// BlockID indexes Func.Blocks.
type BlockID uint32

// Block is a basic block. One that the entry does not reach is garbage, and must
// have no edge to a live block by the time of Analyze.
type Block struct {
	Phis  []Value
	Insts []Value // the last one is the terminator
	Preds []Edge
	Succs []Edge
	// Rank orders blocks as the source does, which layout follows in case of doubt.
	Rank uint32
	// Cold marks a block that hardly ever runs.
	Cold bool
}

// Edge is one end of an edge. The other end is Block's Preds[Index] or Succs[Index].
type Edge struct {
	Block BlockID
	Index uint32
	// Weight, in Succs, is how often the edge is taken relative to its siblings, from
	// a hint or a profile. If one sibling's is zero, Analyze guesses them all.
	Weight float32
	// Chance, in Succs, is the probability that Analyze arrived at.
	Chance float32
}

// Last returns the block's terminator.
func (b *Block) Last() Value { return b.Insts[len(b.Insts)-1] }

// NewBlock adds an empty block. Pointers into Blocks go stale.
func (f *Func) NewBlock() BlockID {
	f.Blocks = append(f.Blocks, Block{})
	return BlockID(len(f.Blocks) - 1)
}

// AddEdge adds a last successor. The caller extends the phis of to, if it has any.
func (f *Func) AddEdge(from, to BlockID) { f.AddEdges(from, []BlockID{to}) }

// AddEdges is AddEdge for several successors.
func (f *Func) AddEdges(from BlockID, to []BlockID) {
	source := &f.Blocks[from]
	if cap(source.Succs)-len(source.Succs) < len(to) {
		source.Succs = f.edges.Grow(source.Succs, len(to))
	}
	for _, b := range to {
		target := &f.Blocks[b]
		if len(target.Preds) == cap(target.Preds) {
			target.Preds = f.edges.Grow(target.Preds, 2)
		}
		target.Preds = append(target.Preds, Edge{Block: from, Index: uint32(len(source.Succs))})
		source.Succs = append(source.Succs, Edge{Block: b, Index: uint32(len(target.Preds) - 1)})
	}
}

// Jump ends a block with a jump.
func (f *Func) Jump(from, to BlockID) {
	f.Emit(from, Inst{Op: Jump})
	f.AddEdge(from, to)
}

// RemovePred drops a predecessor and its phi operands, moving the last into its
// place. The caller removes or redirects the other end.
func (f *Func) RemovePred(b BlockID, index uint32) {
	block := &f.Blocks[b]
	last := uint32(len(block.Preds) - 1)
	if index != last {
		moved := block.Preds[last]
		block.Preds[index] = moved
		f.Blocks[moved.Block].Succs[moved.Index].Index = index
	}
	block.Preds = block.Preds[:last]
	for _, phi := range block.Phis {
		if f.Insts[phi].Op == Phi {
			args := f.Args(phi)
			args[index] = args[last]
			f.Insts[phi].Args[1]--
		}
	}
}

// Redirect points a block's successor at another block, as its last predecessor.
// The caller extends the phis of to.
func (f *Func) Redirect(from BlockID, succ uint32, to BlockID) {
	edge := &f.Blocks[from].Succs[succ]
	f.RemovePred(edge.Block, edge.Index)
	target := &f.Blocks[to]
	edge.Block, edge.Index = to, uint32(len(target.Preds))
	target.Preds = f.edges.Append(target.Preds, Edge{Block: from, Index: succ})
}

// KeepOnlySucc turns a block's terminator into a jump to one of its successors.
func (f *Func) KeepOnlySucc(b BlockID, succ uint32) {
	block := &f.Blocks[b]
	for i := range block.Succs {
		if edge := block.Succs[i]; uint32(i) != succ {
			f.RemovePred(edge.Block, edge.Index)
		}
	}
	kept := block.Succs[succ]
	block.Succs = append(block.Succs[:0], kept)
	f.Blocks[kept.Block].Preds[kept.Index].Index = 0
	f.Insts[block.Last()] = Inst{Op: Jump}
}

// RemoveSuccs drops every edge that leaves a block.
func (f *Func) RemoveSuccs(b BlockID) {
	block := &f.Blocks[b]
	for i := range block.Succs {
		f.RemovePred(block.Succs[i].Block, block.Succs[i].Index)
	}
	block.Succs = block.Succs[:0]
}

// MoveSuccs hands the edges that leave one block to another that has none.
func (f *Func) MoveSuccs(from, to BlockID) {
	source, target := &f.Blocks[from], &f.Blocks[to]
	target.Succs, source.Succs = source.Succs, nil
	for _, edge := range target.Succs {
		f.Blocks[edge.Block].Preds[edge.Index].Block = to
	}
}

// SplitEdge puts a new block on an edge. Phi operands keep their places.
func (f *Func) SplitEdge(from BlockID, succ uint32) BlockID {
	middle := f.NewBlock()
	f.Emit(middle, Inst{Op: Jump})
	edge, block := &f.Blocks[from].Succs[succ], &f.Blocks[middle]
	block.Rank = f.Blocks[from].Rank
	block.Preds = f.edges.Append(nil, Edge{Block: from, Index: succ})
	block.Succs = f.edges.Append(nil, Edge{Block: edge.Block, Index: edge.Index, Chance: 1})
	f.Blocks[edge.Block].Preds[edge.Index] = Edge{Block: middle}
	edge.Block, edge.Index = middle, 0
	return middle
}
