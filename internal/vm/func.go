package vm

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Func is an entry of an instance's function index space that has a FuncRef.
type Func struct {
	// Callee.Final is where a defined function's optimized code appears, which Code reaches by a detour.
	native.Callee
	instance *Instance
	entry    abi.Address
	index    uint32
	typeID   wasm.TypeID
	// reservation is one that the store had while the instance was open. Close revokes it.
	// Callee.Shortcut is its gate, unless the function has called the host.
	reservation atomic.Pointer[reservation]
	callsHost   atomic.Bool
}

// noBetterCode is the Final of functions whose code never changes.
var noBetterCode atomic.Uint64

func areIntegers(types []wasm.ValType) bool {
	return !slices.ContainsFunc(types, func(t wasm.ValType) bool { return t != wasm.I32 && t != wasm.I64 })
}

// ExternType implements Extern.
func (f *Func) ExternType() ExternType {
	return ExternType{Kind: wasm.ExternFunc, Func: f.typeID.Def().FuncType}
}

func (f *Func) provider() provider { return f.instance.provider() }

// ref returns the address of the function's FuncRef.
func (f *Func) ref() abi.Address { return f.instance.funcRef(f.index) }

// HostCall runs a host function, whose results replace its arguments. Calling back in
// overwrites the words.
type HostCall func(caller *Instance, w *Words) error

// HostFunc is a Go function that modules can import.
type HostFunc struct {
	typeID wasm.TypeID
	call   HostCall
}

// NewHostFunc makes a host function that takes and returns only numbers.
func NewHostFunc(t wasm.FuncType, call HostCall) *HostFunc {
	return &HostFunc{wasm.InternFuncType(t), call}
}

// NewDynamicHostFunc makes a host function of any type.
func NewDynamicHostFunc(t wasm.FuncType, fn func(*Instance, []Value) ([]Value, error)) *HostFunc {
	id := wasm.InternFuncType(t)
	signature := id.Def()
	return &HostFunc{id, func(caller *Instance, w *Words) error {
		s := caller.store.root()
		results, err := fn(caller, s.loadValues(w[:], signature.Params))
		if err != nil {
			return err
		}
		if err := checkValues("result", results, signature.Results); err != nil {
			return fmt.Errorf("host function %s: %w", signature, err)
		}
		return s.storeValues(w[:], results, &caller.budget)
	}}
}

// ExternType implements Extern.
func (h *HostFunc) ExternType() ExternType {
	return ExternType{Kind: wasm.ExternFunc, Func: h.typeID.Def().FuncType}
}

func (h *HostFunc) provider() provider { return provider{} }
