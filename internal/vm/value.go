package vm

import (
	"fmt"
	"math"

	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/wasm"
)

// Kind is jit.Kind.
type Kind uint8

// The kinds of value.
const (
	KindNull Kind = iota
	KindI32
	KindI64
	KindF32
	KindF64
	KindV128
	KindI31
	KindFunc
	KindHost
	KindStruct
	KindArray
	KindException
)

var kindNames = [...]string{"null", "i32", "i64", "f32", "f64", "v128", "i31", "func", "host", "struct", "array", "exception"}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return fmt.Sprintf("Kind(%d)", k)
	}
	return kindNames[k]
}

// numberKind returns the kind of a number or vector type, and otherwise KindNull.
func numberKind(t wasm.ValType) Kind {
	if wasm.V128 <= t && t <= wasm.I32 {
		return KindI32 + Kind(wasm.I32-t)
	}
	return KindNull
}

// Value is a value as Go holds it.
type Value struct {
	kind      Kind
	low, high uint64
	ref       any // a *Func, an *object, or the host's own value
}

// object is a reference to a struct, an array or an exception.
type object struct {
	store  *store
	handle *heap.Handle
	typeID wasm.TypeID
}

// Scalar returns a number, a vector or an i31.
func Scalar(kind Kind, low, high uint64) Value { return Value{kind: kind, low: low, high: high} }

// HostValue returns a reference to a Go value.
func HostValue(v any) Value { return Value{kind: KindHost, ref: v} }

// FuncValue returns a reference to a function, or null.
func FuncValue(f *Func) Value {
	if f == nil {
		return Value{}
	}
	return Value{kind: KindFunc, ref: f}
}

// Kind says what v holds.
func (v Value) Kind() Kind { return v.kind }

// Bits returns what was given to Scalar.
func (v Value) Bits() (low, high uint64) { return v.low, v.high }

// Host returns what was given to HostValue, or nil.
func (v Value) Host() any {
	if v.kind != KindHost {
		return nil
	}
	return v.ref
}

// Func returns what was given to FuncValue, or nil.
func (v Value) Func() *Func {
	f, _ := v.ref.(*Func)
	return f
}

// homeStore returns the store that v belongs to, or a new one if it fits any.
func (v Value) homeStore() *store {
	switch ref := v.ref.(type) {
	case *Func:
		return ref.instance.store
	case *object:
		return ref.store
	}
	return newStore()
}

// Matches reports whether v is a value of a canonical type.
func (v Value) Matches(t wasm.ValType) bool {
	if !t.IsRef() {
		return v.kind != KindNull && v.kind == numberKind(t)
	}
	want := t.Heap()
	if want.IsIndex() {
		return false
	}
	switch v.kind {
	case KindNull:
		return t.Nullable()
	case KindFunc:
		return v.Func().typeID.Heap().Matches(want)
	case KindException:
		return want == wasm.HeapExn
	case KindI31:
		return want == wasm.HeapExtern || wasm.HeapI31.Matches(want)
	case KindHost:
		return want == wasm.HeapExtern || want == wasm.HeapAny
	case KindStruct, KindArray:
		return want == wasm.HeapExtern || v.ref.(*object).typeID.Heap().Matches(want)
	}
	return false
}

func (v Value) String() string {
	switch v.kind {
	case KindI32:
		return fmt.Sprint(int32(v.low))
	case KindI64:
		return fmt.Sprint(int64(v.low))
	case KindF32:
		return fmt.Sprint(math.Float32frombits(uint32(v.low)))
	case KindF64:
		return fmt.Sprint(math.Float64frombits(v.low))
	case KindV128:
		return fmt.Sprintf("0x%016x%016x", v.high, v.low)
	case KindI31:
		return fmt.Sprintf("i31(%d)", int32(v.low))
	}
	return v.kind.String()
}

func checkValues(role string, values []Value, types []wasm.ValType) error {
	if len(values) != len(types) {
		return fmt.Errorf("%d %ss were given, want %d", len(values), role, len(types))
	}
	for n, v := range values {
		if !v.Matches(types[n]) {
			return fmt.Errorf("%s %d is %s, want %s", role, n+1, v.kind, types[n])
		}
	}
	return nil
}
