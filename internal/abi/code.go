package abi

// CodeAlignment is the boundary that a function's first byte must lie on.
const CodeAlignment = 32

// Code is one compiled function. It is position independent once its Calls are
// bound, and all offsets count from its first byte.
type Code struct {
	Bytes []byte
	// FrameSize is the distance from the stack pointer to the return address,
	// for every instruction from BodyStart on except the jump that ends an epilogue.
	// On arm64, zero means that the return address stays in the link register.
	FrameSize, BodyStart uint32
	Calls                []DirectCall
	// Sites, Handlers and StackMaps are sorted by PC.
	Sites     []Site
	Handlers  []Handler
	StackMaps []StackMap
	// RefSlots holds the offsets that StackMaps refer to.
	RefSlots []uint32
	Inlined  []InlinedCall
}

// DirectCall is a call or jump to another function of the module. On amd64, At
// is a 32-bit displacement that counts from its own end, and on arm64 a B or a BL.
type DirectCall struct {
	At, Func uint32
}

// Site is an instruction that may fault, or the return address of a call. Where
// both have one PC, the call comes first.
type Site struct {
	PC uint32
	// Offset locates the Wasm instruction in the module's binary.
	Offset uint32
	// Inline is zero for the function's own code, else one more than an index into Code.Inlined.
	Inline uint16
	// Trap is the trap that a fault or a call of Context.Trap stands for.
	Trap Trap
	// Faults tells a faulting instruction from a return address.
	Faults bool
}

// InlinedCall is a call whose callee was compiled in place.
type InlinedCall struct {
	Func   uint32
	Offset uint32 // of the call instruction
	Parent uint16 // as Site.Inline
}

// Handler says where an exception resumes when it reaches the call that returns
// to PC. The landing restores the context register, and rethrows what it does
// not catch.
type Handler struct {
	PC, Landing uint32
}

// StackMap lists the frame slots that hold collected references during the call
// that returns to PC: Code.RefSlots[First:First+Count], as offsets from the
// stack pointer. No register holds one then. Calls with none have no entry.
type StackMap struct {
	PC, First, Count uint32
}
