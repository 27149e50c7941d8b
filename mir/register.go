package mir

import "math/bits"

// Reg is a machine register: integer registers from 0, vector ones from FirstVector.
type Reg uint8

// Values of Reg with a meaning of their own.
const (
	FirstVector Reg = 32
	NumRegs     Reg = 64
	// InMemory tells the encoder to read an operand from its slot or, if it is a
	// constant, from wherever it keeps constants.
	InMemory Reg = 254
	NoReg    Reg = 255
)

// IsVector reports whether a register holds floats and vectors.
func (r Reg) IsVector() bool { return r >= FirstVector }

// RegSet is a set of registers.
type RegSet uint64

// The two register classes.
const (
	IntegerRegs RegSet = 1<<FirstVector - 1
	VectorRegs         = ^IntegerRegs
)

// SetOf returns the set of the given registers.
func SetOf(regs ...Reg) (s RegSet) {
	for _, r := range regs {
		s |= r.Set()
	}
	return s
}

// Set returns the set of r alone, which is empty for NoReg and InMemory.
func (r Reg) Set() RegSet { return 1 << r }

// Has reports whether r is in the set.
func (s RegSet) Has(r Reg) bool { return s>>r&1 != 0 }

// First returns the lowest register of a set that is not empty.
func (s RegSet) First() Reg { return Reg(bits.TrailingZeros64(uint64(s))) }

// Len returns the number of registers.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// Machine describes an ISA's registers.
type Machine struct {
	Allocatable RegSet
	// Clobbers is indexed by Inst.Clobbers. The first set is empty.
	Clobbers []RegSet
}

// Location is a register, a frame slot or Remade.
type Location int32

// The locations that are neither a register nor a numbered slot.
const (
	// Remade is the source of a value that the encoder computes afresh.
	Remade Location = -1
	// Home stands for a value's slot until the allocator has chosen it.
	Home Location = -2
)

// Slot returns the location at an offset from the stack pointer.
func Slot(offset int32) Location { return Location(offset) + Location(NumRegs) }

// IsReg reports whether l is a register.
func (l Location) IsReg() bool { return uint32(l) < uint32(NumRegs) }

// Offset returns a slot's distance from the stack pointer.
func (l Location) Offset() int32 { return int32(l) - int32(NumRegs) }
