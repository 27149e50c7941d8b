package ssa

// Class is an alias class. Accesses of different classes never overlap, so the
// front end gives one class to things that may be the same object, such as two
// imported memories.
type Class uint16

// ClassKind is the sort of storage that a Class names.
type ClassKind uint8

// The kinds of storage.
const (
	// Immutable storage is written once, before anything can read it. A load from it
	// may still depend on an earlier check, unlike Fixed.
	Immutable ClassKind = iota
	// Volatile accesses are never merged, forwarded, moved or duplicated: the
	// thread's words, counters, the allocation pointer and shared memories.
	Volatile
	LinearMemory // one class for each memory
	GlobalCell   // by global index; fuel shares the last class
	TableEntry   // by table
	Extent       // the length of a memory, or the length and elements pointer of a table
	ObjectField  // by offset and width for structs, by width for arrays
)

// MaxClassIndex is the class that all higher indices share.
const MaxClassIndex = 1<<13 - 1

// BoundsCheck is the Class of a TrapIf whose condition is end > length, for the length of
// memory 0. Its Imm is the least that this length can be.
const BoundsCheck = Class(Extent) << 13

// NewClass returns the class of one piece of storage.
func NewClass(kind ClassKind, index uint32) Class {
	return Class(kind)<<13 | Class(min(index, MaxClassIndex))
}

// Kind returns the sort of storage.
func (c Class) Kind() ClassKind { return ClassKind(c >> 13) }

// Index tells classes of one kind apart.
func (c Class) Index() uint32 { return uint32(c & MaxClassIndex) }
