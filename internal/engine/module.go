package engine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Module is a module's machine code. It is safe for concurrent use.
type Module struct {
	Wasm    *wasm.Module
	Layout  *abi.Layout
	Options Options

	block native.CodeBlock
	// units is in order of address: every function, a thunk for each import, then entries.
	units   []unit
	entries []uint32      // by signature, an index in units
	tables  []abi.Address // of each constant table
	source  sourceMap
}

// unit is one piece of compiled code.
type unit struct {
	kind  unitKind
	index uint32 // of a function or, for an entry, of a type
	start abi.Address
	size  uint32
	code  *abi.Code // without its Bytes and Calls, once placed
}

type unitKind uint8

const (
	unitFunction unitKind = iota
	unitForwarder
	unitThunk
	unitEntry
)

// FuncCode returns the address that calls a defined function.
func (m *Module) FuncCode(index uint32) abi.Address { return m.units[index].start }

// HostThunk returns the address that calls the host function bound to an import.
func (m *Module) HostThunk(index uint32) abi.Address {
	return m.units[len(m.Wasm.Funcs)+int(index)].start
}

// Entry returns the trampoline for a function that has a FuncRef.
func (m *Module) Entry(index uint32) abi.Address {
	return m.units[m.entries[m.Layout.Signatures[m.Wasm.Funcs[index].Type]]].start
}

// ConstantTable returns the address of a constant table's entries.
func (m *Module) ConstantTable(index uint32) abi.Address { return m.tables[index] }

// Free gives back the code, which no instance may still use.
func (m *Module) Free() {
	placed.Lock()
	i, _ := findModule(m.block.Start)
	placed.modules = slices.Delete(placed.modules, i, i+1)
	placed.Unlock()
	m.block.Free()
}

// placed lists every module that has code, in order of address.
var placed struct {
	sync.RWMutex
	modules []*Module
}

func (m *Module) register() {
	placed.Lock()
	defer placed.Unlock()
	i, _ := findModule(m.block.Start)
	placed.modules = slices.Insert(placed.modules, i, m)
}

func findModule(pc abi.Address) (int, bool) {
	return slices.BinarySearchFunc(placed.modules, pc, func(m *Module, pc abi.Address) int {
		if m.contains(pc) {
			return 0
		}
		return cmp.Compare(m.block.Start, pc)
	})
}

func (m *Module) contains(pc abi.Address) bool { return pc-m.block.Start < m.block.Size }

func moduleAt(pc abi.Address) *Module {
	placed.RLock()
	defer placed.RUnlock()
	if i, ok := findModule(pc); ok {
		return placed.modules[i]
	}
	return nil
}

func (m *Module) unitAt(pc abi.Address) *unit {
	low, high := 0, len(m.units)
	for low < high {
		middle := (low + high) / 2
		switch u := &m.units[middle]; {
		case pc < u.start:
			high = middle
		case pc-u.start >= uint64(u.size):
			low = middle + 1
		default:
			return u
		}
	}
	return nil
}
