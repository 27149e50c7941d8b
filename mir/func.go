package mir

import "github.com/wrun-project/wrun/ssa"

// VReg is a virtual register, and indexes Func.Values. Zero is none.
type VReg uint32

// Value describes a virtual register. An I32 is zero-extended, in a slot too.
type Value struct {
	Type ssa.Type
	// Remake says that no instruction defines the value: the encoder can produce it
	// anywhere, from Source alone.
	Remake bool
	// Costly marks such a value as worth a register throughout a loop.
	Costly bool
	Source ssa.Value
	// Slot is where the allocator keeps the value when it is in no register.
	Slot Location
}

// Role is what an instruction does with an operand.
type Role uint8

// The roles.
const (
	Use      Role = iota // read before any result is written
	LateUse              // read at any time, so no result shares its register
	Def                  // written after every Use is read
	EarlyDef             // written at any time; also serves for temporaries
)

// Operand is a use or a definition. With no V, the allocator leaves it alone: it is
// absent, or names a pinned register.
type Operand struct {
	V    VReg
	Role Role
	// Reg is the register that the instruction requires, or NoReg. The allocator
	// replaces it with the one that it chose.
	Reg Reg
	// MayFold allows the answer InMemory, for one operand of an instruction.
	MayFold bool
}

// Flags tell the allocator about an instruction.
type Flags uint8

// The flags.
const (
	// Tied says that the instruction is shorter if operand 0, its result, has the
	// register of operand 1.
	Tied Flags = 1 << iota
	// Commutes says that operand 2 would do as well.
	Commutes
	// Constrained marks an instruction with Clobbers or required registers. It may
	// destroy the registers that it requires.
	Constrained
	// Calls marks a safepoint that destroys every register, and requires one for each
	// of its operands. Return and tail calls are marked so too.
	Calls
	// Addresses says that the last two operands are a base and an index.
	Addresses
)

// Op is an ssa.Op that every ISA encodes as a whole or, from FirstForm on, an ISA's own form.
type Op uint16

// FirstForm is the lowest Op that an ISA defines.
const FirstForm = Op(ssa.NumOps)

// Inst is an instruction. Fields from Cond on mean nothing to the allocator.
type Inst struct {
	Op       Op
	Flags    Flags
	Clobbers uint8  // indexes Machine.Clobbers
	First    uint32 // indexes Func.Operands
	Edits    uint32 // the first of those that run before the instruction
	Count    uint8

	Cond     uint8
	Scale    uint8 // the log2 of the index's factor
	Encoding uint32
	Disp     int32
	Imm      int64
	// Source is what the instruction implements, and Access is the load or store in it.
	Source, Access ssa.Value
}

// Edit copies a value. An encoder may use a scratch register of its own for it.
type Edit struct {
	V        VReg // zero for an edit that was withdrawn
	To, From Location
	Next     uint32 // the next edit before the same instruction
	// Swap exchanges two registers instead.
	Swap bool
}

// Phi defines V as Func.PhiArgs[Args+i] on entry from predecessor i.
type Phi struct {
	V    VReg
	Args uint32
}

// Block gives ranges of Func.Insts and Func.Phis.
type Block struct {
	First, End       uint32
	FirstPhi, EndPhi uint32
}

// StackMap lists the slots that hold references during a call: Func.RefSlots[First:][:Count].
type StackMap struct {
	First, Count uint32
}

// Func is a function. If it has phis, no edge is critical.
type Func struct {
	Graph    *ssa.Func
	Blocks   []Block // by ssa.BlockID
	Insts    []Inst
	Operands []Operand
	Values   []Value
	Phis     []Phi
	PhiArgs  []VReg
	// Null is a Remake value of type Ref, in functions that have any Ref.
	Null VReg
	// FrameSize counts the bytes of slots. The allocator adds its own above those that
	// selection reserved.
	FrameSize int32
	// RefSlots starts with the reserved slots that always hold references.
	RefSlots []uint32

	Edits []Edit // the first is unused
	// StackMaps is indexed like Insts, and empty if no slot ever holds a reference.
	StackMaps []StackMap
}

// Reset empties the function.
func (f *Func) Reset(graph *ssa.Func) {
	*f = Func{
		Graph: graph, Blocks: f.Blocks[:0], Insts: f.Insts[:0], Operands: f.Operands[:0], Values: append(f.Values[:0], Value{}),
		Phis: f.Phis[:0], PhiArgs: f.PhiArgs[:0], RefSlots: f.RefSlots[:0], Edits: append(f.Edits[:0], Edit{}), StackMaps: f.StackMaps[:0],
	}
}

// OperandsOf returns an instruction's operands.
func (f *Func) OperandsOf(in *Inst) []Operand { return f.Operands[in.First:][:in.Count] }

// PhisOf returns a block's phis.
func (f *Func) PhisOf(b ssa.BlockID) []Phi { return f.Phis[f.Blocks[b].FirstPhi:f.Blocks[b].EndPhi] }

// NewSlot reserves frame space for a value.
func (f *Func) NewSlot(t ssa.Type) Location {
	slot := Slot(f.FrameSize)
	f.FrameSize += int32(max(t.Size(), 8))
	return slot
}
