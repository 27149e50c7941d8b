package vm

import (
	"context"
	"errors"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/wasm"
)

var ErrClosed, ErrBusy, ErrOutOfBounds = errors.New("closed"), errors.New("busy"), errors.New("bounds")
var errPending = errors.New("the runtime is being written")

type (
	Module   struct{}
	Linked   struct{}
	Instance struct{}
	Func     struct{}
	HostFunc struct{}
	Memory   struct{}
	Table    struct{}
	Global   struct{}
	Tag      struct{}
	Snapshot struct{}
	Value    struct {
		kind      Kind
		low, high uint64
	}
	Kind     uint8
	Words    = [abi.MaxValueWords]uint64
	HostCall func(*Instance, *Words) error
	Limits   struct{ Memory, Heap, TableElements, Stack, Fuel uint64 }
	Config   struct {
		Limits   Limits
		State    []any
		Cleanups []func()
	}
	Extern     interface{ ExternType() ExternType }
	ExternType struct {
		Kind   wasm.ExternKind
		Func   wasm.FuncType
		Table  wasm.TableType
		Memory wasm.MemoryType
		Global wasm.GlobalType
	}
	Trap struct {
		Kind   abi.Trap
		Frames []engine.SourceFrame
	}
	Exception struct {
		Tag    *Tag
		Values []Value
	}
	LimitError struct {
		Resource string
		Limit    uint64
	}
)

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

func Scalar(k Kind, l, h uint64) Value                        { return Value{k, l, h} }
func (v Value) Kind() Kind                                    { return v.kind }
func (v Value) Bits() (l, h uint64)                           { return v.low, v.high }
func Compile([]byte, engine.Options) (m *Module, err error)   { err = errPending; return }
func NewMemory(wasm.MemoryType) (m *Memory, err error)        { err = errPending; return }
func NewTable(wasm.TableType, Value) (m *Table, err error)    { err = errPending; return }
func NewGlobal(wasm.GlobalType, Value) (m *Global, err error) { err = errPending; return }
func NewTag([]wasm.ValType) (t *Tag)                          { return }
func NewHostFunc(wasm.FuncType, HostCall) (h *HostFunc)       { return }
func NewDynamicHostFunc(wasm.FuncType, func(*Instance, []Value) ([]Value, error)) (h *HostFunc) {
	return
}
func HostValue(any) (v Value)                                 { return }
func FuncValue(*Func) (v Value)                               { return }
func (*Module) Close()                                        { return }
func (*Module) Wasm() (m *wasm.Module)                        { return }
func (*Module) TypeOf(wasm.ExternKind, uint32) (t ExternType) { return }
func (*Module) Accepts(int, Extern) (b bool)                  { return }
func (*Module) Link([]Extern) (l *Linked)                     { return }
func (*Module) Export(string) (e wasm.Export, b bool)         { return }
func (*Linked) Instantiate(context.Context, Config) (i *Instance, err error) {
	err = errPending
	return
}
func (*Snapshot) Instantiate(context.Context, Config) (i *Instance, err error) {
	err = errPending
	return
}
func (*Snapshot) Close()                                           { return }
func (*Instance) Close()                                           { return }
func (*Instance) Module() (m *Module)                              { return }
func (*Instance) Extern(wasm.ExternKind, uint32) (e Extern)        { return }
func (*Instance) Fuel() (f uint64, err error)                      { err = errPending; return }
func (*Instance) SetFuel(uint64) (err error)                       { err = errPending; return }
func (*Instance) Context() (c context.Context)                     { return }
func (*Instance) FirstMemory() (m *Memory)                         { return }
func (*Instance) State() (s []any)                                 { return }
func (*Instance) Snapshot() (s *Snapshot, err error)               { err = errPending; return }
func (*Func) Call(context.Context, []Value) (r []Value, err error) { err = errPending; return }
func (*Func) CallWords(_ context.Context, a, b, c, d, e, f uint64) (r uint64, err error) {
	err = errPending
	return
}
func (*Memory) Close()                                          { return }
func (*Memory) Size() (s uint64)                                { return }
func (*Memory) Bytes() (s []byte)                               { return }
func (*Memory) Grow(uint64) (s uint64, err error)               { err = errPending; return }
func (*Memory) Access(uint64, uint64, func([]byte)) (err error) { err = errPending; return }
func (*Table) Get(uint64) (v Value, err error)                  { err = errPending; return }
func (*Table) Set(uint64, Value) (err error)                    { err = errPending; return }
func (*Table) Grow(uint64, Value) (s uint64, err error)         { err = errPending; return }
func (*Global) Get() (v Value, err error)                       { err = errPending; return }
func (*Global) Set(Value) (err error)                           { err = errPending; return }
func (Value) Host() (a any)                                     { return }
func (Value) Func() (f *Func)                                   { return }
func (Value) Matches(wasm.ValType) (b bool)                     { return }
func (Value) String() (s string)                                { return }
func (Kind) String() (s string)                                 { return }
func (ExternType) String() (s string)                           { return }
func (*Trap) Error() (s string)                                 { return }
func (*Exception) Error() (s string)                            { return }
func (*LimitError) Error() (s string)                           { return }
func (*Func) ExternType() (t ExternType)                        { return }
func (*HostFunc) ExternType() (t ExternType)                    { return }
func (*Memory) ExternType() (t ExternType)                      { return }
func (*Table) ExternType() (t ExternType)                       { return }
func (*Global) ExternType() (t ExternType)                      { return }
func (*Tag) ExternType() (t ExternType)                         { return }
