package vm

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Memory is a linear memory. It never shrinks, and what it moves away from stays
// mapped, so using it needs no store lock, only a use of its resource.
type Memory struct {
	typ      wasm.MemoryType
	home     provider
	budget   *budget
	region   *native.Region
	resource *resource
	// base changes before length, and is read after it.
	base, length atomic.Uint64
	own          abi.Memory // aligned by what precedes it
	// descriptor is what compiled code reads: in its instance's context, or else own.
	descriptor *abi.Memory
	holdings   *holdings // if the host made it

	growing sync.Mutex
	waiters waiters
}

func capacity(t wasm.MemoryType) uint64 {
	if t.Is64 {
		return abi.Memory64Reservation
	}
	return abi.Memory32Reservation
}

func maxPages(t wasm.MemoryType) uint64 {
	pages := min(t.AddressablePages(), capacity(t)>>t.PageSizeLog2)
	if t.HasMax {
		return min(pages, t.Max)
	}
	return pages
}

// newRegion returns a region and its resource, which keeps the image alive.
func newRegion(fields, length, capacity uint64, from *memoryImage) (*native.Region, *resource, error) {
	var image *native.Image
	if from != nil {
		image = from.image
	}
	region, err := reclaiming(func() (*native.Region, error) { return native.NewRegion(fields, length, capacity, image) })
	if err != nil {
		return nil, nil, err
	}
	if image == nil {
		return region, newResource(region.Release), nil
	}
	from.resource.acquire()
	return region, newResource(func() {
		region.Release()
		from.resource.release()
	}), nil
}

// newMemory makes a memory, empty or from an image. With fields, it has a context below it.
func newMemory(t wasm.MemoryType, home provider, b *budget, fields uint64, from *memoryImage) (*Memory, error) {
	pages := t.Min
	if from != nil {
		pages = from.pages
	}
	if pages > maxPages(t) {
		return nil, &LimitError{"memory pages", maxPages(t)}
	}
	length := pages << t.PageSizeLog2
	if err := b.charge(length); err != nil {
		return nil, err
	}
	region, resource, err := newRegion(fields, length, firstCapacity(t, length), from)
	if err != nil {
		return nil, err
	}
	m := &Memory{typ: t, home: home, budget: b, region: region, resource: resource}
	m.base.Store(region.Base)
	if m.descriptor = &m.own; fields != 0 {
		m.descriptor = &fieldsAt(region.Base).Memory
	}
	*m.descriptor = abi.Memory{Base: region.Base, Length: length}
	m.length.Store(length)
	return m, nil
}

// NewMemory makes a memory for the host.
func NewMemory(t wasm.MemoryType) (*Memory, error) {
	if t.PageSizeLog2 != 0 && t.PageSizeLog2 != wasm.DefaultPageSizeLog2 {
		return nil, fmt.Errorf("a memory's PageSizeLog2 must be 0 or %d, not %d", wasm.DefaultPageSizeLog2, t.PageSizeLog2)
	}
	m, err := newMemory(t, provider{store: newStore()}, defaultBudget(), 0, nil)
	if err == nil {
		m.holdings = hold(m, m.resource)
	}
	return m, err
}

// Close gives up the host's use of a memory that it made.
func (m *Memory) Close() {
	if m != nil && m.holdings != nil {
		m.holdings.close()
	}
}

// ExternType implements Extern.
func (m *Memory) ExternType() ExternType {
	t := ExternType{Kind: wasm.ExternMemory}
	if m != nil {
		t.Memory = m.typ
		t.Memory.Min = m.Size() >> m.typ.PageSizeLog2
	}
	return t
}

func (m *Memory) provider() provider {
	if m.typ.Shared {
		return provider{}
	}
	return m.home
}

// Size returns the length in bytes.
func (m *Memory) Size() uint64 {
	if m == nil {
		return 0
	}
	return m.length.Load()
}

// Bytes returns the contents, for a caller that knows the memory to be in use.
func (m *Memory) Bytes() []byte {
	if m == nil || m.resource.users.Load() == 0 {
		return nil
	}
	length := m.length.Load()
	return native.Slice[byte](m.base.Load(), length)
}

// Access lends a range to a function, during which the memory stays mapped.
func (m *Memory) Access(offset, length uint64, use func([]byte)) error {
	if size := m.Size(); !inBounds(offset, length, size) {
		return fmt.Errorf("%w: %d bytes at %#x in a memory of %d bytes", ErrOutOfBounds, length, offset, size)
	}
	if m == nil {
		return nil
	}
	if !m.resource.acquire() {
		return ErrClosed
	}
	defer m.resource.release()
	use(native.Slice[byte](m.base.Load()+offset, length))
	return nil
}

// Grow adds pages for the host.
func (m *Memory) Grow(pages uint64) (old uint64, err error) {
	if m == nil {
		return 0, &LimitError{"memory pages", 0}
	}
	if !m.resource.acquire() {
		return 0, ErrClosed
	}
	defer m.resource.release()
	if moves(m.typ) {
		s, nested, err := m.home.store.lock()
		if err != nil {
			return 0, err
		}
		defer s.unlock(nested)
	}
	return m.grow(pages, false)
}

func (m *Memory) grow(pages uint64, exclusive bool) (old uint64, err error) {
	m.growing.Lock()
	defer m.growing.Unlock()
	old = m.Size() >> m.typ.PageSizeLog2
	if limit := maxPages(m.typ); pages > limit-old {
		return 0, &LimitError{"memory pages", limit}
	}
	if pages == 0 {
		return old, nil
	}
	added := pages << m.typ.PageSizeLog2
	if err := m.budget.charge(added); err != nil {
		return 0, err
	}
	length := m.Size() + added
	if length > m.region.Capacity() {
		err = m.move(length)
	}
	if err == nil {
		err = m.region.Grow(length, exclusive)
	}
	if err != nil {
		m.budget.refund(added)
		return 0, asLimit(err)
	}
	m.length.Store(length)
	atomic.StoreUint64(&m.descriptor.Length, length)
	return old, nil
}
