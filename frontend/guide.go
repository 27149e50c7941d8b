package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// A profile covers only the start of a run, and nothing deoptimizes. So counts weigh
// edges and choose what to inline, but every path stays, and none becomes quite cold.

// Guide says what is known about a function that has run, and where to enter it.
type Guide struct {
	// Profile returns a function's profile, or nil. It may itself be nil.
	Profile func(index uint32) *Profile
	// Loop is the position of the loop that an abi.Hot request named, or zero to enter
	// the function as any caller does.
	Loop uint32
}

// guidance is the state of one body.
type guidance struct {
	profile *Profile
	// share turns the profile's counts, which come from all callers, into this copy's.
	share float32
}

const (
	// fewSamples are too few to overrule a guess.
	fewSamples = 16
	// A branch that went one way only is taken to go the other at least this often.
	leastChance = 1.0 / 2000
	// This share of a table's count is spread over all its successors. An interpreter
	// meets many of its operations late.
	spreadShare = 1.0 / 16
	// A call is hot if it runs this often, against the function's busiest instruction.
	hotShare = 1.0 / 32
)

// Guided is Function for the optimizer, with a guide. It reports false, and leaves f
// unusable, if the guide's loop cannot be entered.
func (t *Translator) Guided(m *Module, f *ssa.Func, index uint32, guide Guide) bool {
	t.reset(m, f, true)
	if t.uses(mechanism.Profile) {
		t.profiles = guide.Profile
	}
	if guide.Loop != 0 && !t.planEntry(index, guide) {
		return false
	}
	t.function(index)
	t.profiles, t.guidance = nil, guidance{} // which would keep the module alive
	return !t.entry.mismatched
}

// beginGuidance follows the entry of the function's own body.
func (t *Translator) beginGuidance() {
	if t.guidance = t.guidanceFor(t.index, 0); t.profile != nil {
		t.share, t.hotCount = 1, max(t.profile.busiest()*hotShare, fewSamples)
	}
}

// guidanceFor is for a copy of a body that runs some number of times.
func (t *Translator) guidanceFor(index uint32, calls float32) guidance {
	if t.profiles == nil {
		return guidance{}
	}
	p := t.profiles(index)
	if p == nil || p.Calls() == 0 {
		return guidance{}
	}
	return guidance{p, calls / p.count(callCount)}
}

// sampled returns the current instruction's site, if it ran enough to learn from.
func (t *Translator) sampled() (site, bool) {
	s, ok := t.profile.find(t.pos)
	return s, ok && t.profile.count(s.reached) >= fewSamples
}

// weighBranch weighs the if or br_if that ends a block.
func (t *Translator) weighBranch(b ssa.BlockID, fallsThroughIfTrue bool) {
	s, ok := t.sampled()
	if !ok {
		return
	}
	chance := (t.profile.count(s.detail) + 1) / (t.profile.count(s.reached) + 2)
	if chance = min(max(chance, leastChance), 1-leastChance); !fallsThroughIfTrue {
		chance = 1 - chance
	}
	succs := t.f.Blocks[b].Succs
	succs[0].Weight, succs[1].Weight = chance, 1-chance
}

// weighCases weighs the br_table that ended the last block.
func (t *Translator) weighCases() {
	s, ok := t.sampled()
	if !ok {
		return
	}
	succs := t.f.Blocks[t.block].Succs
	for i := range succs {
		succs[i].Weight = 1 + t.profile.count(s.reached)*spreadShare/float32(len(succs))
	}
	for i, succ := range t.cases {
		succs[succ].Weight += t.profile.count(s.detail + uint32(i))
	}
}

// timesCalled estimates how often this copy of the current call ran.
func (t *Translator) timesCalled() (times float32, known bool) {
	s, ok := t.profile.find(t.pos)
	if !ok {
		return 0, false
	}
	// Code that a few long calls have not reached yet may well be their next phase.
	count := t.profile.count(s.reached)
	return count * t.share, count > 0 || t.profile.Calls() >= fewSamples
}

// speculate turns a hot call_indirect that has a usual target into a test, an inlined
// copy of that target, and the call itself for other cases. It reports whether it did.
func (t *Translator) speculate(table, typeIndex uint32) bool {
	entry, target, ok := t.likelyTarget(table, typeIndex)
	if !ok {
		return false
	}
	index, signature, pos := t.pop(), &t.m.wasm.Types[typeIndex], t.pos
	c := t.openControl(wasm.Block, len(signature.Params), signature.Results)
	c.saved, t.saved = uint32(len(t.saved)), append(t.saved, t.stack[c.height:]...)
	usual := t.f.NewBlock()
	c.pending = t.f.NewBlock()
	t.terminate(ssa.Branch, t.compareConst(ssa.Eq, index, uint64(entry)), usual, c.pending)
	t.weigh(true, 1.0/targetSamples)
	t.proceed(usual)
	t.callTo(t.aimAtFunc(target), signature, false)

	t.beginElse(t.labeled(0))
	t.pos = pos
	t.callTo(t.aimAtEntry(table, index, typeIndex), signature, false)
	t.closeControl(t.labeled(0))
	return true
}

func (t *Translator) likelyTarget(table, typeIndex uint32) (entry, target uint32, ok bool) {
	s, ok := t.sampled()
	if times, _ := t.timesCalled(); !ok || times < t.hotCount || !t.uses(mechanism.Speculate) {
		return 0, 0, false
	}
	layout := t.m.layout
	funcs := layout.ConstantTables[table].Funcs
	if entry, ok = t.profile.usualTarget(s); !ok || uint64(entry) >= uint64(len(funcs)) {
		return 0, 0, false
	}
	target = funcs[entry]
	return entry, target, target != abi.NullFunc && target >= t.m.wasm.ImportedFuncs &&
		layout.Signatures[t.m.wasm.Funcs[target].Type] == layout.Signatures[typeIndex] && t.worthInlining(target)
}
