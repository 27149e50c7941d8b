package arm64_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/spectests"
)

// hugeScript has a function whose branches, constants, table and traps are out of short
// range, and one whose frame is beyond the offsets of loads and of SUB.
func hugeScript() string {
	const steps, locals = 45_000, 5000
	var filler, frame strings.Builder
	for i := range steps {
		fmt.Fprintf(&filler, "(i32.store offset=%d (local.get 1) (i32.const %d))\n", 0x1001+4*i, 0x10001+i)
	}
	for i := range locals {
		fmt.Fprintf(&frame, "(local.set %d (i32x4.splat (i32.load offset=%d (i32.const 0x1001))))\n", i, 4*i)
	}
	frame.WriteString("(drop (memory.grow (i32.const 0))) (v128.const i64x2 0 0)")
	for i := range locals {
		fmt.Fprintf(&frame, "(i32x4.add (local.get %d))\n", i)
	}
	return fmt.Sprintf(`(module (memory 3)
	  (func (export "far") (param i32 i32 f64) (result f64 v128)
	    (f64.mul (local.get 2) (f64.const 0.1))
	    (v128.const i32x4 1 2 3 4)
	    (drop (i32.div_s (i32.div_u (i32.const 7) (local.get 1)) (local.get 0)))
	    (block $end (block $fill
	      (br_if $end (i32.and (local.get 0) (i32.const 64)))
	      (br_table $end $end $fill $end $fill $end (local.get 0)))
	      %s))
	  (func (export "frame") (result i32) (local %s) %s (i32x4.extract_lane 3)))
	(assert_return (invoke "far" (i32.const 64) (i32.const 4) (f64.const 2)) (f64.const 0.2) (v128.const i32x4 1 2 3 4))
	(assert_return (invoke "far" (i32.const 3) (i32.const 4) (f64.const 2)) (f64.const 0.2) (v128.const i32x4 1 2 3 4))
	(assert_trap (invoke "far" (i32.const 2) (i32.const 0) (f64.const 2)) "integer divide by zero")
	(assert_return (invoke "frame") (i32.const 0))
	(assert_return (invoke "far" (i32.const 2) (i32.const 4) (f64.const 2)) (f64.const 0.2) (v128.const i32x4 1 2 3 4))
	(assert_return (invoke "frame") (i32.const %d))`,
		&filler, strings.Repeat("v128 ", locals), &frame, (locals-1)*0x10001+(locals-1)*(locals-2)/2)
}

// This runs the host's back end, which need not be this one.
func TestHugeFunctions(t *testing.T) {
	script := []byte(hugeScript())
	for _, tier := range []jit.Tier{jit.TierQuick, jit.TierOptimized} {
		report, err := spectests.Runner{CompileOptions: []jit.CompileOption{jit.WithTier(tier)}}.Run(t.Context(), "huge.wast", script)
		if err != nil || len(report.Failures) > 0 || report.Passed == 0 {
			t.Errorf("%v: %v: %v %v", tier, report, report.Failures, err)
		}
	}
}
