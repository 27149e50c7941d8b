package ssa

import (
	"fmt"
	"slices"
)

// Verify returns the first way in which the reachable blocks break the rules of
// the IR. It changes nothing, f.Flow included.
func (f *Func) Verify() error {
	v := verifier{f: f, places: make([]place, len(f.Insts))}
	if err := v.checkEdges(); err != nil {
		return err
	}
	// Analyzing cuts edges, so it is done on a copy of the graph.
	graph := Func{Blocks: make([]Block, len(f.Blocks))}
	for b, block := range f.Blocks {
		graph.Blocks[b] = Block{Preds: graph.edges.Clone(block.Preds), Succs: graph.edges.Clone(block.Succs)}
	}
	graph.AnalyzeDominators()
	v.flow = &graph.Flow
	v.safepoints, v.visited = make([]uint32, len(f.Blocks)), make([]Value, len(f.Blocks))
	for _, check := range []func(BlockID) error{v.placeInsts, v.checkInsts, v.checkEnd} {
		for _, b := range v.flow.Order {
			if err := check(b); err != nil {
				return err
			}
		}
	}
	return nil
}

type verifier struct {
	f          *Func
	flow       *Flow
	places     []place  // by Value
	safepoints []uint32 // how many each block has
	visited    []Value  // by block: the last interior address traced through it
}

// place is where an instruction is.
type place struct {
	block      BlockID
	position   uint32 // 1 for every phi, and 0 in no block
	safepoints uint32 // earlier in the block
	interior   bool   // the value is an address inside an object
}

func (v *verifier) blockError(b BlockID, problem string) error {
	return fmt.Errorf("invalid SSA: %s %s", NewPrinter(v.f).Block(b), problem)
}

func (v *verifier) instError(b BlockID, x Value, problem string) error {
	p := NewPrinter(v.f)
	return fmt.Errorf("invalid SSA: %s: %s: %s", p.Block(b), p.Inst(x), problem)
}

func (v *verifier) checkEdges() error {
	blocks := v.f.Blocks
	if len(blocks[0].Preds) > 0 {
		return v.blockError(0, "is the entry, and has a predecessor")
	}
	mirrors := func(ends []Edge, e Edge, b, i int) bool {
		return int(e.Index) < len(ends) && ends[e.Index].Block == BlockID(b) && ends[e.Index].Index == uint32(i)
	}
	for b := range blocks {
		for i, e := range blocks[b].Succs {
			if int(e.Block) >= len(blocks) || !mirrors(blocks[e.Block].Preds, e, b, i) {
				return fmt.Errorf("invalid SSA: successor %d of block %d does not point back", i, b)
			}
		}
		for i, e := range blocks[b].Preds {
			if int(e.Block) >= len(blocks) || !mirrors(blocks[e.Block].Succs, e, b, i) {
				return fmt.Errorf("invalid SSA: predecessor %d of block %d does not point back", i, b)
			}
		}
	}
	return nil
}

func (v *verifier) placeInsts(b BlockID) error {
	block := &v.f.Blocks[b]
	if len(block.Insts) == 0 {
		return fmt.Errorf("invalid SSA: block %d is empty", b)
	}
	for list, values := range [...][]Value{block.Phis, block.Insts} {
		for i, x := range values {
			in := &v.f.Insts[x]
			switch {
			case v.places[x].position != 0:
				return v.instError(b, x, "is placed twice")
			case in.Op == Invalid || in.Op == Copy || in.Op == Union || in.Op.Is(Unplaced):
				return v.instError(b, x, "does not belong in a block")
			case (in.Op == Phi) != (list == 0):
				return v.instError(b, x, "phis, and only phis, belong in Phis")
			case in.Op.Is(Terminates) != (x == block.Last()):
				return v.instError(b, x, "a block has one terminator, at its end")
			}
			v.places[x] = place{b, uint32(1 + list*(i+1)), v.safepoints[b], v.isInterior(in)}
			if in.Op.Is(Safepoint) {
				v.safepoints[b]++
			}
		}
	}
	return nil
}

func (v *verifier) isInterior(in *Inst) bool {
	interior := func(x Value) bool { return int(x) < len(v.places) && v.places[x].interior }
	return in.Op == Interior || in.Op == Add && (interior(in.Args[0]) || interior(in.Args[1]))
}

func (v *verifier) checkInsts(b BlockID) error {
	block := &v.f.Blocks[b]
	for _, phi := range block.Phis {
		if problem := v.checkPhi(block, phi); problem != "" {
			return v.instError(b, phi, problem)
		}
	}
	for i, x := range block.Insts {
		if problem := v.checkInst(b, i); problem != "" {
			return v.instError(b, x, problem)
		}
	}
	return nil
}

func (v *verifier) checkPhi(block *Block, phi Value) string {
	args := v.f.Args(phi)
	if len(args) != len(block.Preds) {
		return "needs one operand for each predecessor"
	}
	for i, pred := range block.Preds {
		if v.flow.Nodes[pred.Block].Number < 0 {
			continue
		}
		if problem := v.checkUse(args[i], v.places[v.f.Blocks[pred.Block].Last()]); problem != "" {
			return problem
		}
		if v.f.Insts[args[i]].Type != v.f.Insts[phi].Type || v.places[args[i]].interior {
			return "has an operand of the wrong type"
		}
	}
	return ""
}

func (v *verifier) checkInst(b BlockID, i int) string {
	f, insts := v.f, v.f.Blocks[b].Insts
	in := &f.Insts[insts[i]]
	var previous Inst
	if i > 0 {
		previous = f.Insts[insts[i-1]]
	}
	switch in.Op {
	case Param:
		if b != 0 || i > 0 && previous.Op != Param {
			return "must open the entry block"
		}
	case Result:
		if !(previous.Op.Is(Calls) && insts[i-1] == in.Args[0] || previous.Op == Result && previous.Args[0] == in.Args[0]) {
			return "must follow its call"
		}
		return checkTypes(f, insts[i])
	case Caught:
		if i > 0 || !v.isLanding(b) {
			return "must open a landing"
		}
	case Invoke:
		if !previous.Op.Is(Calls) && previous.Op != Result {
			return "must follow a call"
		}
	}
	for _, arg := range f.Args(insts[i]) {
		if arg == 0 {
			continue
		}
		if problem := v.checkUse(arg, v.places[insts[i]]); problem != "" {
			return problem
		}
	}
	return checkTypes(f, insts[i])
}

func (v *verifier) isLanding(b BlockID) bool {
	preds := v.f.Blocks[b].Preds
	return len(preds) == 1 && preds[0].Index == 1 && v.f.Insts[v.f.Blocks[preds[0].Block].Last()].Op == Invoke
}

func (v *verifier) checkUse(x Value, use place) string {
	if int(x) >= len(v.places) {
		return "uses a value that does not exist"
	}
	in, def := &v.f.Insts[x], v.places[x]
	switch {
	case in.Op.Is(Unplaced):
		return ""
	case in.Op == Copy || in.Op == Union:
		return "uses a " + in.Op.String()
	case def.position == 0 || in.Type == Void:
		return "uses a value that no block defines"
	case !v.flow.Dominates(def.block, use.block) || def.block == use.block && def.position >= use.position:
		return "uses a value whose definition does not dominate it"
	case in.Op == Result && def.block != use.block && !v.followsReturn(in.Args[0], use.block):
		return "uses a result where its call may have thrown"
	case def.interior && v.crossesSafepoint(x, use):
		return "uses an interior address after a safepoint"
	}
	return ""
}

// followsReturn reports whether a call that dominates b has returned by then.
func (v *verifier) followsReturn(call Value, b BlockID) bool {
	at := v.places[call]
	block := &v.f.Blocks[at.block]
	if v.f.Insts[block.Last()].Op != Invoke || at.safepoints+1 != v.safepoints[at.block] || len(block.Succs) == 0 {
		return true
	}
	return v.flow.Dominates(block.Succs[0].Block, b)
}

// crossesSafepoint walks back from a use of x to its definition.
func (v *verifier) crossesSafepoint(x Value, use place) bool {
	def := v.places[x]
	if def.block == use.block {
		return def.safepoints != use.safepoints
	}
	if use.safepoints != 0 || def.safepoints != v.safepoints[def.block] {
		return true
	}
	for work := []BlockID{use.block}; len(work) > 0; {
		b := work[len(work)-1]
		work = work[:len(work)-1]
		for _, pred := range v.f.Blocks[b].Preds {
			if p := pred.Block; p != def.block && v.visited[p] != x && v.flow.Nodes[p].Number >= 0 {
				if v.safepoints[p] != 0 {
					return true
				}
				v.visited[p], work = x, append(work, p)
			}
		}
	}
	return false
}

func (v *verifier) checkEnd(b BlockID) error {
	block := &v.f.Blocks[b]
	last, succs := &v.f.Insts[block.Last()], block.Succs
	if want := [NumOps]int{Jump: 1, Branch: 2, Invoke: 2}[last.Op]; last.Op != Switch && len(succs) != want {
		return v.blockError(b, fmt.Sprintf("has %d successors, and a %v takes %d", len(succs), last.Op, want))
	}
	targets := make([]BlockID, len(succs))
	for i := range succs {
		targets[i] = succs[i].Block
	}
	if slices.Sort(targets); len(slices.Compact(targets)) != len(succs) {
		return v.blockError(b, "has one successor twice")
	}
	switch last.Op {
	case Switch:
		if cases := v.f.Cases(last); len(cases) == 0 || int(slices.Max(cases)) >= len(succs) {
			return v.blockError(b, "has a case without a successor")
		}
	case Invoke:
		normal, landing := &v.f.Blocks[succs[0].Block], &v.f.Blocks[succs[1].Block]
		if len(normal.Preds) != 1 || v.f.Insts[landing.Insts[0]].Op != Caught {
			return v.blockError(b, "must continue in blocks of its own, of which the second opens with caught")
		}
	}
	return nil
}
