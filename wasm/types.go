package wasm

import (
	"fmt"
	"strings"
)

// ValType is the type of a value or a field. Its low byte is the type's code in the
// binary format, and a reference keeps its [HeapType] above that. Zero is no type.
//
// A concrete reference names its type either by index in one module or, in canonical
// form, by [TypeID]. See [Module.Canonical].
type ValType uint64

const (
	codeMask    = 0xff
	codeRef     = 0x64
	codeRefNull = 0x63
	codeEmpty   = 0x40
)

// The number, vector and packed types, and the nullable abstract references.
const (
	I32  ValType = 0x7f
	I64  ValType = 0x7e
	F32  ValType = 0x7d
	F64  ValType = 0x7c
	V128 ValType = 0x7b
	I8   ValType = 0x78 // in fields only
	I16  ValType = 0x77 // in fields only

	FuncRef       = ValType(HeapFunc)<<8 | codeRefNull
	ExternRef     = ValType(HeapExtern)<<8 | codeRefNull
	AnyRef        = ValType(HeapAny)<<8 | codeRefNull
	EqRef         = ValType(HeapEq)<<8 | codeRefNull
	I31Ref        = ValType(HeapI31)<<8 | codeRefNull
	StructRef     = ValType(HeapStruct)<<8 | codeRefNull
	ArrayRef      = ValType(HeapArray)<<8 | codeRefNull
	ExnRef        = ValType(HeapExn)<<8 | codeRefNull
	NullRef       = ValType(HeapNone)<<8 | codeRefNull
	NullFuncRef   = ValType(HeapNoFunc)<<8 | codeRefNull
	NullExternRef = ValType(HeapNoExtern)<<8 | codeRefNull
	NullExnRef    = ValType(HeapNoExn)<<8 | codeRefNull
)

// RefType returns the type of references to heap.
func RefType(heap HeapType, nullable bool) ValType {
	if nullable {
		return ValType(heap)<<8 | codeRefNull
	}
	return ValType(heap)<<8 | codeRef
}

// IsRef reports whether t is a reference type.
func (t ValType) IsRef() bool { return t>>8 != 0 }

// IsPacked reports whether t is I8 or I16.
func (t ValType) IsPacked() bool { return t == I8 || t == I16 }

// Nullable reports whether t is a reference type that holds null.
func (t ValType) Nullable() bool { return t&codeMask == codeRefNull }

// Defaultable reports whether t has a zero value.
func (t ValType) Defaultable() bool { return t&codeMask != codeRef }

// Heap returns what a reference type refers to, and zero for other types.
func (t ValType) Heap() HeapType { return HeapType(t >> 8) }

// NonNull returns the reference type t without null.
func (t ValType) NonNull() ValType { return RefType(t.Heap(), false) }

// Unpacked returns the type that a field of type t has on the operand stack.
func (t ValType) Unpacked() ValType {
	if t.IsPacked() {
		return I32
	}
	return t
}

var plainTypeNames = [...]string{I32: "i32", I64: "i64", F32: "f32", F64: "f64", V128: "v128", I8: "i8", I16: "i16"}

// String returns the type as the text format writes it.
func (t ValType) String() string {
	switch heap := t.Heap(); {
	case t <= I32 && plainTypeNames[t] != "":
		return plainTypeNames[t]
	case !t.IsRef():
		return "unknown"
	case !t.Nullable():
		return "(ref " + heap.String() + ")"
	case heap.IsAbstract():
		return abstractHeaps[heap].shorthand
	default:
		return "(ref null " + heap.String() + ")"
	}
}

// HeapType is what a reference refers to: an abstract type, a type index of one
// module, or a canonical [TypeID]. Zero is no type.
type HeapType uint64

// The abstract heap types. Each value is the type's byte in the binary format.
const (
	HeapExn HeapType = 0x69 + iota
	HeapArray
	HeapStruct
	HeapI31
	HeapEq
	HeapAny
	HeapExtern
	HeapFunc
	HeapNone
	HeapNoExtern
	HeapNoFunc
	HeapNoExn
)

// Tags of the concrete heap types, whose lower bits are a number.
const (
	heapIndexTag     HeapType = HeapType(idLimit)
	heapIDTag        HeapType = heapIndexTag << 1
	heapRecursiveTag HeapType = heapIndexTag << 2 // a position in a recursion group, in registry keys
)

var abstractHeaps = [...]struct {
	name, shorthand string
	parent          HeapType // zero for tops and bottoms
	top, bottom     HeapType
	feature         Features
}{
	HeapAny:      {"any", "anyref", 0, HeapAny, HeapNone, FeatureGC},
	HeapEq:       {"eq", "eqref", HeapAny, HeapAny, HeapNone, FeatureGC},
	HeapI31:      {"i31", "i31ref", HeapEq, HeapAny, HeapNone, FeatureGC},
	HeapStruct:   {"struct", "structref", HeapEq, HeapAny, HeapNone, FeatureGC},
	HeapArray:    {"array", "arrayref", HeapEq, HeapAny, HeapNone, FeatureGC},
	HeapNone:     {"none", "nullref", 0, HeapAny, HeapNone, FeatureGC},
	HeapFunc:     {"func", "funcref", 0, HeapFunc, HeapNoFunc, FeatureReferenceTypes},
	HeapNoFunc:   {"nofunc", "nullfuncref", 0, HeapFunc, HeapNoFunc, FeatureGC},
	HeapExtern:   {"extern", "externref", 0, HeapExtern, HeapNoExtern, FeatureReferenceTypes},
	HeapNoExtern: {"noextern", "nullexternref", 0, HeapExtern, HeapNoExtern, FeatureGC},
	HeapExn:      {"exn", "exnref", 0, HeapExn, HeapNoExn, FeatureExceptions},
	HeapNoExn:    {"noexn", "nullexnref", 0, HeapExn, HeapNoExn, FeatureExceptions},
}

// HeapIndex returns the heap type that names a module's type by its index.
func HeapIndex(index uint32) HeapType { return heapIndexTag | HeapType(index) }

// IsAbstract reports whether h is one of the Heap constants.
func (h HeapType) IsAbstract() bool { return HeapExn <= h && h <= HeapNoExn }

// IsIndex reports whether h names a type by its index in a module.
func (h HeapType) IsIndex() bool { return h&heapIndexTag != 0 }

// IsID reports whether h names a type by its TypeID.
func (h HeapType) IsID() bool { return h&heapIDTag != 0 }

// Index returns the type index of a heap type for which IsIndex holds.
func (h HeapType) Index() uint32 { return uint32(h) }

// ID returns the TypeID of a heap type for which IsID holds.
func (h HeapType) ID() TypeID { return TypeID(h) % idLimit }

// String returns an abstract type's name, a type index, or a TypeID after '#'.
func (h HeapType) String() string {
	switch {
	case h.IsAbstract():
		return abstractHeaps[h].name
	case h.IsIndex():
		return fmt.Sprint(h.Index())
	case h.IsID():
		return fmt.Sprint("#", h.ID())
	}
	return "unknown"
}

// FuncType is a function's signature.
type FuncType struct {
	Params, Results []ValType
}

// String returns the signature as Go would write it: func(i32, i32) i64.
func (f FuncType) String() string {
	s := "func(" + joinTypes(f.Params, ", ") + ")"
	switch len(f.Results) {
	case 0:
		return s
	case 1:
		return s + " " + f.Results[0].String()
	}
	return s + " (" + joinTypes(f.Results, ", ") + ")"
}

func joinTypes(types []ValType, separator string) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = t.String()
	}
	return strings.Join(names, separator)
}

// Field is a field of a struct, or the element of an array.
type Field struct {
	Type    ValType // may be packed
	Mutable bool
}

// DefType is a defined function, struct or array type. A [Module] holds it with type
// indices, and [TypeID.Def] returns it in canonical form.
type DefType struct {
	Kind     HeapType // HeapFunc, HeapStruct or HeapArray
	FuncType          // of a function
	Fields   []Field  // a struct's fields, or an array's one element
	Super    HeapType // zero without a declared supertype
	Final    bool
	ID       TypeID

	refs         [2]ValType // (ref self) and (ref null self), backing Module.BlockSignature
	depth        uint8      // the number of supertypes
	lacksDefault bool       // some field has no zero value
}

// String returns a function's signature, or else "struct" or "array".
func (d *DefType) String() string {
	if d.Kind == HeapFunc {
		return d.FuncType.String()
	}
	return d.Kind.String()
}

// Limits is the size of a table in elements, or of a memory in pages.
type Limits struct {
	Min, Max uint64
	HasMax   bool
	Is64     bool // addressed by i64
}

// AddressType returns I64 for a 64-bit table or memory, and otherwise I32.
func (l Limits) AddressType() ValType {
	if l.Is64 {
		return I64
	}
	return I32
}

// TableType describes a table.
type TableType struct {
	Limits
	Elem ValType
}

// DefaultPageSizeLog2 gives the usual page of 64 KiB.
const DefaultPageSizeLog2 = 16

// MemoryType describes a memory.
type MemoryType struct {
	Limits
	Shared       bool
	PageSizeLog2 uint8 // DefaultPageSizeLog2, or 0 for pages of one byte
}

// PageSize returns the size of a page in bytes.
func (t MemoryType) PageSize() uint64 { return 1 << t.PageSizeLog2 }

// AddressablePages returns the most pages that a memory of this address type and page
// size can have, whatever its Max.
func (t MemoryType) AddressablePages() uint64 {
	bits := uint8(32)
	if t.Is64 {
		bits = 64
	}
	if t.PageSizeLog2 == 0 {
		return 1<<bits - 1 // memory.size must be able to return it
	}
	return 1 << (bits - t.PageSizeLog2)
}

// GlobalType describes a global.
type GlobalType struct {
	Type    ValType
	Mutable bool
}
