package jit

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// Number is a Go type that stands for i32, i64, f32 or f64.
type Number interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Void is the result of a typed function that has none.
type Void struct{}

// Result is what a typed function returns: one number, or [Void].
type Result interface {
	Number | Void
}

// valType returns the Wasm type that T stands for, or zero for Void.
func valType[T Result]() wasm.ValType {
	switch reflect.TypeFor[T]().Kind() {
	case reflect.Int32, reflect.Uint32:
		return wasm.I32
	case reflect.Int64, reflect.Uint64:
		return wasm.I64
	case reflect.Float32:
		return wasm.F32
	case reflect.Float64:
		return wasm.F64
	}
	return 0
}

func results[R Result]() []wasm.ValType {
	if t := valType[R](); t != 0 {
		return []wasm.ValType{t}
	}
	return nil
}

func typedExport[R Result](i *Instance, name string, params ...wasm.ValType) (*vm.Func, error) {
	f, err := i.Func(name)
	if err != nil {
		return nil, err
	}
	if t := f.Type(); !slices.Equal(t.Params, params) || !slices.Equal(t.Results, results[R]()) {
		want := wasm.FuncType{Params: slices.Clone(params), Results: results[R]()}
		return nil, fmt.Errorf("export %q is %s, not %s", name, t, want)
	}
	return f.vm(), nil
}

func typedHost[R Result](call vm.HostCall, params ...wasm.ValType) *HostFunc {
	return (*HostFunc)(vm.NewHostFunc(wasm.FuncType{Params: params, Results: results[R]()}, call))
}
