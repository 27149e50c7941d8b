package ssa

import "slices"

// thread sends each predecessor that decides a block's branch to where it leads.
//
//	b1: jump -> b3                    <- goes straight to b4
//	b2: c = lt_u x, y; jump -> b3     <- branches on c itself
//	b3: p = phi 1, c; branch p -> b4, b5
//
// The block may also compare the phi with a constant, but does nothing else.
func (s *Simplifier) thread(b BlockID) {
	f := s.f
	block := &f.Blocks[b]
	last := f.Insts[block.Last()]
	phi, test := last.Args[0], Inst{}
	if len(block.Insts) == 2 {
		test = f.Insts[phi]
		if block.Insts[0] != phi || s.uses[phi] != 1 || !test.Op.ComparesIntegers() || f.Insts[test.Args[1]].Op != Const {
			return
		}
		phi = test.Args[0]
	}
	if !slices.Contains(block.Phis, phi) || !s.isSkippable(b, phi) {
		return
	}
	before := len(block.Preds)
	for i := before - 1; i >= 0; i-- {
		arg := f.Args(phi)[i]
		switch in := &f.Insts[arg]; {
		case in.Op == Const:
			operand := in.Imm
			if test.Op != Invalid {
				operand, _ = Eval(test.Op, I32, in.Type, [3]uint64{operand, f.Insts[test.Args[1]].Imm})
			}
			if succ := f.Taken(&last, operand); len(f.Blocks[block.Succs[succ].Block].Phis) <= maxSkippedPhis {
				s.forward(b, i, succ)
			}
		case in.Op.Is(Compares) && test.Op == Invalid && last.Op == Branch:
			s.copyBranch(b, i, arg)
		}
	}
	s.stale = s.stale || len(block.Preds) != before
}

// copyBranch replaces a predecessor's jump with b's branch, on a condition that the
// predecessor has just computed.
func (s *Simplifier) copyBranch(b BlockID, pred int, condition Value) {
	f := s.f
	from := f.Blocks[b].Preds[pred].Block
	source := &f.Blocks[from]
	if n := len(source.Insts); f.Insts[source.Last()].Op != Jump || n < 2 || source.Insts[n-2] != condition {
		return
	}
	for _, succ := range f.Blocks[b].Succs {
		if s.entersLoop(b, succ.Block) || len(f.Blocks[succ.Block].Phis) > maxSkippedPhis {
			return
		}
	}
	for _, succ := range f.Blocks[b].Succs {
		s.extendPhis(b, pred, succ)
	}
	s.uses[condition]++
	s.release(b, uint32(pred))
	f.RemoveSuccs(from)
	f.Insts[source.Last()] = Inst{Op: Branch, Args: [3]Value{condition}}
	for i, succ := range f.Blocks[b].Succs {
		f.AddEdge(from, succ.Block)
		source.Succs[i].Weight = succ.Weight
	}
}

// flattenDiamond removes a branch whose arms are empty and meet again. One phi may
// tell them apart, and becomes a select, if it picks between two constants or the two
// operands of the comparison: the select then waits for nothing that the branch did not.
func (s *Simplifier) flattenDiamond(b BlockID) {
	f := s.f
	block := &f.Blocks[b]
	yes, no := s.skipEmpty(block.Succs[0]), s.skipEmpty(block.Succs[1])
	if yes.Block != no.Block {
		return
	}
	var differing Value
	for _, phi := range f.Blocks[yes.Block].Phis {
		if args := f.Args(phi); args[yes.Index] != args[no.Index] {
			if differing != 0 {
				return
			}
			differing = phi
		}
	}
	if differing != 0 {
		args, jump := f.Args(differing), block.Last()
		choice := Inst{Op: Select, Type: f.Insts[differing].Type, Args: [3]Value{f.Insts[jump].Args[0], args[yes.Index], args[no.Index]}}
		if !s.isCheapChoice(&choice) || isLopsided(block.Succs) {
			return
		}
		s.uses, s.passed = append(s.uses, 1), append(s.passed, 0)
		args[yes.Index] = f.New(choice)
		block.Insts[len(block.Insts)-1] = args[yes.Index]
		f.Place(b, jump)
	}
	f.KeepOnlySucc(b, 0)
	s.stale = true
}

// skipEmpty returns the edge that follows a block that does nothing, or else e itself.
func (s *Simplifier) skipEmpty(e Edge) Edge {
	block := &s.f.Blocks[e.Block]
	if len(block.Preds) == 1 && len(block.Phis) == 0 && !block.Cold && s.f.Insts[block.Insts[0]].Op == Jump && len(block.Succs) == 1 {
		return block.Succs[0]
	}
	return e
}

func (s *Simplifier) isCheapChoice(choice *Inst) bool {
	insts, x, y := s.f.Insts, choice.Args[1], choice.Args[2]
	test := &insts[choice.Args[0]]
	extreme := test.Op.ComparesIntegers() && (test.Args == [3]Value{x, y} || test.Args == [3]Value{y, x})
	return choice.Type.IsInt() && (extreme || insts[x].Op == Const && insts[y].Op == Const)
}

// isLopsided reports whether a hint or a profile says that a branch is predictable.
func isLopsided(succs []Edge) bool {
	low, high := min(succs[0].Weight, succs[1].Weight), max(succs[0].Weight, succs[1].Weight)
	return low > 0 && high > 16*low
}
