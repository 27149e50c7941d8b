package jit

import (
	"context"
	"fmt"

	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// Instance is a module with its own memories, tables and globals.
type Instance vm.Instance

func (i *Instance) vm() *vm.Instance { return (*vm.Instance)(i) }

// Close frees the instance. A call that is running in it stops with [ErrClosed],
// as soon as it is not inside a host function. Closing twice is harmless.
func (i *Instance) Close() error {
	i.vm().Close()
	return nil
}

// Module returns the module that the instance was made from.
func (i *Instance) Module() *Module { return (*Module)(i.vm().Module()) }

// Exports returns all exports, in the form that another module can import.
func (i *Instance) Exports() Namespace {
	exports := Namespace{}
	for _, e := range i.vm().Module().Wasm().Exports {
		switch x := i.vm().Extern(e.Kind, e.Index).(type) {
		case *vm.Func:
			exports[e.Name] = (*Func)(x)
		case *vm.Memory:
			exports[e.Name] = (*Memory)(x)
		case *vm.Table:
			exports[e.Name] = (*Table)(x)
		case *vm.Global:
			exports[e.Name] = (*Global)(x)
		case *vm.Tag:
			exports[e.Name] = (*Tag)(x)
		}
	}
	return exports
}

func exported[T vm.Extern](i *Instance, kind wasm.ExternKind, name string) (extern T, err error) {
	e, ok := i.vm().Module().Export(name)
	switch {
	case !ok:
		return extern, fmt.Errorf("%w: %s %q", ErrNoExport, kind, name)
	case e.Kind != kind:
		return extern, fmt.Errorf("%w: %q is a %s, not a %s", ErrNoExport, name, e.Kind, kind)
	}
	return i.vm().Extern(kind, e.Index).(T), nil
}

// Func returns an exported function. [Export1] and its siblings give faster calls.
func (i *Instance) Func(name string) (*Func, error) {
	f, err := exported[*vm.Func](i, wasm.ExternFunc, name)
	return (*Func)(f), err
}

// Memory returns an exported memory.
func (i *Instance) Memory(name string) (*Memory, error) {
	m, err := exported[*vm.Memory](i, wasm.ExternMemory, name)
	return (*Memory)(m), err
}

// Table returns an exported table.
func (i *Instance) Table(name string) (*Table, error) {
	t, err := exported[*vm.Table](i, wasm.ExternTable, name)
	return (*Table)(t), err
}

// Global returns an exported global.
func (i *Instance) Global(name string) (*Global, error) {
	g, err := exported[*vm.Global](i, wasm.ExternGlobal, name)
	return (*Global)(g), err
}

// Tag returns an exported tag.
func (i *Instance) Tag(name string) (*Tag, error) {
	t, err := exported[*vm.Tag](i, wasm.ExternTag, name)
	return (*Tag)(t), err
}

// Call looks up an exported function and calls it.
func (i *Instance) Call(ctx context.Context, name string, args ...Value) ([]Value, error) {
	f, err := i.Func(name)
	if err != nil {
		return nil, err
	}
	return f.Call(ctx, args...)
}

// Fuel returns the fuel that is left. A group of instances has one supply.
func (i *Instance) Fuel() (uint64, error) { return i.vm().Fuel() }

// SetFuel replaces the fuel that is left. Only code compiled [WithFuel] uses any.
func (i *Instance) SetFuel(fuel uint64) error { return i.vm().SetFuel(fuel) }

// Func is a function of an instance.
type Func vm.Func

func (f *Func) vm() *vm.Func      { return (*vm.Func)(f) }
func (f *Func) extern() vm.Extern { return present(f.vm()) }

// Type returns the function's signature. It must not be modified.
func (f *Func) Type() wasm.FuncType { return f.vm().ExternType().Func }

// Call calls the function, checking the arguments against its signature. The error
// is a *[Trap], *[Exception] or *[LimitError], wraps the context's error,
// [ErrClosed] or [ErrBusy], or is what a host function returned, such as an *[Exit].
// A panic in a host function passes through to the caller.
func (f *Func) Call(ctx context.Context, args ...Value) ([]Value, error) {
	results, err := f.vm().Call(ctx, convertValues[vm.Value](args))
	return convertValues[Value](results), publicError(err)
}
