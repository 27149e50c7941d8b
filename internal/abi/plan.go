package abi

import (
	"slices"
	"unsafe"

	"github.com/wrun-project/wrun/wasm"
)

// GlobalSize is the size and alignment of a global's cell.
const GlobalSize = 16

// spareConstantEntries bounds the entries of constant tables that no segment
// fills, so that a small module cannot make its layout large.
const spareConstantEntries = 1 << 16

// NewLayout places the fields of a valid module.
func NewLayout(m *wasm.Module) *Layout {
	l := &Layout{ConstantTables: constantTables(m), Signatures: signatures(m)}
	next := ContextOffset &^ (GlobalSize - 1)
	place := func(count int, size int32) []int32 {
		offsets := make([]int32, count)
		for i := range offsets {
			next -= size
			offsets[i] = next
		}
		return offsets
	}
	l.Globals = place(len(m.Globals), GlobalSize)
	l.Memories = place(len(m.Memories), 8)
	l.Tables = place(len(m.Tables), 8)
	l.Tags = place(len(m.Tags), 8)
	l.Funcs = make([]int32, len(m.Funcs))
	for i, reached := range reachableFuncs(m, l.ConstantTables) {
		if reached {
			next -= int32(unsafe.Sizeof(FuncRef{}))
			l.Funcs[i] = next
		}
	}
	l.Size = -ContextGuard - next
	return l
}

func signatures(m *wasm.Module) []uint32 {
	numbers := make([]uint32, len(m.Types))
	known := map[wasm.TypeID]uint32{}
	for i := range m.Types {
		if t := &m.Types[i]; t.Kind == wasm.HeapFunc {
			if known[t.ID] == 0 {
				known[t.ID] = uint32(len(known)) + 1
			}
			numbers[i] = known[t.ID]
		}
	}
	return numbers
}

func constantTables(m *wasm.Module) []*ConstantTable {
	tables := make([]*ConstantTable, len(m.Tables))
	for i := range m.Types {
		if t := &m.Types[i]; t.Kind == wasm.HeapFunc && t.Super != 0 {
			return tables
		}
	}
	room := uint64(spareConstantEntries)
	for i := range m.Elements {
		room += uint64(m.Elements[i].Len())
	}
	for i := int(m.ImportedTables); i < len(m.Tables); i++ {
		t := &m.Tables[i]
		if !t.Mutated && !t.Read && !t.Exported && t.Init == nil && m.Top(t.Elem) == wasm.HeapFunc && t.Min <= room {
			room -= t.Min
			tables[i] = &ConstantTable{Funcs: slices.Repeat([]uint32{NullFunc}, int(t.Min))}
		}
	}
	for i := range m.Elements {
		e := &m.Elements[i]
		if e.Mode == wasm.Active && tables[e.Table] != nil && !tables[e.Table].apply(e) {
			tables[e.Table] = nil
		}
	}
	return tables
}

// apply copies a segment into the table, if its place and items are known and in bounds.
func (t *ConstantTable) apply(e *wasm.Element) bool {
	offset, size := soleInstr(e.Offset), uint64(len(t.Funcs))
	if offset.Op != wasm.I32Const && offset.Op != wasm.I64Const || offset.Value > size || uint64(e.Len()) > size-offset.Value {
		return false
	}
	entries := t.Funcs[offset.Value:]
	copy(entries, e.Funcs)
	for i, expr := range e.Exprs {
		switch item := soleInstr(expr); item.Op {
		case wasm.RefFunc:
			entries[i] = item.Index
		case wasm.RefNull:
			entries[i] = NullFunc
		default:
			return false
		}
	}
	return true
}

// soleInstr returns an expression's only instruction, or an invalid one if it has more.
func soleInstr(expr wasm.ConstExpr) wasm.Instr {
	var first, second wasm.Instr
	r := wasm.NewReader(expr)
	r.Next(&first)
	r.Next(&second)
	if second.Op != wasm.End {
		return wasm.Instr{}
	}
	return first
}

// reachableFuncs finds the functions that need a FuncRef. Large programs name
// most of theirs only in a constant table, and instantiate faster without.
func reachableFuncs(m *wasm.Module, constant []*ConstantTable) []bool {
	reached := make([]bool, len(m.Funcs))
	inCode := slices.ContainsFunc(m.Funcs, func(f wasm.Func) bool { return f.Flags&wasm.TakesFuncRefs != 0 })
	for i := range m.Funcs {
		reached[i] = i < int(m.ImportedFuncs) || inCode && m.Funcs[i].Referenced
	}
	if m.HasStart {
		reached[m.Start] = true
	}
	for _, e := range m.Exports {
		if e.Kind == wasm.ExternFunc {
			reached[e.Index] = true
		}
	}
	for i := range m.Globals {
		markFuncRefs(reached, m.Globals[i].Init)
	}
	for i := range m.Tables {
		markFuncRefs(reached, m.Tables[i].Init)
	}
	for i := range m.Elements {
		e := &m.Elements[i]
		if e.Mode == wasm.Declarative || e.Mode == wasm.Active && constant[e.Table] != nil {
			continue
		}
		for _, f := range e.Funcs {
			reached[f] = true
		}
		for _, expr := range e.Exprs {
			markFuncRefs(reached, expr)
		}
	}
	return reached
}

func markFuncRefs(reached []bool, expr wasm.ConstExpr) {
	if expr == nil {
		return
	}
	var in wasm.Instr
	for r := wasm.NewReader(expr); r.Next(&in) && in.Op != wasm.End; {
		if in.Op == wasm.RefFunc {
			reached[in.Index] = true
		}
	}
}

// FieldSize returns the bytes that a struct field or an array element occupies.
func FieldSize(t wasm.ValType) uint32 {
	switch t {
	case wasm.I8:
		return 1
	case wasm.I16:
		return 2
	case wasm.I32, wasm.F32:
		return 4
	case wasm.V128:
		return 16
	}
	return 8
}

// StructLayout returns each field's offset from the start of the object, and the
// object's size, header included.
func StructLayout(fields []wasm.Field) (offsets []int32, size uint32) {
	offsets, size = make([]int32, len(fields)), uint32(ObjectData)
	for i, f := range fields {
		width := FieldSize(f.Type)
		alignment := min(width, 8)
		size = (size + alignment - 1) &^ (alignment - 1)
		offsets[i] = int32(size)
		size += width
	}
	return offsets, (size + 7) &^ 7
}

// ArraySize returns the size of an array object, header included.
func ArraySize(elementSize, length uint32) uint64 {
	return (uint64(ObjectData) + uint64(elementSize)*uint64(length) + 7) &^ 7
}
