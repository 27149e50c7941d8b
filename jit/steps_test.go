package jit_test

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/wrun-project/wrun/jit"
)

// countdown is a context whose Err is nil only so many times.
type countdown struct {
	context.Context
	left atomic.Int64
}

func endedAfter(checks int64) context.Context {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	c := &countdown{Context: ended}
	c.left.Store(checks)
	return c
}

func (c *countdown) Err() error {
	if c.left.Add(-1) >= 0 {
		return nil
	}
	return context.Canceled
}

func TestLongTableInstructionsStopHalfWay(t *testing.T) {
	instance := run(t, `(module (table 0 i31ref)
		(func (export "grow") (param i31ref) (result i32) (table.grow (local.get 0) (i32.const 3000000)))
		(func (export "fill") (table.fill (i32.const 0) (ref.i31 (i32.const 1)) (table.size)))
		(func (export "set") (param i32) (table.set (local.get 0) (ref.i31 (local.get 0))))
		(func (export "shift") (table.copy (i32.const 1) (i32.const 0) (i32.const 2999999)))
		(func (export "get") (param i32) (result i32) (i31.get_u (table.get (local.get 0))))
		(func (export "null") (param i32) (result i32) (ref.is_null (table.get (local.get 0)))))`,
		nil, jit.WithLimits(jit.Limits{Memory: 24_000_000}))
	wantIs(t, failure(endedAfter(1), instance, "grow", jit.I31(1)), context.Canceled)
	wantI32(t, 0, instance, "grow", jit.Null())
	wantI32(t, 1, instance, "null", jit.I32(0))

	call(t, instance, "set", jit.I32(1<<20-1))
	call(t, instance, "shift")
	wantI32(t, 1<<20-1, instance, "get", jit.I32(1<<20))
	wantI32(t, 1, instance, "null", jit.I32(1<<20+1))

	wantIs(t, failure(endedAfter(1), instance, "fill"), context.Canceled)
	wantI32(t, 1, instance, "null", jit.I32(2999999))
}

func TestLongInitializersStopHalfWay(t *testing.T) {
	const array = `(type (array i64)) (global (export "array") (ref 0) `
	for _, field := range []string{
		array + `(array.new_default 0 (i32.const 1000000)))`,
		array + `(array.new 0 (i64.const 7) (i32.const 1000000)))`,
		`(table 8000000 i31ref (ref.i31 (i32.const 1)))`,
	} {
		// One check comes first, and one before each instruction.
		_, err := compile(t, "(module "+field+")").Instantiate(endedAfter(4), nil)
		wantIs(t, err, context.Canceled)
	}
	wantI32(t, 7, run(t, `(module (type (array i32)) (global (ref 0) (array.new 0 (i32.const 7) (i32.const 1000001)))
		(func (export "last") (result i32) (array.get 0 (global.get 0) (i32.const 1000000))))`, nil), "last")
}
