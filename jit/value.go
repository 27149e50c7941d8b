package jit

import (
	"encoding/binary"
	"math"

	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// Value is a Wasm value of any type. The zero Value is the null reference. A Value
// that refers to a guest's object keeps it alive, and means something only within
// that guest's group of instances.
type Value vm.Value

// Kind says what a [Value] holds.
type Kind uint8

// The kinds of value. A reference has the same kind as externref and as anyref.
const (
	KindNull      = Kind(vm.KindNull)
	KindI32       = Kind(vm.KindI32)
	KindI64       = Kind(vm.KindI64)
	KindF32       = Kind(vm.KindF32)
	KindF64       = Kind(vm.KindF64)
	KindV128      = Kind(vm.KindV128)
	KindI31       = Kind(vm.KindI31)
	KindFunc      = Kind(vm.KindFunc)
	KindHost      = Kind(vm.KindHost)
	KindStruct    = Kind(vm.KindStruct)
	KindArray     = Kind(vm.KindArray)
	KindException = Kind(vm.KindException)
)

func (k Kind) String() string { return vm.Kind(k).String() }

// I32 returns an i32.
func I32(v int32) Value { return Value(vm.Scalar(vm.KindI32, uint64(uint32(v)), 0)) }

// I64 returns an i64.
func I64(v int64) Value { return Value(vm.Scalar(vm.KindI64, uint64(v), 0)) }

// F32 returns an f32. A NaN keeps its bits.
func F32(v float32) Value { return Value(vm.Scalar(vm.KindF32, uint64(math.Float32bits(v)), 0)) }

// F64 returns an f64. A NaN keeps its bits.
func F64(v float64) Value { return Value(vm.Scalar(vm.KindF64, math.Float64bits(v), 0)) }

// V128 returns the vector that has these bytes in memory.
func V128(v [16]byte) Value {
	return Value(vm.Scalar(vm.KindV128, binary.LittleEndian.Uint64(v[:]), binary.LittleEndian.Uint64(v[8:])))
}

// I31 returns an i31ref of v's low 31 bits.
func I31(v int32) Value { return Value(vm.Scalar(vm.KindI31, uint64(uint32(v<<1>>1)), 0)) }

// Null returns the null reference, which fits every nullable reference type.
func Null() Value { return Value{} }

// HostRef returns a reference to a Go value, for use as an externref or an anyref.
// The value stays alive while a guest can reach it.
func HostRef(v any) Value { return Value(vm.HostValue(v)) }

// FuncRef returns a reference to a function.
func FuncRef(f *Func) Value { return Value(vm.FuncValue(f.vm())) }

// Kind says which accessor applies. The others give meaningless results.
func (v Value) Kind() Kind { return Kind(vm.Value(v).Kind()) }

// I32 returns an i32, or an i31 with its sign extended.
func (v Value) I32() int32 { return int32(v.I64()) }

// I64 returns an i64.
func (v Value) I64() int64 {
	low, _ := vm.Value(v).Bits()
	return int64(low)
}

// F32 returns an f32.
func (v Value) F32() float32 { return math.Float32frombits(uint32(v.I64())) }

// F64 returns an f64.
func (v Value) F64() float64 { return math.Float64frombits(uint64(v.I64())) }

// V128 returns a vector's bytes as they are in memory.
func (v Value) V128() (bytes [16]byte) {
	low, high := vm.Value(v).Bits()
	binary.LittleEndian.PutUint64(bytes[:], low)
	binary.LittleEndian.PutUint64(bytes[8:], high)
	return bytes
}

// Host returns what was given to [HostRef], or nil.
func (v Value) Host() any { return vm.Value(v).Host() }

// Func returns the function that v refers to, or nil.
func (v Value) Func() *Func { return (*Func)(vm.Value(v).Func()) }

// Matches reports whether v is a value of type t, which must be canonical, as
// every type that this package reports is.
func (v Value) Matches(t wasm.ValType) bool { return vm.Value(v).Matches(t) }

// String returns a number as Go prints it, a vector in hexadecimal, and a reference's kind.
func (v Value) String() string { return vm.Value(v).String() }

func convertValues[To, From Value | vm.Value](from []From) []To {
	if len(from) == 0 {
		return nil
	}
	to := make([]To, len(from))
	for i, v := range from {
		to[i] = To(v)
	}
	return to
}
