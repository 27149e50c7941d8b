package abi

import "unsafe"

// TypeID names a type throughout the process. It is the offset of the type's
// TypeInfo from Context.TypeTable, a multiple of 8 and never zero.
type TypeID uint32

// ObjectKind says what a TypeInfo describes.
type ObjectKind uint32

// The kinds of typed things that references point to.
const (
	KindFunc ObjectKind = iota
	KindHost            // a box around a Go value
	KindException
	KindStruct
	KindArray
)

// MinDisplay is how many supertypes can be read without checking the depth.
const MinDisplay = 8

// TypeInfo makes casts take constant time. Display lists the type's ancestors
// from the root, then the type itself at index Depth, then zeros. It continues
// past MinDisplay for deeper types.
type TypeInfo struct {
	Kind    ObjectKind
	Depth   uint32
	Display [MinDisplay]TypeID
}

// Offsets of TypeInfo's fields.
const (
	TypeInfoKind    = int32(unsafe.Offsetof(TypeInfo{}.Kind))
	TypeInfoDepth   = int32(unsafe.Offsetof(TypeInfo{}.Depth))
	TypeInfoDisplay = int32(unsafe.Offsetof(TypeInfo{}.Display))
)

// Object is the header of everything in the collected heap.
//
// An any, extern or exn reference is zero for null, value<<1|1 in the low 32
// bits for an i31, or else the address of an Object. Converting between any and
// extern changes nothing. The collector moves objects, and needs no barriers.
//
// Fields or elements follow the header in declaration order, each aligned to
// its size or to 8 bytes, whichever is less. Sizes round up to 8 bytes.
type Object struct {
	Type   TypeID
	Length uint32 // of an array; zero in a struct
}

// Offsets within an object.
const (
	ObjectType   = int32(unsafe.Offsetof(Object{}.Type))
	ObjectLength = int32(unsafe.Offsetof(Object{}.Length))
	ObjectData   = int32(unsafe.Sizeof(Object{}))
	// An exception holds its tag's identity, then its values as in Thread.Values.
	ExceptionTag    = ObjectData
	ExceptionValues = ObjectData + 8
)

// Heap is the free range that compiled code allocates from by advancing Next.
// The range is not zeroed. When it is too short, code requests Allocate.
type Heap struct {
	Next, Limit Address
}

// Offsets of Heap's fields.
const (
	HeapNext  = int32(unsafe.Offsetof(Heap{}.Next))
	HeapLimit = int32(unsafe.Offsetof(Heap{}.Limit))
)
