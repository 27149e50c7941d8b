package spectests

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// A hostObject is what (ref.extern N) and (ref.host N) refer to.
type hostObject uint32

func arguments(values []text.Value) []jit.Value {
	args := make([]jit.Value, len(values))
	for i, v := range values {
		switch v.Kind {
		case text.Number:
			args[i] = number(v.Type, v.Bits[0], v.Bits[1])
		case text.HostRef:
			args[i] = jit.HostRef(hostObject(v.Host))
		default:
			args[i] = jit.Null()
		}
	}
	return args
}

func number(t wasm.ValType, low, high uint64) jit.Value {
	switch t {
	case wasm.I32:
		return jit.I32(int32(low))
	case wasm.I64:
		return jit.I64(int64(low))
	case wasm.F32:
		return jit.F32(math.Float32frombits(uint32(low)))
	case wasm.F64:
		return jit.F64(math.Float64frombits(low))
	}
	return jit.V128([16]byte(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, low), high)))
}

// bitsOf undoes number. The type is zero for a reference.
func bitsOf(v jit.Value) (t wasm.ValType, low, high uint64) {
	switch v.Kind() {
	case jit.KindI32:
		return wasm.I32, uint64(uint32(v.I32())), 0
	case jit.KindI64:
		return wasm.I64, uint64(v.I64()), 0
	case jit.KindF32:
		return wasm.F32, uint64(math.Float32bits(v.F32())), 0
	case jit.KindF64:
		return wasm.F64, math.Float64bits(v.F64()), 0
	case jit.KindV128:
		bytes := v.V128()
		return wasm.V128, binary.LittleEndian.Uint64(bytes[:]), binary.LittleEndian.Uint64(bytes[8:])
	}
	return 0, 0, 0
}

func matches(want text.Value, got jit.Value) bool {
	switch want.Kind {
	case text.Number:
		t, low, high := bitsOf(got)
		return t == want.Type && want.MatchesBits(low, high)
	case text.NullRef:
		return got.Kind() == jit.KindNull
	case text.HostRef:
		return got.Kind() == jit.KindHost && got.Host() == hostObject(want.Host)
	case text.NonNullRef:
		return got.Matches(want.Type)
	}
	return slices.ContainsFunc(want.Alternatives, func(v text.Value) bool { return matches(v, got) })
}

var constOpcodes = map[wasm.ValType]wasm.Opcode{
	wasm.I32: wasm.I32Const, wasm.I64: wasm.I64Const, wasm.F32: wasm.F32Const, wasm.F64: wasm.F64Const,
}

// formatValues writes values much as a script would, with the payloads of NaNs.
func formatValues(values []jit.Value) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = "(" + formatValue(v) + ")"
	}
	return "[" + strings.Join(words, " ") + "]"
}

func formatValue(v jit.Value) string {
	switch t, low, high := bitsOf(v); {
	case t == wasm.V128:
		return fmt.Sprintf("v128.const i32x4 0x%08x 0x%08x 0x%08x 0x%08x", uint32(low), low>>32, uint32(high), high>>32)
	case t != 0:
		return (&wasm.Instr{Op: constOpcodes[t], Value: low}).String()
	case v.Kind() == jit.KindHost:
		return fmt.Sprint("ref.host ", v.Host())
	}
	return v.String()
}
