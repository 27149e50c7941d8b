package regalloc

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type liveness struct {
	uses  []exposedUse
	found []foundLive
	live  []liveValue
	stack []ssa.BlockID
}

// exposedUse is a block's first use of a value that it did not define itself.
type exposedUse struct {
	block ssa.BlockID
	at    uint32
	next  uint32
}

// Values of exposedUse.at and liveValue.at, besides the number of instructions before the use.
const (
	afterCall   = 1<<32 - 2
	passThrough = 1<<32 - 1
)

// liveValue is a value that is live at the start of a block. Its phis count too.
type liveValue struct {
	v  mir.VReg
	at uint32
	outlook
}

type foundLive struct {
	block ssa.BlockID
	v     mir.VReg
	at    uint32
}

// maxBudget bounds the entries of any list that can outgrow the function.
const maxBudget = 4 << 20

func livenessBudget(f *mir.Func) int { return min(48*len(f.Insts)+50_000, maxBudget) }

// findUses records where each value is defined, and which other blocks use it.
func (a *Allocator) findUses() {
	f := a.f
	a.uses, a.blocks = append(a.uses[:0], exposedUse{}), reuse.Zeroed(a.blocks, len(f.Blocks))
	for _, b := range a.flow.Order {
		for _, phi := range f.PhisOf(b) {
			v := &a.values[phi.V]
			v.phi, v.global, v.block, v.def = true, true, b, phi.Args
		}
		stamp, first, calls := a.newStamp(), f.Blocks[b].First, false
		for i := first; i < f.Blocks[b].End; i++ {
			in := &f.Insts[i]
			for _, op := range f.OperandsOf(in) {
				v := &a.values[op.V]
				if op.Role >= mir.Def {
					v.block, v.def, v.stamp = b, i, stamp
				} else if v.stamp != stamp && op.V != 0 {
					at := i - first
					if v.stamp = stamp; calls {
						at = afterCall
					}
					a.expose(op.V, b, at)
				}
			}
			calls = calls || in.Flags&mir.Calls != 0
		}
		a.blocks[b].calls = calls
	}
	if len(f.Phis) > 0 {
		a.findPhiUses()
	}
}

func (a *Allocator) expose(reg mir.VReg, b ssa.BlockID, at uint32) {
	v := &a.values[reg]
	if v.remake && (!a.f.Values[reg].Costly || a.flow.Nodes[b].Loop == 0 || a.Off.Has(mechanism.Hoist)) {
		return
	}
	v.global = true
	a.uses = append(a.uses, exposedUse{b, at, v.uses})
	v.uses = uint32(len(a.uses) - 1)
}

func (a *Allocator) findPhiUses() {
	f := a.f
	for _, b := range a.flow.Order {
		for _, phi := range f.PhisOf(b) {
			for i, pred := range f.Graph.Blocks[b].Preds {
				arg := f.PhiArgs[phi.Args+uint32(i)]
				v := &a.values[arg]
				if v.remake {
					continue
				}
				if v.phi || v.block != pred.Block {
					a.expose(arg, pred.Block, passThrough)
				}
				v.global = true
				if arg != phi.V && (v.feeds == 0 || a.frequency(pred.Block) > a.frequency(a.values[v.feeds].block)) {
					v.feeds = phi.V
				}
			}
		}
	}
}

// findLiveness lists each block's live values, by walking back from every use to the
// definition. It gives up if the lists grow past the budget.
func (a *Allocator) findLiveness(budget int) bool {
	a.found = a.found[:0]
	for v := range a.values {
		if a.values[v].uses != 0 {
			reuse.Reserve(&a.found, len(a.found)+len(a.flow.Order))
			if a.traceValue(mir.VReg(v)); len(a.found) > budget {
				return false
			}
		}
	}
	for i := range a.found {
		a.blocks[a.found[i].block].live.end++
	}
	total := uint32(0)
	for _, b := range a.flow.Order {
		live := &a.blocks[b].live
		*live, total = span{total, total}, total+live.end
	}
	a.live = reuse.Resized(a.live, len(a.found))
	for _, found := range a.found {
		live := &a.blocks[found.block].live
		a.live[live.end] = liveValue{v: found.v, at: found.at}
		live.end++
	}
	return true
}

// traceValue finds the blocks that a value enters. One that can be remade is traced
// only round the loops that use it.
func (a *Allocator) traceValue(reg mir.VReg) {
	v, stamp, stack := &a.values[reg], a.newStamp(), a.stack[:0]
	for u := v.uses; u != 0; u = a.uses[u].next {
		use := a.uses[u]
		if block := &a.blocks[use.block]; block.stamp == stamp {
			a.found[block.index].at = use.at // uses by phis come first in the list
		} else {
			block.stamp, block.index = stamp, uint32(len(a.found))
			a.found = append(a.found, foundLive{use.block, reg, use.at})
			stack = append(stack, use.block)
		}
	}
	for len(stack) > 0 {
		b := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; b == v.block && !v.remake {
			continue
		}
		for _, pred := range a.f.Graph.Blocks[b].Preds {
			p := pred.Block
			if a.blocks[p].stamp == stamp {
				continue
			}
			if v.remake && a.flow.Nodes[p].Loop != a.flow.Nodes[b].Loop || !v.remake && !v.phi && p == v.block {
				continue
			}
			a.blocks[p].stamp = stamp
			a.found = append(a.found, foundLive{p, reg, passThrough})
			stack = append(stack, p)
		}
	}
	a.stack = stack
}

func (a *Allocator) liveAt(b ssa.BlockID) []liveValue {
	return a.live[a.blocks[b].live.first:a.blocks[b].live.end]
}

// across returns the value that becomes v on the far side of an edge.
func (a *Allocator) across(edge ssa.Edge, v mir.VReg) mir.VReg {
	if info := &a.values[v]; info.phi && info.block == edge.Block {
		return a.f.PhiArgs[info.def+edge.Index]
	}
	return v
}
