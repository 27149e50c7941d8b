package jit_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/wrun-project/wrun/jit"
)

const trees = `(module
	(type $node (struct (field $tag i8) (field $left (ref null $node)) (field $code funcref) (field $right (ref null $node))))
	(type $nodes (array (ref null $node)))
	(global $kept (export "kept") (mut (ref null $node)) (struct.new $node (i32.const 1) (struct.new_default $node) (ref.func $seven) (struct.new_default $node)))
	(global $row (ref $nodes) (array.new $nodes (struct.new_default $node) (i32.const 3)))
	(table $shelf 1 (ref null $node) (struct.new_default $node))
	(elem $spare (ref null $node) (item (struct.new_default $node)))
	(table $calls 1 funcref)
	(func $seven (result i32) (i32.const 7))
	(func $build (export "build") (param i32) (result (ref null $node))
		(if (i32.eqz (local.get 0)) (then (return (ref.null $node))))
		(struct.new $node (i32.const 1) (call $build (i32.sub (local.get 0) (i32.const 1))) (ref.func $seven)
			(call $build (i32.sub (local.get 0) (i32.const 1)))))
	(func $count (export "count") (param (ref null $node)) (result i32)
		(if (ref.is_null (local.get 0)) (then (return (i32.const 0))))
		(i32.add (i32.const 1) (i32.add (call $count (struct.get $node $left (local.get 0))) (call $count (struct.get $node $right (local.get 0))))))
	(func (export "churn") (param $depth i32) (param $times i32) (result i32)
		(loop (global.set $kept (call $build (local.get $depth)))
			(br_if 0 (local.tee $times (i32.sub (local.get $times) (i32.const 1)))))
		(call $count (global.get $kept)))
	(func (export "roots") (result i32)
		(table.set $calls (i32.const 0) (struct.get $node $code (global.get $kept)))
		(call_indirect $calls (result i32) (i32.const 0))
		(i32.add (call $count (array.get $nodes (global.get $row) (i32.const 2))))
		(i32.add (call $count (table.get $shelf (i32.const 0))))
		(i32.add (call $count (array.get $nodes (array.new_elem $nodes $spare (i32.const 0) (i32.const 1)) (i32.const 0))))))`

func TestCollectorKeepsEveryRoot(t *testing.T) {
	instance := start(t, compile(t, trees, gcStress), nil)
	wantI32(t, 10, instance, "roots")
	held := call(t, instance, "build", jit.I32(4))[0]
	runtime.GC()
	wantI32(t, 63, instance, "churn", jit.I32(6), jit.I32(3))
	wantI32(t, 15, instance, "count", held)
	wantI32(t, 10, instance, "roots")
	if held.Kind() != jit.KindStruct || failure(t.Context(), run(t, trees, nil), "count", held) == nil {
		t.Errorf("%v was accepted by another group", held)
	}
}

func TestHeapStaysWithinItsLimit(t *testing.T) {
	for _, limits := range []jit.Limits{{Heap: 1 << 20}, {Memory: 1 << 20}} {
		instance := run(t, trees, nil, jit.WithLimits(limits))
		wantI32(t, 1023, instance, "churn", jit.I32(10), jit.I32(500))
		wantError[*jit.LimitError](t, failure(t.Context(), instance, "build", jit.I32(16)))
		wantI32(t, 1023, instance, "churn", jit.I32(10), jit.I32(10))
	}
}

func TestLinkingMergesHeaps(t *testing.T) {
	module := compile(t, trees, gcStress)
	a, b := start(t, module, nil), start(t, module, nil)
	fromA, fromB := call(t, a, "build", jit.I32(2))[0], call(t, b, "build", jit.I32(3))[0]
	start(t, compile(t, `(module (import "a" "roots" (func (result i32))) (import "b" "roots" (func (result i32))))`),
		jit.Imports{"a": a.Exports(), "b": b.Exports()})
	for _, instance := range []*jit.Instance{a, b} {
		wantI32(t, 7, instance, "churn", jit.I32(3), jit.I32(2))
		wantI32(t, 10, instance, "roots")
		wantI32(t, 3, instance, "count", fromA)
		wantI32(t, 7, instance, "count", fromB)
	}
}

func TestHostRefsLiveOnlyWhileReachable(t *testing.T) {
	instance := run(t, `(module (global $kept (export "kept") (mut externref) (ref.null extern))
		(func (export "keep") (param externref) (global.set $kept (local.get 0)))
		(func (export "drop") (param externref)))`, nil)
	pass := func(name string) weak.Pointer[[64]byte] {
		value := new([64]byte)
		call(t, instance, name, jit.HostRef(value))
		return weak.Make(value)
	}
	kept, dropped := pass("keep"), pass("drop")
	for range 3000 {
		pass("drop")
	}
	eventually(t, "the dropped value was collected", func() bool { return dropped.Value() == nil })
	if got := must(must(instance.Global("kept")).Get()).Host(); kept.Value() == nil || got != kept.Value() {
		t.Error("the kept value was lost")
	}
}

func TestCollectorCopiesObjectsOfEverySize(t *testing.T) {
	instance := start(t, compile(t, `(module (type $bytes (array (mut i8))) (type $all (array (mut (ref null $bytes))))
		(func (export "main") (result i32) (local $all (ref $all)) (local $n i32) (local $i i32) (local $sum i32)
			(local.set $all (array.new_default $all (i32.const 81)))
			(loop
				(array.set $all (local.get $all) (local.get $n) (array.new $bytes (local.get $n) (local.get $n)))
				(br_if 0 (i32.le_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 80))))
			(local.set $n (i32.const 80))
			(loop
				(local.set $i (local.get $n))
				(loop
					(array.get $all (local.get $all) (local.get $n))
					(array.get_u $bytes (local.tee $i (i32.sub (local.get $i) (i32.const 1))))
					(local.set $sum (i32.add (local.get $sum)))
					(br_if 0 (local.get $i)))
				(br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
			(local.get $sum)))`, gcStress), nil)
	wantI32(t, 80*81*161/6, instance, "main") // the sum of the squares up to 80
}
