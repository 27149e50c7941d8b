package jit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

const thrower = `(module
	(import "env" "tag" (tag $tag (param i32 externref))) (import "env" "host" (func $host))
	(func (export "throw") (param externref) (throw $tag (i32.const 5) (local.get 0)))
	(func (export "catch") (result i32 externref)
		(block $caught (result i32 externref)
			(try_table (catch $tag $caught) (call $host))
			(i32.const -1) (ref.null extern))))`

func TestExceptionsCrossHostFrames(t *testing.T) {
	tag, payload := jit.NewTag(wasm.I32, wasm.ExternRef), []jit.Value{jit.I32(5), jit.HostRef("cargo")}
	var host func(*jit.Caller) error
	instance := start(t, compile(t, thrower, gcStress), jit.Imports{"env": {"tag": tag, "host": action(func(c *jit.Caller) error { return host(c) })}})

	e := wantError[*jit.Exception](t, failure(t.Context(), instance, "throw", payload[1]))
	if e.Tag != tag || !slices.Equal(e.Values, payload) {
		t.Errorf("uncaught: %v", e)
	}
	for _, host = range []func(*jit.Caller) error{
		func(*jit.Caller) error { return &jit.Exception{Tag: tag, Values: payload} },
		func(c *jit.Caller) error { return failure(c.Context(), c.Instance(), "throw", payload[1]) },
	} {
		if got := call(t, instance, "catch"); !slices.Equal(got, payload) {
			t.Errorf("caught %v", got)
		}
	}

	other := jit.NewTag()
	host = func(*jit.Caller) error { return &jit.Exception{Tag: other} }
	if wantError[*jit.Exception](t, failure(t.Context(), instance, "catch")).Tag != other {
		t.Error("the tag changed on its way through")
	}
	host = func(*jit.Caller) error { return &jit.Exit{} }
	wantError[*jit.Exit](t, failure(t.Context(), instance, "catch"))
}

func TestHandlerResumesInItsOwnInstance(t *testing.T) {
	lib := run(t, `(module (memory 1) (tag $e (export "e")) (func (export "throw") (throw $e)))`, nil)
	user := run(t, `(module (import "env" "e" (tag $e)) (import "env" "throw" (func $throw))
		(memory 1) (data (i32.const 0) "\09")
		(func (export "main") (result i32) (block (try_table (catch $e 0) (call $throw))) (i32.load8_u (i32.const 0))))`, lib.Exports())
	wantI32(t, 9, user, "main")
}

// The unwinder remembers fewer return addresses than these modules have. Each is closed
// before the next, which may put frames of other sizes at the same addresses.
func TestUnwindingThroughManyFramesAndModules(t *testing.T) {
	const depth = 700
	lib := run(t, `(module (tag $e (export "e") (param i32)) (func (export "throw") (param i32) (throw $e (local.get 0))))`, nil)
	for locals := range 6 {
		source := `(module (import "env" "e" (tag $e (param i32))) (import "env" "throw" (func (param i32)))`
		for callee := range depth {
			source += fmt.Sprintf(`(func (param i32) (local %s) (call %d (local.get 0)))`, strings.Repeat("i64 ", 2*locals+callee%5), callee)
		}
		source += fmt.Sprintf(`(func (export "main") (param i32) (result i32)
			(try_table (catch $e 0) (call %d (local.get 0))) (unreachable)))`, depth)
		module := compile(t, source, jit.WithTier(jit.TierQuick))
		user := start(t, module, jit.Imports{"env": lib.Exports()})
		for n := range int32(3) {
			wantI32(t, n, user, "main", jit.I32(n))
		}
		must(0, user.Close())
		must(0, module.Close())
	}
}
