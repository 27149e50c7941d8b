package heap

import (
	"slices"
	"sync/atomic"
	"weak"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// spareHostRefs is how many boxes or handles may be made before dead ones are sought.
const spareHostRefs = 1024

// box pairs a Go value with the object that stands for it, whose Length is its index.
type box struct {
	object abi.Address
	value  any
}

// Box returns a new object that keeps a Go value alive. It may collect, like Allocate.
func (h *Heap) Box(value any, limit uint64) (abi.Address, error) {
	id, err := intern(typeKey{kind: abi.KindHost})
	if err != nil {
		return 0, err
	}
	if len(h.boxes) >= h.boxLimit {
		// A box is small, but what it holds may not be.
		h.free.Limit = h.free.Next
	}
	object, err := h.Allocate(Size(id), limit)
	if err == nil {
		native.At[abi.Object](object).Type = id
		h.addBox(box{object, value})
	}
	return object, err
}

func (h *Heap) addBox(b box) {
	native.At[abi.Object](b.object).Length = uint32(len(h.boxes))
	h.boxes = append(h.boxes, b)
}

// Unbox returns the Go value in a box.
func (h *Heap) Unbox(object abi.Address) any {
	return h.boxes[native.At[abi.Object](object).Length].value
}

// sweepBoxes keeps the boxes that a collection has copied.
func (h *Heap) sweepBoxes(live uint64) {
	all := h.boxes
	h.boxes = all[:0]
	for _, b := range all {
		if header := *native.At[uint64](b.object); header&forwarded != 0 {
			h.addBox(box{header - forwarded, b.value})
		}
	}
	clear(all[len(h.boxes):])
	// The last term keeps the cost of collecting, per box, constant in a large heap.
	h.boxLimit = 2*len(h.boxes) + spareHostRefs + int(live/256)
}

// Handle keeps an object alive, and follows it, for as long as Go can reach the handle.
type Handle struct {
	heap   atomic.Pointer[Heap]
	object abi.Address
}

// Hold returns a handle to an object.
func (h *Heap) Hold(object abi.Address) *Handle {
	if len(h.handles) >= h.handleLimit {
		h.visitHandles(func(*uint64) {})
	}
	handle := &Handle{object: object}
	handle.heap.Store(h)
	h.handles = append(h.handles, weak.Make(handle))
	return handle
}

// In returns the object's present address, if it lives in h.
func (handle *Handle) In(h *Heap) (abi.Address, bool) {
	if handle.heap.Load() != h {
		return 0, false
	}
	return handle.object, true
}

// visitHandles visits the handles that are alive, and forgets the rest.
func (h *Heap) visitHandles(visit func(ref *uint64)) {
	h.handles = slices.DeleteFunc(h.handles, func(pointer weak.Pointer[Handle]) bool {
		handle := pointer.Value()
		if handle != nil {
			visit(&handle.object)
		}
		return handle == nil
	})
	h.handleLimit = 2*len(h.handles) + spareHostRefs
}
