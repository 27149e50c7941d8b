package jit_test

import (
	"strings"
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

func TestFuelGrowsWithLength(t *testing.T) {
	const length, supply = 1280, 1 << 20
	prelude := `(memory 1) (table $t 2000 funcref) (func $f)
		(type $bytes (array (mut i8))) (type $vectors (array (mut v128))) (type $funcs (array (mut funcref)))
		(global $bytes (ref $bytes) (array.new_default $bytes (i32.const 2000)))
		(global $funcs (ref $funcs) (array.new_default $funcs (i32.const 2000)))
		(data $d "` + strings.Repeat("x", length) + `") (elem $e func ` + strings.Repeat("$f ", length) + `)`
	expand := strings.NewReplacer("0", "(i32.const 0)", "N", "(local.get $n)", "BYTES", "(global.get $bytes)", "FUNCS", "(global.get $funcs)")
	for instruction, want := range map[string]uint64{
		"(memory.fill 0 0 N)":                          length / 64,
		"(memory.copy 0 0 N)":                          length / 64,
		"(memory.init $d 0 0 N)":                       length / 64,
		"(table.fill $t 0 (ref.func $f) N)":            length / 8,
		"(table.copy $t $t 0 0 N)":                     length / 8,
		"(table.init $t $e 0 0 N)":                     length / 8,
		"(drop (array.new $funcs (ref.func $f) N))":    length / 8,
		"(drop (array.new_default $vectors N))":        length / 4,
		"(drop (array.new_data $bytes $d 0 N))":        length / 64,
		"(drop (array.new_elem $funcs $e 0 N))":        length / 8,
		"(array.fill $funcs FUNCS 0 (ref.func $f) N)":  length / 8,
		"(array.copy $bytes $bytes BYTES 0 BYTES 0 N)": length / 64,
		"(array.init_data $bytes $d BYTES 0 0 N)":      length / 64,
		"(array.init_elem $funcs $e FUNCS 0 0 N)":      length / 8,
	} {
		source := prelude + `(func $run (export "run") (param $n i32) ` + expand.Replace(instruction) + `)`
		for _, tier := range []jit.Tier{jit.TierAuto, jit.TierQuick, jit.TierOptimized, jit.TierInterpreter} {
			instance := start(t, compile(t, source, jit.WithFuel(), jit.WithTier(tier)), nil)
			spent := func(n int32) uint64 {
				must(0, instance.SetFuel(supply))
				call(t, instance, "run", jit.I32(n))
				return supply - must(instance.Fuel())
			}
			if got := spent(length) - spent(0); got != want {
				t.Errorf("%v: the length in %s cost %d, want %d", tier, instruction, got, want)
			}
		}
	}
}

func TestFuelRunsOutAfterOneBulkInstruction(t *testing.T) {
	module := compile(t, `(module (memory 1)
		(func (export "fill") (param i32)
			(memory.fill (i32.const 0) (i32.const 1) (local.get 0))
			(memory.fill (i32.const 0) (i32.const 2) (local.get 0)))
		(func (export "first") (result i32) (i32.load8_u (i32.const 0))))`, jit.WithFuel())
	instance := start(t, module, nil, jit.WithLimits(jit.Limits{Fuel: 100}))
	wantTrap(t, failure(t.Context(), instance, "fill", jit.I32(-1)), jit.TrapMemoryBounds)
	if left := must(instance.Fuel()); left != 100 {
		t.Errorf("a fill out of bounds left %d fuel, want 100", left)
	}
	wantTrap(t, failure(t.Context(), instance, "fill", jit.I32(65536)), jit.TrapOutOfFuel)
	must(0, instance.SetFuel(100))
	if got := call(t, instance, "first"); got[0].I32() != 1 {
		t.Errorf("the memory holds %v, want the first fill's 1", got)
	}
}
