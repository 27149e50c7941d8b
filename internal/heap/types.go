package heap

import (
	"sync"
	"unsafe"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// The size of the type table, and what it is in the portable mode, where mapping it may not be free.
const largeTypeTable, smallTypeTable = 256 << 20, 16 << 20

// shape lies just below a TypeInfo in the type table. Below it are the offsets of
// the collected references in a struct or an exception.
type shape struct {
	size    uint32 // of the object or, for an array, of an element
	refs    uint32 // how many offsets there are; for an array, 1 if it holds references
	defined wasm.TypeID
}

const shapeSize = uint64(unsafe.Sizeof(shape{}))

type typeKey struct {
	defined wasm.TypeID // for an exception, the type of its tag
	kind    abi.ObjectKind
}

// types is the process's type table. It never moves.
var types struct {
	sync.Mutex
	start abi.Address
	size  uint64
	known map[typeKey]typeEntry
	room  typeRoom
}

// TypeTable returns the address that TypeIDs are relative to, once there are any.
func TypeTable() abi.Address { return types.start }

// Intern returns the TypeID of a defined type.
func Intern(id wasm.TypeID) (abi.TypeID, error) {
	kind := abi.KindFunc
	switch id.Def().Kind {
	case wasm.HeapStruct:
		kind = abi.KindStruct
	case wasm.HeapArray:
		kind = abi.KindArray
	}
	return intern(typeKey{id, kind})
}

// InternException returns the TypeID of the exceptions whose tag has a type.
func InternException(tag wasm.TypeID) (abi.TypeID, error) {
	return intern(typeKey{tag, abi.KindException})
}

func intern(key typeKey) (abi.TypeID, error) {
	types.Lock()
	defer types.Unlock()
	if types.known == nil {
		if types.size = largeTypeTable; !native.Host().Signals {
			types.size = smallTypeTable
		}
		space, err := native.NewSpace(types.size)
		if err != nil {
			return 0, err
		}
		types.start, types.known = space.Start(), map[typeKey]typeEntry{}
	}
	return key.add()
}

func (key typeKey) add() (abi.TypeID, error) {
	if entry, ok := types.known[key]; ok {
		return entry.id, nil
	}
	var display []abi.TypeID
	if key.kind != abi.KindHost && key.kind != abi.KindException {
		for _, super := range key.defined.Chain()[:key.defined.Depth()] {
			id, err := typeKey{super, key.kind}.add()
			if err != nil {
				return 0, err
			}
			display = append(display, id)
		}
	}
	s, offsets := key.shape()
	below := native.AlignUp(4*uint64(len(offsets)), 8) + shapeSize
	above := native.AlignUp(uint64(abi.TypeInfoDisplay)+4*uint64(max(abi.MinDisplay, len(display)+1)), 8)
	place, err := types.room.take(below + above)
	if err != nil {
		return 0, err
	}
	at := place.start + below
	id := abi.TypeID(at)
	*infoOf(id) = abi.TypeInfo{Kind: key.kind, Depth: uint32(len(display))}
	display = append(display, id)
	copy(native.Slice[abi.TypeID](types.start+at+uint64(abi.TypeInfoDisplay), uint64(len(display))), display)
	*shapeOf(id) = s
	copy(native.Slice[uint32](types.start+at-shapeSize-4*uint64(len(offsets)), uint64(len(offsets))), offsets)
	types.known[key] = typeEntry{id, place}
	return id, nil
}

func (key typeKey) shape() (s shape, offsets []uint32) {
	s.defined = key.defined
	switch key.kind {
	case abi.KindHost:
		s.size = uint32(abi.ObjectData)
	case abi.KindArray:
		element := key.defined.Def().Fields[0].Type
		if s.size = abi.FieldSize(element); Collected(element) {
			s.refs = 1
		}
	case abi.KindStruct, abi.KindException:
		s.size = key.visitFields(func(t wasm.ValType, offset uint32) {
			if Collected(t) {
				offsets = append(offsets, offset)
			}
		})
		s.refs = uint32(len(offsets))
	}
	return s, offsets
}

// visitFields visits the fields of a struct or an exception, and returns its size.
func (key typeKey) visitFields(visit func(t wasm.ValType, offset uint32)) uint32 {
	def := key.defined.Def()
	if key.kind == abi.KindStruct {
		offsets, size := abi.StructLayout(def.Fields)
		for i, f := range def.Fields {
			visit(f.Type, uint32(offsets[i]))
		}
		return size
	}
	size := uint32(abi.ExceptionValues)
	for _, t := range def.Params {
		visit(t, size)
		size += max(8, abi.FieldSize(t))
	}
	return size
}

// Collected reports whether the values of a canonical type may point into a heap.
func Collected(t wasm.ValType) bool { return t.IsRef() && t.Heap().Top() != wasm.HeapFunc }

// IsObject reports whether a collected reference is neither null nor an i31.
func IsObject(ref uint64) bool { return ref != 0 && ref&1 == 0 }

func infoOf(id abi.TypeID) *abi.TypeInfo { return native.At[abi.TypeInfo](types.start + uint64(id)) }

func shapeOf(id abi.TypeID) *shape { return native.At[shape](types.start + uint64(id) - shapeSize) }

// Size returns the size of a struct or an exception.
func Size(id abi.TypeID) uint64 { return uint64(shapeOf(id).size) }

// TypeOf returns an object's kind and, unless it is a box, its defined type.
func TypeOf(object abi.Address) (abi.ObjectKind, wasm.TypeID) {
	id := native.At[abi.Object](object).Type
	return infoOf(id).Kind, shapeOf(id).defined
}

func sizeOf(header abi.Object) uint64 {
	s := shapeOf(header.Type)
	if infoOf(header.Type).Kind == abi.KindArray {
		return abi.ArraySize(s.size, header.Length)
	}
	return uint64(s.size)
}
