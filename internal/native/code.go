package native

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
)

const (
	arenaSize = 16 << 30
	// MaxCodeBlock keeps every byte of a block within a 32-bit displacement of the rest.
	MaxCodeBlock = 1<<31 - 1<<20
)

// arena holds all executable memory, so that the signal handler knows guest code by
// one comparison. It is a file that is mapped only as executable, and filled by
// writing to the file.
var arena struct {
	file  *os.File
	start Address
	mu    sync.Mutex
	free  []CodeBlock // sorted, and never adjacent
}

// Init prepares the process to run guest code. Everything that concerns code or
// threads requires that it has succeeded.
var Init = sync.OnceValue(func() (err error) {
	if arena.file, err = sysMemoryFile("wrun-code", arenaSize); err != nil {
		return fmt.Errorf("cannot create executable memory: %w", err)
	}
	if arena.start, err = sysMapExecutable(arena.file, arenaSize); err != nil {
		return fmt.Errorf("cannot map executable memory: %w", err)
	}
	arena.free = []CodeBlock{{arena.start, arenaSize}}
	if err := installStubs(); err != nil {
		return err
	}
	return installSignalHandlers()
})

// CodeBlock is a range of executable memory. Its pages cost nothing until written.
type CodeBlock struct {
	Start Address
	Size  uint64
}

// NewCodeBlock finds room for size bytes, which is at most MaxCodeBlock.
func NewCodeBlock(size uint64) (CodeBlock, error) {
	size = AlignUp(max(size, 1), PageSize)
	arena.mu.Lock()
	defer arena.mu.Unlock()
	i := slices.IndexFunc(arena.free, func(b CodeBlock) bool { return b.Size >= size })
	if i < 0 {
		return CodeBlock{}, fmt.Errorf("%w for code", ErrAddressSpace)
	}
	hole := &arena.free[i]
	block := CodeBlock{hole.Start, size}
	hole.Start += size
	if hole.Size -= size; hole.Size == 0 {
		arena.free = slices.Delete(arena.free, i, i+1)
	}
	return block, nil
}

// Writer returns a writer of the block's bytes from an offset on.
func (b CodeBlock) Writer(offset uint64) io.Writer {
	return io.NewOffsetWriter(arena.file, int64(b.Start-arena.start+offset))
}

// Free gives back a block that no thread can reach.
func (b CodeBlock) Free() {
	// A failure only leaves the pages allocated until the range is reused.
	_ = sysPunchHole(arena.file, b.Start-arena.start, b.Size)
	arena.mu.Lock()
	defer arena.mu.Unlock()
	free := arena.free
	i, _ := slices.BinarySearchFunc(free, b.Start, func(x CodeBlock, a Address) int { return cmp.Compare(x.Start, a) })
	j := i
	if j < len(free) && free[j].Start == b.Start+b.Size {
		b.Size += free[j].Size
		j++
	}
	if i > 0 && free[i-1].Start+free[i-1].Size == b.Start {
		i--
		b = CodeBlock{free[i].Start, free[i].Size + b.Size}
	}
	arena.free = slices.Replace(free, i, j, b)
}
