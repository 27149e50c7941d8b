package egraph

import (
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// elaborator turns the e-graph back into instructions.
//
// It walks the dominator tree as the builder did, and numbers each position that it
// passes. An instruction that is not pure demands its operands. A pure value is reused if
// it was placed in a dominating position, and else goes to its home: the outermost
// position in scope where the source computed it. One that has none, as when a rule made
// it, goes just before its user. What nothing demands is never placed.
type elaborator struct {
	g         *graph
	out       []ssa.Inst  // becomes Func.Insts
	placed    []placement // by value in out
	spots     []spot      // by node
	positions []slot
	ends      []position // by block: that of the terminator
	stack     []demand
	overtaken []overtaking
	block     ssa.BlockID
	// lastCall is the position of the current block's last call, or else of its start.
	lastCall position
}

// position numbers the entries of the blocks' lists in the order of the walk, so it rises
// along every path of the dominator tree. Zero dominates all.
type position uint32

// slot is what a position holds: pure instructions, and then perhaps one that is not.
type slot struct {
	block ssa.BlockID
	first ssa.Value // of a list through placement.next
}

// spot says where a node is computed, as far as the current scope goes.
type spot struct {
	value    ssa.Value // in out
	at, home position
}

// placement says where a new instruction goes, and who uses it.
type placement struct {
	at       position // zero if it is in no list of instructions
	firstUse position
	next     ssa.Value
	uses     uint32
	spread   bool // used in several blocks
}

// demand is a pure node that waits for its operands.
type demand struct {
	args [3]ssa.Value
	node ssa.Value
	at   position
	next int
}

// overtaking is an instruction in out whose node was placed again, in a dominating position.
type overtaking struct{ old, by ssa.Value }

// run replaces the instructions of a function that the graph was built for. It may leave
// copies, dead phis and dead loads.
func (e *elaborator) run(g *graph) {
	f := g.f
	e.g, e.spots, e.ends = g, reuse.Zeroed(e.spots, len(f.Insts)), reuse.Resized(e.ends, len(f.Blocks))
	e.out, e.placed, e.positions = append(e.out[:0], ssa.Inst{}), append(e.placed[:0], placement{}), append(e.positions[:0], slot{})
	for _, v := range [...]ssa.Value{ssa.TheContext, ssa.TheThread} {
		e.spots[v].value = e.emit(&f.Insts[v], 0)
	}
	for _, b := range g.order {
		if g.blocks[b].start != 0 {
			e.elaboratePhis(b)
		}
	}
	for _, b := range g.order {
		if g.blocks[b].start != 0 {
			e.elaborateBlock(b)
		}
	}
	e.settle()
	for _, o := range e.overtaken {
		e.out[o.old] = ssa.Inst{Op: ssa.Copy, Type: e.out[o.by].Type, Args: [3]ssa.Value{o.by}}
	}
	e.overtaken = e.overtaken[:0]
	f.Insts, e.out = e.out, f.Insts
	e.fuseLoads()
	e.fillBlocks()
}

func (e *elaborator) emit(in *ssa.Inst, at position) ssa.Value {
	e.out, e.placed = append(e.out, *in), append(e.placed, placement{})
	e.placed[len(e.placed)-1].at = at
	return ssa.Value(len(e.out) - 1)
}

func (e *elaborator) elaboratePhis(b ssa.BlockID) {
	for _, phi := range e.g.f.Blocks[b].Phis {
		e.spots[phi].value = e.emit(&e.g.f.Insts[phi], 0)
	}
}

func (e *elaborator) elaborateBlock(b ssa.BlockID) {
	f := e.g.f
	e.block, e.lastCall = b, position(len(e.positions))
	var at position
	for _, v := range f.Blocks[b].Insts {
		at, e.positions = position(len(e.positions)), append(e.positions, slot{block: b})
		if f.Insts[v].Op.Is(ssa.Pure) {
			e.mark(v, at)
		} else {
			e.elaborateEffect(v, at)
		}
	}
	e.ends[b] = at
	for _, succ := range f.Blocks[b].Succs {
		for _, phi := range f.Blocks[succ.Block].Phis {
			arg := &f.Args(phi)[succ.Index]
			*arg = e.need(e.g.leader(*arg), at)
			e.use(*arg, at)
		}
	}
}

// mark notes that the source computes a node here, and with it the operands that rules made.
func (e *elaborator) mark(v ssa.Value, at position) {
	s, insts := &e.spots[v], e.g.f.Insts
	if s.home != 0 && e.inScope(s.home) && (s.home >= e.lastCall || !e.isCheap(v)) {
		return
	}
	s.home = at
	for _, arg := range insts[v].Args[:2] {
		if e.spots[arg].home == 0 && floats(insts[arg].Op) {
			e.spots[arg].home = at
		}
	}
}

func (e *elaborator) blockAt(at position) ssa.BlockID { return e.positions[at].block }

func (e *elaborator) inScope(at position) bool {
	return e.blockAt(at) == e.block || e.g.f.Flow.Dominates(e.blockAt(at), e.block)
}

func (e *elaborator) elaborateEffect(v ssa.Value, at position) {
	in, args := &e.g.f.Insts[v], e.g.f.Args(v)
	for i, arg := range args {
		if arg == 0 {
			continue
		}
		if i == 0 && e.fusesWith(in.Op, arg) {
			args[i] = e.compute(arg, at)
		} else {
			args[i] = e.need(arg, at)
		}
		e.use(args[i], at)
	}
	value := e.emit(in, at)
	if e.spots[v].value, e.positions[at].first = value, value; in.Op.Is(ssa.Calls) {
		e.lastCall = at
	}
}

// need returns an instruction that gives a node's value at a position.
func (e *elaborator) need(v ssa.Value, limit position) ssa.Value {
	if value := e.lookUp(v, limit); value != 0 {
		return value
	}
	return e.compute(v, e.choose(v, limit))
}

// lookUp returns the instruction that a node has in scope by some position, or zero.
func (e *elaborator) lookUp(v ssa.Value, limit position) ssa.Value {
	s := &e.spots[v]
	switch {
	case s.value == 0:
		if in := &e.g.f.Insts[v]; in.Op.Is(ssa.Unplaced) {
			s.value = e.emit(in, 0)
		}
	case s.at == 0:
	case s.at > limit || !e.inScope(s.at) || e.isStale(v, limit):
		return 0
	}
	return s.value
}

// choose returns the position for a pure node that is needed at another.
func (e *elaborator) choose(v ssa.Value, limit position) position {
	at := limit
	if home := e.spots[v].home; home != 0 && home < limit && e.inScope(home) && !e.isAlwaysRepeated(v) {
		at = home
	}
	return e.hoist(v, at)
}

// compute places a pure node, after those of its operands that are missing.
func (e *elaborator) compute(v ssa.Value, at position) ssa.Value {
	e.push(v, at)
	for {
		top := &e.stack[len(e.stack)-1]
		in := &e.g.f.Insts[top.node]
		if top.next < len(in.Args) && in.Args[top.next] != 0 {
			if arg := in.Args[top.next]; top.next == 0 && e.fusesWith(in.Op, arg) {
				e.push(arg, top.at)
			} else if value := e.lookUp(arg, top.at); value == 0 {
				e.push(arg, e.choose(arg, top.at))
			} else {
				top.supply(value)
			}
			continue
		}
		value := e.emit(in, top.at)
		e.out[value].Args = top.args
		e.overtake(top.node, value, top.at)
		e.spots[top.node].value, e.spots[top.node].at = value, top.at
		if e.stack = e.stack[:len(e.stack)-1]; len(e.stack) == 0 {
			return value
		}
		e.stack[len(e.stack)-1].supply(value)
	}
}

// overtake lets a float or vector that was hoisted for one user serve the earlier ones too.
// Computed twice, a NaN could have two payloads, of which a check might see one and the
// access that it guards the other.
func (e *elaborator) overtake(v, by ssa.Value, at position) {
	if s := &e.spots[v]; s.at > at && e.g.typeOf(v).InVectorRegister() && e.inScope(s.at) {
		e.overtaken = append(e.overtaken, overtaking{s.value, by})
		e.use(by, s.at)
		e.placed[by].spread = true // if it sank, it would follow users that were made before it
	}
}

func (e *elaborator) push(v ssa.Value, at position) {
	e.stack = append(e.stack, demand{})
	top := &e.stack[len(e.stack)-1]
	top.node, top.at = v, at
}

func (d *demand) supply(operand ssa.Value) {
	d.args[d.next] = operand
	d.next++
}

// hoist returns the position that a pure node moves to from inside loops.
func (e *elaborator) hoist(v ssa.Value, at position) position {
	g := e.g
	if g.f.Insts[v].Op == ssa.ExtendU { // takes no instruction
		return at
	}
	for range maxHoistDepth {
		b := e.blockAt(at)
		before, ok := g.preheader(b, g.nodes[v].since)
		if !ok || !g.takeRegister(g.f.Flow.Nodes[b].Loop, g.typeOf(v)) && e.costAfter(v, e.ends[before]) < worthSpilling {
			break
		}
		at = e.ends[before]
	}
	return at
}

// costAfter estimates what moving a node up to a position saves: itself, and the operands
// that move with it.
func (e *elaborator) costAfter(v ssa.Value, at position) int {
	insts := e.g.f.Insts
	cost := costOf(insts[v].Op)
	for _, arg := range insts[v].Args {
		if home := e.spots[arg].home; floats(insts[arg].Op) && (home == 0 || home > at) {
			cost += costOf(insts[arg].Op)
		}
	}
	return cost
}

// settle gives each pure instruction its final position, users first, and counts its uses.
func (e *elaborator) settle() {
	for v := ssa.Value(len(e.out) - 1); v > 0; v-- {
		in, p := &e.out[v], &e.placed[v]
		if !floats(in.Op) {
			continue
		}
		if !p.spread && p.at != p.firstUse && e.shouldSink(in, e.blockAt(p.at), e.blockAt(p.firstUse)) {
			p.at = p.firstUse
		}
		p.next, e.positions[p.at].first = e.positions[p.at].first, v
		for i := 0; i < len(in.Args) && in.Args[i] != 0; i++ {
			e.use(in.Args[i], p.at)
		}
	}
}

func (e *elaborator) use(v ssa.Value, at position) {
	p := &e.placed[v]
	if p.uses++; p.uses == 1 {
		p.firstUse = at
	} else if !p.spread {
		p.spread, p.firstUse = e.blockAt(p.firstUse) != e.blockAt(at), min(p.firstUse, at)
	}
}

// fillBlocks lists the new instructions by position.
func (e *elaborator) fillBlocks() {
	f := e.g.f
	for b := range f.Blocks {
		block := &f.Blocks[b]
		if block.Insts = block.Insts[:0]; e.g.blocks[b].start == 0 {
			block.Phis = nil
		}
		for i, phi := range block.Phis {
			block.Phis[i] = e.spots[phi].value
		}
	}
	for _, at := range e.positions {
		for v := at.first; v != 0; v = e.placed[v].next {
			f.Place(at.block, v)
		}
	}
}
