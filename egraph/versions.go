package egraph

import (
	"math/bits"

	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// version is a state of the storage in one bucket of alias classes. It is the state on
// entry (version zero), or follows a write, or merges the states of a block's predecessors.
type version struct {
	at    location    // of a store; its size is zero for any other write
	inst  ssa.Value   // the write, or zero for a merge
	prior uint32      // the version before the write
	block ssa.BlockID // of a merge
}

// The buckets, which keep a block's state small however many classes there are.
const (
	memoryBucket = iota
	tableBucket
	extentBucket
	firstFieldBucket
	firstGlobalBucket = 8
	numBuckets        = 16
)

type (
	versions  [numBuckets]uint32 // in memory.versions
	bucketSet uint16
)

const (
	// maxVersionSteps bounds the search for the last write to a location.
	maxVersionSteps = 40
	maxMergedPreds  = 4
)

// isVersioned reports whether the storage of a class changes only by visible writes.
func isVersioned(c ssa.Class) bool { return c.Kind() > ssa.Volatile }

func (g *graph) bucketOf(c ssa.Class) uint32 {
	if g.off.Has(mechanism.Alias) {
		return memoryBucket
	}
	switch c.Kind() {
	case ssa.GlobalCell:
		return firstGlobalBucket + min(c.Index(), 63)%(numBuckets-firstGlobalBucket)
	case ssa.ObjectField:
		return firstFieldBucket + c.Index()%(firstGlobalBucket-firstFieldBucket)
	case ssa.TableEntry:
		return tableBucket
	case ssa.Extent:
		return extentBucket
	}
	return memoryBucket
}

// bucketsWritten returns the buckets that an instruction which is no plain store may change.
func (g *graph) bucketsWritten(in *ssa.Inst) bucketSet {
	if g.off.Has(mechanism.Alias) {
		return 1 << memoryBucket
	}
	var written bucketSet
	for kinds := kindsWritten(in); kinds != 0; kinds &= kinds - 1 {
		written |= bucketsOfKind[bits.TrailingZeros8(uint8(kinds))]
	}
	return written
}

var bucketsOfKind = [8]bucketSet{
	ssa.LinearMemory: 1 << memoryBucket,
	ssa.TableEntry:   1 << tableBucket,
	ssa.Extent:       1 << extentBucket,
	ssa.ObjectField:  1<<firstGlobalBucket - 1<<firstFieldBucket,
	ssa.GlobalCell:   1<<numBuckets - 1<<firstGlobalBucket,
}

func (m *memory) newVersion(v version) uint32 {
	m.versions = append(m.versions, v)
	return uint32(len(m.versions) - 1)
}

// enterVersions finds the state of memory where a block begins. A bucket gets a new
// version if the predecessors disagree on it, or if the block heads a loop that writes it.
func (g *graph) enterVersions(b ssa.BlockID) {
	flow, state := &g.f.Flow, &g.blocks[b]
	var changed bucketSet
	first := true
	for _, pred := range g.f.Blocks[b].Preds {
		if flow.IsBackEdge(pred.Block, b) {
			continue
		}
		before := &g.blocks[pred.Block]
		if first || flow.Nodes[pred.Block].Frequency >= rareShare*flow.Nodes[b].Frequency {
			state.lastCall = max(state.lastCall, before.lastCall)
		}
		if first {
			state.versions, first = before.versions, false
			continue
		}
		for rest := g.memory.read; rest != 0; rest &= rest - 1 {
			if i := bits.TrailingZeros16(uint16(rest)); state.versions[i] != before.versions[i] {
				changed |= 1 << i
			}
		}
	}
	if flow.IsHeader(b) {
		id := flow.Nodes[b].Loop
		if changed |= g.loops[id].writes; flow.Loops[id].Irreducible {
			changed = g.memory.read
		}
		if g.oftenCalls(id) {
			state.lastCall = g.clock
		}
	}
	if changed &= g.memory.read; changed != 0 {
		merge := g.memory.newVersion(version{block: b})
		for ; changed != 0; changed &= changed - 1 {
			state.versions[bits.TrailingZeros16(uint16(changed))] = merge
		}
	}
}

// visitWriter starts new versions after a call, an atomic or a bulk operation.
func (g *graph) visitWriter(v ssa.Value) {
	in, state := &g.f.Insts[v], &g.blocks[g.block]
	if in.Op.Is(ssa.Calls) {
		state.lastCall = g.clock
	}
	for rest := g.bucketsWritten(in) & g.memory.read; rest != 0; rest &= rest - 1 {
		current := &state.versions[bits.TrailingZeros16(uint16(rest))]
		*current = g.memory.newVersion(version{inst: v, prior: *current})
	}
}

// lastChange returns the version that names a location at the end of a block, or here if
// it is the current block: the oldest one since which nothing can have changed it.
func (g *graph) lastChange(b ssa.BlockID, at *location) uint32 {
	if !isVersioned(at.class) {
		return 0
	}
	g.memory.steps = maxVersionSteps
	return g.skipWrites(g.blocks[b].versions[g.bucketOf(at.class)], at)
}

func (g *graph) skipWrites(id uint32, at *location) uint32 {
	for m := &g.memory; id != 0 && m.steps > 0; m.steps-- {
		switch current := &m.versions[id]; {
		case current.inst == 0:
			return g.skipMerge(id, at)
		case g.mayChange(current, at):
			return id
		default:
			id = current.prior
		}
	}
	return id
}

// skipMerge looks through a join whose predecessors agree on a location.
func (g *graph) skipMerge(id uint32, at *location) uint32 {
	b := g.memory.versions[id].block
	preds := g.f.Blocks[b].Preds
	if g.f.Flow.IsHeader(b) || len(preds) > maxMergedPreds {
		return id
	}
	agreed := id
	for i, pred := range preds {
		g.memory.steps--
		found := g.skipWrites(g.blocks[pred.Block].versions[g.bucketOf(at.class)], at)
		if i > 0 && found != agreed {
			return id
		}
		agreed = found
	}
	return agreed
}
