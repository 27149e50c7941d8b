package jit_test

import (
	"io"
	"math"
	"runtime"
	"sync"
	"testing"

	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

const accessors = `
	(func (export "load") (param i32) (result i32) (i32.load8_u (local.get 0)))
	(func (export "store") (param i32 i32) (i32.store8 (local.get 0) (local.get 1)))
	(func (export "size") (result i32) (memory.size))`

func pages(min, max uint64, shared bool) wasm.MemoryType {
	t := jit.Pages(min, max)
	t.Shared = shared
	return t
}

func TestMemoryAccessIsChecked(t *testing.T) {
	instance := run(t, `(module (memory (export "memory") 1 2)`+accessors+`)`, nil)
	memory := must(instance.Memory("memory"))
	must(0, memory.WriteString(65534, "ab"))
	wantI32(t, 'b', instance, "load", jit.I32(65535))
	wantIs(t, memory.WriteUint32(65534, 0), jit.ErrOutOfBounds)
	_, err := memory.ReadBytes(2, math.MaxUint64)
	wantIs(t, err, jit.ErrOutOfBounds)
	_, err = memory.WriteAt([]byte{1}, -1)
	wantIs(t, err, jit.ErrOutOfBounds)
	if tail := must(io.ReadAll(io.NewSectionReader(memory, 65534, 100))); string(tail) != "ab" {
		t.Errorf("read %q", tail)
	}

	must(memory.Grow(1))
	wantI32(t, 2, instance, "size")
	wantI32(t, 0, instance, "load", jit.I32(131071))
	_, err = memory.Grow(1)
	wantError[*jit.LimitError](t, err)

	instance.Close()
	_, err = memory.ReadUint64(0)
	wantIs(t, err, jit.ErrClosed)
	wantIs(t, (*jit.Memory)(nil).WriteUint32(0, 0), jit.ErrOutOfBounds)
}

func TestLargestMemory(t *testing.T) {
	needs64Bits(t)
	instance := run(t, `(module (memory (export "memory") 65536)`+accessors+`)`, nil)
	call(t, instance, "store", jit.I32(-1), jit.I32('z'))
	wantI32(t, 65536, instance, "size")
	if got := must(must(instance.Memory("memory")).ReadString(1<<32-1, 1)); got != "z" {
		t.Errorf("the last byte is %q", got)
	}
}

func TestFreshInstancesSeeNoEarlierBytes(t *testing.T) {
	linked := must(compile(t, `(module (memory (export "memory") 17)`+accessors+`)`).Link(nil))
	for i := range int32(300) {
		instance := must(linked.Instantiate(t.Context()))
		wantTrap(t, failure(t.Context(), instance, "load", jit.I32(17<<16)), jit.TrapMemoryBounds)
		must(must(instance.Memory("memory")).Grow(uint64(i % 3)))
		for _, at := range []int32{0, (1 + i%7) << 16, (17+i%3)<<16 - 1} {
			wantI32(t, 0, instance, "load", jit.I32(at))
			call(t, instance, "store", jit.I32(at), jit.I32(1))
		}
		instance.Close()
	}
}

func TestWaitAndNotify(t *testing.T) {
	memory := must(jit.NewMemory(pages(1, 1, true)))
	defer memory.Close()
	module := compile(t, `(module (import "env" "memory" (memory 1 1 shared))
		(func (export "wait") (param i32 i64) (result i32) (memory.atomic.wait32 (i32.const 8) (local.get 0) (local.get 1)))
		(func (export "notify") (result i32) (memory.atomic.notify (i32.const 8) (i32.const 1))))`)
	imports := jit.Imports{"env": {"memory": memory}}
	notifier := start(t, module, imports)
	wantI32(t, 1, notifier, "wait", jit.I32(1), jit.I64(-1))
	wantI32(t, 2, notifier, "wait", jit.I32(0), jit.I64(1000))
	wantI32(t, 0, notifier, "notify")

	var waiting sync.WaitGroup
	for range 3 {
		waiter := start(t, module, imports)
		waiting.Go(func() { wantI32(t, 0, waiter, "wait", jit.I32(0), jit.I64(-1)) })
	}
	for woken := int32(0); woken < 3; runtime.Gosched() {
		woken += call(t, notifier, "notify")[0].I32()
	}
	waiting.Wait()
}

func TestUnsafeBytesOutlastGrowthAndClose(t *testing.T) {
	instance := run(t, `(module (import "env" "host" (func $host)) (memory 1) (func (export "run") (call $host))`+accessors+`)`,
		jit.Namespace{"host": action(func(c *jit.Caller) error {
			view := c.UnsafeBytes()
			view[5] = 'a'
			must(c.Memory().Grow(1000))
			if !native.Host().Reserves { // the memory has moved, and the view is only safe to touch
				view[5] = 'a'
			} else if c.UnsafeBytes()[6] = 'z'; view[6] != 'z' {
				t.Error("the memory has moved")
			}
			wantI32(t, 'a', c.Instance(), "load", jit.I32(5))
			c.Instance().Close()
			call(t, run(t, `(module (memory 1)`+accessors+`)`, nil), "store", jit.I32(5), jit.I32('b'))
			if view[5] != 'a' {
				t.Errorf("after Close the byte is %q", view[5])
			}
			return nil
		})})
	wantIs(t, failure(t.Context(), instance, "run"), jit.ErrClosed)
}
