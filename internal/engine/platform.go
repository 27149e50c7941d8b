package engine

import (
	"github.com/wrun-project/wrun/internal/interp"
	"github.com/wrun-project/wrun/internal/native"
)

// fit turns to the substitute for each thing that the process cannot do.
func (o *Options) fit(host native.Abilities) {
	if !host.Executes {
		o.Tier = TierInterpreter
	}
	c := &o.Compiler
	c.Interpreted = o.Tier == TierInterpreter
	c.Quick = c.Quick || c.Interpreted || o.Tier == TierQuick
	c.Portable = c.Portable || !host.Signals
	c.MovingMemory = c.MovingMemory || !host.Reserves
}

// Interpreted reports whether the module's code is for interp.Enter.
func (m *Module) Interpreted() bool { return m.Options.Compiler.Interpreted }

// stubForm is how the code that stands for a function is written.
type stubForm struct {
	size, slot uint64
	append     func(code []byte, at, resolver native.Address, index uint32) []byte
}

var (
	nativeStubs      = stubForm{native.StubSize, native.StubSlot, native.AppendStub}
	interpretedStubs = stubForm{interp.StubSize, interp.StubSlot, interp.AppendStub}
)

func (m *Module) stubForm() *stubForm {
	if m.Interpreted() {
		return &interpretedStubs
	}
	return &nativeStubs
}
