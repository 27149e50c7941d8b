package vm

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/wasm"
)

// Module is compiled code, with what all its instances share.
type Module struct {
	code     *engine.Module
	wasm     *wasm.Module
	layout   *abi.Layout
	resource *resource
	holdings *holdings
	data     *dataImage

	exports        map[string]wasm.Export
	typeIDs        []abi.TypeID
	funcRefs       []uint32 // the defined functions that have one
	refGlobals     []uint32 // the globals that hold collected references
	importsAnyRefs bool
}

// Compile compiles a module in the binary format.
func Compile(binary []byte, options engine.Options) (*Module, error) {
	code, err := engine.Compile(binary, options)
	if err != nil {
		return nil, asLimit(err)
	}
	w, data := code.Wasm, new(dataImage)
	m := &Module{code: code, wasm: w, layout: code.Layout, data: data}
	m.resource = newResource(func() {
		code.Free()
		data.free()
	})
	m.holdings = hold(m, m.resource)
	m.typeIDs = make([]abi.TypeID, len(w.Types))
	for i := range w.Types {
		if m.typeIDs[i], err = reclaiming(func() (abi.TypeID, error) { return heap.Intern(w.Types[i].ID) }); err != nil {
			m.Close()
			return nil, asLimit(err)
		}
	}
	m.exports = make(map[string]wasm.Export, len(w.Exports))
	for _, e := range w.Exports {
		m.exports[e.Name] = e
	}
	for i := w.ImportedFuncs; int(i) < len(w.Funcs); i++ {
		if m.layout.Funcs[i] != 0 {
			m.funcRefs = append(m.funcRefs, i)
		}
	}
	for i := range uint32(len(w.Globals)) {
		if heap.Collected(w.CanonicalGlobal(i).Type) {
			m.refGlobals = append(m.refGlobals, i)
		}
	}
	m.importsAnyRefs = slices.ContainsFunc(w.Imports, func(in wasm.Import) bool { return m.TypeOf(in.Kind, in.Index).passesRefs() })
	return m, nil
}

// Close frees the code once no instance or snapshot uses it.
func (m *Module) Close() { m.holdings.close() }

// SaveCache is jit.Module.SaveCache.
func (m *Module) SaveCache() error { return m.code.SaveCache() }

// Wasm returns the decoded module.
func (m *Module) Wasm() *wasm.Module { return m.wasm }

// Export finds an export by name.
func (m *Module) Export(name string) (wasm.Export, bool) {
	e, ok := m.exports[name]
	return e, ok
}

// TypeOf returns the canonical type of an entry of an index space.
func (m *Module) TypeOf(kind wasm.ExternKind, index uint32) ExternType {
	defer runtime.KeepAlive(m) // and so its types
	t := ExternType{Kind: kind}
	switch kind {
	case wasm.ExternFunc:
		t.Func = m.wasm.FuncType(index).ID.Def().FuncType
	case wasm.ExternTable:
		t.Table = m.wasm.CanonicalTable(index)
	case wasm.ExternMemory:
		t.Memory = m.wasm.Memories[index]
	case wasm.ExternGlobal:
		t.Global = m.wasm.CanonicalGlobal(index)
	case wasm.ExternTag:
		t.Func = m.wasm.TagType(index).ID.Def().FuncType
	}
	return t
}

// Accepts reports whether an extern, which may be nil, satisfies the i-th import.
func (m *Module) Accepts(i int, extern Extern) bool {
	in := m.wasm.Imports[i]
	if extern == nil || extern.ExternType().Kind != in.Kind {
		return false
	}
	switch x := extern.(type) {
	case *Func:
		return x.typeID.Matches(m.wasm.FuncType(in.Index).ID)
	case *HostFunc:
		return x.typeID.Matches(m.wasm.FuncType(in.Index).ID)
	case *Table:
		return x.ExternType().Table.Matches(m.wasm.CanonicalTable(in.Index))
	case *Memory:
		return x.ExternType().Memory.Matches(m.wasm.Memories[in.Index])
	case *Global:
		return x.typ.Matches(m.wasm.CanonicalGlobal(in.Index))
	case *Tag:
		return x.typeID == m.wasm.TagType(in.Index).ID
	}
	return false
}

// Extern is a *Func, *HostFunc, *Table, *Memory, *Global or *Tag.
type Extern interface {
	ExternType() ExternType
	// provider says which group an importer joins, if any.
	provider() provider
}

// provider is where an extern lives. The instance is nil if the host made it.
type provider struct {
	store    *store
	instance *Instance
}

// ExternType is jit.ExternType.
type ExternType struct {
	Kind   wasm.ExternKind
	Func   wasm.FuncType
	Table  wasm.TableType
	Memory wasm.MemoryType
	Global wasm.GlobalType
}

func (t ExternType) passesRefs() bool {
	return t.Kind == wasm.ExternTable || t.Global.Type.IsRef() ||
		slices.ContainsFunc(t.Func.Params, wasm.ValType.IsRef) || slices.ContainsFunc(t.Func.Results, wasm.ValType.IsRef)
}

func (t ExternType) String() string {
	switch t.Kind {
	case wasm.ExternTable:
		return fmt.Sprintf("table %s of %s", describeLimits(t.Table.Limits), t.Table.Elem)
	case wasm.ExternMemory:
		text := "memory " + describeLimits(t.Memory.Limits)
		if t.Memory.Shared {
			text = "shared " + text
		}
		if t.Memory.PageSizeLog2 != wasm.DefaultPageSizeLog2 {
			text += fmt.Sprintf(" of %d-byte pages", t.Memory.PageSize())
		}
		return text
	case wasm.ExternGlobal:
		if t.Global.Mutable {
			return "mutable global " + t.Global.Type.String()
		}
		return "global " + t.Global.Type.String()
	case wasm.ExternTag:
		return "tag" + strings.TrimPrefix(t.Func.String(), "func")
	}
	return t.Func.String()
}

func describeLimits(l wasm.Limits) string {
	text := fmt.Sprintf("%d..", l.Min)
	if l.HasMax {
		text += fmt.Sprint(l.Max)
	}
	if l.Is64 {
		return "i64 " + text
	}
	return text
}
