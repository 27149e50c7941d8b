package spectests

import (
	"fmt"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// What the spectest module exports.
var (
	hostPrinters = map[string][]wasm.ValType{
		"print":         nil,
		"print_i32":     {wasm.I32},
		"print_i64":     {wasm.I64},
		"print_f32":     {wasm.F32},
		"print_f64":     {wasm.F64},
		"print_i32_f32": {wasm.I32, wasm.F32},
		"print_f64_f64": {wasm.F64, wasm.F64},
	}
	hostGlobals = map[wasm.ValType]jit.Value{
		wasm.I32: jit.I32(666), wasm.I64: jit.I64(666), wasm.F32: jit.F32(666.6), wasm.F64: jit.F64(666.6),
	}
	hostTablesAre64       = map[string]bool{"table": false, "table64": true}
	hostMemoriesAreShared = map[string]bool{"memory": false, "shared_memory": true}
)

// hostModule makes the spectest module, afresh since scripts write to it.
func (s *script) hostModule() (host jit.Namespace, err error) {
	host = jit.Namespace{}
	for name, params := range hostPrinters {
		host[name] = jit.NewHostFunc(wasm.FuncType{Params: params}, s.print)
	}
	for t, value := range hostGlobals {
		if host["global_"+t.String()], err = jit.NewGlobal(wasm.GlobalType{Type: t}, value); err != nil {
			return nil, err
		}
	}
	for name, is64 := range hostTablesAre64 {
		limits := wasm.Limits{Min: 10, Max: 20, HasMax: true, Is64: is64}
		if host[name], err = jit.NewTable(wasm.TableType{Limits: limits, Elem: wasm.FuncRef}, jit.Null()); err != nil {
			return nil, err
		}
	}
	for name, shared := range hostMemoriesAreShared {
		limits := wasm.Limits{Min: 1, Max: 2, HasMax: true}
		memory, err := jit.NewMemory(wasm.MemoryType{Limits: limits, Shared: shared, PageSizeLog2: wasm.DefaultPageSizeLog2})
		if err != nil {
			return nil, err
		}
		host[name], s.opened = memory, append(s.opened, memory)
	}
	return host, nil
}

func (s *script) print(_ *jit.Caller, args []jit.Value) (_ []jit.Value, err error) {
	if s.Output != nil {
		_, err = fmt.Fprintln(s.Output, formatValues(args))
	}
	return nil, err
}
