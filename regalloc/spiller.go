package regalloc

import (
	"cmp"
	"slices"

	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

type spiller struct {
	saves   []save
	spilled []mir.VReg
	tree    []spillNode
	order   []uint32
}

// save is a list node: a store that the walk added where a value left the registers.
type save struct {
	block ssa.BlockID
	edit  uint32
	next  uint32
}

// spillNode is a block on the dominator path from a value's definition to one of its saves.
type spillNode struct {
	block  ssa.BlockID
	parent uint32
	below  float32 // the cost of covering the saves under it
	// The block has a save of its own; is the best place for those under it; is
	// dominated by a store.
	saves, chosen, covered bool
}

const (
	// hoistBias prefers one store to several that run about as often.
	hoistBias = 1.05
	// inheritanceRounds bounds the search for phis that need no store.
	inheritanceRounds = 4
)

func (a *Allocator) giveSlot(v mir.VReg) {
	if info := &a.values[v]; !info.spilled {
		info.spilled = true
		a.spilled = append(a.spilled, v)
	}
}

// save stores a register before the current instruction.
func (a *Allocator) save(reg mir.VReg, r mir.Reg) {
	v := &a.values[reg]
	a.giveSlot(reg)
	edit := a.addEdit(mir.Edit{V: reg, To: mir.Home, From: mir.Location(r)})
	a.saves = append(a.saves, save{a.block, edit, v.saves})
	v.saves = uint32(len(a.saves) - 1)
}

// placeSpills moves each value's stores to the cheapest set of blocks that dominate them.
//
//	b0: v1 = load p      <- the store goes here,
//	b1: call f           <- not here, on every iteration
//	    use v1; br b1
//
// A store before a rare call stays where it is. It requires frequencies and slots.
// Afterwards every reload is still dominated by a store.
func (a *Allocator) placeSpills() {
	if !a.Off.Has(mechanism.SpillRedundant | mechanism.SpillPlacement) {
		a.findInheritors()
	}
	for _, reg := range a.spilled {
		v := &a.values[reg]
		switch {
		case v.saves == 0 || a.Off.Has(mechanism.SpillRedundant) && !v.savedAtBirth:
		case v.savedAtBirth:
			a.withdrawSaves(v)
		case a.Off.Has(mechanism.SpillPlacement) || a.planStores(v) >= a.frequency(v.block):
			a.withdrawSaves(v)
			a.saveAtBirth(reg)
		default:
			a.applyPlan(reg)
		}
	}
}

func (a *Allocator) withdrawSaves(v *value) {
	for s := v.saves; s != 0; s = a.saves[s].next {
		a.f.Edits[a.saves[s].edit].V = 0
	}
}

func (a *Allocator) saveAtBirth(reg mir.VReg) {
	v := &a.values[reg]
	inst := v.def + 1
	if v.savedAtBirth = true; v.phi {
		inst = a.f.Blocks[v.block].First
	}
	a.addFirstEdit(inst, mir.Edit{V: reg, To: mir.Home, From: mir.Location(v.born)})
}

// planStores returns how often a value's stores run at best. If that is less often than
// its definition, a.tree marks where they go.
func (a *Allocator) planStores(v *value) float32 {
	for s := v.saves; s != 0; s = a.saves[s].next {
		if a.saves[s].block == v.block {
			return a.frequency(v.block)
		}
	}
	stamp := a.newStamp()
	a.tree, a.order = append(a.tree[:0], spillNode{block: v.block}), a.order[:0]
	a.blocks[v.block].stamp, a.blocks[v.block].index = stamp, 0
	for s := v.saves; s != 0; s = a.saves[s].next {
		for b := a.saves[s].block; a.blocks[b].stamp != stamp; b = a.flow.Nodes[b].Idom {
			a.blocks[b].stamp, a.blocks[b].index = stamp, uint32(len(a.tree))
			a.order = append(a.order, uint32(len(a.tree)))
			a.tree = append(a.tree, spillNode{block: b})
		}
		a.tree[a.blocks[a.saves[s].block].index].saves = true
	}
	slices.SortFunc(a.order, func(x, y uint32) int {
		return cmp.Compare(a.flow.Nodes[a.tree[y].block].Number, a.flow.Nodes[a.tree[x].block].Number)
	})
	for _, i := range a.order {
		node := &a.tree[i]
		cost := node.below
		if here := a.frequency(node.block); node.saves || here <= cost*hoistBias {
			node.chosen, cost = true, here
		}
		node.parent = a.blocks[a.flow.Nodes[node.block].Idom].index
		a.tree[node.parent].below += cost
	}
	return min(a.tree[0].below*hoistBias, a.frequency(v.block))
}

func (a *Allocator) applyPlan(reg mir.VReg) {
	for _, i := range slices.Backward(a.order) {
		node := &a.tree[i]
		if parent := &a.tree[node.parent]; parent.covered || parent.saves {
			node.covered = true
		} else if node.chosen && !node.saves {
			// A save below finds the value unsaved, so it is in a register here.
			entry := a.heldIn(a.blocks[node.block].entry)
			if at := slices.IndexFunc(entry, func(h held) bool { return h.v == reg }); at >= 0 {
				a.addFirstEdit(a.f.Blocks[node.block].First, mir.Edit{V: reg, To: mir.Home, From: mir.Location(entry[at].reg)})
				node.covered = true
			}
		}
	}
	for s := a.values[reg].saves; s != 0; s = a.saves[s].next {
		if a.tree[a.blocks[a.saves[s].block].index].covered {
			a.f.Edits[a.saves[s].edit].V = 0
		}
	}
}

// findInheritors picks the phis that need no store of their own, because their operands
// are in the same slot or are cheaper to store there.
//
//	b1: v1 = phi v0, v3      <- no store here for the call, on every iteration,
//	    call f
//	b2: v2 = add v1, 1       <- but one here, when the value changes
//	b3: v3 = phi v1, v2
//
// It starts from all phis, and drops those that cost more than they save.
func (a *Allocator) findInheritors() {
	if len(a.members) == 0 {
		return
	}
	for _, phi := range a.f.Phis {
		if m := a.memberOf(phi.V); m != nil && a.members[m.web].slot != mir.Home && a.values[phi.V].born != mir.NoReg {
			if m.inherits = true; a.values[phi.V].saves != 0 {
				m.storeCost = a.planStores(&a.values[phi.V])
			}
		}
	}
	for round, changed := 0, true; changed; round++ {
		a.weighInheritance()
		changed = false
		for i := range a.members {
			if m := &a.members[i]; m.inherits && m.gain <= 0 && round < inheritanceRounds {
				m.inherits, changed = false, true
			}
		}
	}
	for i := range a.members {
		m := &a.members[i]
		if m.inherits = m.inherits && a.members[m.web].webGain > 0; m.inherits {
			a.values[m.v].savedAtBirth = true
			a.giveSlot(m.v)
		}
	}
}

// weighInheritance finds what each inheriting phi saves given the others, and each web in all.
func (a *Allocator) weighInheritance() {
	for i := range a.members {
		a.members[i].gain, a.members[i].webGain = a.members[i].storeCost, 0
	}
	for _, phi := range a.f.Phis {
		m := a.memberOf(phi.V)
		if m == nil || !m.inherits && !a.values[phi.V].savedAtBirth {
			continue
		}
		cost := float32(0)
		for i, pred := range a.f.Graph.Blocks[a.values[phi.V].block].Preds {
			arg := a.arriving[phi.Args+uint32(i)]
			source := a.memberOf(arg.v)
			switch sibling := source != nil && source.web == m.web; {
			case sibling && arg.clean:
			case sibling && source.inherits && source != m:
				if source.gain += a.frequency(pred.Block); !m.inherits {
					a.members[m.web].webGain += a.frequency(pred.Block)
				}
			case source != m:
				cost += a.frequency(pred.Block)
			}
		}
		if m.inherits {
			m.gain -= cost
			a.members[m.web].webGain += m.storeCost - cost
		}
	}
}

func (a *Allocator) inherits(phi mir.VReg) bool {
	m := a.memberOf(phi)
	return m != nil && m.inherits
}
