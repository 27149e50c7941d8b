package main

import (
	"math"
	"strings"
	"sync"

	"github.com/bytecodealliance/wasmtime-go/v44"

	"github.com/wrun-project/wrun/internal/difftest"
	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

var wasmtimeEngine = difftest.Engine{
	Name:     "wasmtime",
	Features: wasm.AllFeatures &^ (wasm.FeatureExceptions | wasm.FeatureLegacyExceptions | wasm.FeatureThreads | wasm.FeatureCustomPageSizes),
	Run:      runInWasmtime,
}

// wasmtimeTraps gives, by part of Wasmtime's message, the traps that it may stand for.
var wasmtimeTraps = map[string][]jit.TrapKind{
	"`unreachable`":                 {jit.TrapUnreachable},
	"out of bounds memory access":   {jit.TrapMemoryBounds},
	"out of bounds table access":    {jit.TrapTableBounds, jit.TrapUndefinedElement},
	"uninitialized element":         {jit.TrapUninitializedElement},
	"indirect call type mismatch":   {jit.TrapSignature},
	"integer divide by zero":        {jit.TrapDivideByZero},
	"integer overflow":              {jit.TrapIntegerOverflow},
	"invalid conversion to integer": {jit.TrapInvalidConversion},
	"null reference":                difftest.NullTraps,
	"cast failure":                  {jit.TrapCast},
	"out of bounds array access":    {jit.TrapArrayBounds},
}

var cranelift = sync.OnceValue(func() *wasmtime.Engine {
	config := wasmtime.NewConfig()
	config.SetWasmFunctionReferences(true)
	config.SetWasmGC(true)
	config.SetWasmWideArithmetic(true)
	config.SetCraneliftOptLevel(wasmtime.OptLevelNone)
	config.SetParallelCompilation(false)
	return wasmtime.NewEngineWithConfig(config)
})

func runInWasmtime(job *difftest.Job) ([]difftest.Observation, error) {
	store, linker := wasmtime.NewStore(cranelift()), wasmtime.NewLinker(cranelift())
	defer store.Close()
	defer linker.Close()
	instantiate := func(binary []byte) (*wasmtime.Instance, error) {
		module, err := wasmtime.NewModule(cranelift(), binary)
		if err != nil {
			return nil, err
		}
		defer module.Close()
		return linker.Instantiate(store, module)
	}
	for _, h := range job.Hosts {
		if err := defineHost(linker, h); err != nil {
			return nil, err
		}
	}
	if job.Provider != nil {
		provider, err := instantiate(job.Provider)
		if err == nil {
			err = linker.DefineInstance(store, "provider", provider)
		}
		if err != nil {
			return nil, err
		}
	}
	instance, err := instantiate(job.Binary)
	if err != nil {
		return nil, err
	}
	return job.Observe(func(name string, a generate.Arguments) (difftest.Observation, error) {
		result, err := instance.GetFunc(store, name).Call(store, a.A, a.B, a.C)
		if err != nil {
			return observeTrap(err)
		}
		return difftest.Returned(result.(int64)), nil
	}, func(name string) []byte { return instance.GetExport(store, name).Memory().UnsafeData(store) })
}

func observeTrap(err error) (difftest.Observation, error) {
	for message, kinds := range wasmtimeTraps {
		if strings.Contains(err.Error(), message) {
			return difftest.Trapped(kinds...), nil
		}
	}
	return "", err
}

// numbers converts between Wasmtime's values and their bits.
var numbers = map[wasm.ValType]struct {
	kind   wasmtime.ValKind
	bits   func(wasmtime.Val) uint64
	ofBits func(uint64) wasmtime.Val
}{
	wasm.I32: {
		wasmtime.KindI32, func(v wasmtime.Val) uint64 { return uint64(v.I32()) },
		func(bits uint64) wasmtime.Val { return wasmtime.ValI32(int32(bits)) },
	},
	wasm.I64: {
		wasmtime.KindI64, func(v wasmtime.Val) uint64 { return uint64(v.I64()) },
		func(bits uint64) wasmtime.Val { return wasmtime.ValI64(int64(bits)) },
	},
	wasm.F32: {
		wasmtime.KindF32, func(v wasmtime.Val) uint64 { return uint64(math.Float32bits(v.F32())) },
		func(bits uint64) wasmtime.Val { return wasmtime.ValF32(math.Float32frombits(uint32(bits))) },
	},
	wasm.F64: {
		wasmtime.KindF64, func(v wasmtime.Val) uint64 { return math.Float64bits(v.F64()) },
		func(bits uint64) wasmtime.Val { return wasmtime.ValF64(math.Float64frombits(bits)) },
	},
}

func defineHost(linker *wasmtime.Linker, h difftest.Host) error {
	t := h.Type()
	convert := func(types []wasm.ValType) (converted []*wasmtime.ValType) {
		for _, t := range types {
			converted = append(converted, wasmtime.NewValType(numbers[t].kind))
		}
		return converted
	}
	return linker.FuncNew("host", string(h), wasmtime.NewFuncType(convert(t.Params), convert(t.Results)),
		func(caller *wasmtime.Caller, args []wasmtime.Val) (results []wasmtime.Val, _ *wasmtime.Trap) {
			bits := make([]uint64, len(args))
			for i, arg := range args {
				bits[i] = numbers[t.Params[i]].bits(arg)
			}
			var memory []byte
			if export := caller.GetExport(difftest.HostMemory); export != nil {
				memory = export.Memory().UnsafeData(caller)
			}
			for i, result := range h.Call(bits, memory) {
				results = append(results, numbers[t.Results[i]].ofBits(result))
			}
			return results, nil
		})
}
