package jit_test

import (
	"context"
	"testing"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
)

// Late in a streak, a typed call goes straight into the guest, and Go takes it over only
// if the guest leaves. These are the ways to leave that reservation_test.go does not take.

const leaver = `(module (import "env" "other" (func $other (param i32) (result i32)))
	(type $node (struct (field i32) (field (ref null $node))))
	(memory 1) (tag $thrown (param i32))
	(func (export "count") (result i32) (i32.const 0))
	(func (export "unsigned") (param i32) (result i64) (i64.extend_i32_u (local.get 0)))
	(func (export "load") (param i32) (result i32) (i32.load (local.get 0)))
	(func (export "throw") (param i32) (result i32) (throw $thrown (local.get 0)))
	(func (export "tail") (param i32) (result i32) (return_call $other (local.get 0)))
	(func $depth (export "depth") (param i32) (result i32)
		(if (result i32) (local.get 0)
			(then (i32.rotl (call $depth (i32.sub (local.get 0) (i32.const 1))) (i32.const 1))) (else (i32.const 1))))
	(func (export "list") (param $n i32) (result i32) (local $list (ref null $node))
		(loop (local.set $list (struct.new $node (local.get $n) (local.get $list)))
			(br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
		(loop (local.set $n (i32.add (local.get $n) (struct.get $node 0 (local.get $list))))
			(br_if 0 (i32.eqz (ref.is_null (local.tee $list (struct.get $node 1 (local.get $list)))))))
		(local.get $n)))`

const grower = `(module (memory 1) (func (export "other") (param i32) (result i32) (memory.grow (local.get 0))))`

// streakExport returns a function whose next call is part of the instance's streak.
func streakExport[R jit.Result](instance *jit.Instance, name string) func(context.Context, int32) (R, error) {
	fn := must(jit.Export1[int32, R](instance, name))
	fn(ended(), 0)
	return fn
}

func TestAStreakSurvivesEveryWayToLeave(t *testing.T) {
	for name, option := range map[string]jit.CompileOption{
		"optimized": jit.WithTier(jit.TierOptimized),
		"tiering":   func(o *engine.Options) { o.Tier, o.HotAfter, o.GCStress = jit.TierAuto, 20, true },
		"portable":  func(o *engine.Options) { o.Compiler.Portable = true },
	} {
		t.Run(name, func(t *testing.T) {
			ctx, other := t.Context(), start(t, compile(t, grower, option), nil)
			instance := start(t, compile(t, leaver, option), jit.Imports{"env": other.Exports()})
			keepCalling(t, instance)
			want := func(name string, arg, want int32) {
				t.Helper()
				if got, err := streakExport[int32](instance, name)(ctx, arg); got != want || err != nil {
					t.Errorf("%s(%d) = %d, %v; want %d", name, arg, got, err, want)
				}
			}
			fail := func(name string, arg int32) error {
				_, err := streakExport[int32](instance, name)(ctx, arg)
				return err
			}
			for round := range int32(3) {
				if got := must(streakExport[int64](instance, "unsigned")(ctx, -2)); got != 1<<32-2 {
					t.Errorf("-2 arrived as %#x", got)
				}
				wantTrap(t, fail("load", -1), jit.TrapMemoryBounds)
				want("depth", 35, 8)
				wantTrap(t, fail("depth", -1), jit.TrapStackOverflow)
				want("list", 100, 5050)
				wantError[*jit.Exception](t, fail("throw", 7))
				want("tail", 1, 1+round)
				want("load", 0, 0)
			}
		})
	}
}

func TestAStreakUsesFuel(t *testing.T) {
	instance := start(t, compile(t, leaver, jit.WithFuel()), jit.Imports{"env": run(t, grower, nil).Exports()})
	must(0, instance.SetFuel(100_000))
	keepCalling(t, instance)
	_, err := streakExport[int32](instance, "list")(t.Context(), 100_000)
	wantTrap(t, err, jit.TrapOutOfFuel)
}

func TestLinkingEndsAStreak(t *testing.T) {
	const importer = `(module (import "env" "count" (func (result i32))))`
	const recursive = `(module (import "env" "host" (func $host))
		(func (export "count") (result i32) (i32.const 0))
		(func (export "host") (call $host))
		(func $depth (export "depth") (param i32) (result i32)
			(if (result i32) (local.get 0)
				(then (i32.rotl (call $depth (i32.sub (local.get 0) (i32.const 1))) (i32.const 1))) (else (i32.const 1)))))`
	for _, duringACall := range []bool{false, true} {
		var instance *jit.Instance
		link := func(*jit.Caller) error {
			run(t, importer, instance.Exports(), jit.WithLimits(jit.Limits{Stack: 64 << 10}))
			return nil
		}
		instance = run(t, recursive, jit.Namespace{"host": action(link)})
		keepCalling(t, instance)
		depth := streakExport[int32](instance, "depth")
		must(depth(t.Context(), 100_000))
		if duringACall {
			must(0, typedFailure(t.Context(), instance, "host"))
		} else {
			must(0, link(nil))
		}
		// The group now has the smaller stack.
		_, err := depth(t.Context(), 100_000)
		wantTrap(t, err, jit.TrapStackOverflow)
	}
}
