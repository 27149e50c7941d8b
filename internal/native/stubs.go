//go:build amd64 || arm64

package native

import "bytes"

const hasStubs = true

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
	for _, stub := range stubs.list() {
		source, size := *stub, uint64(0)
		for *At[uint64](source + size) != stubEnd {
			size++
		}
		*stub = block.Start + uint64(len(code))
		code = append(code, Slice[byte](source, size)...)
		code = append(code, bytes.Repeat([]byte{CodePadding}, int(AlignUp(size, 64)-size))...)
	}
	stubs.end = block.Start + uint64(len(code))
	if _, err = block.Writer(0).Write(code); err == nil {
		installShortcut()
	}
	return err
}

func isStubReturn(pc Address) bool { return stubs.enter <= pc && pc < stubs.exit }
