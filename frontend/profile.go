package frontend

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/wrun-project/wrun/ssa"
)

// Profile holds what the quick code of one function counts. That code writes the
// counters without locks, so they are only roughly consistent with each other.
type Profile struct {
	// Stride estimates the bytes of Wasm that run from one tick to the next. A tick is
	// a call of the function, or an iteration of one of its loops.
	Stride uint32

	counters []uint32
	sites    []site // by position
	// operands has the types on the stack below each loop, by position, unless there are none.
	operands map[uint32][]ssa.Type
}

// site locates the counters of a branch, a table or a call.
type site struct {
	pos uint32
	// reached counts the executions of the instruction. From detail on come the times
	// that a branch fell through, each case of a table, or the samples of an indirect call.
	reached, detail uint32
}

// The counters that every profile starts with.
const (
	ticksLeft = iota
	callCount
	fixedCounters
)

// targetSamples is how many recent table indices an indirect call keeps. It is a power of two.
const targetSamples = 8

// Calls returns how often the function has been called.
func (p *Profile) Calls() uint32 { return atomic.LoadUint32(&p.counters[callCount]) }

// Allow lets some ticks pass. The one after them makes an abi.Hot request.
func (p *Profile) Allow(ticks uint32) { atomic.StoreUint32(&p.counters[ticksLeft], ticks) }

// find accepts a nil profile, which has no sites.
func (p *Profile) find(pos uint32) (site, bool) {
	if p == nil {
		return site{}, false
	}
	i, ok := slices.BinarySearchFunc(p.sites, pos, func(s site, pos uint32) int { return cmp.Compare(s.pos, pos) })
	if !ok {
		return site{}, false
	}
	return p.sites[i], true
}

func (p *Profile) count(counter uint32) float32 { return float32(p.counters[counter]) }

// busiest returns the count of the instruction that ran most.
func (p *Profile) busiest() float32 {
	most := p.count(callCount)
	for _, s := range p.sites {
		most = max(most, p.count(s.reached))
	}
	return most
}

// usualTarget returns the index that nearly all samples of an indirect call agree on.
func (p *Profile) usualTarget(s site) (index uint32, ok bool) {
	samples := [targetSamples]uint32(p.counters[s.detail:])
	slices.Sort(samples[:])
	return samples[1], samples[0] == samples[targetSamples-2] || samples[1] == samples[targetSamples-1]
}
