package egraph_test

import (
	"testing"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

func TestExplicitBoundsChecks(t *testing.T) {
	const load, load8 = "(drop (i32.load (local.get 0)))", "(drop (i32.load offset=8 (local.get 0)))"
	const store = "(i32.store (local.get 0) (local.get 1))"
	for _, c := range []struct {
		name, body string
		left       int
	}{
		{"covered", load8 + store, 1},
		{"covered across growth", load8 + "(drop (memory.grow (local.get 1)))" + load, 1},
		{"widened over a load", load + load8, 1},
		{"within the minimum", "(drop (i32.load (i32.and (local.get 0) (i32.const 0xfffc))))", 0},
		{"one byte past the minimum", "(drop (i32.load offset=1 (i32.and (local.get 0) (i32.const 0xfffc))))", 1},
		{"a store comes first", store + load8, 2},
		{"another trap comes first", load + "(drop (i32.div_u (local.get 0) (local.get 1)))" + load8, 2},
		{"only on one path", "(if (local.get 1) (then" + load8 + "))" + load, 2},
		{"not always reached", load + "(if (local.get 1) (then" + load8 + "))", 2},
		{"a sum that may wrap", load8 + "(drop (i32.load8_u (i32.add (local.get 0) (i32.const -1))))", 2},
		{"another memory, in a second round", "(drop (struct.get 0 0 (struct.new_default 0))) (global.set 0 (i32.load 1 (i32.const 70000))) (drop (i32.load (i32.const 70000)))", 2},
		{"another memory", load8 + "(drop (i32.load 1 (local.get 0)))", 2},
	} {
		if left := checksLeft(t, c.body); left != c.left {
			t.Errorf("%s: %d checks are left, want %d", c.name, left, c.left)
		}
	}
}

func checksLeft(t *testing.T, body string) (left int) {
	binary, _, err := text.Compile("bounds.wat", []byte("(module (type (struct (field i32))) (memory 1) (memory 1) (global (mut i32) (i32.const 0)) (func (param i32 i32)"+body+"))"))
	if err != nil {
		t.Fatal(err)
	}
	module, err := wasm.Decode(binary, wasm.AllFeatures)
	if err != nil {
		t.Fatal(err)
	}
	count := func(_ string, f *ssa.Func) {
		left = 0
		for _, block := range f.Blocks {
			for _, v := range block.Insts {
				if in := &f.Insts[v]; in.Op == ssa.TrapIf && in.Trap == abi.TrapMemoryBounds {
					left++
				}
			}
		}
	}
	c, err := compiler.New(module, abi.NewLayout(module), compiler.Options{Portable: true, Verify: true, Observe: count})
	if err == nil {
		_, err = c.Function(0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return left
}
