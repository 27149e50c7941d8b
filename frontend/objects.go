package frontend

import (
	"math/bits"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// member describes a field of a struct, or the elements of an array.
type member struct {
	typ   wasm.ValType
	shift uint64 // the log2 of its size
	class ssa.Class
}

// newMember takes a field's offset, or zero for elements. A subtype keeps the offset,
// the size and the mutability of a field, so they make its class.
func newMember(f wasm.Field, offset int32) member {
	m := member{f.Type, uint64(bits.TrailingZeros32(abi.FieldSize(f.Type))), immutable}
	if f.Mutable {
		m.class = ssa.NewClass(ssa.ObjectField, uint32(offset)<<3|uint32(m.shift))
	}
	return m
}

func (t *Translator) pushMember(m member, a address, signed bool) {
	op := pieces[m.shift].load
	if signed {
		op++ // to Load8S or Load16S
	}
	t.pushTyped(t.access(op, t.m.typeOf(m.typ), a, 0), m.typ)
}

func (t *Translator) storeMember(m member, a address, x ssa.Value) {
	t.access(pieces[m.shift].store, ssa.Void, a, x)
}

// allocate returns a new object that has only its header.
func (t *Translator) allocate(typeIndex uint32, size, length ssa.Value) ssa.Value {
	t.f.Allocates = true
	object, in := t.placeAtSite(ssa.Alloc, ssa.Ref, abi.NoTrap)
	in.Args[0], t.weight = size, t.weight+allocationWeight
	t.store(field(object, abi.ObjectType, immutable), t.typeID(typeIndex))
	t.store(field(object, abi.ObjectLength, immutable), length)
	return object
}

func (t *Translator) pushObject(object ssa.Value) {
	t.stack = append(t.stack, operand(object)|notNull|notI31)
}

func (t *Translator) structField(object ssa.Value, index uint32) (member, address) {
	offset := t.m.structs()[t.in.Index].offsets[index]
	m := newMember(t.m.wasm.Types[t.in.Index].Fields[index], offset)
	return m, field(object, offset, m.class)
}

func (t *Translator) structInstr(form) {
	switch in := &t.in; in.Op {
	case wasm.StructNew, wasm.StructNewDefault:
		t.newStruct()
	case wasm.StructSet:
		x := t.pop()
		m, a := t.structField(t.popNonNull(abi.TrapNullStruct), in.Index2)
		t.storeMember(m, a, x)
	default:
		m, a := t.structField(t.popNonNull(abi.TrapNullStruct), in.Index2)
		t.pushMember(m, a, in.Op == wasm.StructGetS)
	}
}

// maxDefaultFields is how many fields are cleared one by one, where the optimizer can follow.
const maxDefaultFields = 32

func (t *Translator) newStruct() {
	fields, size := t.m.wasm.Types[t.in.Index].Fields, uint64(t.m.structs()[t.in.Index].size)
	object := t.allocate(t.in.Index, t.i64(size), t.i32(0))
	if t.in.Op == wasm.StructNewDefault {
		if len(fields) > maxDefaultFields {
			// Any class serves, since nothing has been read from the object.
			start, class := t.interior(object, t.i64(0)), ssa.NewClass(ssa.ObjectField, 0)
			t.bulk(ssa.Fill, class, start, t.i32(0), t.i64(size-uint64(abi.ObjectData)))
			t.pushObject(object)
			return
		}
		for _, f := range fields {
			t.push(t.f.Zero(t.m.typeOf(f.Type)))
		}
	}
	for i, o := range t.top(len(fields)) {
		m, a := t.structField(object, uint32(i))
		t.storeMember(m, a, o.value())
	}
	t.drop(len(fields))
	t.pushObject(object)
}

// interior returns the native address that lies a distance past an object's header.
func (t *Translator) interior(object, distance ssa.Value) ssa.Value {
	return t.emit(ssa.Interior, ssa.I64, object, t.binaryConst(ssa.Add, distance, uint64(abi.ObjectData)))
}

func (t *Translator) arrayInstr(form) {
	in := &t.in
	if in.Op == wasm.ArrayLen {
		t.push(t.arrayLength(t.popNonNull(abi.TrapNullArray)))
		return
	}
	switch m := newMember(t.m.wasm.Types[in.Index].Fields[0], 0); in.Op {
	case wasm.ArrayNew, wasm.ArrayNewDefault, wasm.ArrayNewFixed:
		t.newArray(m)
	case wasm.ArrayGet, wasm.ArrayGetS, wasm.ArrayGetU:
		t.pushMember(m, t.popElement(m), in.Op == wasm.ArrayGetS)
	case wasm.ArraySet:
		x := t.pop()
		t.storeMember(m, t.popElement(m), x)
	case wasm.ArrayFill:
		start, x, length := t.pop3()
		array := t.popNonNull(abi.TrapNullArray)
		t.checkSlice(array, start, length)
		t.pollBefore(length)
		t.fillArray(m, array, start, x, length)
	case wasm.ArrayCopy:
		t.copyArray(m)
	case wasm.ArrayNewData, wasm.ArrayNewElem:
		source, length := t.pop2()
		request := abi.ArrayNewData + abi.Request(in.Op-wasm.ArrayNewData)
		t.request(request, immutable, t.i32(in.Index), t.i32(in.Index2), source, length)
		t.pushObject(t.answer(ssa.Ref))
	case wasm.ArrayInitData, wasm.ArrayInitElem:
		destination, source, length := t.pop3()
		request := abi.ArrayInitData + abi.Request(in.Op-wasm.ArrayInitData)
		t.request(request, volatile, t.i32(in.Index), t.i32(in.Index2), t.pop(), destination, source, length)
	}
}

func (t *Translator) arrayLength(array ssa.Value) ssa.Value {
	return t.load(ssa.I32, field(array, abi.ObjectLength, immutable))
}

// element returns the address of an element that is in bounds.
func (t *Translator) element(m member, array, index ssa.Value) address {
	a := field(array, abi.ObjectData, m.class)
	if i, ok := t.known(index); ok && i <= wasm.MaxArrayNewFixed {
		return a.plus(int32(i << m.shift))
	}
	a.index = t.scale(index, m.shift)
	return a
}

// popElement pops and checks an array and an index.
func (t *Translator) popElement(m member) address {
	index := t.pop()
	array := t.popNonNull(abi.TrapNullArray)
	t.trapIf(t.compare(ssa.GeU, index, t.arrayLength(array)), abi.TrapArrayBounds)
	return t.element(m, array, index)
}

func (t *Translator) checkSlice(array, start, length ssa.Value) {
	end := t.binary(ssa.Add, t.widen(start), t.widen(length))
	t.trapIf(t.compare(ssa.GtU, end, t.widen(t.arrayLength(array))), abi.TrapArrayBounds)
}

func (t *Translator) allocateArray(m member, length ssa.Value) ssa.Value {
	if n, ok := t.known(length); ok {
		return t.allocate(t.in.Index, t.i64(abi.ArraySize(1<<m.shift, uint32(n))), length)
	}
	size := t.binaryConst(ssa.Add, t.scale(length, m.shift), uint64(abi.ObjectData)+7)
	return t.allocate(t.in.Index, t.binaryConst(ssa.And, size, ^uint64(7)), length)
}

func (t *Translator) newArray(m member) {
	if t.in.Op == wasm.ArrayNewFixed {
		n := t.in.Index2
		array := t.allocateArray(m, t.i32(n))
		for i, o := range t.top(int(n)) {
			t.storeMember(m, t.element(m, array, t.i32(uint32(i))), o.value())
		}
		t.drop(int(n))
		t.pushObject(array)
		return
	}
	length, x := t.pop(), t.f.Zero(t.m.typeOf(m.typ))
	if t.in.Op == wasm.ArrayNew {
		x = t.pop()
	}
	array := t.allocateArray(m, length)
	t.fillArray(m, array, t.i32(0), x, length)
	t.pushObject(array)
}

// fillArray sets a slice that is in bounds. It has no safepoint.
func (t *Translator) fillArray(m member, array, start, x, length ssa.Value) {
	if n, ok := t.known(length); ok && n <= maxPieces {
		a := t.element(m, array, start)
		for i := range int32(n) {
			t.storeMember(m, a.plus(i<<m.shift), x)
		}
		return
	}
	if zero := t.isAllZero(x); zero || m.shift == 0 {
		if zero {
			x = t.i32(0)
		}
		t.bulk(ssa.Fill, m.class, t.interior(array, t.scale(start, m.shift)), x, t.scale(length, m.shift))
		return
	}
	cursor, loop, done := t.newVariable(wasm.I32), t.f.NewBlock(), t.f.NewBlock()
	end := t.binary(ssa.Add, start, length)
	t.setVar(cursor, start)
	t.jumpIf(t.isZero(length), done)
	t.merge(loop)
	index := t.getVar(cursor)
	t.storeMember(m, t.element(m, array, index), x)
	next := t.binaryConst(ssa.Add, index, 1)
	t.setVar(cursor, next)
	t.terminate(ssa.Branch, t.compare(ssa.LtU, next, end), loop, done)
	t.start(done)
}

func (t *Translator) isAllZero(x ssa.Value) bool {
	in := t.inst(x)
	return in.Op == ssa.Const && in.Imm == 0 || in.Op == ssa.VConst && t.f.Vectors[in.Imm] == [16]byte{}
}

func (t *Translator) copyArray(m member) {
	source, length := t.pop2()
	from := t.popNonNull(abi.TrapNullArray)
	destination := t.pop()
	to := t.popNonNull(abi.TrapNullArray)
	t.checkSlice(to, destination, length)
	t.checkSlice(from, source, length)
	t.pollBefore(length)
	t.bulk(ssa.Move, m.class, t.interior(to, t.scale(destination, m.shift)), t.interior(from, t.scale(source, m.shift)), t.scale(length, m.shift))
}
