package frontend

import (
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// writtenKinds says which kinds of storage a function with some flags writes.
var writtenKinds = [...]struct {
	flags wasm.FuncFlags
	kind  ssa.ClassKind
}{
	{wasm.WritesMemory | wasm.UsesAtomics, ssa.LinearMemory},
	{wasm.GrowsMemory | wasm.WritesTables, ssa.Extent},
	{wasm.WritesTables, ssa.TableEntry},
	{wasm.WritesObjects, ssa.ObjectField},
}

// summarize returns what each function may write, its callees included. Writes
// spread from callees to callers, and each function's set grows only a bounded
// number of times.
func summarize(m *wasm.Module, metered bool) []ssa.Writes {
	writes := make([]ssa.Writes, len(m.Funcs))
	work := make([]uint32, len(m.Funcs))
	for i := range writes {
		writes[i], work[i] = ownWrites(m, uint32(i)), uint32(i)
		if metered {
			writes[i].Globals |= wasm.GlobalBit(fuelClass.Index())
		}
	}
	starts, callers := invertCalls(m)
	for len(work) > 0 {
		callee := work[len(work)-1]
		work = work[:len(work)-1]
		for _, caller := range callers[starts[callee]:starts[callee+1]] {
			old := writes[caller]
			writes[caller].Kinds |= writes[callee].Kinds
			writes[caller].Globals |= writes[callee].Globals
			if writes[caller] != old {
				work = append(work, caller)
			}
		}
	}
	return writes
}

func ownWrites(m *wasm.Module, index uint32) ssa.Writes {
	f := &m.Funcs[index]
	if index < m.ImportedFuncs || f.Flags&wasm.CallsIndirect != 0 {
		return ssa.WritesAll
	}
	w := ssa.Writes{Kinds: 1 << ssa.Volatile, Globals: f.GlobalsWritten}
	for _, row := range writtenKinds {
		if f.Flags&row.flags != 0 {
			w.Kinds |= 1 << row.kind
		}
	}
	if imports := uint64(1)<<m.ImportedGlobals - 1; w.Globals&imports != 0 {
		w.Globals |= wasm.GlobalBit(aliasIndex(0, m.ImportedGlobals))
	}
	return w
}

// invertCalls lists the callers of function i as callers[starts[i]:starts[i+1]].
func invertCalls(m *wasm.Module) (starts, callers []uint32) {
	starts = make([]uint32, len(m.Funcs)+1)
	for i := range m.Funcs {
		for _, callee := range m.Funcs[i].Callees {
			starts[callee]++
		}
	}
	for i := range m.Funcs {
		starts[i+1] += starts[i]
	}
	callers = make([]uint32, starts[len(m.Funcs)])
	for i := range m.Funcs {
		for _, callee := range m.Funcs[i].Callees {
			starts[callee]--
			callers[starts[callee]] = uint32(i)
		}
	}
	return starts, callers
}
