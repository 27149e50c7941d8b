package difftest

import (
	"math"
	"strings"

	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/wasm"
)

// HostMemory names the export to which host functions write.
const HostMemory = "m0"

// Host is the name of a function in the module "host", which spells its type.
type Host string

// Type returns the function's signature.
func (h Host) Type() wasm.FuncType {
	spelled := func(letters string) (types []wasm.ValType) {
		for _, letter := range letters {
			types = append(types, [...]wasm.ValType{wasm.I32, wasm.I64, wasm.F32, wasm.F64}[strings.IndexRune(generate.HostLetters, letter)])
		}
		return types
	}
	params, results, _ := strings.Cut(string(h), ":")
	return wasm.FuncType{Params: spelled(params), Results: spelled(results)}
}

// Call hashes the arguments, stores a byte of the hash in memory unless that is
// empty, and derives the results from it. Values are given as their bits.
func (h Host) Call(args []uint64, memory []byte) (results []uint64) {
	t := h.Type()
	hash := uint32(1)
	for i, param := range t.Params {
		bits := widen(param, args[i])
		hash = (hash*31+uint32(bits))*31 + uint32(bits>>32)
	}
	if len(memory) > 0 {
		memory[hash%32] = byte(hash >> 8)
	}
	for _, result := range t.Results {
		hash = hash*31 + 7
		switch value := int32(hash); result {
		case wasm.I32:
			results = append(results, uint64(hash))
		case wasm.I64:
			results = append(results, uint64(int64(value)*0x10001))
		case wasm.F32:
			results = append(results, uint64(math.Float32bits(float32(value))))
		default:
			results = append(results, math.Float64bits(float64(value)))
		}
	}
	return results
}

// widen returns the bits of a value as JavaScript sees it, with zero for a NaN.
func widen(t wasm.ValType, bits uint64) uint64 {
	number := math.Float64frombits(bits)
	switch t {
	case wasm.I64:
		return bits
	case wasm.I32:
		number = float64(int32(bits))
	case wasm.F32:
		number = float64(math.Float32frombits(uint32(bits)))
	}
	if math.IsNaN(number) {
		return 0
	}
	return math.Float64bits(number)
}
