package engine

import (
	"reflect"
	"testing"
)

// LimitReach makes direct calls span little, for the length of a test.
func LimitReach(t *testing.T, reach uint64) {
	old := callReach
	callReach = reach
	t.Cleanup(func() { callReach = old })
}

// Find returns the module that has code and was compiled from a slice, or nil.
func Find(binary []byte) *Module {
	placed.RLock()
	defer placed.RUnlock()
	for _, c := range placed.chunks {
		if &c.module.Wasm.Bytes[0] == &binary[0] {
			return c.module
		}
	}
	return nil
}

// IsPrepared reports whether a function has been given code since the module was compiled.
func (m *Module) IsPrepared(index uint32) bool { return m.functions[index].first.Load() != 0 }

// IsFinal reports whether a function has its last code.
func (m *Module) IsFinal(index uint32) bool { return m.functions[index].final.Load() != 0 }

// TicksLeft changes with each iteration of a loop in a function's quick code.
func (m *Module) TicksLeft(index uint32) uint64 {
	return reflect.ValueOf(m.profile(index)).Elem().FieldByName("counters").Index(0).Uint()
}
