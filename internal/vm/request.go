package vm

import (
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// Words holds the arguments and results of a crossing.
type Words = [abi.MaxValueWords]uint64

// requests serves each abi.Request, which says what its words mean.
var requests = [...]func(*store, *Instance, *Words) error{
	abi.MemoryGrow:    (*store).memoryGrow,
	abi.MemoryInit:    (*store).memoryInit,
	abi.DataDrop:      (*store).dataDrop,
	abi.TableGrow:     (*store).tableGrow,
	abi.TableFill:     (*store).tableFill,
	abi.TableCopy:     (*store).tableCopy,
	abi.TableInit:     (*store).tableInit,
	abi.ElemDrop:      (*store).elemDrop,
	abi.Throw:         (*store).throw,
	abi.Rethrow:       (*store).rethrow,
	abi.Wait32:        (*store).wait32,
	abi.Wait64:        (*store).wait64,
	abi.Notify:        (*store).notify,
	abi.Yield:         (*store).yield,
	abi.LongMove:      (*store).longMove,
	abi.LongFill:      (*store).longFill,
	abi.Allocate:      (*store).allocateRaw,
	abi.ArrayNewData:  (*store).arrayNewData,
	abi.ArrayNewElem:  (*store).arrayNewElem,
	abi.ArrayInitData: (*store).arrayInitData,
	abi.ArrayInitElem: (*store).arrayInitElem,
	abi.Resolve:       (*store).resolve,
	abi.Hot:           (*store).hot,
}

// growResult is what memory.grow and table.grow return.
func growResult(old uint64, err error, is64 bool) uint64 {
	switch {
	case err == nil:
		return old
	case is64:
		return math.MaxUint64
	}
	return math.MaxUint32
}

func (s *store) memoryGrow(i *Instance, w *Words) error {
	m := i.memories[w[0]]
	old, err := m.grow(w[1], !m.typ.Shared)
	w[0] = growResult(old, err, m.typ.Is64)
	return nil
}

func (s *store) memoryInit(i *Instance, w *Words) error {
	return copyRange(s, abi.TrapMemoryBounds, i.memories[w[0]].Bytes(), w[2], i.data(w[1]), w[3], w[4])
}

func (s *store) dataDrop(i *Instance, w *Words) error {
	if i.droppedData == nil {
		i.droppedData = make([]bool, len(i.module.wasm.Datas))
	}
	i.droppedData[w[0]] = true
	return nil
}

func (s *store) tableGrow(i *Instance, w *Words) error {
	t := i.tables[w[0]]
	old, err := t.grow(s.check, w[2], w[1])
	if _, refused := err.(*LimitError); err != nil && !refused {
		return err
	}
	w[0] = growResult(old, err, t.typ.Is64)
	return nil
}

func (s *store) tableFill(i *Instance, w *Words) error {
	elements := i.tables[w[0]].elements
	if !inBounds(w[1], w[3], uint64(len(elements))) {
		return s.trap(abi.TrapTableBounds)
	}
	return fill(s.check, elements[w[1]:][:w[3]], w[2])
}

func (s *store) tableCopy(i *Instance, w *Words) error {
	return copyRange(s, abi.TrapTableBounds, i.tables[w[0]].elements, w[2], i.tables[w[1]].elements, w[3], w[4])
}

func (s *store) tableInit(i *Instance, w *Words) error {
	return copyRange(s, abi.TrapTableBounds, i.tables[w[0]].elements, w[2], i.segments[uint32(w[1])], w[3], w[4])
}

func (s *store) elemDrop(i *Instance, w *Words) error {
	i.budget.refund(8 * uint64(len(i.segments[uint32(w[0])])))
	delete(i.segments, uint32(w[0]))
	return nil
}

func (s *store) allocateRaw(i *Instance, w *Words) (err error) {
	w[0], err = s.allocate(native.AlignUp(w[0], 8), &i.budget)
	return err
}

func (s *store) arrayNewData(i *Instance, w *Words) error {
	data, size := i.data(w[1]), i.module.elementSize(uint32(w[0]))
	if !inBounds(w[2], w[3]*size, uint64(len(data))) {
		return s.trap(abi.TrapMemoryBounds)
	}
	array, err := s.newArray(i, uint32(w[0]), uint32(w[3]))
	if err != nil {
		return err
	}
	w[0] = array
	return move(s.check, arrayContents[byte](array, size), data[w[2]:][:w[3]*size])
}

func (s *store) arrayNewElem(i *Instance, w *Words) error {
	segment := i.segments[uint32(w[1])]
	if !inBounds(w[2], w[3], uint64(len(segment))) {
		return s.trap(abi.TrapTableBounds)
	}
	array, err := s.newArray(i, uint32(w[0]), uint32(w[3]))
	if err != nil {
		return err
	}
	w[0] = array
	return move(s.check, arrayContents[uint64](array, 1), segment[w[2]:][:w[3]])
}

func (s *store) checkArrayRange(array abi.Address, offset, length uint64) error {
	if array == 0 {
		return s.trap(abi.TrapNullArray)
	}
	if !inBounds(offset, length, uint64(native.At[abi.Object](array).Length)) {
		return s.trap(abi.TrapArrayBounds)
	}
	return nil
}

func (s *store) arrayInitData(i *Instance, w *Words) error {
	if err := s.checkArrayRange(w[2], w[3], w[5]); err != nil {
		return err
	}
	size := i.module.elementSize(uint32(w[0]))
	return copyRange(s, abi.TrapMemoryBounds, arrayContents[byte](w[2], size), w[3]*size, i.data(w[1]), w[4], w[5]*size)
}

func (s *store) arrayInitElem(i *Instance, w *Words) error {
	if err := s.checkArrayRange(w[2], w[3], w[5]); err != nil {
		return err
	}
	return copyRange(s, abi.TrapTableBounds, arrayContents[uint64](w[2], 1), w[3], i.segments[uint32(w[1])], w[4], w[5])
}
