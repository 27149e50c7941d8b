package jit_test

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

const relay = `(module
	(import "env" "mix" (func $mix (param i32 i64 f32 f64) (result f64)))
	(func (export "mix") (param i32 i64 f32 f64) (result f64)
		(call $mix (local.get 0) (local.get 1) (local.get 2) (local.get 3))))`

func TestTypedCallsAllocateNothing(t *testing.T) {
	instance := run(t, relay, jit.Namespace{"mix": jit.Host4(func(_ *jit.Caller, a int32, b int64, c float32, d float64) (float64, error) {
		return float64(a) + float64(b) + float64(c) + d, nil
	})})
	mix, ctx := must(jit.Export4[int32, int64, float32, float64, float64](instance, "mix")), t.Context()
	once := func() {
		if got, err := mix(ctx, -1, 1<<40, 0.5, 0.25); got != 1<<40-0.25 || err != nil {
			t.Fatal(got, err)
		}
	}
	for range 10 {
		once()
	}
	if n := testing.AllocsPerRun(100, once); n != 0 {
		t.Errorf("%v allocations", n)
	}
	if _, err := jit.Export1[int32, jit.Void](instance, "mix"); err == nil || !strings.Contains(err.Error(), "not func(i32)") {
		t.Errorf("wrong signature: %v", err)
	}
	_, err := jit.Export0[jit.Void](instance, "absent")
	wantIs(t, err, jit.ErrNoExport)
}

// echo passes values of some types through the guest to the host and back.
func echo(t *testing.T, types []wasm.ValType, values []jit.Value, options ...jit.CompileOption) {
	var names, gets strings.Builder
	for i, typ := range types {
		fmt.Fprintf(&names, " %s", typ)
		fmt.Fprintf(&gets, " (local.get %d)", i)
	}
	module := compile(t, fmt.Sprintf(`(module (type $t (func (param%s) (result%[1]s)))
		(import "env" "echo" (func $echo (type $t)))
		(func (export "echo") (type $t) (call $echo%s)))`, &names, &gets), options...)
	host := jit.NewHostFunc(wasm.FuncType{Params: types, Results: types}, func(_ *jit.Caller, args []jit.Value) ([]jit.Value, error) {
		return args, nil
	})
	if got := call(t, start(t, module, jit.Imports{"env": {"echo": host}}), "echo", values...); !slices.Equal(got, values) {
		t.Errorf("got %v, want %v", got, values)
	}
}

func TestDynamicCallsPassMoreValuesThanRegisters(t *testing.T) {
	var types []wasm.ValType
	var values []jit.Value
	for i := range int32(10) {
		types = append(types, wasm.I32, wasm.F32, wasm.I64, wasm.F64, wasm.ExternRef, wasm.FuncRef)
		values = append(values, jit.I32(-i), jit.F32(math.Float32frombits(0x7fa00001)), jit.I64(int64(i)<<33), jit.F64(float64(i)), jit.HostRef(i), jit.Null())
	}
	echo(t, types, values, gcStress)
}

func TestDynamicCallsPassVectorsAndI31(t *testing.T) {
	echo(t, []wasm.ValType{wasm.V128, wasm.AnyRef, wasm.V128}, []jit.Value{jit.V128([16]byte{0: 1, 15: 2}), jit.I31(-5), jit.V128([16]byte{8: 3})})
}

func TestValuesAreChecked(t *testing.T) {
	instance := run(t, `(module (import "env" "f" (func $f (param i32) (result i32))) (export "f" (func $f)))`, jit.Namespace{
		"f": jit.NewHostFunc(wasm.FuncType{Params: []wasm.ValType{wasm.I32}, Results: []wasm.ValType{wasm.I32}},
			func(*jit.Caller, []jit.Value) ([]jit.Value, error) { return []jit.Value{jit.F32(1)}, nil }),
	})
	for want, args := range map[string][]jit.Value{
		"0 arguments were given, want 1": nil,
		"argument 1 is null, want i32":   {jit.Null()},
		"result 1 is f32, want i32":      {jit.I32(0)},
	} {
		if err := failure(t.Context(), instance, "f", args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

const callsHost = `(module (import "env" "host" (func $host))
	(func (export "outer") (param i32) (result i32) (call $host) (i32.add (local.get 0) (i32.const 1)))
	(func (export "plain") (result i32) (i32.const 7))
	(func (export "trap") (unreachable)))`

func TestHostFunctionsCallBackIn(t *testing.T) {
	depth := int32(0)
	instance := run(t, callsHost, jit.Namespace{"host": action(func(c *jit.Caller) error {
		if depth++; depth < 200 {
			wantI32(t, depth+1, c.Instance(), "outer", jit.I32(depth))
			wantTrap(t, failure(c.Context(), c.Instance(), "trap"), jit.TrapUnreachable)
		}
		return nil
	})})
	wantI32(t, 1, instance, "outer", jit.I32(0))
}

func TestEndlessNestingTraps(t *testing.T) {
	instance := run(t, callsHost, jit.Namespace{"host": action(func(c *jit.Caller) error {
		return failure(c.Context(), c.Instance(), "outer", jit.I32(0))
	})})
	wantTrap(t, failure(t.Context(), instance, "outer", jit.I32(0)), jit.TrapStackOverflow)
	wantI32(t, 7, instance, "plain")
}

func TestHostFailuresLeaveTheInstanceSound(t *testing.T) {
	var fail func() error
	instance := run(t, callsHost, jit.Namespace{"host": action(func(*jit.Caller) error { return fail() })})

	fail = func() error { return fmt.Errorf("wrapped: %w", &jit.Exit{Code: 3}) }
	if exit := wantError[*jit.Exit](t, failure(t.Context(), instance, "outer", jit.I32(0))); exit.Code != 3 {
		t.Error(exit)
	}
	for _, fail = range []func() error{func() error { panic("host") }, func() error { runtime.Goexit(); return nil }} {
		done := make(chan struct{})
		go func() {
			defer close(done)
			defer func() { _ = recover() }()
			t.Error("returned:", failure(t.Context(), instance, "outer", jit.I32(0)))
		}()
		<-done
		wantI32(t, 7, instance, "plain")
	}
}

func TestOverlappingCallsAreRefused(t *testing.T) {
	instance := run(t, callsHost, jit.Namespace{"host": action(func(c *jit.Caller) error {
		result := make(chan error)
		go func() { result <- failure(t.Context(), c.Instance(), "plain") }()
		if err := <-result; !errors.Is(err, jit.ErrBusy) {
			return fmt.Errorf("the other goroutine got %v", err)
		}
		return nil
	})})
	wantI32(t, 1, instance, "outer", jit.I32(0))
}

func TestTrapsHaveKindsAndFrames(t *testing.T) {
	instance := run(t, `(module $app (memory 1) (table 2 funcref) (elem (i32.const 0) $recurse) (data $d "x")
		(func $load (param i32) (drop (i32.load (local.get 0))))
		(func $memory (export "memory") (call $load (i32.const 65533)))
		(func $init (export "init") (memory.init $d (i32.const 65536) (i32.const 0) (i32.const 1)))
		(func $null (export "null") (call_indirect (i32.const 1)))
		(func $recurse (export "recurse") (call $recurse) (call $recurse)))`, nil)
	for name, want := range map[string]struct {
		kind   jit.TrapKind
		frames []string
	}{
		"memory":  {jit.TrapMemoryBounds, []string{"load", "memory"}},
		"init":    {jit.TrapMemoryBounds, []string{"init"}},
		"null":    {jit.TrapUninitializedElement, []string{"null"}},
		"recurse": {jit.TrapStackOverflow, slices.Repeat([]string{"recurse"}, 100)},
	} {
		var names []string
		for _, f := range wantTrap(t, failure(t.Context(), instance, name), want.kind).Frames {
			if names = append(names, f.Name); f.Module != "app" || f.Offset == 0 {
				t.Errorf("%s: frame %#v", name, f)
			}
		}
		if !slices.Equal(names, want.frames) {
			t.Errorf("%s: frames %v, want %v", name, names, want.frames)
		}
	}
}

func TestI32sCarryNoUpperBits(t *testing.T) {
	widen := jit.NewHostFunc(wasm.FuncType{Params: []wasm.ValType{wasm.I32}, Results: []wasm.ValType{wasm.I64}},
		func(_ *jit.Caller, args []jit.Value) ([]jit.Value, error) {
			return []jit.Value{jit.I64(args[0].I64())}, nil
		})
	instance := run(t, `(module (import "env" "widen" (func $widen (param i32) (result i64)))
		(import "env" "negative" (func $negative (result i32)))
		(func (export "to host") (param i64) (result i64) (call $widen (i32.wrap_i64 (local.get 0))))
		(func (export "from host") (result i64) (i64.extend_i32_u (call $negative)))
		(func (export "from caller") (param i32) (result i64) (i64.extend_i32_u (local.get 0))))`,
		jit.Namespace{"widen": widen, "negative": jit.Host0(func(*jit.Caller) (int32, error) { return -1, nil })})
	got := [...]int64{
		call(t, instance, "to host", jit.I64(-1))[0].I64(),
		call(t, instance, "from host")[0].I64(),
		must(must(jit.Export1[int32, int64](instance, "from caller"))(t.Context(), -1)),
	}
	if got != [...]int64{1<<32 - 1, 1<<32 - 1, 1<<32 - 1} {
		t.Errorf("got %#x", got)
	}
}

func TestAFaultInAHostFunctionIsAnOrdinaryPanic(t *testing.T) {
	var missing *error
	instance := run(t, callsHost, jit.Namespace{"host": action(func(*jit.Caller) error { return *missing })})
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("the panic is not a runtime.Error")
		}
		wantI32(t, 7, instance, "plain")
	}()
	t.Error("returned:", failure(t.Context(), instance, "outer", jit.I32(0)))
}
