package jit_test

import (
	"context"
	"errors"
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
	_, err := must(jit.Export0[jit.Void](instance, name))(ctx)
	return err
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
