package jit_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// closeAndWatch closes an instance, and returns a test of whether it has been freed.
func closeAndWatch(instance *jit.Instance) (freed func() bool) {
	memory := must(instance.Memory("memory"))
	instance.Close()
	return func() bool {
		_, err := memory.ReadUint32(0)
		return errors.Is(err, jit.ErrClosed)
	}
}

// keeper holds a function in one of several places, and calls it from there.
const keeper = `(module
	(type $f (func (result i32)))
	(type $box (struct (field i8) (field funcref)))
	(type $list (array anyref))
	(tag $carry (param funcref))
	(table $table 1 funcref)
	(global $global (mut funcref) (ref.null func))
	(global $object (mut (ref null $list)) (ref.null none))
	(global $exception (mut exnref) (ref.null exn))
	(func $call (param funcref) (result i32) (call_ref $f (ref.cast (ref $f) (local.get 0))))
	(func (export "keep table") (param funcref) (table.set $table (i32.const 0) (local.get 0)))
	(func (export "call table") (result i32) (call $call (table.get $table (i32.const 0))))
	(func (export "keep global") (param funcref) (global.set $global (local.get 0)))
	(func (export "call global") (result i32) (call $call (global.get $global)))
	(func (export "keep object") (param funcref)
		(global.set $object (array.new $list (struct.new $box (i32.const 0) (local.get 0)) (i32.const 2))))
	(func (export "call object") (result i32)
		(call $call (struct.get $box 1 (ref.cast (ref $box) (array.get $list (global.get $object) (i32.const 1))))))
	(func (export "keep exception") (param funcref)
		(global.set $exception (block (result exnref) (try_table (catch_all_ref 0) (throw $carry (local.get 0))) unreachable)))
	(func (export "call exception") (result i32)
		(call $call (block (result funcref) (try_table (catch $carry 0) (throw_ref (global.get $exception))) unreachable))))`

// answerer's function needs its memory, and its own object refers back to it.
const answerer = `
	(type $self (struct (field funcref)))
	(memory (export "memory") 1) (data (i32.const 0) "\2a")
	(global anyref (struct.new $self (ref.func $answer)))
	(func $answer (export "answer") (result i32) (i32.load (i32.const 0)))`

func TestClosedMemberLastsWhileItIsInReach(t *testing.T) {
	for _, tier := range []jit.Tier{jit.TierAuto, jit.TierInterpreter} {
		for _, place := range []string{"table", "global", "object", "exception"} {
			provider := start(t, compile(t, keeper, jit.WithTier(tier)), nil)
			member := compile(t, fmt.Sprintf(`(module (import "env" "keep %s" (func $keep (param funcref))) %s
				(func (export "_initialize") (call $keep (ref.func $answer))))`, place, answerer), jit.WithTier(tier))
			previous := func() bool { return true }
			for range 3 {
				freed := closeAndWatch(start(t, member, jit.Imports{"env": provider.Exports()}))
				if freed() || !previous() {
					t.Fatalf("%s: freed the member in reach: %v; freed the one that it replaced: %v", place, freed(), previous())
				}
				wantI32(t, 42, provider, "call "+place)
				previous = freed
			}
		}
	}
}

func TestMemberOutlastsTheImporterThatHandedItOn(t *testing.T) {
	provider, origin := run(t, keeper, nil), run(t, "(module"+answerer+
		`(func (export "get") (result funcref) (ref.func $answer)))`, nil)
	env := provider.Exports()
	env["get"] = must(origin.Func("get"))
	courier := run(t, `(module (import "env" "keep table" (func $keep (param funcref)))
		(import "env" "get" (func $get (result funcref))) (memory (export "memory") 1)
		(func (export "_initialize") (call $keep (call $get))))`, env)
	if courierFreed, originFreed := closeAndWatch(courier), closeAndWatch(origin); !courierFreed() || originFreed() {
		t.Fatalf("freed the courier: %v; freed the origin: %v", courierFreed(), originFreed())
	}
	wantI32(t, 42, provider, "call table")
}

func TestReferenceToAnImportKeepsTheImporter(t *testing.T) {
	provider := run(t, keeper, nil)
	env := provider.Exports()
	env["answer"] = must(run(t, "(module"+answerer+")", nil).Func("answer"))
	freed := closeAndWatch(run(t, `(module (import "env" "keep global" (func $keep (param funcref)))
		(func $answer (export "answer") (import "env" "answer") (result i32)) (memory (export "memory") 1)
		(func (export "_initialize") (call $keep (ref.func $answer))))`, env))
	if freed() {
		t.Fatal("the importer was freed")
	}
	wantI32(t, 42, provider, "call global")
}

func TestHostKeepsWhatItsObjectsReach(t *testing.T) {
	provider := run(t, `(module (type $f (func (result i32))) (type $self (struct (field funcref)))
		(func (export "call") (param (ref $self)) (result i32)
			(call_ref $f (ref.cast (ref $f) (struct.get $self 0 (local.get 0)))))
		(func (export "nothing")))`, nil)
	member := run(t, `(module (import "env" "nothing" (func))`+answerer+`(export "self" (global 0)))`, provider.Exports())
	object := must(must(member.Global("self")).Get())
	if closeAndWatch(member)() {
		t.Fatal("the member was freed")
	}
	wantI32(t, 42, provider, "call", object)
}

func TestExceptionOutlastsItsThrower(t *testing.T) {
	provider := run(t, `(module (global (export "kept") (mut exnref) (ref.null exn))
		(func (export "throw") (throw_ref (global.get 0))))`, nil)
	thrower := run(t, `(module (import "env" "kept" (global (mut exnref))) (tag (export "tag") (param i32)) (memory (export "memory") 1)
		(func (export "_initialize")
			(global.set 0 (block (result exnref) (try_table (catch_all_ref 0) (throw 0 (i32.const 7))) unreachable))))`, provider.Exports())
	tag := must(thrower.Tag("tag"))
	if !closeAndWatch(thrower)() {
		t.Error("the thrower was kept")
	}
	if e := wantError[*jit.Exception](t, failure(t.Context(), provider, "throw")); e.Tag != tag || e.Values[0].I32() != 7 {
		t.Errorf("got %v with the tag %p, want 7 with %p", e, e.Tag, tag)
	}
}

func TestLargeGroupFreesInBatches(t *testing.T) {
	provider := run(t, `(module (table (export "table") 3000000 funcref))`, nil)
	member := compile(t, `(module (import "env" "table" (table 0 funcref)) (memory (export "memory") 1))`)
	first := closeAndWatch(start(t, member, jit.Imports{"env": provider.Exports()}))
	for range 3 {
		start(t, member, jit.Imports{"env": provider.Exports()}).Close()
	}
	if !first() {
		t.Error("the first member was kept")
	}
}

func TestClosedMemberTakesItsLimitsAlong(t *testing.T) {
	env := jit.Imports{"env": {"table": must(jit.NewTable(wasm.TableType{Elem: wasm.FuncRef}, jit.Null()))}}
	module := compile(t, `(module (import "env" "table" (table 0 funcref))
		(func $depth (export "depth") (param i32) (result i32)
			(if (result i32) (local.get 0)
				(then (i32.add (call $depth (i32.sub (local.get 0) (i32.const 1))) (i32.const 1)))
				(else (i32.const 0)))))`, jit.WithFuel(), jit.WithTier(jit.TierQuick))
	start(t, module, env, jit.WithLimits(jit.Limits{Fuel: 10})).Close()
	lasting := start(t, module, env)
	small := start(t, module, env, jit.WithLimits(jit.Limits{Stack: 16 << 10}))
	wantTrap(t, failure(t.Context(), lasting, "depth", jit.I32(50_000)), jit.TrapStackOverflow)
	small.Close()
	wantI32(t, 50_000, lasting, "depth", jit.I32(50_000))
}
