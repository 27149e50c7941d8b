package heap

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// forwarded marks a header that has been replaced by the object's new address. No
// TypeID has this bit.
const forwarded = 1

// copier copies reachable objects to the range from start to next.
type copier struct {
	start, next abi.Address
}

// collect moves the live objects to the spare space, which becomes the active one and
// has room for capacity bytes. It leaves the free range empty.
func (h *Heap) collect(capacity uint64) error {
	s := h.spaces
	if need := max(capacity, h.used(), 1); s.spare.Size() < need {
		space, err := native.NewSpace(need)
		if err != nil {
			return err
		}
		freeSpaces(s.spare)
		s.spare = space
	}
	c := &copier{s.spare.Start(), s.spare.Start()}
	h.roots(c.root)
	h.visitHandles(c.root)
	c.scan()
	h.sweepBoxes(c.next - c.start)
	if h.Stress {
		left := native.Slice[uint64](s.active.Start(), (h.free.Next-s.active.Start())/8)
		for i := range left {
			left[i] = 0xdead_dead_dead_dea8
		}
	}
	freeSpaces(s.adopted...)
	s.active, s.spare, s.adopted, h.adoptedSize = s.spare, s.active, nil, 0
	*h.free = abi.Heap{Next: c.next, Limit: c.next}
	return nil
}

func (c *copier) root(ref *uint64) {
	if IsObject(*ref) && (*ref < c.start || *ref >= c.next) {
		c.next = forward(ref, c.next)
	}
}

// forward points a reference at its object's new address. On the first visit it copies
// the object to next. It returns the end of all that has been copied.
func forward(ref *uint64, next abi.Address) abi.Address {
	object := *ref
	header := native.At[uint64](object)
	if *header&forwarded != 0 {
		*ref = *header - forwarded
		return next
	}
	size := sizeOf(*native.At[abi.Object](object))
	if size-16 <= 16 {
		// Most objects are this small. The two halves may overlap.
		*native.At[[2]uint64](next) = *native.At[[2]uint64](object)
		*native.At[[2]uint64](next + size - 16) = *native.At[[2]uint64](object + size - 16)
	} else {
		copy(native.Slice[byte](next, size), native.Slice[byte](object, size))
	}
	*ref, *header = next, next+forwarded
	return next + size
}

// scan forwards the references in every copied object, including those it copies.
func (c *copier) scan() {
	next := c.next
	for object := c.start; object < next; {
		header := *native.At[abi.Object](object)
		s := shapeOf(header.Type)
		if infoOf(header.Type).Kind == abi.KindArray {
			elements := native.Slice[uint64](object+uint64(abi.ObjectData), uint64(header.Length*s.refs))
			for i, ref := range elements {
				if IsObject(ref) {
					next = forward(&elements[i], next)
				}
			}
			object += abi.ArraySize(s.size, header.Length)
			continue
		}
		end := types.start + uint64(header.Type) - shapeSize
		for at := end - 4*uint64(s.refs); at < end; at += 4 {
			if ref := native.At[uint64](object + uint64(*native.At[uint32](at))); IsObject(*ref) {
				next = forward(ref, next)
			}
		}
		object += uint64(s.size)
	}
	c.next = next
}
