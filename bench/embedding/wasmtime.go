package main

import (
	"context"

	"github.com/bytecodealliance/wasmtime-go/v44"
)

type wasmtimeEngine struct {
	engine *wasmtime.Engine
	linker *wasmtime.Linker
}

func newWasmtime(context.Context) engine {
	e := wasmtimeEngine{engine: wasmtime.NewEngine()}
	e.linker = wasmtime.NewLinker(e.engine)
	check(e.linker.DefineWasi())
	check(e.linker.FuncWrap("env", "next", func(n int32) int32 { return n + 1 }))
	return e
}

// export returns a function that calls an export of type func(i32) i32.
func (e wasmtimeEngine) export(binary []byte, name string) func(int) int32 {
	store := wasmtime.NewStore(e.engine)
	f := must(e.linker.Instantiate(store, must(wasmtime.NewModule(e.engine, binary)))).GetFunc(store, name)
	return func(n int) int32 { return must(f.Call(store, int32(n))).(int32) }
}

func (e wasmtimeEngine) call(binary []byte) operation {
	next := e.export(binary, "next")
	return func(n int) {
		for i := range n {
			expect(next(i), i+1)
		}
	}
}

func (e wasmtimeEngine) hostCall(binary []byte) operation {
	count := e.export(binary, "count")
	return func(n int) { expect(count(n), n) }
}

func (e wasmtimeEngine) instantiate(binary []byte, reactor bool) operation {
	module := must(wasmtime.NewModule(e.engine, binary))
	return func(n int) {
		for range n {
			store := wasmtime.NewStore(e.engine)
			if reactor {
				store.SetWasi(wasmtime.NewWasiConfig())
			}
			instance := must(e.linker.Instantiate(store, module))
			if reactor {
				must(instance.GetFunc(store, "_initialize").Call(store))
			}
			expect(must(instance.GetFunc(store, "next").Call(store, int32(41))).(int32), 42)
			store.Close()
		}
	}
}

func (e wasmtimeEngine) command(binary []byte, folder, stdout string) operation {
	module := must(wasmtime.NewModule(e.engine, binary))
	return func(n int) {
		for range n {
			config, store := wasmtime.NewWasiConfig(), wasmtime.NewStore(e.engine)
			check(config.SetStdoutFile(stdout))
			check(config.PreopenDir(folder, "/", wasmtime.DIR_READ|wasmtime.DIR_WRITE, wasmtime.FILE_READ|wasmtime.FILE_WRITE))
			store.SetWasi(config)
			must(must(e.linker.Instantiate(store, module)).GetFunc(store, "_start").Call(store))
			store.Close()
		}
	}
}
