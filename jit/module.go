package jit

import (
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// Module is a validated, compiled module.
type Module vm.Module

func (m *Module) vm() *vm.Module { return (*vm.Module)(m) }

// CompileOption changes what [Compile] accepts or produces.
type CompileOption func(*engine.Options)

// WithoutFeatures refuses modules that need any of the features. All are on by default.
func WithoutFeatures(features wasm.Features) CompileOption {
	return func(o *engine.Options) { o.Features &^= features }
}

// WithFuel meters the module's code, so that [Limits].Fuel and [Instance.SetFuel] apply.
func WithFuel() CompileOption {
	return func(o *engine.Options) { o.Compiler.Fuel = true }
}

// WithCanonicalNaNs makes the bits of NaN results the same on every machine.
func WithCanonicalNaNs() CompileOption {
	return func(o *engine.Options) { o.Compiler.CanonicalNaNs = true }
}

// Tier says when and how well functions are compiled. It changes no result.
type Tier = engine.Tier

// The tiers.
const (
	// TierAuto, the default, compiles each function quickly at its first call, and
	// optimizes the hot ones in the background.
	TierAuto = engine.TierAuto
	// TierQuick compiles each function at its first call, and never optimizes.
	TierQuick = engine.TierQuick
	// TierOptimized optimizes every function before [Compile] returns.
	TierOptimized = engine.TierOptimized
	// TierInterpreter generates no machine code. It replaces the other tiers where none
	// can run. Elsewhere, its instances cannot be linked with theirs.
	TierInterpreter = engine.TierInterpreter
)

// WithTier selects a tier.
func WithTier(tier Tier) CompileOption {
	return func(o *engine.Options) { o.Tier = tier }
}

// WithCache keeps optimized code in a folder, so that later processes start with it.
// A program that can write there as this user can run any code in those processes; a guest
// of package wasi cannot. A folder that is damaged or cannot be written only loses the gain.
func WithCache(folder string) CompileOption {
	return func(o *engine.Options) { o.Cache.Path = folder }
}

// Compile validates a module in the binary format, and compiles what its [Tier] asks
// for. A module that is refused gives a *[wasm.Error]. The module keeps binary, which
// must not change.
func Compile(binary []byte, options ...CompileOption) (*Module, error) {
	settings := engine.DefaultOptions()
	for _, option := range options {
		option(&settings)
	}
	m, err := vm.Compile(binary, settings)
	return (*Module)(m), publicError(err)
}

// Close frees the module's code once its instances are gone. It makes no new ones.
func (m *Module) Close() error {
	m.vm().Close()
	return nil
}

// SaveCache writes the code that has been optimized so far, if the module was compiled
// [WithCache]. That also happens now and then, and when the code is freed, but without
// a report of failure.
func (m *Module) SaveCache() error { return m.vm().SaveCache() }

// Name returns the name in the module's name section, or "".
func (m *Module) Name() string { return m.vm().Wasm().Name() }

// ExternType describes an import or an export. Kind says which other field is set;
// a tag's payload is in Func.Params. Its slices must not be modified.
type ExternType struct {
	Kind   wasm.ExternKind
	Func   wasm.FuncType
	Table  wasm.TableType
	Memory wasm.MemoryType
	Global wasm.GlobalType
}

// String describes the type, as in "func(i32) i64" or "memory 1..16".
func (t ExternType) String() string { return vm.ExternType(t).String() }

// Import is something that a module needs.
type Import struct {
	Module, Name string
	Type         ExternType
}

// Export is something that a module's instances provide.
type Export struct {
	Name string
	Type ExternType
}

// Imports lists the module's imports in order.
func (m *Module) Imports() []Import {
	imports := make([]Import, len(m.vm().Wasm().Imports))
	for i, in := range m.vm().Wasm().Imports {
		imports[i] = Import{in.Module, in.Name, ExternType(m.vm().TypeOf(in.Kind, in.Index))}
	}
	return imports
}

// Exports lists the module's exports in order.
func (m *Module) Exports() []Export {
	exports := make([]Export, len(m.vm().Wasm().Exports))
	for i, out := range m.vm().Wasm().Exports {
		exports[i] = Export{out.Name, ExternType(m.vm().TypeOf(out.Kind, out.Index))}
	}
	return exports
}

// CustomSections lists the module's custom sections in order. They must not be modified.
func (m *Module) CustomSections() []wasm.Custom { return m.vm().Wasm().Customs }
