package vm

import (
	"fmt"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/wasm"
)

// Func is an entry of an instance's function index space that has a FuncRef.
type Func struct {
	instance             *Instance
	code, context, entry abi.Address
	index                uint32
	typeID               wasm.TypeID
	// final is where a defined function's optimized code appears, which code reaches by a detour.
	final *atomic.Uint64
	// reservation is one that the store had while the instance was open. Close revokes it.
	reservation atomic.Pointer[reservation]
}

func (f *Func) bestCode() abi.Address {
	if f.final != nil {
		if final := f.final.Load(); final != 0 {
			return final
		}
	}
	return f.code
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
