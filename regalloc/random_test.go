package regalloc

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// tiny has so few registers that every function spills.
var tiny = mir.Machine{Allocatable: 0x7f | 0x7f<<mir.FirstVector, Clobbers: []mir.RegSet{0, mir.SetOf(0, 1, mir.FirstVector)}}

var types = []ssa.Type{ssa.I32, ssa.I32, ssa.I32, ssa.Ref, ssa.F64, ssa.V128}

// builder makes a function with any shape of graph, irreducible ones too.
type builder struct {
	*rand.Rand
	graph     ssa.Func
	f         mir.Func
	constants []mir.VReg
	visible   [][]mir.VReg // at the end of each block
}

func randomFunc(seed uint64) *mir.Func {
	b := &builder{Rand: rand.New(rand.NewPCG(seed, 1))}
	b.buildGraph(2 + b.IntN(24))
	f := &b.f
	f.Reset(&b.graph)
	f.Blocks, b.visible = make([]mir.Block, len(b.graph.Blocks)), make([][]mir.VReg, len(b.graph.Blocks))
	for i, t := range types {
		f.Values = append(f.Values, mir.Value{Type: t, Remake: true, Costly: i%2 == 0})
		if b.constants = append(b.constants, mir.VReg(i+1)); t == ssa.Ref {
			f.Null = mir.VReg(i + 1)
		}
	}
	for _, id := range b.graph.Flow.Order {
		b.fill(id)
	}
	for _, id := range b.graph.Flow.Order {
		for _, phi := range f.PhisOf(id) {
			for i, pred := range b.graph.Blocks[id].Preds {
				candidates := slices.DeleteFunc(slices.Clone(b.visible[pred.Block]), func(v mir.VReg) bool { return f.Values[v].Type != f.Values[phi.V].Type })
				f.PhiArgs[phi.Args+uint32(i)] = b.choose(candidates)
			}
		}
	}
	return f
}

func (b *builder) buildGraph(n int) {
	g := &b.graph
	g.Reset()
	for range n {
		g.NewBlock()
	}
	g.Emit(ssa.BlockID(n), ssa.Inst{Op: ssa.Return})
	for i := range n {
		from := ssa.BlockID(i)
		g.Jump(from, from+1)
		if to := ssa.BlockID(1 + b.IntN(n)); to != from+1 && b.IntN(3) > 0 {
			g.AddEdge(from, to)
			for succ := range uint32(2) {
				g.Blocks[from].Succs[succ].Weight = float32(int(1) << b.IntN(8))
				g.SplitEdge(from, succ)
			}
		}
	}
	g.Analyze()
}

// choose favours recent values.
func (b *builder) choose(values []mir.VReg) mir.VReg {
	return values[max(b.IntN(len(values)), b.IntN(len(values)))]
}

func (b *builder) newValue() mir.VReg {
	b.f.Values = append(b.f.Values, mir.Value{Type: types[b.IntN(len(types))]})
	return mir.VReg(len(b.f.Values) - 1)
}

func (b *builder) fill(id ssa.BlockID) {
	f, visible := &b.f, slices.Clone(b.constants)
	if id != 0 {
		visible = slices.Clone(b.visible[b.graph.Flow.Nodes[id].Idom])
	}
	block := mir.Block{First: uint32(len(f.Insts)), FirstPhi: uint32(len(f.Phis))}
	if preds := len(b.graph.Blocks[id].Preds); preds > 1 {
		for range b.IntN(10) {
			f.Phis = append(f.Phis, mir.Phi{V: b.newValue(), Args: uint32(len(f.PhiArgs))})
			f.PhiArgs = append(f.PhiArgs, make([]mir.VReg, preds)...)
			visible = append(visible, f.Phis[len(f.Phis)-1].V)
		}
	}
	for range b.IntN(8) {
		visible = b.addInst(visible)
	}
	f.Insts = append(f.Insts, mir.Inst{Op: mir.Op(ssa.Jump)})
	block.End, block.EndPhi = uint32(len(f.Insts)), uint32(len(f.Phis))
	f.Blocks[id], b.visible[id] = block, visible
}

func (b *builder) addInst(visible []mir.VReg) []mir.VReg {
	f := &b.f
	in := mir.Inst{Op: mir.FirstForm, First: uint32(len(f.Operands)), Count: 3}
	result := b.newValue()
	operands := []mir.Operand{
		{V: result, Role: mir.Def + mir.Role(b.IntN(2)), Reg: mir.NoReg},
		{V: b.choose(visible), Role: mir.Role(b.IntN(2)), Reg: mir.NoReg, MayFold: b.IntN(2) == 0},
		{V: b.choose(visible), Role: mir.Role(b.IntN(2)), Reg: mir.NoReg, MayFold: b.IntN(2) == 0},
	}
	require := func(k int, r mir.Reg) {
		if f.Values[operands[k].V].Type.InVectorRegister() {
			r += mir.FirstVector
		}
		operands[k] = mir.Operand{V: operands[k].V, Role: operands[k].Role &^ 1, Reg: r}
	}
	switch b.IntN(8) {
	case 0:
		in.Flags = mir.Calls
		require(0, 0)
		require(1, 1)
		require(2, 0)
	case 1:
		in.Flags, in.Clobbers = mir.Constrained, uint8(b.IntN(2))
		require(b.IntN(3), mir.Reg(b.IntN(3)))
	case 2, 3:
		in.Flags = mir.Tied | mir.Commutes
	}
	f.Insts, f.Operands = append(f.Insts, in), append(f.Operands, operands...)
	return append(visible, result)
}

func TestRandomFunctions(t *testing.T) {
	var a Allocator
	switches := []mechanism.Set{mechanism.SpillSlots, mechanism.SpillPlacement, mechanism.SpillRedundant, mechanism.SpillFold}
	for seed := range uint64(800) {
		for _, options := range []Options{{}, {overBudget: true}, {Off: switches[seed%4]}} {
			options.Machine = &tiny
			if err := a.RunChecked(randomFunc(seed), options); err != nil {
				t.Fatalf("seed %d, %+v: %v", seed, options, err)
			}
		}
	}
}

// manyReferences holds n references and n numbers across n calls, and then passes each to one.
func manyReferences(n int) *mir.Func {
	b := &builder{Rand: rand.New(rand.NewPCG(1, 1))}
	b.buildGraph(0)
	f := &b.f
	f.Reset(&b.graph)
	f.Null, f.Values = 1, append(f.Values, mir.Value{Type: ssa.Ref, Remake: true})
	call := func(op mir.Operand) {
		f.Insts = append(f.Insts, mir.Inst{Op: mir.FirstForm, Flags: mir.Calls, First: uint32(len(f.Operands)), Count: 1})
		f.Operands = append(f.Operands, op)
	}
	for range 2 { // the second round could use the slots of the first
		first := len(f.Values)
		for i := range 2 * n {
			f.Values = append(f.Values, mir.Value{Type: []ssa.Type{ssa.Ref, ssa.I64}[i%2]})
			call(mir.Operand{V: mir.VReg(first + i), Role: mir.Def})
		}
		for i := range 2 * n {
			call(mir.Operand{V: mir.VReg(first + i)})
		}
	}
	f.Insts = append(f.Insts, mir.Inst{Op: mir.Op(ssa.Return)})
	f.Blocks = []mir.Block{{End: uint32(len(f.Insts))}}
	return f
}

func TestManyReferencesShareOneStackMap(t *testing.T) {
	const n = 150
	var a Allocator
	f := manyReferences(n)
	if err := a.RunChecked(f, Options{Machine: &tiny}); err != nil || len(f.RefSlots) > 2*n {
		t.Errorf("the maps have %d entries: %v", len(f.RefSlots), err)
	}
}

// Every reload and remade constant is needed, and so is every stack map.
func TestCheckerRejectsDamage(t *testing.T) {
	damages := map[string]func(*mir.Func){
		"no stores": func(f *mir.Func) { dropEdits(f, func(e mir.Edit) bool { return !e.To.IsReg() }) },
		"no loads":  func(f *mir.Func) { dropEdits(f, func(e mir.Edit) bool { return !e.From.IsReg() }) },
		"no moves":  func(f *mir.Func) { dropEdits(f, func(e mir.Edit) bool { return e.To.IsReg() && e.From.IsReg() }) },
		"no maps":   func(f *mir.Func) { f.StackMaps = nil },
		"one slot": func(f *mir.Func) {
			for i := range f.Edits {
				f.Edits[i].To, f.Edits[i].From = min(f.Edits[i].To, mir.Slot(0)), min(f.Edits[i].From, mir.Slot(0))
			}
		},
	}
	const seeds = 100
	for name, damage := range damages {
		caught := 0
		for seed := range uint64(seeds) {
			var a Allocator
			f := randomFunc(seed)
			wanted := slices.Clone(f.Operands)
			a.Run(f, Options{Machine: &tiny})
			if damage(f); a.check(wanted) != nil {
				caught++
			}
		}
		// A small function may have nothing to damage.
		if caught < seeds*6/10 {
			t.Errorf("%s: caught in %d of %d functions", name, caught, seeds)
		}
	}
}

func dropEdits(f *mir.Func, drop func(mir.Edit) bool) {
	for i, edit := range f.Edits {
		if drop(edit) {
			f.Edits[i].V = 0
		}
	}
}
