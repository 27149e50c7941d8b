package engine_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/ssa"
)

// translation is what the front end made of the first function that was optimized.
type translation struct {
	chances [][]float32 // of the successors of each block that has several, or nil for a guess
	inlined []uint32
}

func (tr *translation) record(o *engine.Options) {
	var last translation
	recorded := false
	o.Compiler.Observe = func(pass string, f *ssa.Func) {
		if pass == "promote" && !recorded {
			*tr, recorded = last, true
		}
		if last = (translation{}); pass != "translate" {
			return
		}
		for _, block := range f.Blocks {
			if len(block.Succs) > 1 {
				last.chances = append(last.chances, chances(block.Succs))
			}
		}
		for _, call := range f.Inlined {
			last.inlined = append(last.inlined, call.Func)
		}
	}
}

// chances rounds down to tenths.
func chances(succs []ssa.Edge) (shares []float32) {
	total := float32(0)
	for _, edge := range succs {
		if total += edge.Weight; edge.Weight == 0 {
			return nil
		}
	}
	for _, edge := range succs {
		shares = append(shares, float32(int(10*edge.Weight/total))/10)
	}
	return shares
}

// profiled calls main with 0 to 99, which gets it optimized.
func profiled(t *testing.T, source string, options ...jit.CompileOption) (*jit.Instance, translation) {
	var tr translation
	instance := compile(t, source, append(options, hotAfter(101), tr.record)...).start(t, nil)
	for n := range int32(101) {
		call(instance, "main", n%100)
	}
	return instance, tr
}

func TestCountsWeighEdges(t *testing.T) {
	const source = `(module
	  (func $inlined (param i32) (result i32)
	    (if (result i32) (i32.lt_u (local.get 0) (i32.const 14)) (then (i32.const 1)) (else (i32.const 2))))
	  (func (export "main") (param i32) (result i32)
	    (block (br_if 0 (i32.lt_u (local.get 0) (i32.const 25))) (drop (call $inlined (i32.sub (local.get 0) (i32.const 25)))))
	    (if (i32.eq (local.get 0) (i32.const -1)) (then (br_if 0 (local.get 0))))
	    (block (block (block (br_table 0 1 1 1 2 (i32.and (local.get 0) (i32.const 3))))))
	    (i32.const 0)))`
	_, got := profiled(t, source)
	want := [][]float32{{0.2, 0.7}, {0.1, 0.8}, {0, 0.9}, nil, {0.2, 0.7, 0}}
	order := func(a, b []float32) int { return slices.Compare(a, b) }
	slices.SortFunc(want, order)
	if slices.SortFunc(got.chances, order); !slices.EqualFunc(got.chances, want, slices.Equal) {
		t.Errorf("chances %v, want %v", got.chances, want)
	}
	if _, got := profiled(t, source, without("profile")); slices.ContainsFunc(got.chances, func(c []float32) bool { return c != nil }) {
		t.Errorf("chances without a profile: %v", got.chances)
	}
}

func TestCountsChooseWhatToInline(t *testing.T) {
	leaf := func(additions int) string {
		return "(func (param i32) (result i32) (local.get 0)" + strings.Repeat("(i32.add (local.get 0))", additions) + ")"
	}
	source := "(module" + leaf(60) + leaf(20) + `(func (export "main") (param i32) (result i32)
	  (if (result i32) (i32.ge_s (local.get 0) (i32.const 0)) (then (call 0 (local.get 0))) (else (call 1 (local.get 0))))))`
	if _, got := profiled(t, source); !slices.Equal(got.inlined, []uint32{0}) {
		t.Errorf("inlined %v, want the large function that runs", got.inlined)
	}
	if _, got := profiled(t, source, without("profile")); !slices.Equal(got.inlined, []uint32{1}) {
		t.Errorf("inlined %v without a profile, want the small function", got.inlined)
	}
}

func TestUsualTargetIsInlined(t *testing.T) {
	module := func(index string) string {
		return `(module (table funcref (elem $usual $other $mistyped))
		  (func $usual (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
		  (func $other (param i32) (result i32) (i32.sub (i32.const 0) (local.get 0)))
		  (func $mistyped)
		  (func (export "main") (param i32) (result i32)
		    (call_indirect (param i32) (result i32) (local.get 0) ` + index + ")))"
	}
	instance, got := profiled(t, module("(i32.div_u (local.get 0) (i32.const 100))"))
	if !slices.Equal(got.inlined, []uint32{0}) {
		t.Errorf("inlined %v, want the usual target", got.inlined)
	}
	if usual, other := call(instance, "main", 7), call(instance, "main", 107); usual != 8 || other != -107 {
		t.Errorf("got %d and %d, want 8 and -107", usual, other)
	}
	for n, want := range map[int32]string{200: "type mismatch", 300: "undefined element"} {
		if _, err := instance.Call(t.Context(), "main", jit.I32(n)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("main(%d): %v, want %s", n, err, want)
		}
	}
	if _, got := profiled(t, module("(i32.and (local.get 0) (i32.const 1))")); len(got.inlined) > 0 {
		t.Errorf("inlined %v at a call with two targets", got.inlined)
	}
}
