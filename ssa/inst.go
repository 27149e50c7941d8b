package ssa

import "github.com/wrun-project/wrun/internal/abi"

// Value names an instruction, and the value that it defines. Zero is none.
type Value uint32

// Type is the type of a value.
type Type uint8

// The types. Addresses and function references are I64.
const (
	Void Type = iota
	I32
	I64
	Ref // a collected reference, which any safepoint may move
	F32
	F64
	V128
)

var typeNames = [...]string{"void", "i32", "i64", "ref", "f32", "f64", "v128"}

func (t Type) String() string { return typeNames[t] }

// Size returns the bytes that a value of the type takes in memory.
func (t Type) Size() uint32 { return uint32([8]uint8{0, 4, 8, 8, 4, 8, 16}[t&7]) }

// InVectorRegister reports whether t belongs to the second register class.
func (t Type) InVectorRegister() bool { return t >= F32 }

// Inst is an instruction. Its Op says which fields matter; the others are zero.
type Inst struct {
	Op   Op
	Type Type // of the result
	// Trap is the trap that the instruction raises or, for a memory access, that a
	// fault stands for. An instruction with a Trap is kept even if it is unused.
	Trap abi.Trap
	// Args holds the operands, except of a Variadic op. Func.Args serves both.
	Args [3]Value
	// Class is what a memory access touches. For Vector it is the wasm.Opcode.
	Class Class
	// Inline and Pos locate the Wasm instruction, as in abi.Site.
	Inline uint16
	Pos    uint32
	Imm    uint64
}

// Offset returns a memory access's static offset.
func (in *Inst) Offset() int32 { return int32(in.Imm) }

// Signed returns an integer constant's value, sign-extended.
func (in *Inst) Signed() int64 {
	if in.Type == I32 {
		return int64(int32(in.Imm))
	}
	return int64(in.Imm)
}

// HasEffect reports whether the instruction must run even if its value is unused.
func (in *Inst) HasEffect() bool { return in.Trap != abi.NoTrap || in.Op.Is(Effect) }

// MayNeedProof reports whether an instruction may be safe only because an earlier load
// did not trap. Such a load bounds its index, which lets checks go and offsets outgrow
// the guard, so the two must stay in order.
func (f *Func) MayNeedProof(in *Inst) bool {
	if !in.Op.Is(Loads) || in.Args[1] == 0 {
		return in.Op.IsDivision()
	}
	return in.Class.Kind() != LinearMemory || f.Insts[in.Args[1]].Type != I32 || in.Offset() > abi.MemoryGuard-int32(f.AccessBytes(in))
}
