package amd64

import "github.com/wrun-project/wrun/mir"

// The opcode spaces of packed instructions.
const (
	packedSingle = sse | map0F
	packed       = sse | prefix66 | map0F
	packed38     = sse | prefix66 | map0F38
	packed3A     = sse | prefix66 | map0F3A | imm8
	avx512       = sse | vex | evex
)

// The packed instructions that no lane table holds.
const (
	pand    = packed | 0xdb | commutative
	pandn   = packed | 0xdf
	por     = packed | 0xeb | commutative
	pxor    = packed | 0xef | commutative
	ptest   = packed38 | 0x17
	paddusb = packed | 0xdc | commutative

	pmullw    = packed | 0xd5 | commutative
	pmulhw    = packed | 0xe5 | commutative
	pmulhuw   = packed | 0xe4 | commutative
	pmulhrsw  = packed38 | 0x0b | commutative
	pmulld    = packed38 | 0x40 | commutative
	pmuldq    = packed38 | 0x28 | commutative
	pmuludq   = packed | 0xf4 | commutative
	pmaddwd   = packed | 0xf5 | commutative
	pmaddubsw = packed38 | 0x04

	packsswb = packed | 0x63
	pshufb   = packed38 // opcode 0
	pshufd   = packed | 0x70 | imm8
	pshuflw  = sse | prefixF2 | map0F | 0x70 | imm8
	pshufhw  = sse | prefixF3 | map0F | 0x70 | imm8
	shufps   = packedSingle | 0xc6 | imm8
	palignr  = packed3A | 0x0f
	pblendw  = packed3A | 0x0e
	insertps = packed3A | 0x21
	movlhps  = packedSingle | 0x16
	movsd    = movups | prefixF2
	movddup  = sse | prefixF2 | map0F | 0x12
	psrldq   = packed | 0x73 | 3*digit | imm8
	pslldq   = packed | 0x73 | 7*digit | imm8
	pmovmskb = packed | 0xd7

	// These serve doubles too, through floats.
	addps  = floatAdd | commutative
	mulps  = packedSingle | 0x59 | commutative
	cmpps  = packedSingle | 0xc2 | imm8
	fmadd  = vex | packed38 | 0xb8 // the 231 forms
	fnmadd = vex | packed38 | 0xbc

	roundps   = packed3A | 0x08
	roundpd   = packed3A | 0x09
	cvtdq2ps  = packedSingle | 0x5b
	cvtdq2pd  = sse | prefixF3 | map0F | 0xe6
	cvttps2dq = sse | prefixF3 | map0F | 0x5b
	cvttpd2dq = packed | 0xe6

	vpblendd  = vex | packed3A | 0x02
	vpblendvb = vex | packed3A | 0x4c

	vpternlogd  = avx512 | packed3A | 0x25
	vprold      = avx512 | packed | 0x72 | 1*digit | imm8
	vpmullq     = avx512 | pmulld | wide
	vcvtudq2ps  = avx512 | prefixF2 | map0F | 0x7a
	vcvtudq2pd  = avx512 | prefixF3 | map0F | 0x7a
	vcvttps2udq = avx512 | map0F | 0x78
	vcvttpd2udq = vcvttps2udq | wide
)

// The predicates of CMPPS.
const (
	floatsEqual = iota
	floatsLess
	floatsLessOrEqual
	floatsUnordered
	floatsUnequal
)

// lane is the log2 of a lane's bytes.
type lane uint8

const (
	lane8 lane = iota
	lane16
	lane32
	lane64
)

func (l lane) bytes() int      { return 1 << l }
func (l lane) bits() int64     { return 8 << l }
func (l lane) signBit() uint64 { return 1 << (l.bits() - 1) }
func (l lane) ones() uint64    { return l.signBit()<<1 - 1 }

// floats adapts an instruction on singles to the lane's size.
func (l lane) floats(enc encoding) encoding {
	switch {
	case l == lane32:
		return enc
	case enc&vex != 0:
		return enc | wide
	}
	return enc | prefix66
}

// The families of integer instructions, by lane. Zero marks a member that x86 lacks.
var (
	padd   = [4]encoding{packed | 0xfc | commutative, packed | 0xfd | commutative, packed | 0xfe | commutative, packed | 0xd4 | commutative}
	psub   = [4]encoding{packed | 0xf8, packed | 0xf9, packed | 0xfa, packed | 0xfb}
	pabs   = [4]encoding{packed38 | 0x1c, packed38 | 0x1d, packed38 | 0x1e, avx512 | packed38 | 0x1f | wide}
	pcmpeq = [4]encoding{packed | 0x74 | commutative, packed | 0x75 | commutative, pcmpeqd | commutative, packed38 | 0x29 | commutative}
	pcmpgt = [4]encoding{packed | 0x64, packed | 0x65, packed | 0x66, packed38 | 0x37}
	pmins  = [4]encoding{packed38 | 0x38 | commutative, packed | 0xea | commutative, packed38 | 0x39 | commutative}
	pminu  = [4]encoding{packed | 0xda | commutative, packed38 | 0x3a | commutative, packed38 | 0x3b | commutative}

	punpckl = [4]encoding{packed | 0x60, packed | 0x61, packed | 0x62, packed | 0x6c}
	punpckh = [4]encoding{packed | 0x68, packed | 0x69, packed | 0x6a, packed | 0x6d}
	pmovsx  = [4]encoding{packed38 | 0x20, packed38 | 0x23, packed38 | 0x25} // from the lane to the next wider
	pmovzx  = [4]encoding{packed38 | 0x30, packed38 | 0x33, packed38 | 0x35}
	pinsr   = [4]encoding{packed3A | 0x20, packed | 0xc4 | imm8, packed3A | 0x22, packed3A | 0x22 | wide}
	pextr   = [4]encoding{packed3A | 0x14, packed3A | 0x15, packed3A | 0x16, packed3A | 0x16 | wide}
	movmsk  = [4]encoding{lane8: pmovmskb, lane32: packedSingle | 0x50, lane64: packed | 0x50}

	pmovsxTwice = [2]encoding{packed38 | 0x21, packed38 | 0x24}
	pmovzxTwice = [2]encoding{packed38 | 0x31, packed38 | 0x34}

	vpbroadcast        = [4]encoding{vex | packed38 | 0x78, vex | packed38 | 0x79, vex | packed38 | 0x58, movddup}
	vpbroadcastInteger = [4]encoding{avx512 | packed38 | 0x7a, avx512 | packed38 | 0x7b, avx512 | packed38 | 0x7c, avx512 | packed38 | 0x7c | wide}
)

// direction is a kind of shift.
type direction uint8

const (
	left direction = iota
	right
	rightSigned
)

// packedShifts holds the shifts by an immediate and by a register.
var packedShifts = [3][4]struct{ byImm, byReg encoding }{
	left: {
		lane16: {packed | 0x71 | 6*digit | imm8, packed | 0xf1},
		lane32: {packed | 0x72 | 6*digit | imm8, packed | 0xf2},
		lane64: {packed | 0x73 | 6*digit | imm8, packed | 0xf3},
	},
	right: {
		lane16: {packed | 0x71 | 2*digit | imm8, packed | 0xd1},
		lane32: {packed | 0x72 | 2*digit | imm8, packed | 0xd2},
		lane64: {packed | 0x73 | 2*digit | imm8, packed | 0xd3},
	},
	rightSigned: {
		lane16: {packed | 0x71 | 4*digit | imm8, packed | 0xe1},
		lane32: {packed | 0x72 | 4*digit | imm8, packed | 0xe2},
		lane64: {avx512 | packed | 0x72 | 4*digit | imm8 | wide, avx512 | packed | 0xe2 | wide},
	},
}

// appendEVEX writes the prefix of an unmasked instruction on 128 bits.
func appendEVEX(code []byte, enc encoding, extend byte, third mir.Reg) []byte {
	return append(code, 0x62, ^extend<<5|0x10|byte(enc/map0F&3), byte(enc/wide&1)<<7|^byte(third)&15<<3|4|byte(enc/prefix66&3), 0x08)
}

// encodeTernary writes an FMA or a VPTERNLOG, which overwrites one of its inputs.
func (e *encoder) encodeTernary(in *mir.Inst, ops []mir.Operand) {
	enc, imm := encoding(in.Encoding), in.Imm
	to, x, y := ops[0].Reg, ops[1].Reg, ops[2].Reg
	if to == y && to != x {
		if x, y = y, x; enc == vpternlogd {
			imm = imm&0xc3 | imm&0x0c<<2 | imm&0x30>>2
		} else {
			enc -= 0x20 // from the 231 form to the 132
		}
	}
	e.move(to, x)
	e.write(enc, to, y, e.last(in, ops), imm)
}
