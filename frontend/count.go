package frontend

import (
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Counted code needs about one increment for each branch. A counter serves every
// instruction up to the next join, so a branch is counted only where it falls through:
//
//	count c1                 c1: the first br_if is reached
//	br_if 0; count c2        c2: it fell through, and the call is reached
//	call f
//	br_if 1; count c3
//
// The function's entry and its loops also tick: they count down to an abi.Hot request.

// counting is the state of a translation that fills a Profile.
type counting struct {
	// base is the address of the counters, or zero if nothing is counted.
	base, one ssa.Value
	counters  uint32
	flow      uint32 // the counter of the current instruction, or zero
	sites     []site
	reports   []report
}

// report is a block that makes an abi.Hot request, and comes after the body.
type report struct {
	block, resume ssa.BlockID
	loop          uint32    // the position of a loop that can be left for optimized code, or zero
	operands      []operand // on the stack below that loop
}

// blocksPerTick is how many blocks are taken to run between two ticks.
const blocksPerTick = 8

// Counted is Function for the quick tier, with code that fills the profile returned.
// That code holds the address of the counters, which it gets from locate.
func (t *Translator) Counted(m *Module, f *ssa.Func, index uint32, locate func([]uint32) abi.Address) *Profile {
	t.reset(m, f, false)
	t.base, t.one, t.counters = t.i64(0), t.i32(1), fixedCounters
	t.function(index)
	size := len(m.wasm.Funcs[index].Body)
	p := &Profile{
		Stride:   uint32(min(size, 1+blocksPerTick*size/len(f.Blocks))),
		counters: make([]uint32, t.counters), sites: slices.Clone(t.sites), operands: t.operandTypes(),
	}
	t.inst(t.base).Imm = locate(p.counters)
	return p
}

func (t *Translator) counter(n uint32) address { return field(t.base, int32(4*n), volatile) }

func (t *Translator) newCounters(n int) uint32 {
	t.counters += uint32(n)
	return t.counters - uint32(n)
}

// adjust adds one to a counter or subtracts one, and returns the result.
func (t *Translator) adjust(op ssa.Op, counter address) ssa.Value {
	count := t.emit(op, ssa.I32, t.load(ssa.I32, counter), t.one)
	t.store(counter, count)
	return count
}

func (t *Translator) countFlow(counter uint32) {
	_, in := t.place(ssa.Count, ssa.Void)
	in.Args[0], in.Imm = t.base, uint64(t.counter(counter).offset)
	t.flow = counter
}

// addSite counts the current instruction, and returns the first of its further counters.
func (t *Translator) addSite(details int) uint32 {
	if t.flow == 0 {
		t.countFlow(t.newCounters(1))
	}
	t.sites = append(t.sites, site{t.pos, t.flow, t.counters})
	return t.newCounters(details)
}

// countEntry follows the arrival of the arguments.
func (t *Translator) countEntry() {
	if t.base == 0 {
		return
	}
	t.countFlow(callCount)
	hot, next := t.f.NewBlock(), t.f.NewBlock()
	t.reports = append(t.reports, report{block: hot, resume: next})
	t.tick(hot, next)
	t.flow = callCount
}

func (t *Translator) tick(hot, next ssa.BlockID) {
	t.terminate(ssa.Branch, t.compareConst(ssa.LtS, t.adjust(ssa.Sub, t.counter(ticksLeft)), 0), hot, next)
	t.proceed(next)
}

// countIteration is for a loop's header, or for a jump that could go there instead.
func (t *Translator) countIteration(loop *control) {
	if t.base == 0 {
		return
	}
	if loop.pending == 0 {
		loop.pending = t.f.NewBlock()
		r := report{block: loop.pending, resume: loop.label}
		if loop.height <= maxHandedOperands && len(loop.carried) == 0 {
			r.loop, r.operands = loop.pos, slices.Clone(t.stack[:loop.height])
		}
		t.reports = append(t.reports, r)
	}
	t.tick(loop.pending, t.f.NewBlock())
}

// emitReports follows the body.
func (t *Translator) emitReports() {
	var handover handover
	for _, r := range t.reports {
		t.start(r.block)
		if r.loop != 0 && t.canHandOver(&handover, r.operands) {
			t.request(abi.Hot, immutable, t.i32(t.index), t.i32(r.loop))
			t.offerHandover(&handover, t.answer(ssa.I64), r)
		} else {
			t.request(abi.Hot, immutable, t.i32(t.index), t.i32(0))
			t.jump(r.resume)
		}
	}
	t.emitHandover(&handover)
}

// sourceBranch is branch for an if or a br_if, which a profile knows by its position.
func (t *Translator) sourceBranch(condition ssa.Value, yes, no, next ssa.BlockID) {
	from, flow := t.block, t.flow
	switch {
	case t.base == 0:
		t.branch(condition, yes, no, next)
		t.weighBranch(from, next == yes)
	case t.unwinds(condition):
		t.branch(condition, yes, no, next)
		t.flow = flow
	default:
		through := t.addSite(1)
		t.branch(condition, yes, no, next)
		t.countFlow(through)
	}
}

// countCases precedes a br_table whose cases are in t.cases.
func (t *Translator) countCases(index ssa.Value) {
	if t.base == 0 || t.resumable {
		return
	}
	counter, last := t.counter(t.addSite(len(t.cases))), t.i32(uint32(len(t.cases)-1))
	counter.index = t.scale(t.choose(t.compare(ssa.LtU, index, last), index, last), 2)
	t.adjust(ssa.Add, counter)
}

// countCall leaves out the calls that no count would get inlined.
func (t *Translator) countCall(index uint32) {
	if t.base != 0 && index >= t.m.wasm.ImportedFuncs && len(t.m.wasm.Funcs[index].Body) <= hotInlineLimits.leaf {
		t.addSite(0)
	}
}

// sampleTarget precedes a call_indirect.
func (t *Translator) sampleTarget(table uint32, index ssa.Value) {
	if t.base == 0 || t.m.layout.ConstantTables[table] == nil || t.m.wasm.Tables[table].AddressType() != wasm.I32 {
		return
	}
	sample := t.counter(t.addSite(targetSamples))
	sample.index = t.scale(t.binaryConst(ssa.And, t.load(ssa.I32, t.counter(t.flow)), targetSamples-1), 2)
	t.store(sample, index)
}
