// The Wasmtime runner is Wasmtime with its default settings and GC on, through its Go binding.
package main

import (
	"errors"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/wrun-project/wrun/bench/internal/runner"
)

func main() { runner.Main(compile) }

func compile(job runner.Job) (func() error, error) {
	config := wasmtime.NewConfig()
	config.SetWasmFunctionReferences(true)
	config.SetWasmGC(true)
	engine := wasmtime.NewEngineWithConfig(config)
	module, err := wasmtime.NewModule(engine, job.Binary)
	return func() error { return run(engine, module, job) }, err
}

func run(engine *wasmtime.Engine, module *wasmtime.Module, job runner.Job) error {
	config := wasmtime.NewWasiConfig()
	config.SetArgv(job.Args)
	config.InheritStdin()
	config.InheritStdout()
	config.InheritStderr()
	for _, m := range job.Mounts {
		err := config.PreopenDir(m.Host, m.Guest, wasmtime.DIR_READ|wasmtime.DIR_WRITE, wasmtime.FILE_READ|wasmtime.FILE_WRITE)
		if err != nil {
			return err
		}
	}
	store := wasmtime.NewStore(engine)
	store.SetWasi(config)
	linker := wasmtime.NewLinker(engine)
	if err := linker.DefineWasi(); err != nil {
		return err
	}
	instance, err := linker.Instantiate(store, module)
	if err != nil {
		return err
	}
	_, err = instance.GetFunc(store, "_start").Call(store)
	if failure, ok := errors.AsType[*wasmtime.Error](err); ok {
		if status, exited := failure.ExitStatus(); exited && status == 0 {
			return nil
		}
	}
	return err
}
