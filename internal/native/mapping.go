package native

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"sync/atomic"
)

// The process's share of mappings and address space. Go dies when the kernel refuses
// it a mapping, so these stay below the usual 65,530 mappings and 128 TiB.
const (
	MaxMappings     = 60_000
	maxAddressSpace = 96 << 40
)

// ErrAddressSpace reports that the process has no room for another reservation.
var ErrAddressSpace = errors.New("out of address space")

// PageSize is the unit of protection.
var PageSize = uint64(os.Getpagesize())

// headroom is the address space that a process which is short of it keeps for Go.
const headroom = 192 << 20

// memoryAlignment lets a memory or a heap have huge pages, where those are asked for.
func memoryAlignment() uint64 {
	if runtime.GOOS == "linux" {
		return hugePageSize
	}
	return PageSize
}

func hasRoom(size uint64) bool { return size <= math.MaxInt && sysHasRoom(size) }

func canReserve(size uint64) bool {
	start, err := sysReserve(size)
	if err == nil {
		sysUnmap(start, size)
	}
	return err == nil
}

var reserved struct{ mappings, bytes atomic.Int64 }

// reservation is an inaccessible range, charged for the most mappings that
// protecting parts of it can split it into.
type reservation struct {
	start, size uint64
	mappings    int64
	mapped      Address // below start, where the excess could not be unmapped
}

// reserve finds size bytes whose byte at offset lies on a multiple of alignment.
func reserve(size, offset, alignment uint64, mappings int64) (reservation, error) {
	r := reservation{size: size, mappings: mappings}
	if !r.charge(1) || !host.Reserves && !hasRoom(size+max(alignment, headroom)) {
		r.charge(-1)
		return reservation{}, ErrAddressSpace
	}
	start, err := sysReserve(size + alignment)
	if err != nil {
		r.charge(-1)
		return reservation{}, fmt.Errorf("%w: %w", ErrAddressSpace, err)
	}
	r.start = AlignUp(start+offset, alignment) - offset
	if r.mapped = start; unmapsParts {
		r.mapped = r.start
		sysUnmap(start, r.start-start)
		sysUnmap(r.start+size, start+alignment-r.start)
	}
	return r, nil
}

func (r reservation) charge(sign int64) (affordable bool) {
	mappings, bytes := reserved.mappings.Add(sign*r.mappings), reserved.bytes.Add(sign*int64(r.size))
	return mappings <= MaxMappings && bytes <= maxAddressSpace
}

func (r reservation) free() {
	sysUnmap(r.mapped, r.size)
	r.charge(-1)
}

// Space is zeroed, writable memory that costs nothing until it is touched.
type Space struct{ reservation }

// NewSpace maps at least size bytes. Past its first huge page it uses huge pages.
func NewSpace(size uint64) (Space, error) {
	r, err := reserve(AlignUp(size, PageSize), 0, memoryAlignment(), 2)
	if err != nil {
		return Space{}, err
	}
	if err := sysProtect(r.start, r.size, true); err != nil {
		r.free()
		return Space{}, err
	}
	if r.size > hugePageSize {
		sysAdviseHuge(r.start+hugePageSize, r.size-hugePageSize, true)
	}
	return Space{r}, nil
}

// CheckGoHeap fails if Go's heap might be unable to grow by size bytes, which would end the process.
func CheckGoHeap(size uint64) error {
	if host.Reserves { // otherwise reserve asks for it
		size += headroom
	}
	space, err := NewSpace(size)
	if err == nil {
		space.Free()
	}
	return err
}

// Start returns the address of the first byte.
func (s Space) Start() Address { return s.start }

// Size returns the length in bytes, which is zero for the zero Space.
func (s Space) Size() uint64 { return s.size }

// Trim gives back the pages from an offset on. Their contents are arbitrary afterwards.
func (s Space) Trim(offset uint64) {
	if offset = AlignUp(offset, PageSize); offset < s.size {
		sysDiscard(s.start+offset, s.size-offset)
	}
}

// Free unmaps the space.
func (s Space) Free() { s.free() }
