package engine

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/cache"
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/internal/tier"
	"github.com/wrun-project/wrun/wasm"
)

// Module is a module's machine code. It is safe for concurrent use.
type Module struct {
	Wasm    *wasm.Module
	Layout  *abi.Layout
	Options Options

	compiler  *compiler.Compiler
	cache     *cache.Entry    // may be nil
	scheduler *tier.Scheduler // nil under TierOptimized
	functions []function
	stubs     abi.Address
	thunks    []*unit       // by import
	entries   []*unit       // by signature
	tables    []abi.Address // of each constant table
	source    sourceMap
	optimized atomic.Pointer[[]uint32]
	// fault is the first failure of background work, if Options.Compiler.Verify is set.
	fault atomic.Pointer[error]

	// mu guards all writing of code.
	mu      sync.Mutex
	chunks  []*chunk
	filling [areas]*chunk
	uses    []use
	freed   bool

	loopsMu     sync.Mutex
	loopEntries map[loop]abi.Address
}

// function is the state of one function's code.
type function struct {
	// final is the address of its optimized code, once that can run.
	final   atomic.Uint64
	profile atomic.Pointer[frontend.Profile]
	// preparing is held while its first code is made, whose address is then in first.
	preparing sync.Mutex
	first     atomic.Uint64
	called    atomic.Bool
	uses      uint32 // a list in Module.uses
}

// unit is one piece of compiled code.
type unit struct {
	kind  unitKind
	final bool   // it is the code that the function keeps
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
	unitResolver
	unitStubs
	unitTable
)

// FuncCode returns the best address so far that calls a defined function.
func (m *Module) FuncCode(index uint32) abi.Address {
	if final := m.functions[index].final.Load(); final != 0 {
		return final
	}
	return m.stub(index)
}

// Final returns where the address of a function's optimized code appears. It must not be modified.
func (m *Module) Final(index uint32) *atomic.Uint64 { return &m.functions[index].final }

func (m *Module) stub(index uint32) abi.Address { return m.stubs + uint64(index)*m.stubForm().size }

// Optimized lists the functions whose FuncCode has changed, in the order of the changes.
func (m *Module) Optimized() []uint32 { return *m.optimized.Load() }

// HostThunk returns the address that calls the host function bound to an import.
func (m *Module) HostThunk(index uint32) abi.Address { return m.thunks[index].start }

// Entry returns the trampoline for a function that has a FuncRef.
func (m *Module) Entry(index uint32) abi.Address {
	return m.entries[m.Layout.Signatures[m.Wasm.Funcs[index].Type]].start
}

// ConstantTable returns the address of a constant table's entries.
func (m *Module) ConstantTable(index uint32) abi.Address { return m.tables[index] }

// SaveCache writes the code that was optimized since the last time, if there is a cache.
func (m *Module) SaveCache() error {
	if m.cache == nil {
		return nil
	}
	return m.cache.Save()
}

// Free gives back the code, which no instance may still use. Background work that is
// under way ends by itself, and is thrown away.
func (m *Module) Free() {
	if m.scheduler != nil {
		m.scheduler.Stop()
	}
	m.mu.Lock()
	for _, c := range m.chunks {
		c.free()
	}
	m.chunks, m.freed = nil, true
	m.mu.Unlock()
	if m.cache != nil {
		_ = m.cache.Save() // a cache that cannot be written is only slower
		m.cache.Close()
	}
}

func (m *Module) describe(u *unit) string {
	switch u.kind {
	case unitEntry:
		return fmt.Sprintf("entry for type %d", u.index)
	case unitThunk:
		return fmt.Sprintf("host thunk %d", u.index)
	case unitResolver:
		return "resolver"
	case unitStubs:
		return "stubs"
	case unitTable:
		return fmt.Sprintf("table %d", u.index)
	}
	if name := m.Wasm.FuncName(u.index); name != "" {
		return fmt.Sprintf("function %d (%s)", u.index, wasm.Printable(name))
	}
	return fmt.Sprintf("function %d", u.index)
}
