package regalloc

import (
	"cmp"
	"slices"

	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type entries struct {
	loops      []loopLoad
	candidates []candidate
}

// loopLoad is what a loop, with those inside it, asks of the registers.
type loopLoad struct {
	entered  float32 // how often
	calls    float32 // how often blocks that call run
	pressure [2]int32
	// destroyed holds the registers that its frequent instructions, other than calls, destroy.
	destroyed mir.RegSet
}

// candidate is a value that might start a block in a register.
type candidate struct {
	liveValue
	share    float32 // of the incoming flow that has it in a register
	heaviest float32 // the frequency of the edge that reg comes from
	reg      mir.Reg
	dirty    bool
	resident bool // it, or a phi that it feeds, starts the enclosing loop in a register
}

// temporaries is how many registers a crowded loop's header leaves for its body.
const temporaries = 2

func (a *Allocator) weighLoops() {
	a.loops = reuse.Zeroed(a.loops, len(a.flow.Loops))
	for _, b := range a.flow.Order {
		id := a.flow.Nodes[b].Loop
		if id == 0 {
			continue
		}
		loop := &a.loops[id]
		if a.flow.IsHeader(b) {
			for _, pred := range a.f.Graph.Blocks[b].Preds {
				if !a.flow.IsBackEdge(pred.Block, b) {
					loop.entered += a.frequency(pred.Block)
				}
			}
		}
		if a.blocks[b].calls {
			loop.calls += a.frequency(b)
		} else if a.frequency(b) > loop.entered/2 {
			loop.addPressure(a.pressure(b))
			loop.destroyed |= a.destroyedIn(b)
		}
	}
	for id := 1; id < len(a.loops); id++ {
		parent := &a.loops[a.flow.Loops[id].Parent]
		if parent.calls += a.loops[id].calls; a.loops[id].entered > parent.entered/2 {
			parent.addPressure(a.loops[id].pressure)
			parent.destroyed |= a.loops[id].destroyed
		}
	}
}

func (a *Allocator) destroyedIn(b ssa.BlockID) (destroyed mir.RegSet) {
	if a.frequency(b) < a.frequency(a.flow.Loops[a.flow.Nodes[b].Loop].Header)/2 {
		return 0
	}
	for i := a.f.Blocks[b].First; i < a.f.Blocks[b].End; i++ {
		destroyed |= a.Machine.Clobbers[a.f.Insts[i].Clobbers]
	}
	return destroyed
}

func (l *loopLoad) addPressure(p [2]int32) {
	l.pressure = [2]int32{max(l.pressure[0], p[0]), max(l.pressure[1], p[1])}
}

// chooseEntry decides which values start a join in which registers. It requires the
// exits of all predecessors but those on back edges.
func (a *Allocator) chooseEntry(b ssa.BlockID) {
	a.surveyCandidates(b)
	free := a.Machine.Allocatable
	if a.flow.IsHeader(b) {
		a.keepForLoop(b)
		if safe := free &^ a.loops[a.flow.Nodes[b].Loop].destroyed; a.candidatesFit(safe) {
			free = safe
		}
	} else {
		a.keepForJoin(b)
	}
	first := uint32(len(a.saved))
	place := func(c *candidate, r mir.Reg) {
		v := &a.values[c.v]
		if free &^= r.Set(); a.isPhiOf(c.v, b) {
			v.born, c.dirty = r, true
		}
		a.saved = append(a.saved, held{c.v, r, !c.dirty})
		c.v = 0
	}
	// A value keeps its register ahead of a phi that starts as its copy: that takes one
	// move on the way in, and none on the way out.
	for _, phis := range [...]bool{false, true} {
		for i := range a.candidates {
			if c := &a.candidates[i]; c.v != 0 && free.Has(c.reg) && (phis || c.share > 0.99 && !a.isPhiOf(c.v, b)) {
				place(c, c.reg)
			}
		}
	}
	for i := range a.candidates {
		if c := &a.candidates[i]; c.v != 0 {
			v := &a.values[c.v]
			switch r := a.wish(v); {
			case (free & v.class()).Has(r):
				place(c, r)
			case (free & v.class()).Has(v.prefer):
				place(c, v.prefer)
			default:
				place(c, (free & v.class()).First())
			}
		}
	}
	a.blocks[b].entry = span{first, uint32(len(a.saved))}
}

// surveyCandidates finds where the forward edges deliver each live value.
func (a *Allocator) surveyCandidates(b ssa.BlockID) {
	stamp, total := a.newStamp(), float32(0)
	a.candidates = a.candidates[:0]
	for i, l := range a.liveAt(b) {
		a.values[l.v].stamp, a.values[l.v].index = stamp, uint32(i)
		a.candidates = append(a.candidates, candidate{liveValue: l, reg: mir.NoReg})
	}
	for i, pred := range a.f.Graph.Blocks[b].Preds {
		if a.flow.IsBackEdge(pred.Block, b) {
			continue
		}
		weight, exit := a.frequency(pred.Block), a.heldIn(a.blocks[pred.Block].exit)
		total += weight
		for _, h := range exit {
			v := &a.values[h.v]
			if v.reg = h.reg; v.stamp == stamp && !a.isPhiOf(h.v, b) {
				a.candidates[v.index].arrives(h.reg, weight, !h.clean)
			}
		}
		for _, phi := range a.f.PhisOf(b) {
			v, arg := &a.values[phi.V], &a.values[a.f.PhiArgs[phi.Args+uint32(i)]]
			if v.stamp == stamp && (arg.reg != mir.NoReg || arg.remake) {
				a.candidates[v.index].arrives(arg.reg, weight, true)
			}
		}
		for _, h := range exit {
			a.values[h.v].reg = mir.NoReg
		}
	}
	for i := range a.candidates {
		a.candidates[i].share /= total
	}
}

func (c *candidate) arrives(r mir.Reg, weight float32, dirty bool) {
	c.share += weight
	c.dirty = c.dirty || dirty
	if r != mir.NoReg && weight > c.heaviest {
		c.reg, c.heaviest = r, weight
	}
}

// keepForJoin keeps a value in a register if loading it on the edges that lack it costs
// less than loading it when it is next used.
func (a *Allocator) keepForJoin(b ssa.BlockID) {
	a.markResidents(b)
	a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool {
		worth := c.chance
		if c.resident && c.urgency > 0 {
			worth = max(worth, 0.9)
		}
		if a.isPhiOf(c.v, b) {
			worth += c.share // the stores that a phi in memory would take
		}
		return c.share == 0 || 1-c.share > worth+0.01
	})
	slices.SortFunc(a.candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(y.heaviest, x.heaviest), cmp.Compare(y.urgency, x.urgency), cmp.Compare(x.v, y.v))
	})
	a.limitCandidates(capacity(a.Machine.Allocatable))
}

func (a *Allocator) markResidents(b ssa.BlockID) {
	loop := a.flow.Nodes[b].Loop
	if loop == 0 {
		return
	}
	stamp := a.newStamp()
	for _, h := range a.heldIn(a.blocks[a.flow.Loops[loop].Header].entry) {
		a.values[h.v].stamp = stamp
	}
	for i := range a.candidates {
		c := &a.candidates[i]
		for v, n := c.v, 0; v != 0 && n < maxFeeds && !c.resident; v, n = a.values[v].feeds, n+1 {
			c.resident = a.values[v].stamp == stamp
		}
	}
}

// keepForLoop keeps the values that a trip is likelier to use than to lose to a call.
// Those that only pass through stay if the loop leaves them alone.
func (a *Allocator) keepForLoop(b ssa.BlockID) {
	loop := &a.loops[a.flow.Nodes[b].Loop]
	clobbered := min(1, loop.calls/a.frequency(b))
	room, demand := capacity(a.Machine.Allocatable), loop.pressure
	for i := range a.candidates {
		c := &a.candidates[i]
		if c.resident = c.chance > clobbered/2; !c.resident {
			demand[classIndex(&a.values[c.v])]--
		}
	}
	slices.SortFunc(a.candidates, func(x, y candidate) int {
		return cmp.Or(cmp.Compare(a.loopWorth(y, b), a.loopWorth(x, b)), cmp.Compare(x.v, y.v))
	})
	spare := [2]int32{room[0] - demand[0], room[1] - demand[1]}
	for class := range room {
		if spare[class] < 0 {
			room[class] -= temporaries
		}
	}
	a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool {
		if c.resident {
			return false
		}
		class := classIndex(&a.values[c.v])
		if c.share < 0.5 || loop.calls > loop.entered/2 || spare[class] <= 0 {
			return true
		}
		spare[class]--
		return false
	})
	a.limitCandidates(room)
}

// loopWorth ranks the values at a header. A phi in memory costs a store as well as a load.
func (a *Allocator) loopWorth(c candidate, b ssa.BlockID) float32 {
	worth := c.urgency + c.chance/4
	switch {
	case !c.resident:
		return worth - 2
	case a.isPhiOf(c.v, b):
		return 3 * worth
	case a.values[c.v].remake:
		return worth / 8
	}
	return worth
}

func classIndex(v *value) int {
	if v.vector {
		return 1
	}
	return 0
}

func (a *Allocator) candidatesFit(regs mir.RegSet) bool {
	room := capacity(regs)
	for _, c := range a.candidates {
		room[classIndex(&a.values[c.v])]--
	}
	return room[0] >= 0 && room[1] >= 0
}

func capacity(all mir.RegSet) [2]int32 {
	return [2]int32{int32((all & mir.IntegerRegs).Len()), int32((all & mir.VectorRegs).Len())}
}

// limitCandidates keeps the first ones of each class.
func (a *Allocator) limitCandidates(room [2]int32) {
	a.candidates = slices.DeleteFunc(a.candidates, func(c candidate) bool {
		class := classIndex(&a.values[c.v])
		room[class]--
		return room[class] < 0
	})
}
