package egraph

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// loopState is what hoisting needs to know of a loop, the loops inside it included.
type loopState struct {
	writes bucketSet
	calls  float32 // the summed frequency of its calls
	// pressure estimates the values of each register class that live through the loop.
	pressure, inner [2]int32
}

// origin is what the survey knows of a value.
type origin struct {
	defined, counted ssa.LoopID
}

const (
	// rareShare is how often something may happen and still count as rare.
	rareShare = 1.0 / 8
	// minHoistGain is how much hotter than a preheader a block must be to hoist from it.
	minHoistGain  = 1.5
	maxHoistDepth = 4
	// worthSpilling is the cost above which a reload is cheaper than computing again.
	worthSpilling = 3 * simpleCost
)

// residents is how many registers of each class a loop can give to values that live
// through it, with a few left for the rest.
var residents = [2]int32{11, 12}

func registerClass(t ssa.Type) int {
	if t.InVectorRegister() {
		return 1
	}
	return 0
}

// survey finds what the function reads and allocates, and what each loop writes and needs.
func (g *graph) survey() {
	flow := &g.f.Flow
	g.loops, g.allocates = reuse.Zeroed(g.loops, len(flow.Loops)), false
	if len(flow.Loops) > 1 {
		g.origins = reuse.Zeroed(g.origins, len(g.f.Insts))
	}
	for _, b := range flow.Order {
		g.surveyEffects(b)
		if loop := flow.Nodes[b].Loop; loop != 0 {
			g.surveyPressure(b, loop)
		}
	}
	for id := 1; id < len(g.loops); id++ {
		loop, parent := &g.loops[id], &g.loops[flow.Loops[id].Parent]
		parent.writes |= loop.writes
		parent.calls += loop.calls
		for class := range loop.pressure {
			loop.pressure[class] += loop.inner[class]
			parent.inner[class] = max(parent.inner[class], loop.pressure[class])
		}
	}
	if g.off.Has(mechanism.Memory) {
		g.memory.read = 0
	}
}

func (g *graph) surveyEffects(b ssa.BlockID) {
	node := &g.f.Flow.Nodes[b]
	loop := &g.loops[node.Loop]
	for _, v := range g.f.Blocks[b].Insts {
		switch in := &g.f.Insts[v]; {
		case in.Op < ssa.Load:
		case in.Op.Is(ssa.Loads) && isVersioned(in.Class):
			g.memory.read |= 1 << g.bucketOf(in.Class)
		case in.Op == ssa.Alloc:
			g.allocates = true
		case node.Loop == 0:
		case in.Op.Is(ssa.Stores) && isVersioned(in.Class):
			loop.writes |= 1 << g.bucketOf(in.Class)
		case isWriter(in.Op):
			if loop.writes |= g.bucketsWritten(in); in.Op.Is(ssa.Calls) {
				loop.calls += node.Frequency
			}
		}
	}
}

// isWriter reports whether an op changes storage other than by a plain store.
func isWriter(op ssa.Op) bool { return op.Is(ssa.Calls|ssa.Atomic) || op == ssa.Move || op == ssa.Fill }

// surveyPressure counts a loop's phis, and the values from outside that its usual paths use.
func (g *graph) surveyPressure(b ssa.BlockID, id ssa.LoopID) {
	f, loop := g.f, &g.loops[id]
	header := f.Flow.Loops[id].Header
	for _, phi := range f.Blocks[b].Phis {
		if g.origins[phi].defined = id; b == header {
			loop.pressure[registerClass(g.typeOf(phi))]++
		}
	}
	usual := f.Flow.Nodes[b].Frequency >= rareShare*f.Flow.Nodes[header].Frequency
	for _, v := range f.Blocks[b].Insts {
		if g.origins[v].defined = id; !usual {
			continue
		}
		for _, arg := range f.Args(v) {
			if from := &g.origins[arg]; from.defined != id && from.counted != id && arg != 0 && !f.Insts[arg].Op.Is(ssa.Unplaced) {
				from.counted = id
				loop.pressure[registerClass(g.typeOf(arg))]++
			}
		}
	}
}

// oftenCalls reports whether a loop's usual paths call, which clobbers every register.
func (g *graph) oftenCalls(id ssa.LoopID) bool {
	return g.loops[id].calls > rareShare*g.f.Flow.Nodes[g.f.Flow.Loops[id].Header].Frequency
}

// takeRegister reports whether one more value can live through a loop, and counts it.
func (g *graph) takeRegister(id ssa.LoopID, t ssa.Type) bool {
	class := registerClass(t)
	if g.loops[id].pressure[class] >= residents[class] || g.oftenCalls(id) {
		return false
	}
	g.loops[id].pressure[class]++
	return true
}

// preheader returns the block before the innermost loop around b, if a value that has been
// computable since some time may move there from b, and would run less often.
func (g *graph) preheader(b ssa.BlockID, since uint32) (ssa.BlockID, bool) {
	flow := &g.f.Flow
	id := flow.Nodes[b].Loop
	if id == 0 || flow.Loops[id].Irreducible || g.off.Has(mechanism.Hoist) {
		return 0, false
	}
	header := flow.Loops[id].Header
	before := flow.Nodes[header].Idom
	return before, since < g.blocks[header].start && flow.Nodes[b].Frequency >= minHoistGain*flow.Nodes[before].Frequency &&
		g.f.Insts[g.f.Blocks[before].Last()].Op != ssa.Invoke
}

// hoistLoad moves a load out of the loops that change neither its address nor what is
// there, and returns it. It returns zero if the load stays.
func (g *graph) hoistLoad(load ssa.Value, at *location, version, provenAt uint32) ssa.Value {
	flow, in := &g.f.Flow, &g.f.Insts[load]
	since := max(g.nodes[at.base].since, g.nodes[at.index].since)
	alwaysSafe := (at.class.Kind() == ssa.GlobalCell || at.class.Kind() == ssa.Extent) && at.index == 0 &&
		(at.base == ssa.TheContext || g.f.Insts[at.base].Op == ssa.Fixed)
	b := g.block
	for range maxHoistDepth {
		before, ok := g.preheader(b, since)
		if !ok || g.lastChange(before, at) != version {
			break
		}
		proven := provenAt != 0 && provenAt <= g.blocks[before].end
		if !alwaysSafe && !proven && !(b == g.block && g.runsFirst(in, before)) || !g.takeRegister(flow.Nodes[b].Loop, in.Type) {
			break
		}
		if b = before; provenAt != 0 && !proven {
			in.Trap = abi.TrapMemoryBounds // it now comes before its proof
		}
	}
	if b == g.block {
		return 0
	}
	return g.loadAtEnd(b, load, at, version)
}

// runsFirst reports whether a load in the current block runs whenever a preheader does,
// with nothing observable between them but other loads that may be out of bounds.
func (g *graph) runsFirst(load *ssa.Inst, before ssa.BlockID) bool {
	succs := g.f.Blocks[before].Succs
	if len(succs) != 1 || succs[0].Block != g.block {
		return false
	}
	return g.effects == noEffect || g.effects == boundsTraps && load.Class.Kind() == ssa.LinearMemory && !g.f.MayNeedProof(load)
}

// effects says how much that can be observed a block has done so far.
type effects uint8

const (
	noEffect effects = iota
	boundsTraps
	anyEffect
)

func effectsOf(in *ssa.Inst) effects {
	switch {
	case in.Op.Is(ssa.Loads) && in.Trap == abi.TrapMemoryBounds && in.Class.Kind() == ssa.LinearMemory:
		return boundsTraps
	case in.HasEffect():
		return anyEffect
	}
	return noEffect
}
