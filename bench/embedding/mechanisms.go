package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/wrun-project/wrun/jit"
)

// A meter is an engine that has fuel.
type meter interface {
	// metered is engine.linked for a module that is compiled to use fuel.
	metered(binary []byte) export
}

// A parser is an engine that reads the text format.
type parser interface {
	parse(source string) []byte
}

// An export is a function of type func(i32) i32.
type export func(int32) (int32, error)

const (
	// The divisor is the argument, so zero traps.
	divider = `(module (func (export "count") (param i32) (result i32) (i32.div_u (i32.const 1) (local.get 0))))`

	loader = `(module (memory 1 1) (func (export "count") (param i32) (result i32) (i32.load offset=65536 (local.get 0))))`

	// A step is a call, a branch and a few accesses.
	worker = `(module (memory 1)
		(func $step (param $i i32) (result i32) (local $at i32)
			(local.set $at (i32.and (local.get $i) (i32.const 0xffc)))
			(if (i32.and (local.get $i) (i32.const 4))
				(then (i32.store (local.get $at) (i32.add (i32.load offset=64 (local.get $at)) (local.get $i)))))
			(i32.add (local.get $i) (i32.const 1)))
		(func (export "count") (param $n i32) (result i32) (local $i i32)
			(loop (br_if 0 (i32.lt_u (local.tee $i (call $step (local.get $i))) (local.get $n))))
			(local.get $i)))`

	parsedFunctions = 200
)

// mechanisms lists the workloads that time one mechanism, where a WASI command alone cannot.
func mechanisms() []workload {
	caller := strings.Replace(counter, `"env"`, `"library"`, 1)
	return []workload{
		{"Call between modules", 1, func(e engine) operation { return counting(e.linked(assemble(caller))) }},
		{"Trap: division by zero", 1, func(e engine) operation { return trapping(e.linked(assemble(divider))) }},
		{"Trap: out of bounds", 1, func(e engine) operation { return trapping(e.linked(assemble(loader))) }},
		{"Loop step without fuel", 1, func(e engine) operation { return counting(e.linked(assemble(worker))) }},
		{"Loop step with fuel", 1, meteredLoop},
		{"Parse one function of text", parsedFunctions, parsing},
	}
}

func counting(count export) operation {
	if count == nil {
		return nil
	}
	return func(n int) { expect(must(count(int32(n))), n) }
}

func trapping(fail export) operation {
	if fail == nil {
		return nil
	}
	return func(n int) {
		for range n {
			if _, err := fail(0); err == nil {
				panic("the guest did not trap")
			}
		}
	}
}

func meteredLoop(e engine) operation {
	if m, ok := e.(meter); ok {
		return counting(m.metered(assemble(worker)))
	}
	return nil
}

func parsing(e engine) operation {
	p, ok := e.(parser)
	if !ok {
		return nil
	}
	source := "(module (memory 1)"
	functions := strings.TrimSuffix(strings.TrimPrefix(worker, source), ")")
	for i := range parsedFunctions / 2 {
		source += strings.NewReplacer("$step", fmt.Sprint("$step", i), "count", fmt.Sprint("count", i)).Replace(functions)
	}
	source += ")"
	size := len(p.parse(source))
	return func(n int) {
		for range n {
			expect(int32(len(p.parse(source))), size)
		}
	}
}

func (e wrunEngine) linked(binary []byte) export {
	imports := jit.Imports{"library": must(must(jit.Compile(assemble(adder))).Instantiate(e.ctx, nil)).Exports()}
	return wrunCount(e.ctx, must(jit.Compile(binary)), imports)
}

func (e wrunEngine) metered(binary []byte) export {
	return wrunCount(e.ctx, must(jit.Compile(binary, jit.WithFuel())), nil)
}

func wrunCount(ctx context.Context, module *jit.Module, imports jit.Imports) export {
	count := must(jit.Export1[int32, int32](must(module.Instantiate(ctx, imports)), "count"))
	return func(n int32) (int32, error) { return count(ctx, n) }
}

func (wrunEngine) parse(source string) []byte { return assemble(source) }

func (e wasmtimeEngine) linked(binary []byte) export {
	store, linker := wasmtime.NewStore(e.engine), wasmtime.NewLinker(e.engine)
	check(linker.DefineInstance(store, "library", must(linker.Instantiate(store, must(wasmtime.NewModule(e.engine, assemble(adder)))))))
	return wasmtimeCount(store, linker, binary)
}

func (wasmtimeEngine) metered(binary []byte) export {
	config := wasmtime.NewConfig()
	config.SetConsumeFuel(true)
	store := wasmtime.NewStore(wasmtime.NewEngineWithConfig(config))
	check(store.SetFuel(1 << 62))
	return wasmtimeCount(store, wasmtime.NewLinker(store.Engine), binary)
}

func wasmtimeCount(store *wasmtime.Store, linker *wasmtime.Linker, binary []byte) export {
	count := must(linker.Instantiate(store, must(wasmtime.NewModule(store.Engine, binary)))).GetFunc(store, "count")
	return func(n int32) (int32, error) {
		result, err := count.Call(store, n)
		value, _ := result.(int32)
		return value, err
	}
}

func (wasmtimeEngine) parse(source string) []byte { return must(wasmtime.Wat2Wasm(source)) }

func (e wazeroEngine) linked(binary []byte) export {
	if e.runtime.Module("library") == nil {
		must(e.runtime.InstantiateWithConfig(e.ctx, assemble(adder), e.config.WithName("library")))
	}
	return onStack(e.ctx, e.export(binary, "count").CallWithStack)
}

func (e wazyEngine) linked(binary []byte) export {
	if e.runtime.Module("library") == nil {
		must(e.runtime.InstantiateWithConfig(e.ctx, assemble(adder), e.config.WithName("library")))
	}
	return onStack(e.ctx, e.export(binary, "count").CallWithStack)
}

func onStack(ctx context.Context, call func(context.Context, []uint64) error) export {
	stack := make([]uint64, 1)
	return func(n int32) (int32, error) {
		stack[0] = uint64(n)
		err := call(ctx, stack)
		return int32(stack[0]), err
	}
}
