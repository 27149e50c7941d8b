package jit_test

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm/text"
)

// must panics rather than failing a test, so that it can wrap a call.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func assemble(source string) []byte {
	binary, _, err := text.Compile("test.wat", []byte(source))
	return must(binary, err)
}

func compile(t testing.TB, source string, options ...jit.CompileOption) *jit.Module {
	t.Helper()
	module, err := jit.Compile(assemble(source), options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { module.Close() })
	return module
}

func start(t testing.TB, module *jit.Module, imports jit.Imports, options ...jit.Option) *jit.Instance {
	t.Helper()
	instance, err := module.Instantiate(t.Context(), imports, options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { instance.Close() })
	return instance
}

func run(t testing.TB, source string, env jit.Namespace, options ...jit.Option) *jit.Instance {
	t.Helper()
	return start(t, compile(t, source), jit.Imports{"env": env}, options...)
}

func call(t testing.TB, instance *jit.Instance, name string, args ...jit.Value) []jit.Value {
	t.Helper()
	results, err := instance.Call(t.Context(), name, args...)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return results
}

func wantI32(t testing.TB, want int32, instance *jit.Instance, name string, args ...jit.Value) {
	t.Helper()
	if got := call(t, instance, name, args...)[0].I32(); got != want {
		t.Errorf("%s%v = %d, want %d", name, args, got, want)
	}
}

func failure(ctx context.Context, instance *jit.Instance, name string, args ...jit.Value) error {
	_, err := instance.Call(ctx, name, args...)
	return err
}

func wantError[E error](t testing.TB, err error) E {
	t.Helper()
	typed, ok := errors.AsType[E](err)
	if !ok {
		t.Fatalf("got %v, want a %T", err, typed)
	}
	return typed
}

func wantTrap(t testing.TB, err error, kind jit.TrapKind) *jit.Trap {
	t.Helper()
	trap := wantError[*jit.Trap](t, err)
	if trap.Kind != kind {
		t.Errorf("got %v, want %v", trap, kind)
	}
	return trap
}

func wantIs(t testing.TB, err, target error) {
	t.Helper()
	if !errors.Is(err, target) {
		t.Errorf("got %v, want %v", err, target)
	}
}

func needs64Bits(t *testing.T) {
	if strconv.IntSize < 64 {
		t.Skip("a memory of 4 GiB does not fit a 32-bit process")
	}
}

func gcStress(o *engine.Options) { o.GCStress = true }

// eventually runs Go's collector until a condition holds.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for range 200 {
		if runtime.GC(); holds() {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
	t.Errorf("it never happened that %s", what)
}

func action(do func(*jit.Caller) error) *jit.HostFunc {
	return jit.Host0(func(c *jit.Caller) (jit.Void, error) { return jit.Void{}, do(c) })
}
