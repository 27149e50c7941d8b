package regalloc

import (
	"cmp"
	"slices"

	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type stackMaps struct {
	safepoints []safepoint
	liveRefs   []liveRef
}

type safepoint struct{ point, inst uint32 }

// liveRef is a reference that outlives a call.
type liveRef struct {
	inst uint32
	v    mir.VReg
}

func stackMapBudget(f *mir.Func) int { return min(16*len(f.Insts)+20_000, maxBudget) }

// reserveRefSlot puts a slot in every stack map, and so clears it on entry.
func (a *Allocator) reserveRefSlot(slot mir.Location) {
	a.f.RefSlots = append(a.f.RefSlots, uint32(slot.Offset()))
	a.addFirstEdit(a.f.Blocks[0].First, mir.Edit{V: a.f.Null, To: slot, From: mir.Remade})
}

// mapReservedSlots gives every call the slots that always hold references.
func (a *Allocator) mapReservedSlots() {
	if f := a.f; len(f.RefSlots) > 0 {
		f.StackMaps = reuse.Filled(f.StackMaps, len(f.Insts), mir.StackMap{Count: uint32(len(f.RefSlots))})
	}
}

// findLiveRefs requires each member's own life, before webs are joined. It gives up where
// the maps would grow with the product of calls and references. Each reference then needs
// a reserved slot, so that one map serves all calls.
func (a *Allocator) findLiveRefs(budget int) bool {
	a.liveRefs = a.liveRefs[:0]
	budget -= min(len(a.f.RefSlots), budget/max(len(a.safepoints), 1)+1) * len(a.safepoints)
	for i := range a.members {
		m := &a.members[i]
		if a.f.Values[m.v].Type != ssa.Ref {
			continue
		}
		for _, s := range m.life {
			at, _ := slices.BinarySearchFunc(a.safepoints, s.first+1, func(p safepoint, point uint32) int { return cmp.Compare(p.point, point) })
			for ; at < len(a.safepoints) && a.safepoints[at].point < s.end; at++ {
				a.liveRefs = append(a.liveRefs, liveRef{a.safepoints[at].inst, m.v})
			}
			if len(a.liveRefs) > budget {
				a.liveRefs = a.liveRefs[:0]
				return false
			}
		}
	}
	return true
}

func (a *Allocator) mapLiveRefs() {
	f := a.f
	if a.mapReservedSlots(); len(a.liveRefs) == 0 {
		return
	}
	reserved := len(f.RefSlots)
	if reserved == 0 {
		f.StackMaps = reuse.Zeroed(f.StackMaps, len(f.Insts))
	}
	slices.SortFunc(a.liveRefs, func(x, y liveRef) int { return cmp.Compare(x.inst, y.inst) })
	for i, ref := range a.liveRefs {
		stackMap := &f.StackMaps[ref.inst]
		if i == 0 || a.liveRefs[i-1].inst != ref.inst {
			stackMap.First = uint32(len(f.RefSlots))
			f.RefSlots = append(f.RefSlots, f.RefSlots[:reserved]...)
		}
		f.RefSlots = append(f.RefSlots, uint32(f.Values[ref.v].Slot.Offset()))
		stackMap.Count++
	}
}
