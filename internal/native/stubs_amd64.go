package native

import (
	"bytes"
	"encoding/binary"

	"github.com/klauspost/cpuid/v2"

	"github.com/wrun-project/wrun/internal/abi"
)

const hasStubs = true

// stubTable has an address for each stub, in the order of their placement. Those
// before move switch stacks or save registers, and are never interrupted.
type stubTable struct {
	enter, exit, resume, trap, fault, interrupt, interruptWide Address
	move, fill, moveWide, fillWide                             Address
	end                                                        Address
}

// stubs locates the copies in the arena. Go assembly must not move the stack
// pointer to another stack where it is linked, or tracebacks would follow it there.
var stubs stubTable

// stubEnd is the marker that END_STUB leaves.
const stubEnd = 0x0ccc0b0fcccc0b0f

//go:noescape
func stubSources(table *stubTable)

func enter(t *Thread, server Server, entry, code Address) bool

// CurrentGoroutine identifies the caller's goroutine.
func CurrentGoroutine() Goroutine

func installStubs() error {
	block, err := NewCodeBlock(16 << 10)
	if err != nil {
		return err
	}
	stubSources(&stubs)
	var code []byte
	for _, stub := range []*Address{
		&stubs.enter, &stubs.exit, &stubs.resume, &stubs.trap, &stubs.fault, &stubs.interrupt,
		&stubs.interruptWide, &stubs.move, &stubs.fill, &stubs.moveWide, &stubs.fillWide,
	} {
		source, size := *stub, uint64(0)
		for *At[uint64](source + size) != stubEnd {
			size++
		}
		*stub = block.Start + uint64(len(code))
		code = append(code, Slice[byte](source, size)...)
		code = append(code, bytes.Repeat([]byte{CodePadding}, int(AlignUp(size, 64)-size))...)
	}
	stubs.end = block.Start + uint64(len(code))
	_, err = block.Writer(0).Write(code)
	return err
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

func isStubReturn(pc Address) bool { return stubs.enter <= pc && pc < stubs.exit }

// BindCall points the call at offset at of some code to a target, which is given
// relative to the start of that code.
func BindCall(code []byte, at uint32, target int64) {
	binary.LittleEndian.PutUint32(code[at:], uint32(target-int64(at)-4))
}
