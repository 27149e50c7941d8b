package engine

import (
	"encoding/binary"
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// constantEntrySize is a code address and a signature.
const constantEntrySize = 8 + 4

// use is a place that leads to a function's stub, and is to lead to its final code.
// Quick code has none: it is about to be replaced if it matters.
type use struct {
	at     abi.Address
	next   uint32 // as function.uses: one more than an index in Module.uses, or zero
	isCall bool   // in machine code, or else a whole address
}

func (m *Module) noteUse(index uint32, at abi.Address, isCall bool) {
	if f := &m.functions[index]; m.scheduler != nil && f.final.Load() == 0 {
		m.uses = append(m.uses, use{at, f.uses, isCall})
		f.uses = uint32(len(m.uses))
	}
}

func (m *Module) noteCalls(u *unit) {
	for _, call := range u.code.Calls {
		m.noteUse(call.Func, u.start+uint64(call.At), !m.Interpreted())
	}
}

func (m *Module) placeStubs(resolver abi.Address) error {
	u, size := &unit{kind: unitStubs}, len(m.functions)*int(m.stubForm().size)
	err := m.placeData(u, size, func(at abi.Address) []byte {
		code := make([]byte, 0, size)
		for i := range m.functions {
			code = m.stubForm().append(code, at+uint64(len(code)), resolver, uint32(i))
		}
		return code
	})
	m.stubs = u.start
	return err
}

func (m *Module) placeTables() error {
	m.tables = make([]abi.Address, len(m.Layout.ConstantTables))
	for i, t := range m.Layout.ConstantTables {
		if t == nil {
			continue
		}
		u := &unit{kind: unitTable, index: uint32(i)}
		if err := m.placeData(u, constantEntrySize*len(t.Funcs), func(at abi.Address) []byte { return m.tableEntries(t, at) }); err != nil {
			return err
		}
		m.tables[i] = u.start
	}
	return nil
}

func (m *Module) tableEntries(t *abi.ConstantTable, at abi.Address) []byte {
	n := len(t.Funcs)
	entries := make([]byte, constantEntrySize*n)
	m.uses = slices.Grow(m.uses, n)
	for i, f := range t.Funcs {
		if f != abi.NullFunc {
			binary.LittleEndian.PutUint64(entries[8*i:], m.FuncCode(f))
			binary.LittleEndian.PutUint32(entries[8*n+4*i:], m.Layout.Signatures[m.Wasm.Funcs[f].Type])
			m.noteUse(f, at+8*uint64(i), false)
		}
	}
	return entries
}

// adopt points a function's stub at its first code. That waits for the first call even if
// the code was made ahead, because the call tells which functions to prepare next.
func (m *Module) adopt(index uint32, first abi.Address) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.functions[index].final.Load() == 0 {
		native.ReplaceAddress(m.stub(index)+m.stubForm().slot, first)
	}
}

// install places a function's code and, if that is final, makes every use lead to it.
// Threads that are running meet each change sooner or later, in any order.
func (m *Module) install(u *unit) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	f, in := &m.functions[u.index], quickArea
	if u.final {
		if in = lastingArea; f.final.Load() != 0 {
			return nil
		}
	}
	if err := m.place(in, []*unit{u}); err != nil || !u.final {
		return err
	}
	native.ReplaceAddress(m.stub(u.index)+m.stubForm().slot, u.start)
	f.final.Store(u.start)
	for ; f.uses != 0; f.uses = m.uses[f.uses-1].next {
		if use := m.uses[f.uses-1]; !use.isCall {
			native.ReplaceAddress(use.at, u.start)
		} else if reaches(use.at, u.start) {
			native.RebindCall(use.at, u.start)
		}
	}
	optimized := append(m.Optimized(), u.index)
	m.optimized.Store(&optimized)
	return nil
}
