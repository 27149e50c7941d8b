package ssa

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// addAccesses fills the blocks with reads and writes of variables. Stores show values.
func addAccesses(f *Func, r *rand.Rand) {
	f.Vars = slices.Repeat([]Type{I32}, 1+r.IntN(4))
	for b := range BlockID(len(f.Blocks)) {
		block := &f.Blocks[b]
		last, x := block.Last(), f.Const(I32, r.Uint64N(3))
		block.Insts = block.Insts[:len(block.Insts)-1]
		for range r.IntN(7) {
			switch variable := r.Uint64N(uint64(len(f.Vars))); r.IntN(6) {
			case 0, 1:
				x = f.Emit(b, Inst{Op: GetVar, Type: I32, Imm: variable})
			case 2, 3:
				f.Emit(b, Inst{Op: SetVar, Args: [3]Value{x}, Imm: variable})
			case 4:
				x = f.Emit(b, Inst{Op: Add, Type: I32, Args: [3]Value{x, f.Const(I32, r.Uint64())}})
			default:
				f.Emit(b, Inst{Op: Store, Args: [3]Value{TheContext, 0, x}})
			}
		}
		f.Place(b, last)
	}
}

// walkStores follows a random path, and returns the values stored on it.
func walkStores(f *Func, seed uint64) (stored []uint64) {
	r, values, vars := rand.New(rand.NewPCG(seed, 1)), make([]uint64, len(f.Insts)), make([]uint64, len(f.Vars))
	for v, in := range f.Insts {
		values[v] = in.Imm
	}
	for step, edge := 0, (Edge{}); step < 60; step++ {
		block, before := &f.Blocks[edge.Block], slices.Clone(values)
		for _, phi := range block.Phis {
			values[phi] = before[f.Args(phi)[edge.Index]]
		}
		for _, v := range block.Insts {
			switch in := &f.Insts[v]; in.Op {
			case GetVar:
				values[v] = vars[in.Imm]
			case SetVar:
				vars[in.Imm] = values[in.Args[0]]
			case Add:
				values[v] = values[in.Args[0]] + values[in.Args[1]]
			case Store:
				stored = append(stored, values[in.Args[2]])
			}
		}
		if len(block.Succs) == 0 {
			break
		}
		edge = block.Succs[r.IntN(len(block.Succs))]
	}
	return stored
}

// needlessPhi returns a phi that is trivial or that only itself uses, or zero.
func needlessPhi(f *Func) Value {
	used := map[Value]bool{}
	var phis []Value
	for _, b := range f.Flow.Order {
		phis = append(phis, f.Blocks[b].Phis...)
		for _, v := range slices.Concat(f.Blocks[b].Phis, f.Blocks[b].Insts) {
			for _, arg := range f.Args(v) {
				used[arg] = used[arg] || arg != v
			}
		}
	}
	for _, phi := range phis {
		if !used[phi] || soleOperand(f, phi) != 0 {
			return phi
		}
	}
	return 0
}

func TestPromotePreservesValues(t *testing.T) {
	var p Promoter
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		f := arbitraryGraph(r)
		addAccesses(f, r)
		before, want := f.String(), [][]uint64{walkStores(f, 0), walkStores(f, 1), walkStores(f, 2)}
		p.Run(f)
		if err := f.Verify(); err != nil || len(f.Vars) > 0 || needlessPhi(f) != 0 {
			t.Fatalf("seed %d: %v, or variables or needless phis remain:\n%s\n%v", seed, err, before, f)
		}
		for path := range want {
			if got := walkStores(f, uint64(path)); !slices.Equal(got, want[path]) {
				t.Fatalf("seed %d: stored %v, want %v:\n%s\n%v", seed, got, want[path], before, f)
			}
		}
	}
}

// Every variable here needs a phi in every block, which is quadratic.
func TestPromoteLeavesVariablesPastItsBudget(t *testing.T) {
	const n = 1000
	f := new(Func)
	f.Reset()
	f.Vars = slices.Repeat([]Type{I32}, n)
	condition, first, last := f.Emit(0, Inst{Op: Param, Type: I32}), f.NewBlock(), BlockID(0)
	f.Jump(0, first)
	for b := first; b <= n; b++ {
		last = f.NewBlock()
		f.Emit(b, Inst{Op: Branch, Args: [3]Value{condition}})
		f.AddEdge(b, last)
		f.AddEdge(b, max(b-1, first))
	}
	for variable := range uint64(n) {
		x := f.Emit(last, Inst{Op: GetVar, Type: I32, Imm: variable})
		f.Emit(last, Inst{Op: SetVar, Args: [3]Value{f.Emit(last, Inst{Op: Add, Type: I32, Args: [3]Value{x, x}})}, Imm: variable})
	}
	f.Jump(last, last-1)
	size := len(f.Insts)
	new(Promoter).Run(f)
	if err := f.Verify(); err != nil || len(f.Vars) == 0 || len(f.Vars) == n || len(f.Insts) > 20*size {
		t.Errorf("%d of %d variables stay, and %d instructions became %d: %v", len(f.Vars), n, size, len(f.Insts), err)
	}
}
