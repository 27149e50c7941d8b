package frontend

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Options select what the translated code does besides following the module.
type Options struct {
	// Fuel meters execution through abi.Thread.Fuel.
	Fuel bool
	// CanonicalNaNs gives every NaN that arithmetic produces the same bits.
	CanonicalNaNs bool
	// ChecksBounds relies on no guard, so that no access faults.
	ChecksBounds bool
	// Polls checks the stack pointer, and lets Go run without a signal.
	Polls bool
	// MovingMemory allows a memory that is not shared to move when it grows.
	MovingMemory bool
	// Off holds the mechanisms to leave out when optimizing.
	Off mechanism.Set
}

// Module is what the translations of a module's functions share. It is safe for
// concurrent use.
type Module struct {
	wasm     *wasm.Module
	layout   *abi.Layout
	options  Options
	memories []memory
	// switchesContext says that some function may end in a TailCallRef.
	switchesContext bool

	structs     func() []structLayout // by type index
	multipliers func() map[uint32][]wideStore
	unwinders   func() []atomic.Uint32 // by function index
}

type structLayout struct {
	offsets []int32
	size    uint32
}

// NewModule prepares to translate the functions of a valid module.
func NewModule(m *wasm.Module, layout *abi.Layout, o Options) *Module {
	return &Module{
		wasm: m, layout: layout, options: o,
		memories:        describeMemories(m, o),
		switchesContext: m.Used.Has(wasm.FeatureTailCall) && mayTailCallOut(m),
		structs:         sync.OnceValue(func() []structLayout { return layOutStructs(m) }),
		multipliers:     sync.OnceValue(func() map[uint32][]wideStore { return findMultipliers(m) }),
		unwinders:       sync.OnceValue(func() []atomic.Uint32 { return make([]atomic.Uint32, len(m.Funcs)) }),
	}
}

func mayTailCallOut(m *wasm.Module) bool {
	imported := func(index uint32) bool { return index < m.ImportedFuncs }
	for i := range m.Funcs {
		f := &m.Funcs[i]
		if f.Flags&wasm.HasTailCalls != 0 && (f.Flags&wasm.CallsIndirect != 0 || slices.ContainsFunc(f.Callees, imported)) {
			return true
		}
	}
	return false
}

func layOutStructs(m *wasm.Module) []structLayout {
	layouts := make([]structLayout, len(m.Types))
	for i := range m.Types {
		if t := &m.Types[i]; t.Kind == wasm.HeapStruct {
			layouts[i].offsets, layouts[i].size = abi.StructLayout(t.Fields)
		}
	}
	return layouts
}

// The classes that have no index.
var (
	immutable = ssa.NewClass(ssa.Immutable, 0)
	volatile  = ssa.NewClass(ssa.Volatile, 0)
)

// aliasIndex numbers the class of a memory, a table or a global. Imports share one,
// since they may be one object.
func aliasIndex(index, imported uint32) uint32 {
	if index < imported {
		return 0
	}
	return index
}

// abstractHeap returns the nearest abstract supertype of what t refers to.
func (m *Module) abstractHeap(t wasm.ValType) wasm.HeapType {
	if heap := t.Heap(); heap.IsIndex() {
		return m.wasm.Types[heap.Index()].Kind
	}
	return t.Heap()
}

// typeOf returns the type of the values that stand for t.
func (m *Module) typeOf(t wasm.ValType) ssa.Type {
	if !t.IsRef() {
		return ssa.NumberType(t.Unpacked())
	}
	if heap := m.abstractHeap(t); heap == wasm.HeapFunc || heap == wasm.HeapNoFunc {
		return ssa.I64
	}
	return ssa.Ref
}

// factsOf returns what a type proves of its values.
func (m *Module) factsOf(t wasm.ValType) (facts operand) {
	if !t.IsRef() {
		return 0
	}
	if !t.Nullable() {
		facts = notNull
	}
	if heap := m.abstractHeap(t); heap == wasm.HeapStruct || heap == wasm.HeapArray {
		facts |= notI31
	}
	return facts
}
