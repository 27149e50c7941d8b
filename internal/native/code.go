package native

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// arenaSize is the size of the only chunk of a process that has signals, whose handler
	// thus knows guest code by one comparison.
	arenaSize = 16 << 30
	// Other processes add chunks of at least these sizes.
	roomyChunk, smallChunk = 1 << 30, 8 << 20
	// MaxCodeBlock keeps every byte of a block within a 32-bit displacement of the rest.
	MaxCodeBlock = 1<<31 - 1<<20
)

// arena holds all code, in chunks that are never unmapped.
var arena struct {
	mu     sync.Mutex
	chunks []*chunk
	free   []CodeBlock // sorted, and never adjacent within a chunk
}

// chunk is a mapping for code. It is executable or else, for the interpreter, plain memory.
type chunk struct {
	start, size uint64
	executable  *executable
}

// CodeBlock is a range of the arena. Its pages cost nothing until written.
type CodeBlock struct {
	Start Address
	Size  uint64
	chunk *chunk
}

// NewCodeBlock finds room for size bytes, which is at most MaxCodeBlock.
func NewCodeBlock(size uint64) (CodeBlock, error) {
	size = AlignUp(max(size, 1), PageSize)
	fits := func(b CodeBlock) bool { return b.Size >= size }
	arena.mu.Lock()
	defer arena.mu.Unlock()
	i := slices.IndexFunc(arena.free, fits)
	if i < 0 {
		if err := addChunk(size); err != nil {
			return CodeBlock{}, fmt.Errorf("%w for code: %w", ErrAddressSpace, err)
		}
		i = slices.IndexFunc(arena.free, fits)
	}
	hole := &arena.free[i]
	block := CodeBlock{hole.Start, size, hole.chunk}
	hole.Start += size
	if hole.Size -= size; hole.Size == 0 {
		arena.free = slices.Delete(arena.free, i, i+1)
	}
	return block, nil
}

func addChunk(size uint64) (err error) {
	c := &chunk{size: max(size, smallChunk)}
	switch {
	case host.Signals && len(arena.chunks) > 0:
		return fmt.Errorf("all %d bytes are in use", uint64(arenaSize))
	case host.Signals:
		c.size = arenaSize
	case host.Reserves && host.Executes:
		c.size = max(size, roomyChunk)
	case !hasRoom(2*c.size + headroom):
		return fmt.Errorf("no room for %d bytes", c.size)
	}
	if host.Executes {
		c.executable, c.start, err = mapExecutable(c.size)
	} else {
		var space Space
		space, err = NewSpace(c.size)
		c.start = space.start
	}
	if err == nil {
		arena.chunks = append(arena.chunks, c)
		CodeBlock{c.start, c.size, c}.list()
	}
	return err
}

// Writer returns a writer of the block's bytes from an offset on.
func (b CodeBlock) Writer(offset uint64) io.Writer {
	return io.NewOffsetWriter(b.chunk, int64(b.Start-b.chunk.start+offset))
}

// WriteAt implements io.WriterAt.
func (c *chunk) WriteAt(code []byte, offset int64) (int, error) {
	if c.executable == nil {
		return copy(Slice[byte](c.start+uint64(offset), uint64(len(code))), code), nil
	}
	if err := c.executable.write(uint64(offset), code); err != nil {
		return 0, err
	}
	publishCode(c.start+uint64(offset), uint64(len(code)))
	return len(code), nil
}

// ReplaceAddress changes an aligned word in a block, which running code may be reading.
// The word has been written before.
func ReplaceAddress(at, address Address) {
	arena.mu.Lock()
	c := arena.chunks[slices.IndexFunc(arena.chunks, func(c *chunk) bool { return at-c.start < c.size })]
	arena.mu.Unlock()
	if c.executable == nil {
		atomic.StoreUint64(At[uint64](at), address)
	} else {
		c.executable.storeWord(at-c.start, address)
	}
}

// Free gives back a block that no thread can reach.
func (b CodeBlock) Free() {
	if c := b.chunk; c.executable != nil {
		c.executable.discard(b.Start-c.start, b.Size)
		retireCode(b.Start, b.Size)
	} else {
		sysDiscard(b.Start, b.Size)
	}
	arena.mu.Lock()
	defer arena.mu.Unlock()
	b.list()
}

// list adds a block to the free ones.
func (b CodeBlock) list() {
	free := arena.free
	i, _ := slices.BinarySearchFunc(free, b.Start, func(x CodeBlock, a Address) int { return cmp.Compare(x.Start, a) })
	j := i
	if j < len(free) && b.precedes(free[j]) {
		b.Size += free[j].Size
		j++
	}
	if i > 0 && free[i-1].precedes(b) {
		i--
		b.Start, b.Size = free[i].Start, free[i].Size+b.Size
	}
	arena.free = slices.Replace(free, i, j, b)
}

func (b CodeBlock) precedes(next CodeBlock) bool {
	return b.chunk == next.chunk && b.Start+b.Size == next.Start
}
