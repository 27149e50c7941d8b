package egraph

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// memory is the state of memory-versioned value numbering. A load is named by its
// location and by the version that last may have changed it. An earlier load or store of
// the same name has its value:
//
//	store p, x        version 1
//	store p+4, y      version 2, which leaves p alone
//	v = load p        (p, version 1), so v is x
//
// Stores are never moved or removed, so a trap sees all that came before it.
type memory struct {
	versions []version
	accesses []access
	pending  []pendingPhi
	read     bucketSet // only these are tracked
	base     ssa.Value // of the memory whose bounds are tracked
	steps    int       // left in the current search
	budget   int       // of phi operands
}

// access is a node in the list of accesses through an index or, if there is none, a base.
type access struct {
	value, base ssa.Value
	offset      int32
	class       ssa.Class
	size        uint16
	version     uint32
	block       ssa.BlockID
	time, next  uint32
}

// pendingPhi stands for a global in a loop, and gets its operands after the walk.
type pendingPhi struct {
	phi, load ssa.Value
	block     ssa.BlockID
}

const (
	maxAccessSearch = 24
	maxMemoryPhiArg = 1 << 12
)

func (m *memory) reset() {
	m.versions, m.accesses = append(m.versions[:0], version{}), append(m.accesses[:0], access{})
	m.pending, m.read, m.base, m.budget = m.pending[:0], 0, 0, maxMemoryPhiArg
}

func (g *graph) isNumbered(c ssa.Class) bool {
	return c.Kind() != ssa.Volatile && !g.off.Has(mechanism.Memory)
}

func (g *graph) listOf(at *location) *uint32 {
	if at.index != 0 {
		return &g.nodes[at.index].accesses
	}
	return &g.nodes[at.base].accesses
}

// remember notes that a version of a location holds a value, from some time in a block.
func (g *graph) remember(at *location, version uint32, value ssa.Value, b ssa.BlockID, time uint32) {
	m, list := &g.memory, g.listOf(at)
	m.accesses = append(m.accesses, access{value, at.base, at.offset, at.class, at.size, version, b, time, *list})
	*list = uint32(len(m.accesses) - 1)
}

// recall returns an access that dominates a block and covers a version of a location.
func (g *graph) recall(at *location, version uint32, b ssa.BlockID) *access {
	for i, n := *g.listOf(at), 0; i != 0 && n < maxAccessSearch; n++ {
		known := &g.memory.accesses[i]
		if known.version == version && known.offset == at.offset && known.base == at.base && known.class == at.class &&
			known.size >= at.size && g.f.Flow.Dominates(known.block, b) {
			return known
		}
		i = known.next
	}
	return nil
}

func (g *graph) visitStore(v ssa.Value) {
	value := g.f.Insts[v].Args[2]
	g.foldAddress(v)
	g.checkAccess(v)
	g.narrowStore(v)
	in := &g.f.Insts[v]
	if !g.isNumbered(in.Class) {
		return
	}
	at, id := g.locate(in), uint32(0)
	if isVersioned(at.class) {
		bucket := g.bucketOf(at.class)
		if g.memory.read>>bucket&1 == 0 {
			return
		}
		current := &g.blocks[g.block].versions[bucket]
		id = g.memory.newVersion(version{at: at, inst: v, prior: *current})
		*current = id
	}
	g.remember(&at, id, value, g.block, g.clock)
}

func (g *graph) visitLoad(v ssa.Value) ssa.Value {
	g.foldAddress(v)
	provenAt := g.checkAccess(v)
	in := &g.f.Insts[v]
	if provenAt != 0 {
		in.Trap = abi.NoTrap
	}
	if !g.isNumbered(in.Class) {
		return v
	}
	at := g.locate(in)
	id := g.lastChange(g.block, &at)
	if known := g.recall(&at, id, g.block); known != nil {
		if value := g.forward(known, v, g.block); value != 0 {
			return value
		}
	} else if phi := g.mergeLoad(v, &at, id); phi != 0 {
		return phi
	}
	if hoisted := g.hoistLoad(v, &at, id, provenAt); hoisted != 0 {
		return hoisted
	}
	g.remember(&at, id, v, g.block, g.clock)
	return v
}

// extensions gives the op that does to a value what a narrow load does to its bytes.
var extensions = [ssa.NumOps]ssa.Op{
	ssa.Load8U: ssa.And, ssa.Load16U: ssa.And, ssa.Load32U: ssa.And,
	ssa.Load8S: ssa.Extend8S, ssa.Load16S: ssa.Extend16S, ssa.Load32S: ssa.Extend32S,
}

// resizing returns the op that turns the other integer type into t.
func resizing(t ssa.Type) ssa.Op {
	if t == ssa.I32 {
		return ssa.Wrap
	}
	return ssa.ExtendU
}

// forward returns what a load at the end of a block reads, given an access that covers it.
// It returns zero if that is better loaded again.
func (g *graph) forward(known *access, load ssa.Value, b ssa.BlockID) ssa.Value {
	in, x := g.f.Insts[load], known.value
	if known.time < g.blocks[b].lastCall && !g.outlivesCall(known) {
		return 0
	}
	switch from := g.typeOf(x); {
	case from.IsInt() && in.Type.IsInt():
		if from != in.Type {
			x = g.convert(resizing(in.Type), in.Type, x)
		}
		switch op := extensions[in.Op]; op {
		case ssa.Invalid:
			return x
		case ssa.And:
			return g.applyConstant(op, x, lowBits(8*uint64(in.Op.Info().Bytes)))
		default:
			return g.convert(op, in.Type, x)
		}
	case in.Op != ssa.Load || from.Size() != in.Type.Size():
		return 0
	case from == in.Type:
		return x
	case from == ssa.Ref || in.Type == ssa.Ref:
		return 0
	}
	return g.convert(ssa.Bitcast, in.Type, x)
}

// outlivesCall reports whether a value is worth keeping across a call, which costs a spill
// and a reload. It is if it is constant, may decide a check, or may make an object needless.
func (g *graph) outlivesCall(known *access) bool {
	kind := known.class.Kind()
	return g.f.Insts[known.value].Op.Is(ssa.Unplaced) || g.sets.isPrivate(known.base) ||
		g.nodes[known.value].fact != 0 && (kind == ssa.Immutable || kind == ssa.Extent)
}

// mergeLoad returns a phi for a load whose version is a merge, or zero.
func (g *graph) mergeLoad(load ssa.Value, at *location, id uint32) ssa.Value {
	merge := &g.memory.versions[id]
	if id == 0 || merge.inst != 0 || !g.f.Flow.Dominates(merge.block, g.block) || g.blocks[merge.block].start < g.blocks[g.block].lastCall {
		return 0
	}
	b := merge.block
	if g.isPromotable(at, b) && g.takeRegister(g.f.Flow.Nodes[b].Loop, g.typeOf(load)) {
		return g.promote(load, at, id)
	}
	preds := g.f.Blocks[b].Preds
	if g.f.Flow.IsHeader(b) || len(preds) > maxMergedPreds || b != g.block && at.class.Kind() == ssa.LinearMemory {
		return 0
	}
	var values [maxMergedPreds]ssa.Value
	for i, pred := range preds {
		if values[i] = g.valueAfter(pred.Block, load, at); values[i] == 0 {
			return 0
		}
	}
	phi := g.newPhi(load, at, id)
	copy(g.f.Args(phi), values[:])
	return phi
}

func (g *graph) valueAfter(b ssa.BlockID, load ssa.Value, at *location) ssa.Value {
	if known := g.recall(at, g.lastChange(b, at), b); known != nil {
		return g.forward(known, load, b)
	}
	return 0
}

func (g *graph) newPhi(load ssa.Value, at *location, id uint32) ssa.Value {
	b := g.memory.versions[id].block
	g.nodes = append(g.nodes, node{})
	phi := g.f.NewPhi(b, g.typeOf(load))
	g.define(phi, g.blocks[b].start)
	g.remember(at, id, phi, b, g.blocks[b].start)
	return phi
}

// isPromotable reports whether a location is a global that can stay in a register at a
// merge in a loop. Such a global can be loaded anywhere, to fill a gap in a phi.
func (g *graph) isPromotable(at *location, b ssa.BlockID) bool {
	loop := g.f.Flow.Nodes[b].Loop
	return at.class.Kind() == ssa.GlobalCell && (at.base == ssa.TheContext || at.base == ssa.TheThread) && at.index == 0 &&
		loop != 0 && !g.f.Flow.Loops[loop].Irreducible && !g.oftenCalls(loop) && len(g.f.Blocks[b].Preds) <= g.memory.budget
}

func (g *graph) promote(load ssa.Value, at *location, id uint32) ssa.Value {
	m := &g.memory
	// The search of recall is short, and a phi that it misses would be made again and again.
	// The loads must be alike in all: an earlier round may have narrowed or extended one.
	for _, made := range m.pending {
		if made.block == m.versions[id].block && g.isAlike(&g.f.Insts[made.load], &g.f.Insts[load]) {
			return made.phi
		}
	}
	phi := g.newPhi(load, at, id)
	m.pending = append(m.pending, pendingPhi{phi, load, m.versions[id].block})
	m.budget -= len(g.f.Args(phi))
	return phi
}

// finishPhis finds the operands of the phis of promoted globals.
func (g *graph) finishPhis() {
	for i := 0; i < len(g.memory.pending); i++ {
		pending := g.memory.pending[i]
		at := g.locate(&g.f.Insts[pending.load])
		for j, pred := range g.f.Blocks[pending.block].Preds {
			value := g.globalAfter(pred.Block, pending, &at)
			g.f.Args(pending.phi)[j] = value
		}
	}
}

func (g *graph) globalAfter(b ssa.BlockID, pending pendingPhi, at *location) ssa.Value {
	if value := g.valueAfter(b, pending.load, at); value != 0 {
		return value
	}
	flow, id := &g.f.Flow, g.lastChange(b, at)
	if merge := &g.memory.versions[id]; id != 0 && merge.inst == 0 && g.recall(at, id, b) == nil &&
		flow.InLoop(merge.block, flow.Nodes[pending.block].Loop) && flow.Dominates(merge.block, b) && g.isPromotable(at, merge.block) {
		return g.promote(pending.load, at, id)
	}
	return g.loadAtEnd(b, pending.load, at, id)
}

// loadAtEnd puts a copy of a load before the terminator of a block that has been visited.
func (g *graph) loadAtEnd(b ssa.BlockID, load ssa.Value, at *location, id uint32) ssa.Value {
	v, block := g.add(g.f.Insts[load]), &g.f.Blocks[b]
	last := block.Last()
	block.Insts[len(block.Insts)-1] = v
	g.f.Place(b, last)
	g.define(v, g.blocks[b].end)
	g.remember(at, id, v, b, g.blocks[b].end)
	return v
}
