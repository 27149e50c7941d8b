package frontend

import (
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/wasm"
)

// A callee is inlined by translating its body as a block of the caller, with new
// variables for its locals. Producers have inlined what their heuristics favor, so
// what is left to gain is the cost of the call: no register survives one. That counts
// most where the callee is a leaf and the call is in a loop.

// inlineLimits holds the largest body in bytes, by whether the call is in a loop.
var inlineLimits = [2]inlineLimit{{leaf: 80, caller: 32}, {leaf: 400, caller: 100}}

// These replace them for a call that a profile shows to be hot, or never to run.
var hotInlineLimits, idleInlineLimits = inlineLimit{leaf: 600, caller: 300}, inlineLimit{leaf: 24}

type inlineLimit struct{ leaf, caller int }

const (
	maxInlineDepth  = 4
	maxInlineLocals = 64
)

// inlineAllowance returns how many bytes a function may inline in all.
func inlineAllowance(f *wasm.Func) int { return 1200 + len(f.Body)/2 }

func (t *Translator) worthInlining(index uint32) bool {
	callee, limits := &t.m.wasm.Funcs[index], inlineLimits[0]
	if t.loops > 0 && !t.resumable { // whose one loop says nothing
		limits = inlineLimits[1]
	}
	if times, known := t.timesCalled(); known && times >= t.hotCount {
		limits = hotInlineLimits
	} else if known && times == 0 {
		limits = idleInlineLimits
	}
	limit := limits.leaf
	if len(callee.Callees) > 0 || callee.Flags&wasm.CallsIndirect != 0 {
		limit = limits.caller
	}
	return len(callee.Body) <= min(limit, t.allowance) && callee.Flags&(wasm.HasTailCalls|wasm.HasHandlers) == 0 &&
		!t.f.Blocks[t.block].Cold && !t.isInlining(index)
}

// isInlining reports whether a copy of the function encloses the current instruction.
func (t *Translator) isInlining(index uint32) bool {
	for n := t.inline; n != 0; n = t.f.Inlined[n-1].Parent {
		if t.f.Inlined[n-1].Func == index {
			return true
		}
	}
	return false
}

// tryInline translates a call of a defined function in place, or does nothing.
func (t *Translator) tryInline(index uint32) bool {
	if !t.uses(mechanism.Inline) || t.depth == maxInlineDepth || len(t.f.Inlined) == math.MaxUint16 {
		return false
	}
	caller, site := t.frame, t.inline
	if stores := t.asMultiplier(index); stores != nil {
		t.recordInlined(index)
		t.multiply(stores)
	} else if !t.worthInlining(index) || !t.inlineBody(index) {
		return false
	}
	t.frame, t.inline = caller, site
	return true
}

// asMultiplier returns nil unless a call can become a multiplication, which uses no fuel.
func (t *Translator) asMultiplier(index uint32) []wideStore {
	if t.m.options.Fuel || len(t.m.wasm.FuncType(index).Params) != len(multiplierParams) {
		return nil
	}
	return t.m.multipliers()[index]
}

func (t *Translator) recordInlined(index uint32) {
	t.f.Inlined = append(t.f.Inlined, abi.InlinedCall{Func: index, Offset: t.pos, Parent: t.inline})
	t.inline = uint16(len(t.f.Inlined))
}

func (t *Translator) inlineBody(index uint32) bool {
	reader := t.readLocals(index)
	if t.allowance -= len(t.localTypes); len(t.localTypes) > maxInlineLocals {
		return false
	}
	t.allowance -= len(t.m.wasm.Funcs[index].Body)
	t.recordInlined(index)
	t.depth++
	times, _ := t.timesCalled()
	t.guidance = t.guidanceFor(index, times)
	t.enter(index, reader)
	for local := len(t.m.wasm.FuncType(index).Params); local < len(t.localTypes); local++ {
		t.setLocal(uint32(local), t.f.Zero(t.m.typeOf(t.localTypes[local])))
	}
	t.body()
	return true
}
