package native

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/internal/abi"
)

// stubTable has an address for each stub, in the order of their placement. Those
// before move switch stacks or save registers, and are never interrupted.
type stubTable struct {
	enter, exit, resume, trap, fault, interrupt Address
	move, fill                                  Address
	end                                         Address
}

func (t *stubTable) list() []*Address {
	return []*Address{&t.enter, &t.exit, &t.resume, &t.trap, &t.fault, &t.interrupt, &t.move, &t.fill}
}

const fieldsDistance = abi.FieldsDistance

// CodePadding is the byte that fills gaps between functions.
const CodePadding = 0

// BindStubs fills in the stubs of a context, which use no optional CPU feature.
func BindStubs(c *abi.Context, _ bool) {
	c.Exit, c.Trap, c.Move, c.Fill = stubs.exit, stubs.trap, stubs.move, stubs.fill
}

// BindCall points the call at offset at of some code to a target, which is given
// relative to the start of that code.
func BindCall(code []byte, at uint32, target int64) {
	binary.LittleEndian.PutUint32(code[at:], aim(binary.LittleEndian.Uint32(code[at:]), target-int64(at)))
}

// aim gives a B or a BL a new distance.
func aim(branch uint32, distance int64) uint32 {
	const field = 1<<26 - 1
	return branch&^field | uint32(distance>>2)&field
}

func installShortcut() {}
