package vm

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Instance is an instantiated module.
type Instance struct {
	// These do not change after instantiation, and need no lock.
	store           *store // which may have been merged since
	module          *Module
	linked          *Linked
	context         abi.Address
	contextResource *resource
	hosts           []HostCall
	state           []any
	memories        []*Memory
	tables          []*Table // nil for a constant table
	tags            []*Tag
	budget          budget
	closed          atomic.Bool

	segments    map[uint32][]uint64 // the passive element segments that have not been dropped
	droppedData []bool
	hasData     bool // memory 0 began as the module's dataImage
	refreshed   int  // how many of the module's optimized functions its FuncRefs reflect
	holdings    *holdings
	cleanups    []func()
	sampling    *sampling
	importers   int  // how many imports of live instances refer to this one
	handedOn    bool // an importer that is gone may have passed its references to others
	closing     bool // closed, as the latest sweep saw it
	freed       bool
}

func fieldsAt(context abi.Address) *abi.Context {
	return native.At[abi.Context](context - uint64(-abi.ContextOffset))
}

func (i *Instance) fields() *abi.Context { return fieldsAt(i.context) }

// address locates a field of the module's layout.
func (i *Instance) address(offset int32) abi.Address { return i.context + uint64(offset) }

func (i *Instance) word(offset int32) *uint64 { return native.At[uint64](i.address(offset)) }

func (i *Instance) funcRef(index uint32) abi.Address { return i.address(i.module.layout.Funcs[index]) }

func (i *Instance) cell(index uint32) *cell {
	w, offset := i.module.wasm, i.module.layout.Globals[index]
	if index < w.ImportedGlobals && w.Globals[index].Mutable {
		return native.At[cell](*i.word(offset))
	}
	return native.At[cell](i.address(offset))
}

// data returns a data segment, which is empty if it was active or has been dropped.
func (i *Instance) data(index uint64) []byte {
	d := &i.module.wasm.Datas[index]
	if d.Mode != wasm.Passive || i.droppedData != nil && i.droppedData[index] {
		return nil
	}
	return i.module.wasm.At(d.Contents)
}

func (i *Instance) provider() provider { return provider{i.store, i} }

func (i *Instance) function(index uint32) *Func {
	m := i.module
	signature := m.wasm.FuncType(index)
	f := &Func{instance: i, index: index, entry: m.code.Entry(index), typeID: signature.ID}
	f.Context, f.Final = i.context, &noBetterCode
	if !areIntegers(signature.Params) || !areIntegers(signature.Results) {
		f.Detour = f.entry
	}
	if index >= m.wasm.ImportedFuncs {
		f.Code, f.Final = m.code.FuncCode(index), cmp.Or(m.code.Final(index), f.Final)
		return f
	}
	switch imported := i.linked.imports[wasm.ExternFunc][index].(type) {
	case *Func:
		f.Code, f.Context, f.typeID = imported.Code, imported.Context, imported.typeID
	case *HostFunc:
		f.Code = m.code.HostThunk(index)
	}
	return f
}

// Extern returns an exported entry of an index space.
func (i *Instance) Extern(kind wasm.ExternKind, index uint32) Extern {
	switch kind {
	case wasm.ExternFunc:
		return i.function(index)
	case wasm.ExternTable:
		return i.tables[index]
	case wasm.ExternMemory:
		return i.memories[index]
	case wasm.ExternTag:
		return i.tags[index]
	}
	m := i.module
	if index < m.wasm.ImportedGlobals {
		return i.linked.imports[kind][index]
	}
	return &Global{m.wasm.CanonicalGlobal(index), i.provider(), i.cell(index)}
}

// Module returns what i is an instance of.
func (i *Instance) Module() *Module { return i.module }

// State returns the host's values.
func (i *Instance) State() []any { return i.state }

// Context returns the context of the innermost call, for a host function.
func (i *Instance) Context() context.Context { return i.store.root().ctx }

// FirstMemory returns memory 0, or nil.
func (i *Instance) FirstMemory() *Memory {
	if len(i.memories) == 0 {
		return nil
	}
	return i.memories[0]
}

// Fuel returns the fuel that the group has left.
func (i *Instance) Fuel() (uint64, error) {
	s, nested, err := i.provider().lock()
	if err != nil {
		return 0, err
	}
	defer s.unlock(nested)
	return uint64(max(s.fuelLeft(), 0)), nil
}

// SetFuel replaces the group's fuel.
func (i *Instance) SetFuel(fuel uint64) error {
	s, nested, err := i.provider().lock()
	if err == nil {
		s.setFuel(clampFuel(fuel))
		s.unlock(nested)
	}
	return err
}

// Close stops the calls into the instance, and frees it once nothing can reach it.
func (i *Instance) Close() {
	if i.closed.CompareAndSwap(false, true) {
		i.store.requestSweep()
	}
}

func (i *Instance) free() {
	for _, p := range i.linked.providers {
		if p.instance != nil {
			p.instance.importers--
		}
	}
	i.freed, i.segments = true, nil
	i.holdings.close()
}
