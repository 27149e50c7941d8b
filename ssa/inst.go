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
// the guard, so the two must stay in order. Only two kinds of load are safe on their own:
// those of the instance's fields, and those that the guard catches whatever their index.
func (f *Func) MayNeedProof(in *Inst) bool {
	if !in.Op.Is(Loads) {
		return in.Op.IsDivision()
	}
	base, index, offset := f.unshared(in)
	switch kind := in.Class.Kind(); {
	case base != TheContext && f.Insts[base].Op != Fixed:
		return true
	case kind == GlobalCell || kind == Extent:
		return index != 0
	case in.Trap != abi.TrapMemoryBounds || offset < 0:
		return true
	}
	return index != 0 && (f.Insts[index].Type != I32 || offset > abi.MemoryGuard-int64(f.AccessBytes(in)))
}

// unshared returns the parts that an access had before a target moved some of its offset,
// and then its index, into its base.
func (f *Func) unshared(in *Inst) (base, index Value, offset int64) {
	base, index, offset = in.Args[0], in.Args[1], int64(in.Offset())
	if sum := &f.Insts[base]; sum.Op == Add && index == 0 && f.Insts[sum.Args[1]].Op != Const {
		if base, index = sum.Args[0], sum.Args[1]; f.Insts[index].Op == ExtendU {
			index = f.Insts[index].Args[0]
		}
	}
	if sum := &f.Insts[base]; sum.Op == Add && f.Insts[sum.Args[1]].Op == Const {
		base, offset = sum.Args[0], offset+f.Insts[sum.Args[1]].Signed()
	}
	return base, index, offset
}
