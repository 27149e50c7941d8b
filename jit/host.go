package jit

import (
	"context"
	"slices"

	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// HostFunc is a Go function that modules can import. Make one with [Host1] and its
// siblings, or with [NewHostFunc].
//
// If the function returns an *[Exception], the guest may catch it. Any other error
// ends the call, whose caller receives it.
type HostFunc vm.HostFunc

func (h *HostFunc) extern() vm.Extern { return present((*vm.HostFunc)(h)) }

// Type returns the function's signature. It must not be modified.
func (h *HostFunc) Type() wasm.FuncType { return (*vm.HostFunc)(h).ExternType().Func }

// NewHostFunc makes a host function of any signature. Its results are checked against t.
func NewHostFunc(t wasm.FuncType, fn func(c *Caller, args []Value) ([]Value, error)) *HostFunc {
	return (*HostFunc)(vm.NewDynamicHostFunc(t, func(i *vm.Instance, args []vm.Value) ([]vm.Value, error) {
		results, err := fn((*Caller)(i), convertValues[Value](args))
		return convertValues[vm.Value](results), internalError(err)
	}))
}

// Caller is a host function's view of the instance that imported it. It is for use
// by that function, until it returns.
type Caller vm.Instance

func (c *Caller) vm() *vm.Instance { return (*vm.Instance)(c) }

// Context returns the context of the call. A host function that blocks should
// return the context's error when it ends.
func (c *Caller) Context() context.Context { return c.vm().Context() }

// Instance returns the instance, whose exports the host function may call.
func (c *Caller) Instance() *Instance { return (*Instance)(c) }

// Memory returns the instance's first memory, exported or not. Without one it
// returns nil, which acts as an empty memory.
func (c *Caller) Memory() *Memory { return (*Memory)(c.vm().FirstMemory()) }

// UnsafeBytes returns the instance's first memory without copying it, or nil. The
// bytes stay in place until the host function returns, even if the memory grows or
// the instance is closed meanwhile. Neither the slice nor any part of it may be
// used after that, by any goroutine: it may by then belong to another instance.
//
// In a 32-bit process, or under a limit on address space, growth may move the memory
// away from those bytes. Portable code asks again after a call back into the guest.
func (c *Caller) UnsafeBytes() []byte { return c.vm().FirstMemory().Bytes() }

// State returns the value of type T that the caller was given [WithState], or
// the zero value.
func State[T any](c *Caller) (state T) {
	for _, value := range slices.Backward(c.vm().State()) {
		if found, ok := value.(T); ok {
			return found
		}
	}
	return state
}
