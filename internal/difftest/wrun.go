package difftest

import (
	"context"
	"errors"
	"math"
	"sync"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// Configuration is one way to run wrun. None may change what a module computes.
type Configuration struct {
	Name   string
	Option jit.CompileOption
}

// The configurations with every mechanism on, and off.
var (
	Default = Configuration{"default", jit.WithTier(jit.TierOptimized)}
	Plain   = Configuration{"plain", without(mechanism.Names...)}
)

// Configurations lists the ways to run wrun, with Default first.
var Configurations = append([]Configuration{
	Default,
	Plain,
	{"auto", jit.WithTier(jit.TierAuto)},
	{"quick", jit.WithTier(jit.TierQuick)},
	{"quick-gc-stress", func(o *engine.Options) { o.Tier, o.GCStress = engine.TierQuick, true }},
	{"hot-at-once", hotAfter(1)},
	{"hot-later", hotAfter(20)},
	{"interpreter", jit.WithTier(jit.TierInterpreter)},
	{"interpreter-gc-stress", func(o *engine.Options) { o.Tier, o.GCStress = engine.TierInterpreter, true }},
	{"portable", func(o *engine.Options) { o.Compiler.Portable = true }},
	{"portable-moving", func(o *engine.Options) { hotAfter(20)(o); o.Compiler.Portable, o.Compiler.MovingMemory = true, true }},
	{"baseline", func(o *engine.Options) { o.Compiler.BaselineCPU = true }},
	{"avx2", func(o *engine.Options) { o.Compiler.NoAVX512 = true }},
	{"gc-stress", func(o *engine.Options) { o.GCStress = true }},
	{"fuel", jit.WithFuel()},
	{"canonical-nans", jit.WithCanonicalNaNs()},
}, eachMechanismOff()...)

// hotAfter optimizes each function, and enters its loops, after some calls or iterations.
func hotAfter(ticks uint32) jit.CompileOption {
	return func(o *engine.Options) { o.Tier, o.HotAfter = engine.TierAuto, ticks }
}

func without(mechanisms ...string) jit.CompileOption {
	return func(o *engine.Options) { o.Compiler.Disable = mechanisms }
}

func eachMechanismOff() (configurations []Configuration) {
	for _, name := range mechanism.Names {
		if set, _ := mechanism.Parse([]string{name}); !set.Has(mechanism.Profile | mechanism.Speculate) { // which need a run
			configurations = append(configurations, Configuration{"no-" + name, without(name)})
		}
	}
	return configurations
}

// Engine returns an engine that runs in this process, with the compiler's checks on.
func (c Configuration) Engine() Engine { return Engine{c.Name, wasm.AllFeatures, c.run} }

func (c Configuration) instantiate(binary []byte, imports jit.Imports) (*jit.Instance, error) {
	module, err := jit.Compile(binary, Default.Option, c.Option, func(o *engine.Options) { o.Compiler.Verify = true })
	if err != nil {
		return nil, err
	}
	defer module.Close()
	return module.Instantiate(context.Background(), imports)
}

// neighbor is an instance that stays open. Linux maps later memories right below its own, so
// that a load which misses their guard faults. It would otherwise read a stack, unnoticed.
var neighbor = sync.OnceValues(func() (*jit.Instance, error) {
	binary, err := provider()
	if err != nil {
		return nil, err
	}
	return Default.instantiate(binary, nil)
})

func (c Configuration) run(job *Job) ([]Observation, error) {
	if _, err := neighbor(); err != nil {
		return nil, err
	}
	imports := jit.Imports{"host": {}}
	for _, h := range job.Hosts {
		imports["host"][string(h)] = hostFunc(h)
	}
	if job.Provider != nil {
		provider, err := c.instantiate(job.Provider, nil)
		if err != nil {
			return nil, err
		}
		defer provider.Close()
		imports["provider"] = provider.Exports()
	}
	instance, err := c.instantiate(job.Binary, imports)
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	var contents []byte
	return job.Observe(func(name string, a generate.Arguments) (Observation, error) {
		return observeCall(instance.Call(context.Background(), name, jit.I32(a.A), jit.I32(a.B), jit.I64(a.C)))
	}, func(name string) []byte {
		memory, _ := instance.Memory(name)
		if uint64(cap(contents)) < memory.Size() {
			contents = make([]byte, memory.Size())
		}
		n, _ := memory.ReadAt(contents[:memory.Size()], 0)
		return contents[:n]
	})
}

func observeCall(results []jit.Value, err error) (Observation, error) {
	if trap, ok := errors.AsType[*jit.Trap](err); ok {
		return Trapped(trap.Kind), nil
	}
	if _, ok := errors.AsType[*jit.Exception](err); ok {
		return Threw, nil
	}
	if err != nil {
		return "", err
	}
	return Returned(results[0].I64()), nil
}

func hostFunc(h Host) *jit.HostFunc {
	t := h.Type()
	return jit.NewHostFunc(t, func(c *jit.Caller, args []jit.Value) (results []jit.Value, err error) {
		bits := make([]uint64, len(args))
		for i, arg := range args {
			bits[i] = uint64(arg.I64())
		}
		var memory []byte
		if _, err := c.Instance().Memory(HostMemory); err == nil {
			memory = c.UnsafeBytes()
		}
		for i, result := range h.Call(bits, memory) {
			results = append(results, value(t.Results[i], result))
		}
		return results, nil
	})
}

func value(t wasm.ValType, bits uint64) jit.Value {
	switch t {
	case wasm.I32:
		return jit.I32(int32(bits))
	case wasm.F32:
		return jit.F32(math.Float32frombits(uint32(bits)))
	case wasm.F64:
		return jit.F64(math.Float64frombits(bits))
	}
	return jit.I64(int64(bits))
}
