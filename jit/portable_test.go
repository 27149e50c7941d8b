package jit_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/jit"
)

// substitutes are the kinds of code that need no signal.
var substitutes = map[string]jit.CompileOption{
	"interpreter":    jit.WithTier(jit.TierInterpreter),
	"portable":       func(o *engine.Options) { o.Tier, o.Compiler.Portable = engine.TierOptimized, true },
	"portable-quick": func(o *engine.Options) { o.Tier, o.Compiler.Portable = engine.TierQuick, true },
	"portable-tiers": func(o *engine.Options) { o.Tier, o.HotAfter, o.Compiler.Portable = engine.TierAuto, 5, true },
}

func forEachSubstitute(t *testing.T, source string, test func(*testing.T, *jit.Instance)) {
	for name, option := range substitutes {
		t.Run(name, func(t *testing.T) { test(t, start(t, compile(t, source, option), nil)) })
	}
}

func TestPollsStopEveryEndlessCall(t *testing.T) {
	const source = `(module (memory 256) (table 1000000 funcref) (global (mut i32) (i32.const 0)) (type $longs (array (mut i64)))
	  (func (export "loop") (param i32) (loop (br 0)))
	  (func (export "table") (param i32) (block (loop (br_table 1 0 (i32.const 1)))))
	  (func $tail (export "tail") (param i32) (return_call $tail (local.get 0)))
	  (func $tree (export "tree") (param i32)
	    (if (local.get 0) (then (call $tree (i32.sub (local.get 0) (i32.const 1))) (call $tree (i32.sub (local.get 0) (i32.const 1))))))
	  (func (export "dispatch") (param i32) (result i32) (local i32)
	    (local.set 1 (global.get 0))
	    (loop $next (block (block (br_table 0 1 (local.get 0)))
	      (local.set 0 (i32.const 1)) (br $next))
	      (local.set 0 (i32.const 0)) (br $next))
	    (i32.const 0))
	  (func (export "fill") (param i32) (loop (memory.fill (i32.const 0) (i32.const 1) (i32.shl (local.get 0) (i32.const 17))) (br 0)))
	  (func (export "array") (param i32) (local $a (ref null $longs))
	    (local.set $a (array.new_default $longs (i32.const 1000000)))
	    (loop (array.fill $longs (local.get $a) (i32.const 0) (i64.const 1) (i32.const 1000000)) (br 0)))
	  (func (export "request") (param i32) (loop (table.fill (i32.const 0) (ref.null func) (i32.const 1000000)) (br 0))))`
	forEachSubstitute(t, source, func(t *testing.T, instance *jit.Instance) {
		for _, name := range strings.Fields("loop table tail tree dispatch fill array request") {
			ctx, cancel := context.WithCancel(t.Context())
			// The collection ends only if the guest lets the world be stopped.
			time.AfterFunc(2*time.Millisecond, func() { runtime.GC(); cancel() })
			wantIs(t, failure(ctx, instance, name, jit.I32(100)), context.Canceled)
		}
	})
}

func TestCheckedStackOverflows(t *testing.T) {
	source := `(module
	  (func $small (export "small") (call $small))
	  (func $large (export "large") (local` + strings.Repeat(" v128", 20_000) + `) (local.set 19999 (local.get 0)) (call $large))
	  (func $inner unreachable)
	  (func (export "outer") (call $inner)))`
	forEachSubstitute(t, source, func(t *testing.T, instance *jit.Instance) {
		for _, name := range []string{"small", "large", "small"} {
			if trap := wantTrap(t, failure(t.Context(), instance, name), jit.TrapStackOverflow); trap.Frames[1].Name != name {
				t.Errorf("%s overflowed in %v", name, trap.Frames[1])
			}
		}
		if frames := wantTrap(t, failure(t.Context(), instance, "outer"), jit.TrapUnreachable).Frames; len(frames) != 2 || frames[0].Name != "inner" {
			t.Errorf("trace %v", frames)
		}
	})
}

func TestCheckedMemoryTrapsInOrderAndGrows(t *testing.T) {
	const source = `(module (memory 1)
	  (func (export "stores") (param i32) (i32.store (local.get 0) (i32.const 7)) (i32.store offset=4 (local.get 0) (i32.const 8)))
	  (func (export "loads") (param i32) (result i32) (i32.add (i32.load (local.get 0)) (i32.load offset=4 (local.get 0))))
	  (func (export "unused") (param i32) (drop (i32.load (local.get 0))))
	  (func $grow (drop (memory.grow (i32.const 100))))
	  (func (export "grow") (param $at i32) (result i32)
	    (loop
	      (i32.store (local.get $at) (i32.add (i32.load (local.get $at)) (i32.const 1)))
	      (call $grow)
	      (br_if 0 (i32.lt_u (memory.size) (i32.const 500))))
	    (i32.store (i32.const 30000000) (i32.load (local.get $at)))
	    (i32.load (i32.const 30000000))))`
	const last = 1<<16 - 4
	forEachSubstitute(t, source, func(t *testing.T, instance *jit.Instance) {
		wantTrap(t, failure(t.Context(), instance, "stores", jit.I32(last)), jit.TrapMemoryBounds)
		wantI32(t, 7, instance, "loads", jit.I32(last-4))
		for _, at := range []int32{last - 3, -4, -1} {
			wantTrap(t, failure(t.Context(), instance, "loads", jit.I32(at)), jit.TrapMemoryBounds)
			wantTrap(t, failure(t.Context(), instance, "unused", jit.I32(at|last|1)), jit.TrapMemoryBounds)
		}
		wantI32(t, 7+5, instance, "grow", jit.I32(last))
	})
}

func TestLongCopiesMayOverlap(t *testing.T) {
	const source = `(module (memory (export "memory") 200)
	  (func (export "copy") (param i32 i32 i32) (memory.copy (local.get 0) (local.get 1) (local.get 2)))
	  (func (export "fill") (param i32 i32 i32) (result i32)
	    (i32.store8 (local.get 0) (i32.const 0))
	    (memory.fill (local.get 0) (local.get 1) (local.get 2))
	    (i32.load8_u (local.get 0))))`
	const length = 5<<20 + 3
	forEachSubstitute(t, source, func(t *testing.T, instance *jit.Instance) {
		memory, want := must(instance.Memory("memory")), make([]byte, 12<<20)
		rand.NewChaCha8([32]byte{}).Read(want)
		must(memory.WriteAt(want, 0))
		for _, move := range [][2]int32{{1001, 7}, {5, 70_000}} {
			call(t, instance, "copy", jit.I32(move[0]), jit.I32(move[1]), jit.I32(length))
			copy(want[move[0]:], want[move[1]:][:length])
		}
		wantI32(t, 0x34, instance, "fill", jit.I32(6<<20), jit.I32(0x1234), jit.I32(length))
		copy(want[6<<20:], bytes.Repeat([]byte{0x34}, length))
		got := make([]byte, len(want))
		if must(memory.ReadAt(got, 0)); !bytes.Equal(got, want) {
			t.Error("the contents differ")
		}
	})
}

func TestInterpretedCodeLinksOnlyWithItsLike(t *testing.T) {
	const provider, user = `(module (func (export "f") (result i32) (i32.const 3)))`, `(module (func (export "g") (import "p" "f") (result i32)))`
	interpreted := jit.WithTier(jit.TierInterpreter)
	imports := jit.Imports{"p": start(t, compile(t, provider, interpreted), nil).Exports()}
	wantI32(t, 3, start(t, compile(t, user, interpreted), imports), "g")
	_, err := compile(t, user, jit.WithTier(jit.TierQuick)).Instantiate(t.Context(), imports)
	if refused := err != nil && strings.Contains(err.Error(), "interpreted"); refused != native.Host().Executes {
		t.Errorf("linking a module of another tier: %v", err)
	}
}
