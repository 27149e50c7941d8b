package interp

import (
	"encoding/binary"
	"unsafe"

	"github.com/wrun-project/wrun/internal/abi"
)

// inst is an instruction. Before it runs, x is read from the slot at a, and y is the
// slot at b plus imm. So y is a constant if b is zeroSlot, and x+y is the address of
// an access. Slots hold 32-bit values zero-extended.
type inst struct {
	op opcode
	// checked, if not zero, makes x+y an address in the context's own memory, at which
	// this many bytes must lie.
	checked uint8
	// aux is, unless the opcode says otherwise, how many of the result's upper bits are zero.
	aux uint16
	// d is the slot of the result. An instruction without one has its third operand
	// there, or the distance of a jump from the next instruction.
	d, a, b uint32
	// imm is the slot of the third operand, for an instruction that also has a result.
	imm uint64
}

const instSize = uint32(unsafe.Sizeof(inst{}))

// The slots that every frame starts with, as offsets from the stack pointer.
const (
	zeroSlot = 8 * iota
	contextSlot
	threadSlot
	firstFreeSlot
)

type opcode uint8

const (
	opCopy opcode = iota // y
	opAdd
	opSub
	opMul
	opAnd
	opOr
	opXor
	opShl
	opShrU
	opShrS
	opRotl
	opCompare // aux is a relation
	opSelect
	opAddF32
	opSubF32
	opMulF32
	opAddF64
	opSubF64
	opMulF64
	opDivF64

	opLoad8U
	opLoad8S
	opLoad16U
	opLoad16S
	opLoad32U
	opLoad32S
	opLoad64
	opLoad128
	opStore8
	opStore16
	opStore32
	opStore64
	opStore128

	opJump
	opJumpEq
	opJumpNe
	opJumpIf // aux is a relation
	opSwitch // skips x of the d jumps that follow, or all but the last

	opPass    // sets register aux to y
	opReceive // reads register aux
	// opEnter opens a frame of d bytes, in which imm collected references follow the
	// fixed slots. It charges aux instructions towards the next poll.
	opEnter
	opStub // passes d as the ssa.StubParam, and goes on at imm
	// A direct call finds its target in y. A call of an address finds it in x, and the context in y.
	opCall
	opCallAddress
	// These three close a frame of d bytes.
	opTailCall
	opTailCallAddress
	opReturn
	opRequest // imm
	opTrap

	// These are left to machine.rare.
	opScalar // aux is a scalar
	opVector // aux is the wasm.Opcode, and the upper half of imm its lane
	opAtomic // aux is an atomicForm
	opMove
	opFill
	opAlloc // leaves the object in register 0
)

// A stub is an opStub, which like a direct call has the address of its target in imm.
const (
	StubSize = uint64(instSize)
	StubSlot = uint64(unsafe.Offsetof(inst{}.imm))
)

// AppendStub is native.AppendStub for interpreted code.
func AppendStub(code []byte, _, resolver abi.Address, index uint32) []byte {
	return append(code, asBytes([]inst{{op: opStub, d: index, imm: resolver}})...)
}

// BindCall points the call at offset at of some code to a target. That place is an aligned
// word, which native.ReplaceAddress can change later.
func BindCall(code []byte, at uint32, target abi.Address) {
	binary.LittleEndian.PutUint64(code[at:], target)
}

func asBytes(insts []inst) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&insts[0])), len(insts)*int(instSize))
}

// relation describes an integer comparison. Its low bits say which outcomes make it
// true, and its high byte numbers the sign bit, which is 64 for unsigned operands.
type relation = uint16

const (
	ifLess relation = 1 << iota
	ifEqual
	ifGreater
)

func holds(r relation, x, y uint64) uint64 {
	sign := uint64(1) << (r >> 8)
	var outcome uint
	if x^sign >= y^sign {
		outcome = 1
	}
	if x^sign > y^sign {
		outcome = 2
	}
	return uint64(r >> outcome & 1)
}
