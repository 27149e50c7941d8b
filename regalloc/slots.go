package regalloc

import (
	"cmp"
	"slices"

	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type slots struct {
	members  []member
	memberAt []uint32 // by value: one more than an index in members
	segments reuse.Arena[span]
	links    []link
	starts   []uint32
	ends     []uint32
	unused   [2][]mir.Location // by whether they are 16 bytes wide
	stackMaps
}

// member is a value that may be kept in a slot. Members joined by phis form a web,
// which has one slot and is described by its root.
type member struct {
	v    mir.VReg
	web  uint32
	life []span // sorted; of the whole web in its root, once webs are joined
	slot mir.Location

	inherits                 bool
	storeCost, gain, webGain float32
}

// link is a phi and one of its operands, as members.
type link struct {
	phi, arg  uint32
	frequency float32
}

func (a *Allocator) memberOf(v mir.VReg) *member {
	if len(a.members) == 0 || a.memberAt[v] == 0 {
		return nil
	}
	return &a.members[a.memberAt[v]-1]
}

// assignSharedSlots gives one slot to a phi and those of its operands that are never
// live together, and reuses slots whose values have died.
func (a *Allocator) assignSharedSlots() {
	a.members = a.members[:0]
	if len(a.spilled) == 0 {
		a.mapReservedSlots()
		return
	}
	a.memberAt = reuse.Zeroed(a.memberAt, len(a.values))
	phis := false
	for _, v := range a.spilled {
		a.addMember(v)
		phis = phis || a.values[v].phi
	}
	phis = phis && !a.Off.Has(mechanism.SpillSlots)
	for i := 0; phis && i < len(a.f.Phis); i++ {
		if v := a.f.Phis[i].V; a.memberAt[v] == 0 && !a.values[v].isDeadPhi() {
			a.addMember(v)
		}
	}
	a.findLives()
	exact := a.findLiveRefs(stackMapBudget(a.f))
	if phis {
		a.joinWebs()
	}
	a.packWebs(!exact)
	a.mapLiveRefs()
}

func (a *Allocator) addMember(v mir.VReg) {
	a.members = append(a.members, member{v: v, web: uint32(len(a.members)), slot: mir.Home})
	a.memberAt[v] = uint32(len(a.members))
}

// findLives numbers the instructions in order, two points to each, and records the spans
// in which each member is live.
func (a *Allocator) findLives() {
	f, point := a.f, uint32(0)
	a.segments.Reset()
	a.safepoints = a.safepoints[:0]
	open := func(v mir.VReg) {
		if at := a.memberAt[v]; at != 0 {
			m := &a.members[at-1]
			if n := len(m.life); n > 0 && m.life[n-1].end == point {
				m.life[n-1].end++
			} else {
				m.life = a.segments.Append(m.life, span{point, point + 1})
			}
		}
	}
	extend := func(v mir.VReg) {
		if at := a.memberAt[v]; at != 0 {
			life := a.members[at-1].life
			life[len(life)-1].end = point
		}
	}
	for _, b := range a.flow.Order {
		for _, l := range a.liveAt(b) {
			open(l.v)
		}
		for i := f.Blocks[b].First; i < f.Blocks[b].End; i++ {
			in := &f.Insts[i]
			if point++; in.Flags&mir.Calls != 0 {
				a.safepoints = append(a.safepoints, safepoint{point, i})
			}
			for _, op := range f.OperandsOf(in) {
				if op.Role >= mir.Def {
					open(op.V)
				} else {
					extend(op.V)
				}
			}
			point++
		}
		for _, edge := range f.Graph.Blocks[b].Succs {
			for _, l := range a.liveAt(edge.Block) {
				extend(a.across(edge, l.v))
			}
		}
	}
}

func (a *Allocator) root(m uint32) uint32 {
	for a.members[m].web != m {
		a.members[m].web = a.members[a.members[m].web].web
		m = a.members[m].web
	}
	return m
}

// joinWebs merges across the most frequent edges first.
func (a *Allocator) joinWebs() {
	a.links = a.links[:0]
	for _, phi := range a.f.Phis {
		for i, pred := range a.f.Graph.Blocks[a.values[phi.V].block].Preds {
			arg := a.f.PhiArgs[phi.Args+uint32(i)]
			if a.memberAt[phi.V] != 0 && a.memberAt[arg] != 0 && arg != phi.V {
				a.links = append(a.links, link{a.memberAt[phi.V] - 1, a.memberAt[arg] - 1, a.frequency(pred.Block)})
			}
		}
	}
	slices.SortFunc(a.links, func(x, y link) int { return cmp.Compare(y.frequency, x.frequency) })
	budget := livenessBudget(a.f)
	for _, l := range a.links {
		large, small := &a.members[a.root(l.phi)], &a.members[a.root(l.arg)]
		if len(large.life) < len(small.life) {
			large, small = small, large
		}
		if large == small || budget < 0 {
			continue
		}
		if budget -= len(small.life); !overlap(large.life, small.life) {
			budget -= len(large.life) / 8
			large.life, small.web = a.mergeLives(large.life, small.life), large.web
		}
	}
	for i := range a.members {
		a.members[i].web = a.root(uint32(i))
	}
}

func overlap(large, small []span) bool {
	for _, s := range small {
		i, _ := slices.BinarySearchFunc(large, s.first, func(l span, point uint32) int { return cmp.Compare(l.end, point+1) })
		if large = large[i:]; len(large) > 0 && large[0].first < s.end {
			return true
		}
	}
	return false
}

func (a *Allocator) mergeLives(large, small []span) []span {
	i := len(large)
	for range small {
		large = a.segments.Append(large, span{})
	}
	for j, to := len(small), len(large)-1; j > 0; to-- {
		if i > 0 && large[i-1].first > small[j-1].first {
			i--
			large[to] = large[i]
		} else {
			j--
			large[to] = small[j]
		}
	}
	return large
}

// packWebs gives each web that needs one a slot, from its first live point to its last.
func (a *Allocator) packWebs(reserveRefs bool) {
	a.starts = a.starts[:0]
	for _, v := range a.spilled {
		web := a.memberOf(v).web
		switch m := &a.members[web]; {
		case m.slot != mir.Home:
		case reserveRefs && a.f.Values[v].Type == ssa.Ref:
			m.slot = a.f.NewSlot(ssa.Ref)
			a.reserveRefSlot(m.slot)
		default:
			m.slot, a.starts = mir.Remade, append(a.starts, web)
		}
	}
	first := func(web uint32) uint32 { return a.members[web].life[0].first }
	end := func(web uint32) uint32 { return a.members[web].life[len(a.members[web].life)-1].end }
	a.ends = append(a.ends[:0], a.starts...)
	slices.SortFunc(a.starts, func(x, y uint32) int { return cmp.Compare(first(x), first(y)) })
	slices.SortFunc(a.ends, func(x, y uint32) int { return cmp.Compare(end(x), end(y)) })
	a.unused[0], a.unused[1] = a.unused[0][:0], a.unused[1][:0]
	ended := a.ends
	for _, web := range a.starts {
		for ; end(ended[0]) <= first(web) && !a.Off.Has(mechanism.SpillSlots); ended = ended[1:] {
			m := &a.members[ended[0]]
			pool := &a.unused[a.f.Values[m.v].Type.Size()/16]
			*pool = append(*pool, m.slot)
		}
		m := &a.members[web]
		t := a.f.Values[m.v].Type
		if pool := &a.unused[t.Size()/16]; len(*pool) > 0 {
			m.slot, *pool = (*pool)[len(*pool)-1], (*pool)[:len(*pool)-1]
		} else {
			m.slot = a.f.NewSlot(t)
		}
	}
	for i := range a.members {
		a.f.Values[a.members[i].v].Slot = a.members[a.members[i].web].slot
	}
}

// assignLocalSlots gives a slot of its own to each value that crosses blocks, and stores
// it at birth. The others share slots with those of other blocks.
func (a *Allocator) assignLocalSlots() {
	a.members = a.members[:0]
	a.unused[0], a.unused[1] = a.unused[0][:0], a.unused[1][:0]
	var used [2]int
	block := ssa.BlockID(0)
	for _, reg := range a.spilled {
		v, info := &a.values[reg], &a.f.Values[reg]
		if v.global && !v.phi {
			a.saveAtBirth(reg)
		}
		if v.global || info.Type == ssa.Ref {
			if info.Slot = a.f.NewSlot(info.Type); info.Type == ssa.Ref {
				a.reserveRefSlot(info.Slot)
			}
			continue
		}
		if v.block != block {
			block, used = v.block, [2]int{}
		}
		size := info.Type.Size() / 16
		if used[size] == len(a.unused[size]) {
			a.unused[size] = append(a.unused[size], a.f.NewSlot(info.Type))
		}
		info.Slot = a.unused[size][used[size]]
		used[size]++
	}
	a.mapReservedSlots()
}
