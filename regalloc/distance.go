package regalloc

import (
	"math"

	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// outlook says what holding a value in a register at some point is worth.
type outlook struct {
	// chance is the probability of a use before any call, and within the loop.
	chance float32
	// urgency is the like, halved for each halfLife of instructions on the way.
	urgency float32
}

const (
	halfLife = 16
	// exitDiscount puts uses after a loop behind those in it.
	exitDiscount = 1.0 / 4096
	// Positions count down from blockEnd, and up for uses in later blocks. A call
	// counts as callLength instructions. Zero means that there is no next use.
	blockEnd   = 3 << 30
	callLength = 512
)

type distances struct {
	outlooks []outlook // by value, at the end of the block in hand
	leaving  []mir.VReg
	after    []uint32 // by operand: the position of the value's next use
	steps    []step   // by instruction of the block in hand
	current  uint32   // the stamp that makes value.next valid
}

type step struct {
	position uint32
	// awaited holds the registers that instructions up to the next call require.
	awaited mir.RegSet
}

// decay and distance convert between instructions and urgency. They take a float's
// bits as its logarithm, which is close enough.
func decay(instructions uint32) float32 {
	return math.Float32frombits(127<<23 - min(instructions, 30*halfLife)*(1<<23/halfLife))
}

func distance(urgency float32) uint32 {
	return (127<<23 - math.Float32bits(min(urgency, 1))) / (1 << 23 / halfLife)
}

// weighUses gives each live value its outlook. A second sweep carries it round loops.
func (a *Allocator) weighUses() {
	a.outlooks = reuse.Resized(a.outlooks, len(a.values))
	order := a.flow.Order
	for i := len(order) - 1; i >= 0; i-- {
		a.weighBlock(order[i])
	}
	for i := len(order) - 1; i >= 0 && len(a.flow.Loops) > 1; i-- {
		if a.flow.Nodes[order[i]].Loop != 0 {
			a.weighBlock(order[i])
		}
	}
}

func (a *Allocator) weighBlock(b ssa.BlockID) {
	live, calls := a.liveAt(b), a.blocks[b].calls
	if len(live) == 0 {
		return
	}
	if !calls {
		a.findLeaving(b)
	}
	through := decay(a.f.Blocks[b].End - a.f.Blocks[b].First)
	for i := range live {
		switch l := &live[i]; {
		case l.at < afterCall:
			l.outlook = outlook{1, decay(l.at)}
		case !calls && a.values[l.v].stamp == a.current:
			l.outlook = outlook{a.outlooks[l.v].chance, max(a.outlooks[l.v].urgency*through, 1e-20)}
		}
	}
}

// findLeaving stamps and lists the values that are live at a block's end, with their outlooks.
func (a *Allocator) findLeaving(b ssa.BlockID) {
	stamp, leaving := a.newStamp(), a.leaving[:0]
	for _, edge := range a.f.Graph.Blocks[b].Succs {
		weight := outlook{edge.Chance, edge.Chance}
		if !a.flow.InLoop(edge.Block, a.flow.Nodes[b].Loop) {
			weight = outlook{0, edge.Chance * exitDiscount}
		}
		for _, l := range a.liveAt(edge.Block) {
			v := a.across(edge, l.v)
			sum := &a.outlooks[v]
			if a.values[v].stamp != stamp {
				a.values[v].stamp, *sum = stamp, outlook{}
				leaving = append(leaving, v)
			}
			sum.chance += l.chance * weight.chance
			sum.urgency += l.urgency * weight.urgency
		}
	}
	a.current, a.leaving = stamp, leaving
}

func (a *Allocator) nextUse(v *value) uint32 {
	if v.stamp != a.current {
		return 0
	}
	return v.next
}

// scanBlock walks a block backwards, noting each operand's next use and the registers
// that values will be wanted in. Afterwards nextUse holds for the block's start.
func (a *Allocator) scanBlock(b ssa.BlockID) {
	f := a.f
	if a.local {
		a.current = a.newStamp()
	} else {
		a.findLeaving(b)
		for _, v := range a.leaving {
			a.values[v].next, a.values[v].wanted = blockEnd+distance(a.outlooks[v].urgency), mir.NoReg
		}
	}
	first, end := f.Blocks[b].First, f.Blocks[b].End
	a.steps = reuse.Resized(a.steps, int(end-first))
	now := step{position: blockEnd}
	for i := end; i > first; {
		i--
		in := &f.Insts[i]
		operands, after := f.OperandsOf(in), a.after[in.First:][:in.Count]
		if now.position--; in.Flags&mir.Calls != 0 {
			now = step{position: now.position - callLength}
		}
		a.steps[i-first] = now
		for k, op := range operands {
			after[k] = a.nextUse(&a.values[op.V])
		}
		for k, op := range operands {
			if op.Role >= mir.Def || op.V == 0 {
				continue
			}
			v := &a.values[op.V]
			if v.stamp != a.current || v.next-now.position > callLength || op.Reg != mir.NoReg {
				v.wanted = op.Reg
				now.awaited |= op.Reg.Set()
			}
			if v.stamp, v.next = a.current, now.position; k == 1 && in.Flags&mir.Tied != 0 && after[1] == 0 {
				result := &a.values[operands[0].V]
				if v.wanted = result.wanted; v.feeds == 0 {
					v.feeds = result.feeds
				}
			}
		}
		now.awaited |= a.Machine.Clobbers[in.Clobbers]
	}
}

// pressure returns the most values of each class that are live at once in a block.
func (a *Allocator) pressure(b ssa.BlockID) (peak [2]int32) {
	a.findLeaving(b)
	var count [2]int32
	change := func(v *value, by int32) {
		if v.vector {
			count[1] += by
		} else {
			count[0] += by
		}
	}
	for _, v := range a.leaving {
		change(&a.values[v], 1)
	}
	peak = count
	for i := a.f.Blocks[b].End; i > a.f.Blocks[b].First; i-- {
		for _, op := range a.f.OperandsOf(&a.f.Insts[i-1]) {
			v := &a.values[op.V]
			if live := v.stamp == a.current; op.Role >= mir.Def && live {
				change(v, -1)
			} else if op.Role < mir.Def && !live && op.V != 0 && !v.remake {
				v.stamp = a.current
				change(v, 1)
			}
		}
		peak = [2]int32{max(peak[0], count[0]), max(peak[1], count[1])}
	}
	return peak
}
