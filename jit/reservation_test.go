package jit_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wrun-project/wrun/jit"
)

// A goroutine that keeps calling one instance takes a shorter path. These tests repeat
// the guarantees of every call on that path.

const tally = `(module (import "env" "host" (func $host))
	(global $calls (mut i32) (i32.const 0))
	(func (export "count") (result i32)
		(global.set $calls (i32.add (global.get $calls) (i32.const 1))) (global.get $calls))
	(func (export "host") (call $host))
	(func (export "trap") unreachable)
	(func (export "spin") (loop (br 0))))`

// keepCalling pauses once, since the first long streak only starts the kernel's preparations.
func keepCalling(t *testing.T, instance *jit.Instance) {
	count := must(jit.Export0[int32](instance, "count"))
	for i := range 3000 {
		if must(count(t.Context())); i == 1500 {
			time.Sleep(30 * time.Millisecond)
		}
	}
}

func typedFailure(ctx context.Context, instance *jit.Instance, name string) error {
	fn := must(jit.Export0[jit.Void](instance, name))
	fn(ended()) // a function learns of the streak at its first call
	_, err := fn(ctx)
	return err
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// Each export does something that leaves for Go, or nothing, and then weighs its arguments.
const weigher = `(module (import "env" "host" (func $host)) (memory 1) (tag $thrown)
	(func (export "count") (result i32) (i32.const 0))
	(func $weigh (param i32 i64 i32 i64 i32 i64) (result i64)
		(i64.add (i64.extend_i32_u (local.get 0)) (i64.shl (local.get 1) (i64.const 8)))
		(i64.add (i64.shl (i64.extend_i32_u (local.get 2)) (i64.const 16))) (i64.add (i64.shl (local.get 3) (i64.const 24)))
		(i64.add (i64.shl (i64.extend_i32_u (local.get 4)) (i64.const 32))) (i64.add (i64.shl (local.get 5) (i64.const 40))))
	(func $entry (export "weigh") (param i32 i64 i32 i64 i32 i64) (result i64) (local $n i32)
		%s
		(call $weigh (local.get 0) (local.get 1) (local.get 2) (local.get 3) (local.get 4) (local.get 5)))
	(func (export "mixed") (param f32 i64 i32 f64 i32 f64) (result f64)
		(f64.convert_i64_s (call $entry (i32.trunc_f32_s (local.get 0)) (local.get 1) (local.get 2)
			(i64.trunc_f64_s (local.get 3)) (local.get 4) (i64.trunc_f64_s (local.get 5))))))`

func TestAStreakKeepsArgumentsAndResults(t *testing.T) {
	for name, detour := range map[string]string{
		"plain": ``,
		"host":  `(call $host)`,
		"grow":  `(drop (memory.grow (i32.const 1)))`,
		"catch": `(block $caught (try_table (catch_all $caught) (throw $thrown)))`,
		"long":  `(loop (br_if 0 (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 40_000_000))))`,
	} {
		t.Run(name, func(t *testing.T) {
			instance := run(t, fmt.Sprintf(weigher, detour), jit.Namespace{"host": action(func(*jit.Caller) error { runtime.GC(); return nil })})
			keepCalling(t, instance)
			weigh := must(jit.Export6[int32, int64, int32, int64, int32, int64, int64](instance, "weigh"))
			mixed := must(jit.Export6[float32, int64, int32, float64, int32, float64, float64](instance, "mixed"))
			for round := range 4 {
				if got := must(mixed(t.Context(), 1, 2, 3, 4, 5, 6)); got != 0x060504030201 {
					t.Fatalf("call %d with floats returned %v", round, got)
				}
				if got := must(weigh(t.Context(), 1, 2, 3, 4, 5, 6)); got != 0x060504030201 {
					t.Fatalf("call %d returned %#x", round, got)
				}
			}
		})
	}
}

func TestAStreakOfCallsKeepsEveryGuarantee(t *testing.T) {
	var inHost func(*jit.Caller) error
	instance := run(t, tally, jit.Namespace{"host": action(func(c *jit.Caller) error { return inHost(c) })})
	ctx, cancel := context.WithCancel(t.Context())

	keepCalling(t, instance)
	wantTrap(t, typedFailure(ctx, instance, "trap"), jit.TrapUnreachable)

	inHost = func(c *jit.Caller) error { return typedFailure(c.Context(), c.Instance(), "trap") }
	wantTrap(t, typedFailure(ctx, instance, "host"), jit.TrapUnreachable)

	inHost = func(*jit.Caller) error { panic("in the host") }
	func() {
		defer func() { _ = recover() }()
		t.Errorf("the panic became %v", typedFailure(ctx, instance, "host"))
	}()

	time.AfterFunc(time.Millisecond, cancel)
	wantIs(t, typedFailure(ctx, instance, "spin"), context.Canceled)
	wantIs(t, typedFailure(ctx, instance, "trap"), context.Canceled)

	keepCalling(t, instance)
	inHost = func(*jit.Caller) error {
		other := make(chan error)
		go func() { other <- typedFailure(t.Context(), instance, "trap") }()
		return <-other
	}
	wantIs(t, typedFailure(t.Context(), instance, "host"), jit.ErrBusy)

	keepCalling(t, instance)
	time.AfterFunc(time.Millisecond, func() { instance.Close() })
	wantIs(t, typedFailure(t.Context(), instance, "spin"), jit.ErrClosed)
	wantIs(t, typedFailure(t.Context(), instance, "trap"), jit.ErrClosed)
}

func TestStreaksNeverOverlap(t *testing.T) {
	module, env := compile(t, tally), jit.Imports{"env": {"host": action(func(*jit.Caller) error { return nil })}}
	keepCalling(t, start(t, module, env))
	for range 30 {
		var cleanups atomic.Int32
		instance := start(t, module, env, jit.WithCleanup(func() { cleanups.Add(1) }))
		count := must(jit.Export0[int32](instance, "count"))
		var calls, highest [2]int32
		attempt := func(who int) error {
			n, err := count(t.Context())
			if err == nil {
				calls[who], highest[who] = calls[who]+1, n
			}
			return err
		}
		var intruder sync.WaitGroup
		intruder.Go(func() {
			for range 20 {
				time.Sleep(50 * time.Microsecond)
				_ = attempt(1)
			}
			instance.Close()
		})
		for !errors.Is(attempt(0), jit.ErrClosed) {
		}
		intruder.Wait()
		if total := calls[0] + calls[1]; total != max(highest[0], highest[1]) || cleanups.Load() != 1 {
			t.Fatalf("%d calls counted to %v, with %d cleanups", total, highest, cleanups.Load())
		}
	}
}
