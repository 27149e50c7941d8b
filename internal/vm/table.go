package vm

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Table is a table. Its elements are on Go's heap, and guarded by its store's lock.
type Table struct {
	typ        wasm.TableType
	home       provider
	budget     *budget
	elements   []uint64
	descriptor abi.Table
	length     atomic.Uint64 // for use without the lock
}

func newTable(t wasm.TableType, length uint64, home provider, b *budget) (*Table, error) {
	table := &Table{typ: t, home: home, budget: b}
	_, err := table.grow(never, length, 0)
	return table, err
}

// NewTable makes a table for the host.
func NewTable(t wasm.TableType, init Value) (*Table, error) {
	if !t.Elem.IsRef() {
		return nil, fmt.Errorf("a table holds references, not %s", t.Elem)
	}
	wasm.Pin(t.Elem)
	home := provider{store: init.homeStore()}
	table, err := newTable(t, t.Min, home, defaultBudget())
	if err != nil {
		return nil, err
	}
	err = home.withOperand(init, t.Elem, table.budget, func(s *store, o operand) error {
		s.hostTables = append(s.hostTables, table)
		return fill(never, table.elements, o.low)
	})
	if err != nil {
		return nil, err
	}
	return table, nil
}

// ExternType implements Extern.
func (t *Table) ExternType() ExternType {
	typ := t.typ
	typ.Min = t.length.Load()
	return ExternType{Kind: wasm.ExternTable, Table: typ}
}

func (t *Table) provider() provider { return t.home }

// Get returns an element.
func (t *Table) Get(index uint64) (Value, error) {
	s, nested, err := t.home.lock()
	if err != nil {
		return Value{}, err
	}
	defer s.unlock(nested)
	if index >= uint64(len(t.elements)) {
		return Value{}, t.outOfBounds(index)
	}
	return s.loadValue(t.elements[index:], t.typ.Elem), nil
}

// Set replaces an element.
func (t *Table) Set(index uint64, v Value) error {
	return t.home.withOperand(v, t.typ.Elem, t.budget, func(_ *store, o operand) error {
		if index >= uint64(len(t.elements)) {
			return t.outOfBounds(index)
		}
		t.elements[index] = o.low
		return nil
	})
}

func (t *Table) outOfBounds(index uint64) error {
	return fmt.Errorf("%w: element %d of a table of %d", ErrOutOfBounds, index, len(t.elements))
}

// Grow appends elements for the host.
func (t *Table) Grow(count uint64, init Value) (old uint64, err error) {
	err = t.home.withOperand(init, t.typ.Elem, t.budget, func(_ *store, o operand) (err error) {
		old, err = t.grow(never, count, o.low)
		return err
	})
	return old, err
}

func (t *Table) grow(stop stopper, count, init uint64) (old uint64, err error) {
	old = uint64(len(t.elements))
	limit := min(t.budget.TableElements, math.MaxUint32)
	if t.typ.HasMax {
		limit = min(limit, t.typ.Max)
	}
	if count > limit-old {
		return 0, &LimitError{"table elements", limit}
	}
	if err := t.budget.charge(8 * count); err != nil {
		return 0, err
	}
	if err := t.makeRoom(count, limit); err != nil {
		t.budget.refund(8 * count)
		return 0, asLimit(err)
	}
	if init != 0 {
		err = fill(stop, t.elements[old:old+count], init)
	}
	if err != nil {
		t.budget.refund(8 * count)
		// The spare room is no longer null, so the next growth must make more.
		t.elements, count = t.elements[:old:old], 0
	}
	t.elements = t.elements[:old+count]
	t.descriptor = abi.Table{Elements: native.SliceAddress(t.elements), Length: old + count}
	t.length.Store(old + count)
	return old, err
}

// makeRoom keeps large tables from exhausting a process whose memory is limited.
func (t *Table) makeRoom(added, limit uint64) error {
	const trivial = 1 << 20 // elements in all of an instance's tables
	if length, room := uint64(len(t.elements))+added, uint64(cap(t.elements)); length > room {
		room = max(length, min(2*room, limit))
		if t.budget.elements.Load()+added > trivial {
			if err := native.CheckGoHeap(8 * room); err != nil {
				return err
			}
		}
		// Growing by append would copy more often, and touch the new pages.
		t.elements = append(make([]uint64, 0, room), t.elements...)
	}
	t.budget.elements.Add(added)
	return nil
}

func (t *Table) visitRefs(visit func(*uint64)) {
	if heap.Collected(t.typ.Elem) {
		visitWords(t.elements, visit)
	}
}

func visitWords(words []uint64, visit func(*uint64)) {
	for n, word := range words {
		if heap.IsObject(word) {
			visit(&words[n])
		}
	}
}
