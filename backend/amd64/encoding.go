package amd64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// encoding describes an instruction with a ModRM byte. Its low byte is the opcode.
type encoding uint32

const (
	map0F   encoding = 1 << 8
	map0F38 encoding = 2 << 8
	map0F3A encoding = 3 << 8

	prefix66 encoding = 1 << 10
	prefixF3 encoding = 2 << 10
	prefixF2 encoding = 3 << 10

	wide encoding = 1 << 12 // REX.W or VEX.W
	// digit counts the opcode extension that stands in ModRM's register field.
	digit encoding = 1 << 13

	imm8  encoding = 1 << 16
	imm16 encoding = 2 << 16
	imm32 encoding = 3 << 16

	byteReg encoding = 1 << (iota + 7) // the register field names a byte
	byteRM                             // so does the other operand
	vex                                // there is no legacy encoding
	sse                                // use VEX if the CPU has AVX
	merges                             // a unary op that keeps the destination's other lanes
	locked
	setsZero    // ZF and SF describe the result
	evex        // set beside vex, for AVX-512; a memory operand must be a whole vector
	commutative // marks packed instructions only

	immMask = imm32
)

func (enc encoding) opcode() byte { return byte(enc) }

// extension returns the digit, as the register that encodes it.
func (enc encoding) extension() mir.Reg { return mir.Reg(enc / digit & 7) }

// sized adds REX.W for a 64-bit type.
func (enc encoding) sized(t ssa.Type) encoding {
	if t == ssa.I32 || t == ssa.F32 {
		return enc
	}
	return enc | wide
}

// scalar picks the single or double form of an SSE operation.
func (enc encoding) scalar(t ssa.Type) encoding {
	if t == ssa.F32 {
		return enc | prefixF3
	}
	return enc | prefixF2
}

// narrowed adapts a 32-bit integer instruction, whose opcode is odd, to an operand of
// some bytes.
func (enc encoding) narrowed(bytes uint32) encoding {
	switch {
	case bytes == 1 && enc&immMask != 0:
		return enc&^1&^immMask | imm8 | byteRM
	case bytes == 1:
		return enc&^1 | byteReg | byteRM
	case bytes == 2 && enc&immMask == imm32:
		return enc&^immMask | imm16 | prefix66
	case bytes == 2:
		return enc | prefix66
	case bytes == 8:
		return enc | wide
	}
	return enc
}

// The integer instructions. An arithmetic group's digit also gives its opcodes.
const (
	groupAdd encoding = iota * digit
	groupOr
	groupAdc
	groupSbb
	groupAnd
	groupSub
	groupXor
	groupCmp
)

func fromRM(group encoding) encoding  { return group/digit<<3 | 3 | setsZero }
func toRM(group encoding) encoding    { return group/digit<<3 | 1 }
func withImm(group encoding) encoding { return group | 0x81 | imm32 | setsZero }

const (
	movLoad  encoding = 0x8b
	movStore encoding = 0x89
	movImm            = 0xc7 | imm32
	movShort encoding = 0xb8
	movzx8            = map0F | 0xb6 | byteRM
	movzx16           = map0F | 0xb7
	movsx8            = map0F | 0xbe | byteRM
	movsx16           = map0F | 0xbf
	movsxd            = 0x63 | wide
	lea      encoding = 0x8d
	xchg     encoding = 0x87
	test     encoding = 0x85
	testImm           = 0xf7 | imm32
	not               = 0xf7 | 2*digit
	neg               = 0xf7 | 3*digit | setsZero
	mulU              = 0xf7 | 4*digit
	mulS              = 0xf7 | 5*digit
	divU              = 0xf7 | 6*digit
	divS              = 0xf7 | 7*digit
	imul              = map0F | 0xaf
	imulImm           = 0x69 | imm32
	shiftImm          = 0xc1 | imm8
	shiftCL  encoding = 0xd3
	cmov              = map0F | 0x40
	setcc             = map0F | 0x90 | byteRM
	bitTest           = map0F | 0xa3
	bitImm            = map0F | 0xba | imm8
	bsf               = map0F | 0xbc
	bsr               = map0F | 0xbd
	popcnt            = prefixF3 | map0F | 0xb8
	andn              = vex | map0F38 | 0xf2
	blsr              = vex | map0F38 | 0xf3 | 1*digit
	blsi              = vex | map0F38 | 0xf3 | 3*digit
	rorx              = vex | prefixF2 | map0F3A | 0xf0 | imm8
	xadd              = map0F | 0xc1 | locked
	cmpxchg           = map0F | 0xb1 | locked
	inc      encoding = 0xff
	callRM            = 0xff | 2*digit
	jumpRM            = 0xff | 4*digit

	movups     = sse | map0F | 0x10
	movupsOut  = sse | map0F | 0x11
	movaps     = sse | map0F | 0x28
	movdIn     = sse | prefix66 | map0F | 0x6e
	movdOut    = sse | prefix66 | map0F | 0x7e
	andps      = sse | map0F | 0x54
	andnps     = sse | map0F | 0x55
	orps       = sse | map0F | 0x56
	xorps      = sse | map0F | 0x57
	floatAdd   = sse | map0F | 0x58
	floatSub   = sse | map0F | 0x5c
	floatMin   = sse | map0F | 0x5d
	floatMax   = sse | map0F | 0x5f
	ucomiss    = sse | map0F | 0x2e
	intToFloat = sse | map0F | 0x2a | merges
	floatToInt = sse | map0F | 0x2c
	pcmpeqd    = sse | prefix66 | map0F | 0x76
)

// place is ModRM's second operand: a register, an address or a label.
type place struct {
	registers
	disp   int32
	label  backend.Label
	access ssa.Value // the load or store that may fault here
}

// registers is apart for the same reason as addressing.
type registers struct {
	reg, base, index mir.Reg
	scale            uint8
}

func direct(r mir.Reg) place { return place{registers: registers{reg: r}} }

func indexed(base, index mir.Reg, scale uint8, disp int32) place {
	return place{registers: registers{mir.NoReg, base, index, scale}, disp: disp}
}

func at(base mir.Reg, disp int32) place {
	return indexed(base, mir.NoReg, 0, disp)
}

func labelled(l backend.Label) place {
	return place{registers: registers{mir.NoReg, mir.NoReg, mir.NoReg, 0}, label: l}
}

func (p place) reads(r mir.Reg) bool {
	return p.reg == r || p.reg == mir.NoReg && (p.base == r || p.index == r)
}

func fitsByte(n int64) bool { return n == int64(int8(n)) }
