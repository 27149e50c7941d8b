package amd64

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/wrun-project/wrun/mir"
)

// Which form an instruction takes is unpredictable, so the writers below choose by
// arithmetic: they store every part that might be needed, and advance only past those that are.

// room is where an instruction is written. Indexes are reduced to maxInst, which spares
// their bounds checks.
type room [maxInst + 8]byte

const maxInst = 16

// op writes an instruction with two operands, or one and a digit.
func (e *encoder) op(enc encoding, reg mir.Reg, rm place) { e.write(enc, reg, 0, rm, 0) }

// opImm writes an instruction with a digit, one operand and any immediate.
func (e *encoder) opImm(enc encoding, rm place, imm int64) { e.write(enc, enc.extension(), 0, rm, imm) }

// write encodes an instruction. The third register counts only under VEX.
func (e *encoder) write(enc encoding, reg, third mir.Reg, rm place, imm int64) {
	if rm.access != 0 {
		e.Accesses(rm.access)
	}
	switch {
	case rm.reg != mir.NoReg:
		e.writeDirect(enc, reg, third, rm.reg, imm)
	case rm.label != 0:
		enc = enc.shortened(imm)
		code, n := e.writeOpcode(enc, high(reg)<<2, third, reg)
		code[n%maxInst] = byte(reg)&7<<3 | 5
		e.advance(n + 1)
		e.Refer(rm.label)
		e.Code = appendInt32(e.Code, -4-int32(enc.immBytes()))
		e.Code = appendInt32(e.Code, int32(imm))[:len(e.Code)+int(enc.immBytes())]
	default:
		e.writeMemory(enc, reg, third, rm.base, rm.index, rm.scale, rm.disp, imm)
	}
}

// writeDirect encodes an instruction whose rm is a register.
func (e *encoder) writeDirect(enc encoding, reg, third, rm mir.Reg, imm int64) {
	enc = enc.shortened(imm)
	narrow := reg
	if enc&byteRM != 0 && (enc&byteReg == 0 || rm > reg) {
		narrow, enc = rm, enc|byteReg
	}
	code, n := e.writeOpcode(enc, high(reg)<<2|high(rm), third, narrow)
	binary.LittleEndian.PutUint64(code[n%maxInst:], uint64(imm)<<8|uint64(0xc0|byte(reg)&7<<3|byte(rm)&7))
	e.advance(n + 1 + enc.immBytes())
}

// writeMemory encodes an instruction whose rm is an address. Base or index may be NoReg.
func (e *encoder) writeMemory(enc encoding, reg, third, base, index mir.Reg, scale uint8, disp int32, imm int64) {
	enc = enc.shortened(imm)
	if base&7 == rbp && index != mir.NoReg && scale == 0 && disp == 0 {
		base, index = index, base // as a base it needs a displacement, which slows LEA
	}
	indexed := bit(index != mir.NoReg)
	if indexed == 0 {
		index = rsp
	}
	// The mode is 0 for no displacement, 1 for a byte and 2 for four.
	short := disp
	if enc&evex != 0 { // where a byte counts in vectors
		if short = disp / 16; disp%16 != 0 {
			short = math.MaxInt32
		}
	}
	mode := 2 - bit(fitsByte(int64(short))) - bit(disp == 0)&bit(base&7 != rbp)
	dispBytes, hasSIB := mode*mode, indexed|bit(base&7 == rsp)
	if base == mir.NoReg {
		base, mode, dispBytes, hasSIB = rbp, 0, 4, 1
	}
	if mode == 1 {
		disp = short
	}
	field := byte(base) & 7
	sib := scale<<6 | byte(index)&7<<3 | field
	if hasSIB != 0 {
		field = 4
	}
	code, n := e.writeOpcode(enc, high(reg)<<2|high(index)<<1|high(base), third, reg)
	code[n%maxInst], code[n%maxInst+1] = byte(mode)<<6|byte(reg)&7<<3|field, sib
	n += 1 + hasSIB
	binary.LittleEndian.PutUint32(code[n%maxInst:], uint32(disp))
	n += dispBytes
	binary.LittleEndian.PutUint32(code[n%maxInst:], uint32(imm))
	e.advance(n + enc.immBytes())
}

// writeShort encodes an instruction that has its register in the opcode, and no ModRM byte.
func (e *encoder) writeShort(enc encoding, r mir.Reg, imm uint64, immBytes uint) {
	code, n := e.writeOpcode(enc|encoding(r&7), high(r), 0, 0)
	binary.LittleEndian.PutUint64(code[n%maxInst:], imm)
	e.advance(n + immBytes)
}

// writeOpcode starts an instruction, and returns how many bytes it has so far. Extend has
// the R, X and B bits of a prefix, and narrow is the register that byteReg speaks of.
func (e *encoder) writeOpcode(enc encoding, extend byte, third, narrow mir.Reg) (code *room, n uint) {
	if enc&(vex|sse|locked|prefixF2|map0F38) != 0 || cap(e.Code)-len(e.Code) < len(code) {
		return e.writePrefixedOpcode(enc, extend, third, narrow)
	}
	code = (*room)(e.Code[len(e.Code):cap(e.Code)])
	code[0], n = rex(enc, extend, narrow)
	code[n&1] = 0x0f
	n += uint(enc / map0F & 1)
	code[n&3] = enc.opcode()
	return code, n + 1
}

func (e *encoder) writePrefixedOpcode(enc encoding, extend byte, third, narrow mir.Reg) (*room, uint) {
	e.Code = slices.Grow(e.Code, len(room{}))
	code := e.Code[len(e.Code):]
	switch {
	case enc&evex != 0:
		code = appendEVEX(code, enc, extend, third)
	case enc&vex != 0 || enc&sse != 0 && e.avx:
		code = appendVEX(code, enc, extend, third)
	default:
		code = appendLegacy(code, enc, extend, narrow)
	}
	code = append(code, enc.opcode())
	return (*room)(code[:len(room{})]), uint(len(code))
}

// rex returns the prefix, and 1 if it is needed.
func rex(enc encoding, extend byte, narrow mir.Reg) (prefix byte, needed uint) {
	extend |= byte(enc/wide&1) << 3
	return 0x40 | extend, bit(extend != 0) | bit(narrow >= rsp)&uint(enc/byteReg)
}

func appendLegacy(code []byte, enc encoding, extend byte, narrow mir.Reg) []byte {
	if enc&locked != 0 {
		code = append(code, 0xf0)
	}
	code = append(code, [...]string{"", "\x66", "\xf3", "\xf2"}[enc/prefix66&3]...)
	if prefix, needed := rex(enc, extend, narrow); needed != 0 {
		code = append(code, prefix)
	}
	return append(code, [...]string{"", "\x0f", "\x0f\x38", "\x0f\x3a"}[enc/map0F&3]...)
}

func appendVEX(code []byte, enc encoding, extend byte, third mir.Reg) []byte {
	tail := ^byte(third)&15<<3 | byte(enc/prefix66&3)
	if extend&3 == 0 && enc&(wide|map0F3A) == map0F {
		return append(code, 0xc5, ^extend&4<<5|tail)
	}
	return append(code, 0xc4, ^extend<<5|byte(enc/map0F&3), byte(enc/wide&1)<<7|tail)
}

func (e *encoder) advance(n uint) { e.Code = e.Code[:uint(len(e.Code))+n] }

// shortened picks the form with a one-byte immediate, where there is one and imm fits.
func (enc encoding) shortened(imm int64) encoding {
	if enc&immMask == imm32 && (enc&0x3ff == 0x81 || enc&0x3ff == 0x69) && fitsByte(imm) {
		return enc&^immMask | imm8 | 2
	}
	return enc
}

func (enc encoding) immBytes() uint { return 1 << (enc / imm8 & 3) >> 1 }

// high returns the bit of a register's number that goes in a prefix.
func high(r mir.Reg) byte { return byte(r) >> 3 & 1 }

func bit(b bool) uint {
	if b {
		return 1
	}
	return 0
}

func appendInt32(code []byte, n int32) []byte {
	return binary.LittleEndian.AppendUint32(code, uint32(n))
}
