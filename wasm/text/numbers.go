package text

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"
)

var (
	errSyntax = errors.New("not a number")
	errRange  = errors.New("constant out of range")
)

// digitValues maps a hexadecimal digit to its value, and any other byte to 255.
var digitValues = func() (table [256]byte) {
	for c := range table {
		table[c] = 255
	}
	for value := range byte(16) {
		table["0123456789abcdef"[value]] = value
		table["0123456789ABCDEF"[value]] = value
	}
	return table
}()

// spanDigits returns the length of the run of digits that s starts with. Single
// underscores may stand between digits.
func spanDigits(s []byte, base byte) int {
	n := 0
	for n < len(s) && digitValues[s[n]] < base {
		n++
		if n+1 < len(s) && s[n] == '_' && digitValues[s[n+1]] < base {
			n++
		}
	}
	return n
}

func parseDigits(s []byte, base byte) (uint64, error) {
	if len(s) == 0 || spanDigits(s, base) != len(s) {
		return 0, errSyntax
	}
	var value uint64
	for _, c := range s {
		if c == '_' {
			continue
		}
		high, low := bits.Mul64(value, uint64(base))
		value = low + uint64(digitValues[c])
		if high != 0 || value < low {
			return 0, errRange
		}
	}
	return value, nil
}

func cutBase(s []byte) (digits []byte, base byte) {
	if len(s) >= 2 && s[0] == '0' && s[1] == 'x' {
		return s[2:], 16
	}
	return s, 10
}

// cutSign returns '+', '-' or 0, and what follows it.
func cutSign(s []byte) (sign byte, rest []byte) {
	if len(s) > 0 && (s[0] == '+' || s[0] == '-') {
		return s[0], s[1:]
	}
	return 0, s
}

func lowBits(width int) uint64 { return math.MaxUint64 >> (64 - width) }

// parseUnsigned parses an integer that has no sign and fits in width bits.
func parseUnsigned(s []byte, width int) (uint64, error) {
	value, err := parseDigits(cutBase(s))
	if err == nil && value > lowBits(width) {
		return 0, errRange
	}
	return value, err
}

// parseInteger parses an integer that fits in width bits, as a signed number if
// it has a sign and as an unsigned one if not. The result is zero-extended.
func parseInteger(s []byte, width int) (uint64, error) {
	sign, s := cutSign(s)
	value, err := parseUnsigned(s, width)
	switch half := uint64(1) << (width - 1); {
	case sign == '+' && value >= half, sign == '-' && value > half:
		return 0, errRange
	case sign == '-':
		value = -value & lowBits(width)
	}
	return value, err
}

// A floatFormat holds the masks of the parts of an IEEE 754 number.
type floatFormat struct{ sign, exponent, fraction, quiet uint64 }

func floatFormatOf(width int) floatFormat {
	if width == 32 {
		return floatFormat{1 << 31, 0xff << 23, 1<<23 - 1, 1 << 22}
	}
	return floatFormat{1 << 63, 0x7ff << 52, 1<<52 - 1, 1 << 51}
}

// parseFloat returns the bits of a float that is width bits wide.
func parseFloat(s []byte, width int) (uint64, error) {
	format := floatFormatOf(width)
	sign, s := cutSign(s)
	var signBit uint64
	if sign == '-' {
		signBit = format.sign
	}
	switch string(s) {
	case "inf":
		return signBit | format.exponent, nil
	case "nan":
		return signBit | format.exponent | format.quiet, nil
	}
	if digits, ok := bytes.CutPrefix(s, []byte("nan:0x")); ok {
		payload, err := parseDigits(digits, 16)
		if err == nil && (payload == 0 || payload > format.fraction) {
			err = errRange
		}
		return signBit | format.exponent | payload, err
	}
	magnitude, err := parseMagnitude(s, width)
	return signBit | magnitude, err
}

// parseMagnitude checks the syntax, which is stricter than Go's, and leaves the
// rounding to strconv. That rounds once, straight to the width asked for.
func parseMagnitude(s []byte, width int) (uint64, error) {
	rest, base := cutBase(s)
	whole := spanDigits(rest, base)
	rest = rest[whole:]
	if len(rest) > 0 && rest[0] == '.' {
		rest = rest[1+spanDigits(rest[1:], base):]
	}
	if whole == 0 || len(rest) > 0 && !isExponent(rest, base) {
		return 0, errSyntax
	}
	literal := string(bytes.ReplaceAll(s, []byte("_"), nil))
	if base == 16 && len(rest) == 0 {
		literal += "p0"
	}
	value, err := strconv.ParseFloat(literal, width)
	if err != nil {
		return 0, errRange
	}
	if width == 32 {
		return uint64(math.Float32bits(float32(value))), nil
	}
	return math.Float64bits(value), nil
}

func isExponent(s []byte, base byte) bool {
	letter := byte('e')
	if base == 16 {
		letter = 'p'
	}
	_, digits := cutSign(s[1:])
	return s[0]|0x20 == letter && len(digits) > 0 && spanDigits(digits, 10) == len(digits)
}

// A shape says how to read a constant: as a scalar, which is one lane, or as
// the lanes of a vector.
type shape struct {
	lanes, width int
	float        bool
}

var vectorShapes = map[string]shape{
	"i8x16": {16, 8, false}, "i16x8": {8, 16, false}, "i32x4": {4, 32, false}, "i64x2": {2, 64, false},
	"f32x4": {4, 32, true}, "f64x2": {2, 64, true},
}

// setLane fills a lane that is still zero.
func (s shape) setLane(vector *[2]uint64, lane int, value uint64) {
	vector[lane*s.width/64] |= value << (lane * s.width % 64)
}
