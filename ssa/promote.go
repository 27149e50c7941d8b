package ssa

import "github.com/wrun-project/wrun/internal/reuse"

// Promoter turns variables into phis. Its zero value is ready, and it keeps its
// arrays between functions.
//
// It takes one variable at a time. The iterated dominance frontier of the blocks
// that set it says where a phi may be needed. Each read then climbs the dominator
// tree to the nearest such block, so a phi is made only once something reads it:
//
//	b0: setvar $0, 1; branch -> b1, b2
//	b1: setvar $0, 2; jump -> b2
//	b2: v = getvar $0       <- b2 is on b1's frontier: v = phi 1, 2
type Promoter struct {
	vars      []variable
	accesses  []access
	blocks    []blockState
	frontiers []frontier
	path      []BlockID
	pending   []access // phis without operands
	live      []bool
	work      []Value
	budget    int
}

// The work that a function may take, as a base and a share for each instruction, up to a most.
const (
	promoteBudget        = 1 << 17
	promoteBudgetPerInst = 64
	maxPromoteBudget     = 1 << 24
)

// maxPhiOperands bounds the operands of new phis, each of which may become a move.
const maxPhiOperands = 1 << 20

type variable struct {
	// reads and writes list the first read of each block, if nothing is written before
	// it, and the value that each block leaves.
	reads, writes uint32
	// current is the value in block number seen, and written is the block of writes.
	current       Value
	seen, written uint32
	// index is the place in Func.Vars afterwards, if the variable stays.
	index uint32
	stays bool
}

// access is a node in one of a variable's lists.
type access struct {
	block BlockID
	value Value
	next  uint32
}

// frontier is a node in a block's dominance frontier.
type frontier struct {
	block BlockID
	next  uint32
}

// blockState holds facts about the variable whose stamp they bear.
type blockState struct {
	idom               BlockID
	frontier           uint32
	joins, sets, known uint32 // stamps: may need a phi, has exit, has entry
	entry, exit        Value
}

// Run promotes f's variables, on any graph. One that is read before it is set is
// zero. Afterwards no phi is trivial or unused, and no operand is a Copy. Variables
// that the work budget does not cover stay in f.Vars, under new numbers.
//
// It leaves f.Flow as AnalyzeDominators does.
func (p *Promoter) Run(f *Func) {
	f.AnalyzeDominators()
	p.budget = min(promoteBudget+promoteBudgetPerInst*len(f.Insts), maxPromoteBudget)
	p.findFrontiers(f)
	p.listAccesses(f)
	kept, lastOperand := uint32(0), len(f.lists)+maxPhiOperands
	for i := range p.vars {
		v := &p.vars[i]
		switch {
		case v.reads == 0:
		case p.budget >= 0 && len(f.lists) <= lastOperand:
			p.promote(f, uint32(i))
		default:
			v.stays, v.index, f.Vars[kept] = true, kept, f.Vars[i]
			kept++
		}
	}
	f.Vars = f.Vars[:kept]
	for removeTrivialPhis(f) && p.budget >= 0 {
		p.budget -= len(f.Blocks) + len(f.Insts)
	}
	p.live, p.work = reuse.Zeroed(p.live, len(f.Insts)), p.work[:0]
	for _, b := range f.Flow.Order {
		p.rewrite(f, &f.Blocks[b])
	}
	p.removeUnusedPhis(f)
}

// findFrontiers gives up, with the budget spent, where deep nests make them quadratic.
func (p *Promoter) findFrontiers(f *Func) {
	p.blocks, p.frontiers = reuse.Zeroed(p.blocks, len(f.Blocks)), append(p.frontiers[:0], frontier{})
	for _, b := range f.Flow.Order {
		p.blocks[b].idom = f.Flow.Nodes[b].Idom
	}
	for _, join := range f.Flow.Order {
		for _, pred := range f.Blocks[join].Preds {
			for b := pred.Block; b != p.blocks[join].idom; b = p.blocks[b].idom {
				state := &p.blocks[b]
				if p.frontiers[state.frontier].block == join {
					break
				}
				if p.budget -= 2; p.budget < 0 {
					return
				}
				p.frontiers = append(p.frontiers, frontier{join, state.frontier})
				state.frontier = uint32(len(p.frontiers) - 1)
			}
		}
	}
}

// listAccesses also replaces the reads whose value is known within their block.
func (p *Promoter) listAccesses(f *Func) {
	p.vars, p.accesses = reuse.Zeroed(p.vars, len(f.Vars)), append(p.accesses[:0], access{})
	for _, b := range f.Flow.Order {
		stamp := uint32(b) + 1
		for _, x := range f.Blocks[b].Insts {
			switch in := &f.Insts[x]; in.Op {
			case GetVar:
				if v := &p.vars[in.Imm]; v.seen == stamp {
					f.Replace(x, v.current)
				} else {
					v.seen, v.current, v.reads = stamp, x, p.link(b, x, v.reads)
				}
			case SetVar:
				v := &p.vars[in.Imm]
				if v.seen, v.current = stamp, in.Args[0]; v.written != stamp {
					v.written, v.writes = stamp, p.link(b, 0, v.writes)
				}
				p.accesses[v.writes].value = v.current
			}
		}
	}
}

func (p *Promoter) link(b BlockID, value Value, next uint32) uint32 {
	p.accesses = append(p.accesses, access{b, value, next})
	return uint32(len(p.accesses) - 1)
}

func (p *Promoter) promote(f *Func, index uint32) {
	v, t, stamp := &p.vars[index], f.Vars[index], index+1
	p.markJoins(v, stamp)
	for a := v.reads; a != 0; a = p.accesses[a].next {
		read := p.accesses[a]
		f.Replace(read.value, p.valueAtEntry(f, read.block, t, stamp))
	}
	for len(p.pending) > 0 {
		phi := p.pending[len(p.pending)-1]
		p.pending = p.pending[:len(p.pending)-1]
		preds := f.Blocks[phi.block].Preds
		p.budget -= 2 * len(preds)
		for i := range preds {
			state := &p.blocks[preds[i].Block]
			value := state.exit
			if state.sets != stamp {
				value = p.valueAtEntry(f, preds[i].Block, t, stamp)
			}
			f.Args(phi.value)[i] = value
		}
	}
}

// markJoins marks the blocks that set a variable, and their iterated frontier.
func (p *Promoter) markJoins(v *variable, stamp uint32) {
	work := p.path[:0]
	for a := v.writes; a != 0; a = p.accesses[a].next {
		write := p.accesses[a]
		state := &p.blocks[write.block]
		state.sets, state.exit = stamp, write.value
		work = append(work, write.block)
	}
	for i := 0; i < len(work); i++ {
		for n := p.blocks[work[i]].frontier; n != 0; n = p.frontiers[n].next {
			p.budget--
			join := p.frontiers[n].block
			if state := &p.blocks[join]; state.joins != stamp {
				if state.joins = stamp; state.sets != stamp {
					work = append(work, join)
				}
			}
		}
	}
	p.path = work
}

// valueAtEntry returns what the variable holds where a block begins.
func (p *Promoter) valueAtEntry(f *Func, b BlockID, t Type, stamp uint32) (value Value) {
	path := p.path[:0]
	for value == 0 {
		state := &p.blocks[b]
		path = append(path, b)
		switch above := &p.blocks[state.idom]; {
		case state.known == stamp:
			value = state.entry
		case state.joins == stamp:
			value = f.NewPhi(b, t)
			p.pending = append(p.pending, access{block: b, value: value})
		case b == 0:
			value = f.Zero(t)
		case above.sets == stamp:
			value = above.exit
		}
		b = state.idom
	}
	for _, b := range path {
		p.blocks[b].known, p.blocks[b].entry = stamp, value
	}
	p.path, p.budget = path, p.budget-len(path)
	return value
}

// Zero returns a new constant of any type with all bits clear.
func (f *Func) Zero(t Type) Value {
	if t == V128 {
		return f.VConst([16]byte{})
	}
	return f.Const(t, 0)
}

// removeTrivialPhis replaces the phis that merge a single value, and reports whether
// there were any.
func removeTrivialPhis(f *Func) (changed bool) {
	for _, b := range f.Flow.Order {
		block := &f.Blocks[b]
		kept := block.Phis[:0]
		for _, phi := range block.Phis {
			if only := soleOperand(f, phi); only != 0 {
				f.Replace(phi, only)
				changed = true
			} else {
				kept = append(kept, phi)
			}
		}
		block.Phis = kept
	}
	return changed
}

// soleOperand returns a phi's one operand besides itself, or zero if it has several.
func soleOperand(f *Func, phi Value) (only Value) {
	for _, arg := range f.Args(phi) {
		if arg = f.Resolve(arg); arg == phi || arg == only {
			continue
		}
		if only != 0 && (f.Insts[arg].Op != Const || f.Insts[arg] != f.Insts[only]) {
			return 0
		}
		only = arg
	}
	return only
}

// rewrite drops a block's accesses to promoted variables, and looks through copies.
func (p *Promoter) rewrite(f *Func, block *Block) {
	kept := block.Insts[:0]
	for _, x := range block.Insts {
		switch in := &f.Insts[x]; in.Op {
		case Copy:
			continue
		case GetVar, SetVar:
			if !p.vars[in.Imm].stays {
				continue
			}
			in.Imm = uint64(p.vars[in.Imm].index)
		}
		p.resolveOperands(f, x)
		kept = append(kept, x)
	}
	block.Insts = kept
}

// resolveOperands also queues the phis among them that were not known to be used.
func (p *Promoter) resolveOperands(f *Func, x Value) {
	args := f.Args(x)
	for i, arg := range args {
		if f.Insts[arg].Op == Copy {
			arg = f.Resolve(arg)
			args[i] = arg
		}
		if f.Insts[arg].Op == Phi && !p.live[arg] {
			p.live[arg], p.work = true, append(p.work, arg)
		}
	}
}

func (p *Promoter) removeUnusedPhis(f *Func) {
	for i := 0; i < len(p.work); i++ {
		p.resolveOperands(f, p.work[i])
	}
	for _, b := range f.Flow.Order {
		block := &f.Blocks[b]
		kept := block.Phis[:0]
		for _, phi := range block.Phis {
			if p.live[phi] {
				kept = append(kept, phi)
			}
		}
		block.Phis = kept
	}
}
