package heap

import (
	"errors"
	"runtime"
	"weak"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// The window is the part of a space that is filled before the next collection.
const (
	// A small heap doubles its window at each collection, up to a size that still
	// suits the caches.
	firstWindow, smallWindow = 128 << 10, 4 << 20
	// A larger window is a multiple of the live bytes: a generous one while memory is
	// cheaper than copying, and then a modest one.
	generousGrowth, generousWindow = 8, 16 << 20
	growth                         = 3
	// keptWindow is the largest window whose spare space stays wholly resident.
	keptWindow = 128 << 20
)

// ErrFull reports that the live objects and a new one exceed half the limit.
var ErrFull = errors.New("the heap is full")

// Roots visits every place outside the heap that holds a collected reference. It may
// visit a place twice.
type Roots func(visit func(ref *uint64))

// Heap is a collected heap. It maps nothing until the first allocation.
type Heap struct {
	// Stress collects at every allocation, and spoils what was left behind.
	Stress bool

	free        *abi.Heap
	roots       Roots
	spaces      *spaces
	cleanup     runtime.Cleanup
	window      uint64
	minWindow   uint64
	adoptedSize uint64 // bytes in use in spaces.adopted

	boxes       []box
	boxLimit    int
	handles     []weak.Pointer[Handle]
	handleLimit int
}

// spaces is apart from Heap so that a cleanup can hold it.
type spaces struct {
	active, spare native.Space
	adopted       []native.Space // of merged heaps, until the next collection
}

func (s *spaces) free() {
	freeSpaces(append(s.adopted, s.active, s.spare)...)
	*s = spaces{}
}

func freeSpaces(list ...native.Space) {
	for _, space := range list {
		if space.Size() != 0 {
			space.Free()
		}
	}
}

// New returns a heap that publishes its free range to compiled code in free.
func New(free *abi.Heap, roots Roots) *Heap {
	h := &Heap{free: free, roots: roots, spaces: &spaces{}, minWindow: firstWindow, boxLimit: spareHostRefs}
	h.cleanup = runtime.AddCleanup(h, (*spaces).free, h.spaces)
	return h
}

// Free unmaps the heap, which must not be used again.
func (h *Heap) Free() {
	h.cleanup.Stop()
	h.spaces.free()
	*h.free = abi.Heap{}
	h.boxes, h.handles = nil, nil
}

// Footprint returns a bound on the bytes that the heap uses until it next collects.
func (h *Heap) Footprint() uint64 { return 2 * h.window }

func (h *Heap) used() uint64 { return h.free.Next - h.spaces.active.Start() + h.adoptedSize }

// Allocate returns size uninitialized bytes, a multiple of 8. It may collect first,
// keeping both spaces together within limit.
func (h *Heap) Allocate(size, limit uint64) (abi.Address, error) {
	if h.free.Limit-h.free.Next < size {
		if err := h.makeRoom(size, limit/2&^7); err != nil {
			return 0, err
		}
	}
	object := h.free.Next
	h.free.Next += size
	return object, nil
}

func (h *Heap) makeRoom(size, capacity uint64) error {
	if size > capacity {
		return ErrFull
	}
	if !native.Host().Signals || h.collect(capacity) != nil {
		// Address space may be short, or be charged for as memory. What is live is at most what is used.
		capacity = min(capacity, max(smallWindow, 2*h.used()+size))
		if err := h.collect(capacity); err != nil {
			return err
		}
	}
	live, previous := h.used(), h.window
	if live+size > capacity {
		return ErrFull
	}
	h.window = min(max(h.minWindow, min(generousGrowth*live, generousWindow), growth*live+size), capacity)
	h.minWindow = min(2*h.minWindow, smallWindow)
	if h.window > keptWindow {
		h.spaces.spare.Trim(live) // the next collection needs about as much
	} else if previous > h.window+h.window/2 || previous > capacity {
		h.spaces.spare.Trim(h.window)
		h.spaces.active.Trim(h.window)
	}
	h.free.Limit = h.spaces.active.Start() + h.window
	if h.Stress {
		h.free.Limit = h.free.Next + size
	}
	return nil
}

// Adopt moves the objects of another heap into h, and ends that heap.
func (h *Heap) Adopt(other *Heap) {
	h.adoptedSize += other.used()
	h.spaces.adopted = append(append(h.spaces.adopted, other.spaces.adopted...), other.spaces.active)
	other.spaces.active, other.spaces.adopted = native.Space{}, nil
	for _, b := range other.boxes {
		h.addBox(b)
	}
	for _, pointer := range other.handles {
		if handle := pointer.Value(); handle != nil {
			handle.heap.Store(h)
			h.handles = append(h.handles, pointer)
		}
	}
	other.Free()
}
