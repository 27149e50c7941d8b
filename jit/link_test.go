package jit_test

import (
	"errors"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

func TestLinkReportsEveryProblem(t *testing.T) {
	module := compile(t, `(module (import "env" "log" (func (param i32 i32))) (import "env" "f" (func (result i64)))
		(import "env" "\1b" (memory 1 2)) (import "env" "nil" (table 1 funcref)))`)
	_, err := module.Link(jit.Imports{"env": {"f": action(nil), "nil": (*jit.Table)(nil)}})
	if problems := wantError[*jit.LinkError](t, err).Problems; len(problems) != 4 || problems[1].Found == nil {
		t.Errorf("problems: %v", problems)
	}
	for _, want := range []string{"env.log is not defined: want func(i32, i32)", "env.f: want func() i64, found func()", "want memory 1..2"} {
		if !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%q lacks %q, or is not escaped", err, want)
		}
	}
}

func TestDisabledFeatureIsNamed(t *testing.T) {
	_, err := jit.Compile(assemble(`(module (memory 1) (memory 1))`), jit.WithoutFeatures(wasm.FeatureMultiMemory))
	if wantError[*wasm.Error](t, err).Feature != wasm.FeatureMultiMemory {
		t.Error(err)
	}
}

func TestHostSuppliesState(t *testing.T) {
	memory := must(jit.NewMemory(pages(1, 2, false)))
	table := must(jit.NewTable(wasm.TableType{Limits: wasm.Limits{Min: 1}, Elem: wasm.FuncRef}, jit.Null()))
	counter := must(jit.NewGlobal(wasm.GlobalType{Type: wasm.I32, Mutable: true}, jit.I32(5)))
	base := must(jit.NewGlobal(wasm.GlobalType{Type: wasm.I32}, jit.I32(16)))
	instance := run(t, `(module
		(import "env" "memory" (memory 1)) (import "env" "table" (table 1 funcref))
		(import "env" "counter" (global $counter (mut i32))) (import "env" "base" (global $base i32))
		(data (i32.add (global.get $base) (i32.const 1)) "hi") (elem (i32.const 0) $bump)
		(func $bump (result i32) (global.set $counter (i32.add (global.get $counter) (i32.const 1))) (global.get $counter))
		(func (export "at") (param i32) (result i32) (call_indirect (result i32) (local.get 0))))`,
		jit.Namespace{"memory": memory, "table": table, "counter": counter, "base": base})
	memory.Close()
	if got := must(memory.ReadString(17, 2)); got != "hi" {
		t.Errorf("data %q", got)
	}
	bump := must(table.Get(0))
	must(table.Grow(100, bump))
	wantI32(t, 6, instance, "at", jit.I32(100))
	must(0, counter.Set(jit.I32(40)))
	must(bump.Func().Call(t.Context()))
	if got := must(counter.Get()); got != jit.I32(41) {
		t.Errorf("counter %v", got)
	}
	_, err := table.Get(101)
	wantIs(t, err, jit.ErrOutOfBounds)
	if base.Set(jit.I32(0)) == nil || counter.Set(jit.I64(0)) == nil || table.Set(0, jit.HostRef(1)) == nil {
		t.Error("a faulty assignment was accepted")
	}
}

const library = `(module (memory (export "memory") 1) (data (i32.const 0) "\2a") (table (export "table") 2 funcref)
	(func (export "first") (result i32) (i32.load8_u (i32.const 0)))
	(func (export "at") (param i32) (result i32) (call_indirect (result i32) (local.get 0))))`

// churn reuses whatever code and memory have been freed.
func churn(t *testing.T) {
	runtime.GC()
	for range 4 {
		run(t, `(module (memory 1) (data (i32.const 0) "\ff") (func (export "f") (unreachable)))`, nil)
	}
}

func TestImportersKeepTheirProviders(t *testing.T) {
	module := compile(t, library)
	lib := start(t, module, nil)
	user := run(t, `(module (import "env" "first" (func $first (result i32)))
		(func (export "first") (result i32) (call $first)))`, lib.Exports())
	lib.Close()
	module.Close()
	churn(t)
	wantI32(t, 42, user, "first")
	wantIs(t, failure(t.Context(), lib, "first"), jit.ErrClosed)
	_, err := module.Instantiate(t.Context(), nil)
	wantIs(t, err, jit.ErrClosed)
	_, err = user.Module().Instantiate(t.Context(), jit.Imports{"env": lib.Exports()})
	wantIs(t, err, jit.ErrClosed)
}

func TestFailedInstanceLivesOnInATable(t *testing.T) {
	lib := run(t, library, nil)
	module := compile(t, `(module (import "env" "table" (table 2 funcref)) (memory 1)
		(elem (i32.const 0) $f) (data (i32.const 0) "\07") (data (i32.const 65536) "x")
		(func $f (result i32) (i32.load8_u (i32.const 0))))`)
	_, err := module.Instantiate(t.Context(), jit.Imports{"env": lib.Exports()})
	wantTrap(t, err, jit.TrapMemoryBounds)
	module.Close()
	churn(t)
	wantI32(t, 7, lib, "at", jit.I32(0))
}

func TestUnreachableImportersAreFreedAtOnce(t *testing.T) {
	lib := run(t, library, nil)
	user := run(t, `(module (import "env" "first" (func (result i32))) (memory (export "memory") 1))`, lib.Exports())
	user.Close()
	_, err := must(user.Memory("memory")).ReadUint32(0)
	wantIs(t, err, jit.ErrClosed)
	wantI32(t, 42, lib, "first")
}

func TestReferencesStayInTheirGroup(t *testing.T) {
	a, b := run(t, library, nil), run(t, library, nil)
	first := jit.FuncRef(must(a.Func("first")))
	must(0, must(a.Table("table")).Set(0, first))
	wantI32(t, 42, a, "at", jit.I32(0))
	if must(b.Table("table")).Set(0, first) == nil {
		t.Error("a foreign function was accepted")
	}
}

func TestHostFunctionLinksToItsCaller(t *testing.T) {
	plugin := compile(t, `(module (import "env" "table" (table 1 funcref)) (elem (i32.const 0) $f) (func $f (result i32) (i32.const 9)))`)
	instance := run(t, `(module (import "env" "load" (func $load)) (table (export "table") 1 funcref)
		(func (export "main") (result i32) (call $load) (call_indirect (result i32) (i32.const 0))))`,
		jit.Namespace{"load": action(func(c *jit.Caller) error {
			_, err := plugin.Instantiate(c.Context(), jit.Imports{"env": c.Instance().Exports()})
			return err
		})})
	wantI32(t, 9, instance, "main")
}

func TestDroppedInstancesAreReclaimed(t *testing.T) {
	linked := must(compile(t, library).Link(nil))
	// There is address space for about half of these.
	for range 25_000 {
		must(linked.Instantiate(t.Context()))
	}
}

func TestTenThousandLiveInstances(t *testing.T) {
	linked := must(compile(t, library).Link(nil))
	count := 10_000
	if strconv.IntSize == 32 { // each takes half a megabyte of address space
		count = 1000
	}
	for range count {
		instance := must(linked.Instantiate(t.Context()))
		defer instance.Close()
		for range 6 {
			wantI32(t, 42, instance, "first")
		}
	}
}

func TestConcurrentUseAndClose(t *testing.T) {
	linked := must(compile(t, library).Link(nil))
	for range 300 {
		var cleanups int
		instance := must(linked.Instantiate(t.Context(), jit.WithCleanup(func() { cleanups++ })))
		memory := must(instance.Memory("memory"))
		var running sync.WaitGroup
		for _, use := range []func() error{
			func() error { return failure(t.Context(), instance, "first") },
			func() error { return failure(t.Context(), instance, "first") },
			func() error { _, err := memory.Grow(1); return err },
			func() error { return memory.WriteUint32(8, 1) },
			instance.Close,
		} {
			running.Go(func() {
				for range 10 {
					if err := use(); err != nil && !errors.Is(err, jit.ErrClosed) && !errors.Is(err, jit.ErrBusy) {
						t.Error(err)
					}
				}
			})
		}
		if running.Wait(); cleanups != 1 {
			t.Fatalf("%d cleanups", cleanups)
		}
	}
}

func TestLinkErrorOfManyImportsIsShort(t *testing.T) {
	_, err := compile(t, "(module"+strings.Repeat(`(import "a" "b" (global i32))`, 1000)+")").Link(nil)
	if len(wantError[*jit.LinkError](t, err).Problems) != 1000 || !strings.HasSuffix(err.Error(), "\nand 900 more") {
		t.Errorf("got %v", err)
	}
}
