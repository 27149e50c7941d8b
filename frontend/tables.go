package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// isFrozen reports whether nothing changes a table once its instance exists.
func (m *Module) isFrozen(index uint32) bool {
	table := &m.wasm.Tables[index]
	return index >= m.wasm.ImportedTables && !table.Mutated && !table.Exported
}

// canGrow reports whether a table's length may differ from its declared minimum.
func (m *Module) canGrow(index uint32) bool {
	table := &m.wasm.Tables[index]
	return !m.isFrozen(index) && !(table.HasMax && table.Max == table.Min)
}

// tableField reads a field of the abi.Table of a table that can grow.
func (t *Translator) tableField(table uint32, offset int32) ssa.Value {
	class := ssa.NewClass(ssa.Extent, 2*aliasIndex(table, t.m.wasm.ImportedTables)+1) // memories have the even ones
	return t.load(ssa.I64, field(t.contextWord(t.m.layout.Tables[table]), offset, class))
}

func (t *Translator) tableLength(table uint32) ssa.Value {
	if t.m.canGrow(table) {
		return t.tableField(table, abi.TableLength)
	}
	return t.i64(t.m.wasm.Tables[table].Min)
}

// tableEntry checks an index, and returns the address of its element.
func (t *Translator) tableEntry(table uint32, index ssa.Value, trap abi.Trap) address {
	index = t.widen(index)
	t.trapIf(t.compare(ssa.GeU, index, t.tableLength(table)), trap)
	a := address{index: t.scale(index, wordShift), contents: contents{class: immutable}}
	if t.m.canGrow(table) {
		a.base = t.tableField(table, abi.TableElements)
	} else {
		a.base = t.fixed(ssa.I64, t.contextWord(t.m.layout.Tables[table]), abi.TableElements)
	}
	if !t.m.isFrozen(table) {
		a.class = ssa.NewClass(ssa.TableEntry, aliasIndex(table, t.m.wasm.ImportedTables))
	}
	return a
}

func (t *Translator) tableInstr(form) {
	switch in, tables := &t.in, t.m.wasm.Tables; in.Op {
	case wasm.TableGet:
		element := tables[in.Index].Elem
		t.pushTyped(t.load(t.m.typeOf(element), t.tableEntry(in.Index, t.pop(), abi.TrapTableBounds)), element)
	case wasm.TableSet:
		index, x := t.pop2()
		t.store(t.tableEntry(in.Index, index, abi.TrapTableBounds), x)
	case wasm.TableSize:
		t.push(t.narrow(t.tableLength(in.Index), t.m.typeOf(tables[in.Index].AddressType())))
	case wasm.TableGrow:
		x, count := t.pop2()
		t.request(abi.TableGrow, volatile, t.i32(in.Index), x, count)
		t.push(t.answer(t.inst(count).Type))
	case wasm.TableFill:
		destination, x, length := t.pop3()
		t.request(abi.TableFill, volatile, t.i32(in.Index), destination, x, length)
	case wasm.TableCopy:
		destination, source, length := t.pop3()
		t.request(abi.TableCopy, volatile, t.i32(in.Index), t.i32(in.Index2), destination, source, length)
	case wasm.TableInit:
		destination, source, length := t.pop3()
		t.request(abi.TableInit, volatile, t.i32(in.Index2), t.i32(in.Index), destination, source, length)
	case wasm.ElemDrop:
		t.request(abi.ElemDrop, immutable, t.i32(in.Index))
	}
}
