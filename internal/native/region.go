package native

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/wrun-project/wrun/internal/abi"
)

const (
	// regionMappings counts the context, its guard, the memory in up to two kinds of
	// page, and the rest.
	regionMappings = 5
	pooledRegions  = 128
	// residentPages is how many pages a pooled region keeps. Clearing a page costs a
	// small part of faulting it in again.
	residentPages = 256
	// A memory starts with small pages: as many as a TLB holds, or more while huge ones are slow.
	smallPrefix, slowSmallPrefix = 8 << 20, 64 << 20
)

// Region is the address space of one context and one linear memory, either of which
// may be absent:
//
//	| context | guard | committed ... rest of the reservation | guard |
//	                  ^ Base
type Region struct {
	Base Address
	shape
	whole     reservation
	fields    uint64 // bytes of context in use
	committed uint64
	hugeFrom  uint64 // the offset from which huge pages are advised, if huge
	huge      bool
	busy      bool // the guest has lately used what it grew
	runs      [32]pageRun
	outgrown  []reservation // see Move
}

// shape is what a pooled region must have in common with the one that is wanted.
type shape struct {
	contextSize, capacity uint64
	image                 *Image
}

var regionPool struct {
	sync.Mutex
	idle []*Region // oldest first
}

// NewRegion returns a region with fields bytes of zeroed context and a memory of
// length bytes, which can grow to capacity. The memory is zero past the image, if any.
func NewRegion(fields, length, capacity uint64, image *Image) (*Region, error) {
	want := shape{max(64<<10, uint64(1)<<bits.Len64(fields)), capacity, image}
	if err := Init(); err != nil {
		return nil, err
	}
	r := pooledRegion(want)
	if r == nil {
		var err error
		if r, err = mapRegion(want); err != nil {
			evictRegions(func(*Region) bool { return true })
			if r, err = mapRegion(want); err != nil {
				return nil, err
			}
		}
	}
	r.fields, r.busy = fields, false
	if err := r.protect(AlignUp(length, PageSize)); err != nil {
		r.whole.free()
		return nil, err
	}
	if image != nil && image.file == nil {
		copy(Slice[byte](r.Base, length), Slice[byte](image.view, image.size))
	}
	r.adviseHuge(r.committed)
	return r, nil
}

func pooledRegion(want shape) *Region {
	regionPool.Lock()
	defer regionPool.Unlock()
	for i, r := range slices.Backward(regionPool.idle) {
		if r.shape == want {
			regionPool.idle = slices.Delete(regionPool.idle, i, i+1)
			return r
		}
	}
	return nil
}

func evictRegions(unwanted func(*Region) bool) {
	regionPool.Lock()
	defer regionPool.Unlock()
	regionPool.idle = slices.DeleteFunc(regionPool.idle, func(r *Region) bool {
		evict := unwanted(r)
		if evict {
			r.whole.free()
		}
		return evict
	})
}

func mapRegion(s shape) (*Region, error) {
	below := s.contextSize + abi.ContextGuard
	size, mappings := below, int64(2)
	if s.capacity != 0 {
		size, mappings = size+s.capacity, regionMappings
		if host.Signals {
			size += abi.MemoryGuard + abi.ContextGuard
		}
	}
	whole, err := reserve(size, below, memoryAlignment(), mappings)
	if err != nil {
		return nil, err
	}
	r := &Region{Base: whole.start + below, shape: s, whole: whole}
	if err = sysProtect(whole.start, s.contextSize, true); err == nil && s.image != nil && s.image.file != nil {
		err = sysMapCopy(s.image.file, r.Base, s.image.size)
	}
	if err != nil {
		whole.free()
		return nil, err
	}
	return r, nil
}

func (r *Region) imageSize() uint64 {
	if r.image == nil {
		return 0
	}
	return r.image.size
}

// protect makes exactly size bytes accessible.
func (r *Region) protect(size uint64) error {
	if size != r.committed {
		low, high := min(size, r.committed), max(size, r.committed)
		if err := sysProtect(r.Base+low, high-low, size > r.committed); err != nil {
			return err
		}
		r.committed = size
	}
	return nil
}

// adviseHuge lets the guest's own faults take huge pages, if a memory of size bytes has room for one.
func (r *Region) adviseHuge(size uint64) {
	from := max(AlignUp(r.imageSize(), hugePageSize), smallPrefix)
	wanted := func() bool { return size >= from+hugePageSize && (!r.huge || from < r.hugeFrom) }
	if wanted() && hugePagesAreSlow() {
		from = max(from, slowSmallPrefix)
	}
	if wanted() {
		r.hugeFrom = from
		r.huge = sysAdviseHuge(r.Base+from, r.whole.start+r.whole.size-r.Base-from, true)
	}
}

// Grow makes length bytes accessible. It is exclusive if no guest runs on the memory meanwhile.
//
// The kernel gives a huge page only at the first touch of a wholly accessible one, so a
// busy guest that grows in small steps needs help to avoid 512 faults for each.
func (r *Region) Grow(length uint64, exclusive bool) error {
	old, size := r.committed, AlignUp(length, PageSize)
	oldTail, tail := old&^(hugePageSize-1), size&^(hugePageSize-1)
	if tail != oldTail {
		r.busy = r.usedNear(old)
		r.adviseHuge(size)
	}
	helps := r.busy && size-old < hugePageSize
	if helps && exclusive && tail >= old && tail != size && r.wantsHuge(tail) {
		takeHugePage(func() {
			if r.protect(tail+hugePageSize) == nil {
				*At[byte](r.Base + tail) = 0
			}
		})
	}
	if err := r.protect(size); err != nil {
		return err
	}
	if r.busy && tail != oldTail && old != oldTail && r.wantsHuge(oldTail) {
		takeHugePage(func() { sysCollapse(r.Base + oldTail) })
	}
	if helps {
		sysPopulate(r.Base+old, size-old)
	}
	return nil
}

func (r *Region) wantsHuge(offset uint64) bool { return r.huge && offset >= r.hugeFrom }

// Capacity returns the length that the memory can grow to in place.
func (r *Region) Capacity() uint64 { return r.capacity }

// Move takes the memory to a new Base, with a greater capacity. What it leaves stays mapped
// until Release, so that the context stays put, and a slice which the host kept is only stale.
func (r *Region) Move(capacity uint64) error {
	moved, err := NewRegion(0, r.committed, capacity, nil)
	if err != nil {
		return err
	}
	copy(Slice[byte](moved.Base, r.committed), Slice[byte](r.Base, r.committed))
	sysDiscard(r.Base, r.committed)
	moved.outgrown = append(r.outgrown, r.whole)
	*r = *moved
	return nil
}

// usedNear samples whether the guest has written shortly before an offset.
func (r *Region) usedNear(end uint64) bool {
	const window, stride = 256 << 10, 328
	start := end - min(end, window)
	if runs, scanned := sysWrittenPages(r.Base+start, r.Base+end, 1, r.runs[:]); len(runs) == 0 && scanned >= r.Base+end {
		return false // sampling would fault every page in
	}
	for at := start; at+8 <= end; at += stride {
		if *At[uint64](r.Base + at) != 0 {
			return true
		}
	}
	return false
}

// Release wipes the region and keeps it for reuse.
func (r *Region) Release() {
	for _, outgrown := range r.outgrown {
		outgrown.free()
	}
	if !r.wipe() {
		r.whole.free()
		return
	}
	var oldest *Region
	regionPool.Lock()
	if len(regionPool.idle) == pooledRegions {
		oldest = regionPool.idle[0]
		regionPool.idle = slices.Delete(regionPool.idle, 0, 1)
	}
	regionPool.idle = append(regionPool.idle, r)
	regionPool.Unlock()
	if oldest != nil {
		oldest.whole.free()
	}
}

// wipe restores the contents that NewRegion promises, if that is worth doing.
func (r *Region) wipe() bool {
	if r.huge || !host.Reserves || r.image != nil && r.image.file == nil {
		return false
	}
	clear(Slice[byte](r.Base-abi.ContextGuard-r.fields, r.fields))
	if r.committed == 0 {
		return true
	}
	end := r.Base + r.committed
	runs, scanned := sysWrittenPages(r.Base, end, residentPages, r.runs[:])
	for _, run := range runs {
		pages := Slice[byte](run.start, run.end-run.start)
		if offset := run.start - r.Base; offset < r.imageSize() {
			pages = pages[copy(pages, Slice[byte](r.image.view+offset, r.image.size-offset)):]
		}
		clear(pages)
	}
	return scanned >= end || sysDiscard(scanned, end-scanned)
}
