package arm64

import (
	"encoding/binary"
	"math/bits"

	"github.com/wrun-project/wrun/ssa"
)

// variant holds the bits that tell the arithmetic or the logical instructions apart.
const variant word = 0xe0000000

// arithmeticImmediate returns an addition, subtraction or comparison with a constant in the
// place of its second register. In it, register 31 is sp.
func arithmeticImmediate(op word, n int64) (word, bool) {
	magnitude := uint64(n)
	if n < 0 {
		op, magnitude = op^opposite, -magnitude
	}
	op = op&variant | 0x11000000
	switch {
	case magnitude < 1<<12:
		return op | word(magnitude)<<10, true
	case magnitude&^0xfff000 == 0:
		return op | 1<<22 | word(magnitude)>>2, true
	}
	return 0, false
}

// addImmediate adds a constant that is known to fit to an X register.
func addImmediate(n int32) word {
	w, _ := arithmeticImmediate(add|wide, int64(n))
	return w
}

// logicalImmediate is arithmeticImmediate for logic, whose constants are one rotated run of
// ones, repeated every 2, 4, 8, 16, 32 or 64 bits.
func logicalImmediate(op word, n uint64) (word, bool) {
	if op&wide == 0 {
		n = n<<32 | uint64(uint32(n))
	}
	if n == 0 || ^n == 0 {
		return 0, false
	}
	start := bits.TrailingZeros64(n &^ bits.RotateLeft64(n, 1))
	run := bits.RotateLeft64(n, -start)
	ones := bits.TrailingZeros64(^run)
	period := ones + bits.LeadingZeros64(run)
	if bits.RotateLeft64(n, period) != n {
		return 0, false
	}
	fields := word(period>>6)<<22 | word(-start&(period-1))<<16 | word((-2*period|(ones-1))&63)<<10
	return op&variant | 0x12000000 | fields, true
}

// bitfield completes SBFM or UBFM to move length bits from one position to another. One
// of the positions is zero.
func bitfield(op word, t ssa.Type, from, to, length uint) word {
	if op = op.sized(t); op&wide != 0 {
		op |= 1 << 22
	}
	return op | word((from-to)%widthOf(t))<<16 | word(from+length-1)<<10
}

// lowOnes returns the number of ones in a mask that has them all at the bottom, else zero.
func lowOnes(mask uint64) uint {
	if mask&(mask+1) != 0 {
		return 0
	}
	return uint(bits.Len64(mask))
}

// integerWords returns the instructions that make a constant, without their register.
func integerWords(n uint64, room *[4]word) []word {
	width, halves := word(0), 2
	if n>>32 != 0 {
		width, halves = wide, 4
	}
	first, blank, balance := movz, uint16(0), 0
	for i := range halves {
		switch uint16(n >> (16 * i)) {
		case 0:
			balance--
		case 0xffff:
			balance++
		}
	}
	if balance > 0 {
		first, blank = movn, 0xffff
	}
	words := room[:0]
	for i := range halves {
		switch half, place := uint16(n>>(16*i)), width|word(i)<<21; {
		case half == blank:
		case len(words) == 0:
			words = append(words, first|place|word(half^blank)<<5)
		default:
			words = append(words, movk|place|word(half)<<5)
		}
	}
	if len(words) == 0 {
		return append(words, first|width)
	}
	if len(words) > 1 {
		if w, ok := logicalImmediate(orr|width, n); ok {
			return append(words[:0], w|rn(zr))
		}
	}
	return words
}

// floatImmediate returns the eight bits that stand for a float in FMOV.
func floatImmediate(t ssa.Type, n uint64) (word, bool) {
	low, repeats := uint(19), uint(5)
	if t == ssa.F64 {
		low, repeats = 48, 8
	}
	exponent := n >> (low + 6) & (2<<repeats - 1)
	if n&(1<<low-1) != 0 || exponent != 1<<repeats && exponent != 1<<repeats-1 {
		return 0, false
	}
	return word(n>>(widthOf(t)-1)<<7 | n>>low&0x7f), true
}

// vectorImmediate returns the one instruction, if any, that makes a vector.
func vectorImmediate(bytes [16]byte) (word, bool) {
	n := binary.LittleEndian.Uint64(bytes[:])
	if n != binary.LittleEndian.Uint64(bytes[8:]) {
		return 0, false
	}
	if lowBits := n & 0x0101010101010101; lowBits*0xff == n {
		return modified(unsigned, 14, lowBits*0x0102040810204080>>56), true
	}
	if imm, ok := floatImmediate(ssa.F64, n); ok {
		return modified(unsigned, 15, uint64(imm)), true
	}
	if bits.RotateLeft64(n, 8) == n {
		return modified(0, 14, n), true
	}
	if bits.RotateLeft64(n, 32) != n {
		return 0, false
	}
	if imm, ok := floatImmediate(ssa.F32, n>>32); ok {
		return modified(0, 15, uint64(imm)), true
	}
	if w, ok := shiftedByte(0, n); ok {
		return w, true
	}
	return shiftedByte(unsigned, ^n)
}

// shiftedByte matches lanes of 16 or 32 bits in which only one byte is not zero.
func shiftedByte(op word, n uint64) (word, bool) {
	lane, mode := n>>32, word(0)
	if bits.RotateLeft64(n, 16) == n {
		lane, mode = n>>48, 8
	}
	place := bits.TrailingZeros64(lane) / 8
	lane >>= 8 * place
	return modified(op, mode|word(place)<<1, lane), lane <= 0xff
}

// modified encodes one of the modes of MOVI, MVNI and the vector FMOV.
func modified(op, mode word, imm uint64) word {
	return movi | op | mode<<12 | word(imm>>5&7)<<16 | word(imm&31)<<5
}

// offsetField returns the bits that give a load or store of some size a constant offset.
func offsetField(size uint, offset int32) (word, bool) {
	switch {
	case uint32(offset)&^(0xfff<<size) == 0:
		return scaledOffset | word(offset)>>size<<10, true
	case -256 <= offset && offset < 256:
		return word(offset) & 0x1ff << 12, true
	}
	return 0, false
}
