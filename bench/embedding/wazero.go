package main

import (
	"context"
	"os"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

type wazeroEngine struct {
	ctx     context.Context
	runtime wazero.Runtime
	config  wazero.ModuleConfig
}

func newWazero(ctx context.Context) engine {
	e := wazeroEngine{ctx, wazero.NewRuntime(ctx), wazero.NewModuleConfig().WithName("")}
	wasi_snapshot_preview1.MustInstantiate(ctx, e.runtime)
	next := api.GoFunc(func(_ context.Context, stack []uint64) { stack[0]++ })
	i32 := []api.ValueType{api.ValueTypeI32}
	must(e.runtime.NewHostModuleBuilder("env").NewFunctionBuilder().WithGoFunction(next, i32, i32).Export("next").Instantiate(ctx))
	return e
}

func (e wazeroEngine) export(binary []byte, name string) api.Function {
	return must(e.runtime.InstantiateWithConfig(e.ctx, binary, e.config)).ExportedFunction(name)
}

func (e wazeroEngine) call(binary []byte) operation {
	next, stack := e.export(binary, "next"), make([]uint64, 1)
	return func(n int) {
		for i := range n {
			stack[0] = uint64(i)
			check(next.CallWithStack(e.ctx, stack))
			expect(stack[0], i+1)
		}
	}
}

func (e wazeroEngine) hostCall(binary []byte) operation {
	count := e.export(binary, "count")
	return func(n int) { expect(must(count.Call(e.ctx, uint64(n)))[0], n) }
}

func (e wazeroEngine) instantiate(binary []byte, _ bool) operation {
	module, config := must(e.runtime.CompileModule(e.ctx, binary)), e.config.WithStartFunctions("_initialize")
	return func(n int) {
		for range n {
			instance := must(e.runtime.InstantiateModule(e.ctx, module, config))
			expect(must(instance.ExportedFunction("next").Call(e.ctx, 41))[0], 42)
			check(instance.Close(e.ctx))
		}
	}
}

func (e wazeroEngine) command(binary []byte, folder, stdout string) operation {
	module := must(e.runtime.CompileModule(e.ctx, binary))
	config := e.config.WithFSConfig(wazero.NewFSConfig().WithDirMount(folder, "/"))
	return func(n int) {
		for range n {
			out := must(os.Create(stdout))
			check(must(e.runtime.InstantiateModule(e.ctx, module, config.WithStdout(out))).Close(e.ctx))
			check(out.Close())
		}
	}
}
