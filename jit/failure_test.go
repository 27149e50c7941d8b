package jit_test

import (
	"context"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

func TestEveryFailureToInstantiateCleansUp(t *testing.T) {
	cleanups := 0
	count := jit.WithCleanup(func() { cleanups++ })
	_, err := compile(t, `(module (import "env" "f" (func)))`).Instantiate(t.Context(), nil, count)
	if wantError[*jit.LinkError](t, err); cleanups != 1 {
		t.Errorf("%d cleanups after a link error, want 1", cleanups)
	}

	snapshot := must(run(t, `(module)`, nil).Snapshot())
	defer snapshot.Close()
	options := []jit.Option{count}
	pool := jit.NewPool(snapshot, 1, options...)
	options[0] = nil
	defer must(pool.Get(t.Context())).Close()
	_, err = pool.Get(endedAfter(0), count)
	if wantIs(t, err, context.Canceled); cleanups != 3 {
		t.Errorf("%d cleanups after a wait for the pool, want 3", cleanups)
	}
}

func TestErrorsNameCauseAndPlace(t *testing.T) {
	instantiate := func(source string, limits jit.Limits) error {
		_, err := compile(t, source).Instantiate(t.Context(), nil, jit.WithLimits(limits))
		return err
	}
	const array = `(module (memory 15) (type (array i8)) (global anyref (array.new_default 0 (i32.const 100000))))`
	instance := run(t, `(module (func (export "f") (import "env" "f")) (memory (export "memory") 1))`,
		jit.Namespace{"f": action(func(*jit.Caller) error { return (*jit.Exception)(nil) })})
	table := must(jit.NewTable(wasm.TableType{Elem: wasm.FuncRef}, jit.Null()))
	for want, err := range map[string]error{
		"4 bytes at 0xfffe in a memory of 65536 bytes": must(instance.Memory("memory")).WriteUint32(0xfffe, 0),
		"element 3 of a table of 0":                    table.Set(3, jit.Null()),
		"at most 1048576 memory bytes":                 instantiate(array, jit.Limits{Memory: 1 << 20}),
		"at most 4096 heap bytes":                      instantiate(array, jit.Limits{Heap: 4096}),
		`export "_initialize" is func(i32)`:            instantiate(`(module (func (export "_initialize") (param i32)))`, jit.Limits{}),
		"a nil *jit.Exception":                         failure(t.Context(), instance, "f"),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
	if got := jit.Kind(99).String() + jit.TrapKind(99).String(); got != "Kind(99)TrapKind(99)" {
		t.Errorf("unknown kinds print as %s", got)
	}
}

func TestPassiveElementsCountAsMemory(t *testing.T) {
	module := compile(t, `(module (memory 0) (elem func `+strings.Repeat("0 ", 8192)+`)
		(func (export "grow") (result i32) (memory.grow (i32.const 1))) (func (export "drop") (elem.drop 0)))`)
	enough, tooLittle := jit.WithLimits(jit.Limits{Memory: 1 << 16}), jit.WithLimits(jit.Limits{Memory: 1<<16 - 1})
	instance := start(t, module, nil, enough)
	snapshot := must(instance.Snapshot())
	defer snapshot.Close()
	_, err := module.Instantiate(t.Context(), nil, tooLittle)
	wantError[*jit.LimitError](t, err)
	_, err = snapshot.Instantiate(t.Context(), tooLittle)
	wantError[*jit.LimitError](t, err)
	wantI32(t, -1, instance, "grow")
	call(t, instance, "drop")
	wantI32(t, 0, instance, "grow")
}
