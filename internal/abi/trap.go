package abi

// Trap is a reason for which guest code cannot continue.
type Trap uint8

// The traps. NoTrap marks a Site that is an ordinary call.
const (
	NoTrap Trap = iota
	TrapUnreachable
	TrapMemoryBounds
	TrapTableBounds
	TrapUndefinedElement
	TrapUninitializedElement
	TrapSignature
	TrapDivideByZero
	TrapIntegerOverflow
	TrapInvalidConversion
	TrapStackOverflow
	TrapNullReference
	TrapNullFunction
	TrapNullStruct
	TrapNullArray
	TrapNullI31
	TrapNullException
	TrapCast
	TrapArrayBounds
	TrapUnalignedAtomic
	TrapUnsharedWait
	TrapOutOfFuel
)

// The texts are those that the spec suite expects.
var trapText = [...]string{
	NoTrap:                   "no trap",
	TrapUnreachable:          "unreachable",
	TrapMemoryBounds:         "out of bounds memory access",
	TrapTableBounds:          "out of bounds table access",
	TrapUndefinedElement:     "undefined element",
	TrapUninitializedElement: "uninitialized element",
	TrapSignature:            "indirect call type mismatch",
	TrapDivideByZero:         "integer divide by zero",
	TrapIntegerOverflow:      "integer overflow",
	TrapInvalidConversion:    "invalid conversion to integer",
	TrapStackOverflow:        "call stack exhausted",
	TrapNullReference:        "null reference",
	TrapNullFunction:         "null function reference",
	TrapNullStruct:           "null structure reference",
	TrapNullArray:            "null array reference",
	TrapNullI31:              "null i31 reference",
	TrapNullException:        "null exception reference",
	TrapCast:                 "cast failure",
	TrapArrayBounds:          "out of bounds array access",
	TrapUnalignedAtomic:      "unaligned atomic",
	TrapUnsharedWait:         "expected shared memory",
	TrapOutOfFuel:            "out of fuel",
}

func (t Trap) String() string { return trapText[t] }
