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
		*ref = c.forward(*ref)
	}
}

// forward returns an object's new address, copying it if this is the first visit.
func (c *copier) forward(object abi.Address) abi.Address {
	header := native.At[uint64](object)
	if *header&forwarded != 0 {
		return *header - forwarded
	}
	to, size := c.next, sizeOf(*native.At[abi.Object](object))
	if size <= 64 {
		for at := uint64(0); at < size; at += 8 {
			*native.At[uint64](to + at) = *native.At[uint64](object + at)
		}
	} else {
		copy(native.Slice[byte](to, size), native.Slice[byte](object, size))
	}
	c.next += size
	*header = to + forwarded
	return to
}

// scan forwards the references in every copied object, including those it copies.
func (c *copier) scan() {
	field := func(ref *uint64) {
		if IsObject(*ref) {
			*ref = c.forward(*ref)
		}
	}
	for object := c.start; object < c.next; {
		object += visitRefs(object, field)
	}
}

// visitRefs visits an object's collected references, and returns its size.
func visitRefs(object abi.Address, visit func(ref *uint64)) uint64 {
	header := *native.At[abi.Object](object)
	s := shapeOf(header.Type)
	if infoOf(header.Type).Kind == abi.KindArray {
		for i := range uint64(header.Length * s.refs) {
			visit(native.At[uint64](object + uint64(abi.ObjectData) + 8*i))
		}
		return abi.ArraySize(s.size, header.Length)
	}
	end := types.start + uint64(header.Type) - shapeSize
	for at := end - 4*uint64(s.refs); at < end; at += 4 {
		visit(native.At[uint64](object + uint64(*native.At[uint32](at))))
	}
	return uint64(s.size)
}
