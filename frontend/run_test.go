//go:build linux && (amd64 || arm64)

package frontend_test

import (
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/spectests"
)

func quick(o *engine.Options)     { o.Compiler.Quick, o.GCStress = true, true }
func optimized(o *engine.Options) { o.GCStress = true }
func plain(o *engine.Options)     { o.Compiler.Disable = []string{"inline", "thread"} }

var tiers = []jit.CompileOption{quick, optimized, plain}

func TestEdges(t *testing.T) {
	for i, tier := range tiers {
		report, err := spectests.Runner{CompileOptions: []jit.CompileOption{tier}}.RunFile(t.Context(), "testdata/edges.wast")
		if err != nil || len(report.Failures) > 0 || report.Skipped > 0 {
			t.Errorf("tier %d: %v: %v %v", i, report, report.Failures, err)
		}
	}
}

func instantiate(t *testing.T, src string, options ...jit.CompileOption) *jit.Instance {
	module, err := jit.Compile(parse(t, "test.wat", src).Bytes, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { module.Close() })
	instance, err := module.Instantiate(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { instance.Close() })
	return instance
}

// Whatever the supply, every tier stops after the same store.
func TestFuelIsTheSameInEveryTier(t *testing.T) {
	const src = `(module (global $steps (mut i32) (i32.const 0))
	  (func $step (param i32) (result i32)
	    (global.set $steps (i32.add (global.get $steps) (i32.const 1)))
	    (if (i32.and (local.get 0) (i32.const 1)) (then (return (i32.const 1))))
	    (i32.const 2))
	  (func (export "steps") (result i32) (global.get $steps))
	  (func (export "run") (local $pc i32) (local $n i32)
	    (loop $next
	      (block (block (br_table 0 1 (local.get $pc)))
	        (local.set $n (i32.add (local.get $n) (call $step (local.get $n))))
	        (local.set $pc (i32.const 1)) (br $next))
	      (if (i32.lt_u (local.get $n) (i32.const 9)) (then (local.set $pc (i32.const 0)) (br $next))))))`
	type outcome struct {
		ranOut bool
		left   uint64
		steps  int32
	}
	var want []outcome
	for i, tier := range tiers {
		instance := instantiate(t, src, tier, jit.WithFuel())
		var got []outcome
		for supply := range uint64(200) {
			setErr := instance.SetFuel(supply)
			_, trap := instance.Call(t.Context(), "run")
			left, getErr := instance.Fuel()
			refillErr := instance.SetFuel(10)
			steps, err := instance.Call(t.Context(), "steps")
			if err := errors.Join(setErr, getErr, refillErr, err); err != nil {
				t.Fatal(err)
			}
			got = append(got, outcome{trap != nil, left, steps[0].I32()})
		}
		if i == 0 {
			want = got
		}
		if !slices.Equal(got, want) || !got[0].ranOut || got[len(got)-1].ranOut {
			t.Errorf("tier %d: got %v, want %v, running out at first only", i, got, want)
		}
	}
}

// A function that differs from a known formula in one place must be left as it is.
func TestMultipliers(t *testing.T) {
	src := string(testkit.ReadFile(t, "testdata/multiply.wat"))
	for _, edit := range [][2]string{
		{"", ""},
		{"i64.lt_u", "i64.le_u"},
		{"i64.gt_u", "i64.lt_u"},
		{"i64.const 0xffffffff", "i64.const 0xfffffffe"},
		{"(local.get $yh)", "(local.get $xh)"},
		{"i64.store offset=8", "i64.store offset=0"},
		{"i64.shr_u (local.get $second)", "i64.shr_s (local.get $second)"},
	} {
		src := strings.ReplaceAll(src, edit[0], edit[1])
		reference, instance := instantiate(t, src, quick), instantiate(t, src, optimized)
		r := rand.New(rand.NewPCG(1, 2))
		for i := range 400 {
			var x [4]uint64
			for n := range x {
				x[n] = [...]uint64{r.Uint64(), r.Uint64(), ^r.Uint64N(3), r.Uint64() << 32, r.Uint64N(3)}[r.IntN(5)]
			}
			name := [...]string{"stepwise", "carries"}[i%2]
			want := multiplyIn(t, reference, name, x)
			if high, low := bits.Mul64(x[0], x[2]); edit[0] == "" && want != [2]uint64{low, high + x[0]*x[3] + x[1]*x[2]} {
				t.Fatalf("%s%#x is %#x, which is not the product", name, x, want)
			}
			if got := multiplyIn(t, instance, name, x); got != want {
				t.Fatalf("with %q, %s%#x is %#x, want %#x", edit[1], name, x, got, want)
			}
		}
	}
}

func multiplyIn(t *testing.T, instance *jit.Instance, name string, x [4]uint64) [2]uint64 {
	args := []jit.Value{jit.I32(0)}
	for _, half := range x {
		args = append(args, jit.I64(int64(half)))
	}
	_, callErr := instance.Call(t.Context(), name, args...)
	memory, err := instance.Memory("memory")
	if err := errors.Join(callErr, err); err != nil {
		t.Fatal(err)
	}
	low, lowErr := memory.ReadUint64(0)
	high, highErr := memory.ReadUint64(8)
	if err := errors.Join(lowErr, highErr); err != nil {
		t.Fatal(err)
	}
	return [2]uint64{low, high}
}
