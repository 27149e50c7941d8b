package native

import (
	"encoding/binary"

	"github.com/klauspost/cpuid/v2"

	"github.com/wrun-project/wrun/internal/abi"
)

// stubTable has an address for each stub, in the order of their placement. Those
// before move switch stacks or save registers, and are never interrupted.
type stubTable struct {
	enter, adopted, shortcut, exit, resume, trap, fault, interrupt, interruptWide Address
	move, fill, moveWide, fillWide                                                Address
	end                                                                           Address
}

func (t *stubTable) list() []*Address {
	return []*Address{
		&t.enter, &t.adopted, &t.shortcut, &t.exit, &t.resume, &t.trap, &t.fault, &t.interrupt,
		&t.interruptWide, &t.move, &t.fill, &t.moveWide, &t.fillWide,
	}
}

// CodePadding is the byte that fills gaps between functions.
const CodePadding = 0xcc

// BindStubs fills in the stubs of a context. Baseline ones use no optional CPU feature.
func BindStubs(c *abi.Context, baseline bool) {
	c.Exit, c.Trap, c.Move, c.Fill = stubs.exit, stubs.trap, stubs.move, stubs.fill
	if !baseline && cpuid.CPU.Has(cpuid.AVX2) {
		c.Move, c.Fill = stubs.moveWide, stubs.fillWide
	}
}

// BindCall points the call at offset at of some code to a target, which is given
// relative to the start of that code.
func BindCall(code []byte, at uint32, target int64) {
	binary.LittleEndian.PutUint32(code[at:], uint32(target-int64(at)-4))
}
