package vm

import (
	"errors"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
)

// objects returns the store's heap, which it makes on first use.
func (s *store) objects() *heap.Heap {
	if s.heap == nil {
		s.heap = heap.New(&s.free, s.visitRoots)
	}
	s.heap.Stress = s.stress
	return s.heap
}

func (s *store) visitRoots(visit func(*uint64)) {
	if s.thread != nil {
		for f := engine.SuspendedFrame(s.thread); !f.Done(); f.Next() {
			for _, slot := range f.RefSlots() {
				visit(native.At[uint64](f.SP + uint64(slot)))
			}
		}
	}
	for n := range s.operands {
		if o := &s.operands[n]; o.collected {
			visit(&o.low)
		}
	}
	for _, t := range s.hostTables {
		t.visitRefs(visit)
	}
	for _, g := range s.hostGlobals {
		if heap.Collected(g.typ.Type) {
			visit(&g.cell[0])
		}
	}
	for _, i := range s.instances {
		i.visitRoots(visit)
	}
}

func (i *Instance) visitRoots(visit func(*uint64)) {
	w := i.module.wasm
	for _, index := range i.module.refGlobals {
		// A failed instantiation may not have bound its imports.
		if cell := i.cell(index); cell != nil {
			visit(&cell[0])
		}
	}
	for _, t := range i.tables[w.ImportedTables:] {
		if t != nil {
			t.visitRefs(visit)
		}
	}
	for index, segment := range i.segments {
		if heap.Collected(w.Canonical(w.Elements[index].Type)) {
			visitWords(segment, visit)
		}
	}
}

// allocate returns uninitialized bytes. It may collect.
func (s *store) allocate(size uint64, b *budget) (abi.Address, error) {
	address, err := s.objects().Allocate(size, b.heapLimit())
	return address, s.account(b, err)
}

// account follows an allocation: it charges the heap to a budget, and names the limit in an error.
func (s *store) account(b *budget, err error) error {
	if footprint := s.heap.Footprint(); footprint != b.heap.Load() {
		b.heap.Store(footprint)
	}
	if err == nil {
		return nil
	}
	switch {
	case !errors.Is(err, heap.ErrFull):
		return asLimit(err)
	case b.heapLimit() < b.Heap:
		return &LimitError{"memory bytes", b.Memory}
	}
	return &LimitError{"heap bytes", b.Heap}
}

// newObject returns an object that has only its header yet.
func (s *store) newObject(id abi.TypeID, size uint64, length uint32, b *budget) (abi.Address, error) {
	object, err := s.allocate(size, b)
	if err == nil {
		*native.At[abi.Object](object) = abi.Object{Type: id, Length: length}
	}
	return object, err
}

func (s *store) newArray(i *Instance, typeIndex, length uint32) (abi.Address, error) {
	size := abi.ArraySize(uint32(i.module.elementSize(typeIndex)), length)
	return s.newObject(i.module.typeIDs[typeIndex], size, length, &i.budget)
}

func (m *Module) elementSize(typeIndex uint32) uint64 {
	return uint64(abi.FieldSize(m.wasm.Types[typeIndex].Fields[0].Type))
}

// arrayContents returns an array's elements, each of which is width values of T.
func arrayContents[T byte | uint64](array abi.Address, width uint64) []T {
	return native.Slice[T](array+uint64(abi.ObjectData), width*uint64(native.At[abi.Object](array).Length))
}
