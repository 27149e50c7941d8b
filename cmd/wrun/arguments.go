package main

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// parseValue reads a number in decimal or, after 0x, in hexadecimal. The only reference is null.
func parseValue(text string, t wasm.ValType) (jit.Value, bool) {
	switch t {
	case wasm.I32:
		n, ok := parseInteger(text, 32)
		return jit.I32(int32(n.Uint64())), ok
	case wasm.I64:
		n, ok := parseInteger(text, 64)
		return jit.I64(int64(n.Uint64())), ok
	case wasm.F32:
		x, ok := parseFloat(text, 32)
		return jit.F32(float32(x)), ok
	case wasm.F64:
		x, ok := parseFloat(text, 64)
		return jit.F64(x), ok
	case wasm.V128:
		n, ok := parseInteger(text, 128)
		var bytes [16]byte
		slices.Reverse(n.FillBytes(bytes[:]))
		return jit.V128(bytes), ok
	}
	return jit.Null(), text == "null" && t.Nullable()
}

// parseFloat makes nan the canonical one, as the text format does. Go's has a payload and takes no sign.
func parseFloat(text string, width int) (float64, bool) {
	const canonicalNaN, sign = 0x7ff8 << 48, 1 << 63
	switch strings.ToLower(text) {
	case "nan", "+nan":
		return math.Float64frombits(canonicalNaN), true
	case "-nan":
		return math.Float64frombits(sign | canonicalNaN), true
	}
	x, err := strconv.ParseFloat(text, width)
	return x, err == nil
}

// parseInteger accepts the signed and the unsigned range, as the text format does, and returns the bits.
func parseInteger(text string, width uint) (*big.Int, bool) {
	base := 10 // rather than Go's rule, by which 010 is eight
	if strings.Contains(strings.ToLower(text), "0x") {
		base = 0
	}
	n, ok := new(big.Int).SetString(text, base)
	modulus := new(big.Int).Lsh(big.NewInt(1), width)
	if !ok || n.Cmp(modulus) >= 0 || n.Sign() < 0 && new(big.Int).Not(n).BitLen() >= int(width) {
		return new(big.Int), false
	}
	return n.Mod(n, modulus), true
}
