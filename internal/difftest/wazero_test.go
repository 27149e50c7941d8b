package difftest

import (
	"context"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// Exceptions and typed references are left out: the interpreter fails on some valid uses.
const wazeroFeatures = wasm.FeatureSignExtension | wasm.FeatureSaturatingTruncation | wasm.FeatureMultiValue |
	wasm.FeatureBulkMemory | wasm.FeatureReferenceTypes | wasm.FeatureSIMD | wasm.FeatureTailCall |
	wasm.FeatureExtendedConst | wasm.FeatureThreads

var wazeroOutcomes = map[string]Observation{
	"unreachable":                   Trapped(jit.TrapUnreachable),
	"out of bounds memory access":   Trapped(jit.TrapMemoryBounds),
	"invalid table access":          Trapped(jit.TrapTableBounds, jit.TrapUndefinedElement, jit.TrapUninitializedElement),
	"indirect call type mismatch":   Trapped(jit.TrapSignature),
	"integer divide by zero":        Trapped(jit.TrapDivideByZero),
	"integer overflow":              Trapped(jit.TrapIntegerOverflow),
	"invalid conversion to integer": Trapped(jit.TrapInvalidConversion),
	"unaligned atomic":              Trapped(jit.TrapUnalignedAtomic),
	"null reference":                Trapped(NullTraps...),
}

var wazeroInterpreter = wazeroEngine("wazero", wazero.NewRuntimeConfigInterpreter())

func wazeroEngine(name string, config wazero.RuntimeConfig) Engine {
	config = config.WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesThreads | experimental.CoreFeaturesTailCall |
		experimental.CoreFeaturesExtendedConst)
	return Engine{name, wazeroFeatures, func(job *Job) ([]Observation, error) {
		ctx := context.Background()
		runtime := wazero.NewRuntimeWithConfig(ctx, config)
		defer runtime.Close(ctx)
		instance, err := instantiateInWazero(ctx, runtime, job)
		if err != nil {
			return nil, err
		}
		return job.Observe(func(name string, a generate.Arguments) (Observation, error) {
			results, err := instance.ExportedFunction(name).Call(ctx, api.EncodeI32(a.A), api.EncodeI32(a.B), uint64(a.C))
			if err == nil {
				return Returned(int64(results[0])), nil
			}
			line, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "wasm error: "), "\n")
			if outcome, ok := wazeroOutcomes[line]; ok {
				return outcome, nil
			}
			return "", err
		}, func(name string) []byte { return wazeroMemory(instance, name) })
	}}
}

func wazeroMemory(instance api.Module, name string) []byte {
	memory := instance.ExportedMemory(name)
	if memory == nil {
		return nil
	}
	contents, _ := memory.Read(0, memory.Size())
	return contents
}

func instantiateInWazero(ctx context.Context, runtime wazero.Runtime, job *Job) (instance api.Module, err error) {
	codes := func(types []wasm.ValType) (codes []api.ValueType) {
		for _, t := range types {
			codes = append(codes, api.ValueType(t))
		}
		return codes
	}
	hosts := runtime.NewHostModuleBuilder("host")
	for _, h := range job.Hosts {
		call := api.GoFunc(func(_ context.Context, stack []uint64) {
			copy(stack, h.Call(stack, wazeroMemory(instance, HostMemory)))
		})
		hosts.NewFunctionBuilder().WithGoFunction(call, codes(h.Type().Params), codes(h.Type().Results)).Export(string(h))
	}
	if _, err := hosts.Instantiate(ctx); err != nil {
		return nil, err
	}
	if job.Provider != nil {
		if _, err := runtime.InstantiateWithConfig(ctx, job.Provider, wazero.NewModuleConfig().WithName("provider")); err != nil {
			return nil, err
		}
	}
	return runtime.Instantiate(ctx, job.Binary)
}
