package jit

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// Memory is a linear memory. Every access is checked, and gives [ErrOutOfBounds]
// or [ErrClosed] rather than touching anything else. A nil *Memory is empty.
type Memory vm.Memory

func (m *Memory) vm() *vm.Memory    { return (*vm.Memory)(m) }
func (m *Memory) extern() vm.Extern { return present(m.vm()) }

// Pages returns the usual type of memory: 32-bit, unshared, and sized in pages of 64 KiB.
func Pages(initial, maximum uint64) wasm.MemoryType {
	return wasm.MemoryType{Limits: wasm.Limits{Min: initial, Max: maximum, HasMax: true}, PageSizeLog2: wasm.DefaultPageSizeLog2}
}

// NewMemory makes a memory for modules to import, as in NewMemory(Pages(1, 16)). Its
// size is bounded by its type and the default [Limits].
func NewMemory(t wasm.MemoryType) (*Memory, error) {
	m, err := vm.NewMemory(t)
	return (*Memory)(m), publicError(err)
}

// Close frees a memory from [NewMemory] once no instance imports it. On an
// instance's own memory it does nothing.
func (m *Memory) Close() error {
	m.vm().Close()
	return nil
}

// Type returns the memory's type, with its present size as the minimum.
func (m *Memory) Type() wasm.MemoryType { return m.vm().ExternType().Memory }

// Size returns the memory's length in bytes.
func (m *Memory) Size() uint64 { return m.vm().Size() }

// Grow adds pages, and returns how many there were. In a 32-bit process, or under a
// limit on address space, it gives [ErrBusy] while another goroutine calls the instance.
func (m *Memory) Grow(pages uint64) (uint64, error) {
	old, err := m.vm().Grow(pages)
	return old, publicError(err)
}

// ReadAt implements [io.ReaderAt].
func (m *Memory) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fmt.Errorf("%w: the offset %d is negative", ErrOutOfBounds, offset)
	}
	size := m.Size()
	start := min(uint64(offset), size)
	err = m.vm().Access(start, min(uint64(len(p)), size-start), func(b []byte) { n = copy(p, b) })
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// WriteAt implements [io.WriterAt]. It writes all of p or nothing.
func (m *Memory) WriteAt(p []byte, offset int64) (n int, err error) {
	err = m.vm().Access(uint64(offset), uint64(len(p)), func(b []byte) { n = copy(b, p) })
	return n, err
}

// ReadBytes returns a copy of a range.
func (m *Memory) ReadBytes(offset, length uint64) (p []byte, err error) {
	err = m.vm().Access(offset, length, func(b []byte) { p = append([]byte{}, b...) })
	return p, err
}

// WriteBytes writes all of p or nothing.
func (m *Memory) WriteBytes(offset uint64, p []byte) error {
	return m.vm().Access(offset, uint64(len(p)), func(b []byte) { copy(b, p) })
}

// ReadString returns a copy of a range.
func (m *Memory) ReadString(offset, length uint64) (s string, err error) {
	err = m.vm().Access(offset, length, func(b []byte) { s = string(b) })
	return s, err
}

// WriteString writes all of s or nothing.
func (m *Memory) WriteString(offset uint64, s string) error {
	return m.vm().Access(offset, uint64(len(s)), func(b []byte) { copy(b, s) })
}

// ReadUint32 reads a little-endian number.
func (m *Memory) ReadUint32(offset uint64) (v uint32, err error) {
	err = m.vm().Access(offset, 4, func(b []byte) { v = binary.LittleEndian.Uint32(b) })
	return v, err
}

// WriteUint32 writes a little-endian number.
func (m *Memory) WriteUint32(offset uint64, v uint32) error {
	return m.vm().Access(offset, 4, func(b []byte) { binary.LittleEndian.PutUint32(b, v) })
}

// ReadUint64 reads a little-endian number.
func (m *Memory) ReadUint64(offset uint64) (v uint64, err error) {
	err = m.vm().Access(offset, 8, func(b []byte) { v = binary.LittleEndian.Uint64(b) })
	return v, err
}

// WriteUint64 writes a little-endian number.
func (m *Memory) WriteUint64(offset, v uint64) error {
	return m.vm().Access(offset, 8, func(b []byte) { binary.LittleEndian.PutUint64(b, v) })
}
