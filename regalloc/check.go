package regalloc

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// fact says that a location holds a value.
type fact struct {
	at mir.Location
	v  mir.VReg
}

// checker runs a function symbolically. It trusts nothing that the allocator worked
// out but liveness, which it uses only to forget facts.
type checker struct {
	*Allocator
	wanted  []mir.Operand
	entry   [][]fact
	reached []bool
	holds   map[mir.Location][]mir.VReg
}

// RunChecked is Run, followed by a proof that on every path each instruction finds its
// operands where it was told, that constraints hold, and that no reference survives a
// call outside a stack map.
func (a *Allocator) RunChecked(f *mir.Func, options Options) error {
	wanted := slices.Clone(f.Operands)
	a.Run(f, options)
	return a.check(wanted)
}

func (a *Allocator) check(wanted []mir.Operand) error {
	if a.local {
		a.findLiveness(math.MaxInt)
	}
	n := len(a.f.Blocks)
	c := checker{a, wanted, make([][]fact, n), make([]bool, n), map[mir.Location][]mir.VReg{}}
	pending := make([]bool, n)
	pending[0] = true
	// Facts only ever shrink, so an error found on the way stands.
	for again := true; again; {
		again = false
		for _, b := range a.flow.Order {
			if !pending[b] {
				continue
			}
			pending[b] = false
			if err := c.runBlock(b); err != nil {
				return fmt.Errorf("register allocation, block %d: %w", b, err)
			}
			for _, edge := range a.f.Graph.Blocks[b].Succs {
				if c.flowInto(edge) {
					pending[edge.Block] = true
					again = again || a.flow.IsBackEdge(b, edge.Block)
				}
			}
		}
	}
	return nil
}

func (c *checker) runBlock(b ssa.BlockID) error {
	c.holds = make(map[mir.Location][]mir.VReg, len(c.entry[b]))
	for _, known := range c.entry[b] {
		c.holds[known.at] = append(c.holds[known.at], known.v)
	}
	for i := c.f.Blocks[b].First; i < c.f.Blocks[b].End; i++ {
		in := &c.f.Insts[i]
		for e := in.Edits; e != 0; e = c.f.Edits[e].Next {
			if err := c.runEdit(c.f.Edits[e]); err != nil {
				return fmt.Errorf("before instruction %d: %w", i-c.f.Blocks[b].First, err)
			}
		}
		if err := c.runInst(i); err != nil {
			return fmt.Errorf("instruction %d: %w", i-c.f.Blocks[b].First, err)
		}
	}
	return nil
}

func (c *checker) require(at mir.Location, v mir.VReg) error {
	if at == mir.Remade && c.f.Values[v].Remake || slices.Contains(c.holds[at], v) {
		return nil
	}
	return fmt.Errorf("location %d holds %v, not %d", at, c.holds[at], v)
}

func (c *checker) runEdit(edit mir.Edit) error {
	if edit.V == 0 {
		return nil
	}
	if err := cmp.Or(c.require(edit.From, edit.V), c.checkLocation(edit.To, edit.V)); err != nil {
		return err
	}
	switch {
	case edit.Swap:
		c.holds[edit.To], c.holds[edit.From] = c.holds[edit.From], c.holds[edit.To]
	case edit.From == mir.Remade:
		c.holds[edit.To] = []mir.VReg{edit.V}
	default:
		c.holds[edit.To] = c.holds[edit.From]
	}
	if !edit.To.IsReg() && c.f.Values[edit.V].Type == ssa.V128 {
		delete(c.holds, edit.To+8)
	}
	return nil
}

func (c *checker) checkLocation(at mir.Location, v mir.VReg) error {
	if at.IsReg() && (c.Machine.Allocatable&c.values[v].class()).Has(mir.Reg(at)) ||
		at >= mir.Slot(0) && at.Offset()+int32(c.f.Values[v].Type.Size()) <= c.f.FrameSize {
		return nil
	}
	return fmt.Errorf("location %d cannot hold %d", at, v)
}

func (c *checker) runInst(index uint32) error {
	in := &c.f.Insts[index]
	var read, late, written, required mir.RegSet
	var early, free mir.RegSet
	folded := mir.VReg(0)
	for k, op := range c.f.OperandsOf(in) {
		if op.V == 0 {
			continue
		}
		want := c.wanted[in.First+uint32(k)].Reg
		if required |= want.Set(); want == mir.NoReg {
			free |= op.Reg.Set()
		} else if want != op.Reg {
			return fmt.Errorf("operand %d left register %d", k, want)
		}
		at := mir.Location(op.Reg)
		if op.Reg == mir.InMemory {
			if !op.MayFold || folded != 0 {
				return fmt.Errorf("operand %d cannot be in memory", k)
			}
			if folded, at = op.V, c.f.Values[op.V].Slot; c.f.Values[op.V].Remake {
				continue
			}
		}
		if err := c.checkLocation(at, op.V); err != nil {
			return err
		}
		if op.Role >= mir.Def {
			if written.Has(op.Reg) {
				return fmt.Errorf("two results are in register %d", op.Reg)
			}
			if written |= op.Reg.Set(); op.Role == mir.EarlyDef {
				early |= op.Reg.Set()
			}
			continue
		}
		if err := c.require(at, op.V); err != nil {
			return err
		}
		if read |= op.Reg.Set(); op.Role == mir.LateUse {
			late |= op.Reg.Set()
		}
	}
	destroyed := required | c.Machine.Clobbers[in.Clobbers]
	if clash := early&read | late&written | free&destroyed; clash != 0 {
		return fmt.Errorf("register %d serves two operands", clash.First())
	}
	if in.Flags&mir.Calls != 0 {
		destroyed = c.Machine.Allocatable
		c.collect(index)
	}
	for ; destroyed != 0; destroyed &= destroyed - 1 {
		delete(c.holds, mir.Location(destroyed.First()))
	}
	for _, op := range c.f.OperandsOf(in) {
		if op.Role >= mir.Def {
			c.holds[mir.Location(op.Reg)] = []mir.VReg{op.V}
		}
	}
	return nil
}

// collect forgets the references that a collection during a call would not update.
func (c *checker) collect(inst uint32) {
	if c.f.Null == 0 {
		return
	}
	var mapped []uint32
	if len(c.f.StackMaps) > 0 {
		mapped = c.f.RefSlots[c.f.StackMaps[inst].First:][:c.f.StackMaps[inst].Count]
	}
	for at, values := range c.holds {
		if len(values) > 0 && c.f.Values[values[0]].Type == ssa.Ref && !slices.Contains(mapped, uint32(at.Offset())) {
			delete(c.holds, at)
		}
	}
}

// flowInto meets the facts at the end of a block with a successor's, and reports a change.
func (c *checker) flowInto(edge ssa.Edge) bool {
	landing := c.isLanding(c.f.Graph.Blocks[edge.Block].Preds[edge.Index])
	places := map[mir.VReg][]mir.Location{}
	for at, values := range c.holds {
		for _, v := range values {
			if !landing || !at.IsReg() {
				places[v] = append(places[v], at)
			}
		}
	}
	var facts []fact
	names := slices.Clone(c.liveAt(edge.Block))
	for _, h := range c.heldIn(c.blocks[edge.Block].entry) {
		if c.f.Values[h.v].Remake {
			names = append(names, liveValue{v: h.v})
		}
	}
	for _, l := range names {
		for _, at := range places[c.across(edge, l.v)] {
			facts = append(facts, fact{at, l.v})
		}
	}
	order := func(x, y fact) int { return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.v, y.v)) }
	slices.SortFunc(facts, order)
	facts = slices.Compact(facts) // a constant can be both live and held
	old := c.entry[edge.Block]
	if !c.reached[edge.Block] {
		c.entry[edge.Block], c.reached[edge.Block] = facts, true
		return true
	}
	c.entry[edge.Block] = slices.DeleteFunc(old, func(known fact) bool {
		_, ok := slices.BinarySearchFunc(facts, known, order)
		return !ok
	})
	return len(c.entry[edge.Block]) != len(old)
}
