package jit_test

import (
	"testing"

	"github.com/wrun-project/wrun/jit"
)

// Optimized code keeps fuel in a register, and must notice all that changes it meanwhile.
func TestFuelSpentElsewhereIsNotLost(t *testing.T) {
	const source = `(module (import "env" "tax" (func $tax)) (tag $e) (memory 1)
		(func $recurse (param i32) (if (local.get 0) (then (call $recurse (i32.sub (local.get 0) (i32.const 1))))))
		(func $fail (call $recurse (i32.const 3)) (throw $e))
		(func (export "main") (param $n i32)
			(loop $next
				(block $done (block $0 (block $1 (block $2 (block $3
					(br_table $0 $1 $2 $3 $done (i32.and (local.get $n) (i32.const 15))))
					(try_table (catch $e $done) (call $fail)))
					(drop (memory.grow (i32.const 0))) (br $done))
					(call $tax) (br $done))
					(call $recurse (i32.const 20)))
				(br_if $next (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))))`
	const supply, tax, steps = 1 << 30, 1_000_000, 64
	imports := jit.Imports{"env": {"tax": action(func(c *jit.Caller) error {
		return c.Instance().SetFuel(must(c.Instance().Fuel()) - tax)
	})}}
	spent := func(tier jit.Tier) uint64 {
		instance := start(t, compile(t, source, jit.WithFuel(), jit.WithTier(tier)), imports, jit.WithLimits(jit.Limits{Fuel: supply}))
		call(t, instance, "main", jit.I32(steps))
		return supply - must(instance.Fuel())
	}
	if quick, optimized := spent(jit.TierQuick), spent(jit.TierOptimized); quick != optimized || quick/tax != steps/16 {
		t.Errorf("quick code spent %d and optimized code %d, want the same, a little over %d", quick, optimized, steps/16*tax)
	}
}
