package jit_test

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/wrun-project/wrun/jit"
)

var endless = map[string]string{
	"loop":      `(func (export "run") (loop (br 0)))`,
	"recursion": `(func $f (param i32) (if (local.get 0) (then (call $f (i32.sub (local.get 0) (i32.const 1))) (call $f (i32.sub (local.get 0) (i32.const 1)))))) (func (export "run") (call $f (i32.const 100)))`,
	"tail call": `(func $f (export "run") (return_call $f))`,
	"fill":      `(memory 1024) (func (export "run") (loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x4000000)) (br 0)))`,
	"host":      `(import "env" "nap" (func $nap)) (func (export "run") (loop (call $nap) (br 0)))`,
	"wait":      `(memory 1 1 shared) (func (export "run") (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1))))`,
}

func runEndless(t *testing.T, body string) *jit.Instance {
	return run(t, "(module "+body+")", jit.Namespace{"nap": action(func(*jit.Caller) error { time.Sleep(time.Millisecond); return nil })})
}

func TestContextStopsEveryCall(t *testing.T) {
	if os.Getenv("WRUN_TEST_IGNORE_SIGNALS") != "" {
		compile(t, "(module)")
		signal.Ignore()
	}
	for name, body := range endless {
		t.Run(name, func(t *testing.T) {
			instance := runEndless(t, body)
			for range 2 {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
				go runtime.GC()
				wantIs(t, failure(ctx, instance, "run"), context.DeadlineExceeded)
				cancel()
			}
		})
	}
}

func TestContextStopsCallsWithoutGoPreemption(t *testing.T) {
	for _, setting := range []string{"WRUN_TEST_IGNORE_SIGNALS=1", "GODEBUG=asyncpreemptoff=1"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestContextStopsEveryCall$")
		child.Env = append(os.Environ(), "GOMAXPROCS=1", setting)
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", setting, err, out)
		}
	}
}

func TestContextStopsInitializers(t *testing.T) {
	module := compile(t, `(module (type $bytes (array i8)) (table 1 anyref)`+
		strings.Repeat(`(elem (i32.const 0) anyref (array.new_default $bytes (i32.const 4_000_000)))`, 10_000)+`)`)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	_, err := module.Instantiate(ctx, nil)
	wantIs(t, err, context.DeadlineExceeded)
}

func TestOuterContextStopsANestedCall(t *testing.T) {
	instance := run(t, `(module (import "env" "host" (func $host))
		(func (export "outer") (call $host)) (func (export "spin") (loop (br 0))))`,
		jit.Namespace{"host": action(func(c *jit.Caller) error {
			wantIs(t, failure(context.Background(), c.Instance(), "spin"), context.DeadlineExceeded)
			return nil
		})})
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	wantIs(t, failure(ctx, instance, "outer"), context.DeadlineExceeded)
}

func TestCloseStopsEveryCall(t *testing.T) {
	for name, body := range endless {
		t.Run(name, func(t *testing.T) {
			instance := runEndless(t, body)
			time.AfterFunc(3*time.Millisecond, func() { instance.Close() })
			wantIs(t, failure(t.Context(), instance, "run"), jit.ErrClosed)
			wantIs(t, failure(t.Context(), instance, "run"), jit.ErrClosed)
		})
	}
}

func TestLimits(t *testing.T) {
	const source = `(module (memory 1) (table 0 funcref)
		(func (export "memory") (param i32) (result i32) (memory.grow (local.get 0)))
		(func (export "table") (param i32) (result i32) (table.grow (ref.null func) (local.get 0)))
		(func $down (export "down") (param i32) (result i32)
			(if (result i32) (local.get 0)
				(then (i32.xor (call $down (i32.sub (local.get 0) (i32.const 1))) (memory.size))) (else (i32.const 0)))))`
	instance := run(t, source, nil, jit.WithLimits(jit.Limits{Memory: 4 << 16, TableElements: 10_000, Stack: 64 << 10}))
	wantI32(t, -1, instance, "memory", jit.I32(4))
	wantI32(t, -1, instance, "table", jit.I32(10_001))
	wantI32(t, 1, instance, "memory", jit.I32(2))
	wantI32(t, 0, instance, "table", jit.I32(8192))
	wantI32(t, -1, instance, "table", jit.I32(1))
	wantI32(t, -1, instance, "memory", jit.I32(1))
	wantTrap(t, failure(t.Context(), instance, "down", jit.I32(100_000)), jit.TrapStackOverflow)
	wantI32(t, 0, run(t, source, nil), "down", jit.I32(100_000))

	for _, tooLarge := range []string{`(memory 5)`, `(table 0xffff_ffff funcref)`, `(memory i64 0x1_0000_0000)`} {
		cleanups := 0
		_, err := compile(t, "(module "+tooLarge+")").Instantiate(t.Context(), nil,
			jit.WithLimits(jit.Limits{Memory: 4 << 16}), jit.WithCleanup(func() { cleanups++ }))
		if wantError[*jit.LimitError](t, err); cleanups != 1 {
			t.Errorf("%s: %d cleanups", tooLarge, cleanups)
		}
	}
}

func TestFuel(t *testing.T) {
	module := compile(t, `(module (func (export "count") (param i32)
		(loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1)))))))`, jit.WithFuel())
	instance := start(t, module, nil, jit.WithLimits(jit.Limits{Fuel: 10_000}))
	call(t, instance, "count", jit.I32(10))
	if left := must(instance.Fuel()); left == 0 || left >= 10_000 {
		t.Errorf("%d fuel left", left)
	}
	wantTrap(t, failure(t.Context(), instance, "count", jit.I32(100_000)), jit.TrapOutOfFuel)
	must(0, instance.SetFuel(1<<40))
	call(t, instance, "count", jit.I32(100_000))
}

func TestContextStopsOneHugeFill(t *testing.T) {
	needs64Bits(t)
	instance := run(t, `(module (memory 65536) (func (export "run") (memory.fill (i32.const 0) (i32.const 1) (i32.const -1))))`, nil)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	wantIs(t, failure(ctx, instance, "run"), context.DeadlineExceeded)
}

func TestASpinningGuestLetsGoCollect(t *testing.T) {
	spinning, ended := make(chan struct{}), make(chan error)
	instance := run(t, `(module (import "env" "begin" (func $begin)) (func (export "run") (call $begin) (loop (br 0))))`,
		jit.Namespace{"begin": action(func(*jit.Caller) error { close(spinning); return nil })})
	go func() { ended <- failure(context.Background(), instance, "run") }()
	<-spinning
	for range 3 {
		runtime.GC()
	}
	instance.Close()
	wantIs(t, <-ended, jit.ErrClosed)
}
