package abi

import "unsafe"

// Address is a location in native memory, the same size on every platform.
type Address = uint64

// RegisterValues is how many arguments of each register class travel in registers.
const RegisterValues = 8

// ContextGuard is the unmapped gap between a context and its memory.
const ContextGuard = 64 << 10

// FieldsDistance is how far below the context pointer arm64 keeps a second pointer, from
// which short offsets reach Context and the fields below it.
const FieldsDistance = ContextGuard + 16<<10

// Context is the part of an instance's state that every module has.
type Context struct {
	// Exit is the stub that hands a Request to Go.
	Exit Address
	// Trap is the stub that ends the call with a trap. Compiled code calls it,
	// and the Site at the return address gives the kind.
	Trap Address
	// Move is memmove(destination, source, length) and Fill is
	// memset(destination, byte, length), on addresses that passed a bounds check.
	// On amd64 they clobber only RAX, RBX, RCX, RDX, RSI, RDI, XMM0 to XMM7 and XMM15,
	// and on arm64 only X0 to X5, X16, X17 and V0 to V7.
	Move, Fill Address
	// Memory describes memory 0 where the module defines it.
	Memory Memory
	// TypeIDs points to one TypeID for each of the module's types.
	TypeIDs Address
	// TypeTable is the address that TypeIDs are relative to.
	TypeTable Address
	// Heap points to the Heap that this instance allocates from.
	Heap Address
	// Instance identifies the instance to the runtime. Compiled code ignores it.
	Instance uint64
	// Ticks counts down in code that polls, which requests Yield once it is negative.
	Ticks int64
}

// ContextOffset is where Context starts, relative to the context pointer.
const ContextOffset = -ContextGuard - int32(unsafe.Sizeof(Context{}))

// Offsets of Context's fields from the context pointer.
const (
	ContextExit      = ContextOffset + int32(unsafe.Offsetof(Context{}.Exit))
	ContextTrap      = ContextOffset + int32(unsafe.Offsetof(Context{}.Trap))
	ContextMove      = ContextOffset + int32(unsafe.Offsetof(Context{}.Move))
	ContextFill      = ContextOffset + int32(unsafe.Offsetof(Context{}.Fill))
	ContextMemory    = ContextOffset + int32(unsafe.Offsetof(Context{}.Memory))
	ContextTypeIDs   = ContextOffset + int32(unsafe.Offsetof(Context{}.TypeIDs))
	ContextTypeTable = ContextOffset + int32(unsafe.Offsetof(Context{}.TypeTable))
	ContextTicks     = ContextOffset + int32(unsafe.Offsetof(Context{}.Ticks))
	ContextHeap      = ContextOffset + int32(unsafe.Offsetof(Context{}.Heap))
)

// Memory describes a linear memory. Where there are signals it never moves: every byte from its length
// to the end of its reservation and guard faults, to the nearest host page.
// Memories with one-byte pages are therefore checked against Length instead.
// Without signals all are, and where address space is short, growth may change Base.
type Memory struct {
	Base   Address
	Length uint64 // in bytes
}

// Offsets of Memory's fields.
const (
	MemoryBase   = int32(unsafe.Offsetof(Memory{}.Base))
	MemoryLength = int32(unsafe.Offsetof(Memory{}.Length))
)

// Address space that a memory owns, whatever its declared limits.
const (
	Memory32Reservation = 1 << 32
	Memory64Reservation = 1 << 36
	// MemoryGuard follows the reservation. Static offsets within it need no check.
	MemoryGuard = 256 << 20
)

// Table describes a table of 8-byte references. Growth may move its elements.
type Table struct {
	Elements Address
	Length   uint64
}

// Offsets of Table's fields.
const (
	TableElements = int32(unsafe.Offsetof(Table{}.Elements))
	TableLength   = int32(unsafe.Offsetof(Table{}.Length))
)

// FuncRef is what a function reference points to. Null is zero.
type FuncRef struct {
	Code    Address
	Context Address
	Type    TypeID
	Index   uint32 // in the module that Context instantiates
}

// Offsets of FuncRef's fields.
const (
	FuncRefCode    = int32(unsafe.Offsetof(FuncRef{}.Code))
	FuncRefContext = int32(unsafe.Offsetof(FuncRef{}.Context))
	FuncRefType    = int32(unsafe.Offsetof(FuncRef{}.Type))
)

// StackSlotSize is the size and alignment of the address range that holds one
// guest stack, so that code finds its Thread by masking the stack pointer.
const StackSlotSize = 64 << 20

// StackGuard is the least unmapped space below a stack. Larger frames probe.
const StackGuard = 1 << 20

// MaxCheckedFrame is the largest frame of code that checks the stack pointer. The check
// follows the prologue, so there is this much room below Thread.StackLimit, and more.
const MaxCheckedFrame = 2 << 20

// PollTicks is what a Yield sets Context.Ticks to.
const PollTicks = 1 << 16

// MaxValueWords is the room for 1,000 values of type v128, and for the tag of a Throw.
const MaxValueWords = 2002

// Thread is the state of one guest stack. It fills the top of the stack's slot.
type Thread struct {
	// Runtime is for the stubs' own use. Compiled code ignores it.
	Runtime [14]uint64
	// StackLimit is the lowest stack pointer that code which checks it may call with.
	StackLimit Address
	// Fuel counts down in metered code, which traps once it is negative.
	Fuel   int64
	Values [MaxValueWords]uint64
}

// ThreadOffset is where Thread starts, relative to the last byte of the slot.
const ThreadOffset = 1 - int32(unsafe.Sizeof(Thread{}))

// Offsets of Thread's fields from the last byte of the slot.
const (
	ThreadStackLimit = ThreadOffset + int32(unsafe.Offsetof(Thread{}.StackLimit))
	ThreadFuel       = ThreadOffset + int32(unsafe.Offsetof(Thread{}.Fuel))
	ThreadValues     = ThreadOffset + int32(unsafe.Offsetof(Thread{}.Values))
)
