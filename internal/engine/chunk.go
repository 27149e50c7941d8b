package engine

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// area separates the code that stays in use from the quick code that it replaces, so
// that the hot part fills few pages.
type area uint8

const (
	lastingArea area = iota
	quickArea
	areas
)

// A module that compiles lazily takes address space ahead, in proportion to its code.
const (
	chunkFactor = 3
	minChunk    = 16 << 10
	maxChunk    = 32 << 20
)

// chunk is a block of executable memory that one module fills from the start.
type chunk struct {
	native.CodeBlock
	module *Module
	used   uint64
	units  atomic.Pointer[[]*unit] // in order of address
}

// placed lists every chunk, in order of address.
var placed struct {
	sync.RWMutex
	chunks []*chunk
	// freed counts the chunks that are gone, whose addresses other code may take.
	freed atomic.Uint64
}

// room returns a chunk with size bytes to spare.
func (m *Module) room(in area, size uint64) (*chunk, error) {
	if c := m.filling[in]; c != nil && size <= c.Size-c.used {
		return c, nil
	}
	if size > native.MaxCodeBlock {
		return nil, fmt.Errorf("the module needs %d bytes of machine code, and the limit is %d", size, native.MaxCodeBlock)
	}
	block, err := native.NewCodeBlock(min(size+m.spareRoom(), native.MaxCodeBlock))
	if err != nil {
		return nil, err
	}
	c := &chunk{CodeBlock: block, module: m}
	c.units.Store(new([]*unit))
	m.chunks, m.filling[in] = append(m.chunks, c), c
	placed.Lock()
	defer placed.Unlock()
	i, _ := findChunk(c.Start)
	placed.chunks = slices.Insert(placed.chunks, i, c)
	return c, nil
}

func (m *Module) spareRoom() uint64 {
	w := m.Wasm
	if m.scheduler == nil || len(w.Funcs) == 0 {
		return 0
	}
	last := &w.Funcs[len(w.Funcs)-1]
	code := uint64(last.Offset-min(w.CodeOffset, last.Offset)) + uint64(len(last.Body))
	return min(minChunk+chunkFactor*code, maxChunk) + uint64(len(w.Funcs))*m.stubForm().size
}

// add records units that have been written at the end of the chunk.
func (c *chunk) add(size uint64, units ...*unit) {
	all := append(*c.units.Load(), units...)
	c.used += size
	c.units.Store(&all)
}

func (c *chunk) free() {
	placed.Lock()
	i, _ := findChunk(c.Start)
	placed.chunks = slices.Delete(placed.chunks, i, i+1)
	placed.Unlock()
	placed.freed.Add(1)
	c.Free()
}

func (c *chunk) contains(pc abi.Address) bool { return pc-c.Start < c.Size }

func findChunk(pc abi.Address) (int, bool) {
	return slices.BinarySearchFunc(placed.chunks, pc, func(c *chunk, pc abi.Address) int {
		if c.contains(pc) {
			return 0
		}
		return cmp.Compare(c.Start, pc)
	})
}

func chunkAt(pc abi.Address) *chunk {
	placed.RLock()
	defer placed.RUnlock()
	if i, ok := findChunk(pc); ok {
		return placed.chunks[i]
	}
	return nil
}

func (c *chunk) unitAt(pc abi.Address) *unit {
	units := *c.units.Load()
	low, high := 0, len(units)
	for low < high {
		middle := (low + high) / 2
		switch u := units[middle]; {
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
