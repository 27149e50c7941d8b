package jit_test

import (
	"context"
	"testing"
	"time"

	"github.com/wrun-project/wrun/jit"
)

func TestSnapshotCopiesArePristine(t *testing.T) {
	module := compile(t, `(module (memory (export "memory") 1) (table (export "table") 1 funcref) (elem (i32.const 0) $peek)
		(global (export "cargo") (mut externref) (ref.null extern))
		(func $peek (result i32) (i32.load8_u (i32.const 70000)))
		(func (export "peek") (result i32) (call_indirect (result i32) (i32.const 0)))
		(func (export "_initialize") (drop (memory.grow (i32.const 1))) (i32.store8 (i32.const 70000) (i32.const 5)))`+accessors+`)`)
	original := start(t, module, nil)
	must(0, must(original.Global("cargo")).Set(jit.HostRef("cargo")))
	snapshot := must(original.Snapshot())
	call(t, original, "store", jit.I32(70000), jit.I32(6))
	module.Close()

	var last *jit.Instance
	for i := range 5 {
		last = must(snapshot.Instantiate(t.Context()))
		wantI32(t, 2, last, "size")
		wantI32(t, 5, last, "peek")
		must(must(last.Memory("memory")).Grow(1))
		for _, at := range []int32{0, 140000} {
			wantI32(t, 0, last, "load", jit.I32(at))
			call(t, last, "store", jit.I32(at), jit.I32(1))
		}
		call(t, last, "store", jit.I32(70000), jit.I32(9))
		if cargo := must(must(last.Global("cargo")).Get()).Host(); cargo != "cargo" {
			t.Errorf("cargo %v", cargo)
		}
		if i < 4 {
			last.Close()
		}
	}
	defer last.Close()
	snapshot.Close()
	original.Close()
	churn(t)
	wantI32(t, 9, last, "peek")
	_, err := snapshot.Instantiate(t.Context())
	wantIs(t, err, jit.ErrClosed)
}

func TestSnapshotCopiesTheHeap(t *testing.T) {
	original := start(t, compile(t, trees, gcStress), nil)
	snapshot := must(original.Snapshot())
	defer snapshot.Close()
	duplicate := must(snapshot.Instantiate(t.Context()))
	defer duplicate.Close()
	original.Close()
	wantI32(t, 10, duplicate, "roots")
	wantI32(t, 3, duplicate, "count", must(must(duplicate.Global("kept")).Get()))
}

func TestSnapshotOfLinkedInstanceIsRefused(t *testing.T) {
	lib := run(t, library, nil)
	user := run(t, `(module (import "env" "table" (table 1 funcref)))`, lib.Exports())
	for _, instance := range []*jit.Instance{lib, user} {
		if _, err := instance.Snapshot(); err == nil {
			t.Error("a snapshot was taken")
		}
	}
}

func TestPoolIsBounded(t *testing.T) {
	snapshot := must(run(t, library, nil).Snapshot())
	defer snapshot.Close()
	pool := jit.NewPool(snapshot, 1)
	first := must(pool.Get(t.Context()))
	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := pool.Get(ctx)
	wantIs(t, err, context.DeadlineExceeded)
	first.Close()
	must(pool.Get(t.Context())).Close()
}
