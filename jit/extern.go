package jit

import (
	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// Table is a table of references.
type Table vm.Table

func (t *Table) vm() *vm.Table     { return (*vm.Table)(t) }
func (t *Table) extern() vm.Extern { return present(t.vm()) }

// NewTable makes a table for modules to import, filled with init.
func NewTable(t wasm.TableType, init Value) (*Table, error) {
	table, err := vm.NewTable(t, vm.Value(init))
	return (*Table)(table), publicError(err)
}

// Type returns the table's type, with its present length as the minimum.
func (t *Table) Type() wasm.TableType { return t.vm().ExternType().Table }

// Len returns the number of elements.
func (t *Table) Len() uint64 { return t.Type().Min }

// Get returns an element.
func (t *Table) Get(index uint64) (Value, error) {
	v, err := t.vm().Get(index)
	return Value(v), err
}

// Set replaces an element.
func (t *Table) Set(index uint64, v Value) error {
	return publicError(t.vm().Set(index, vm.Value(v)))
}

// Grow appends count copies of init, and returns the old length.
func (t *Table) Grow(count uint64, init Value) (uint64, error) {
	old, err := t.vm().Grow(count, vm.Value(init))
	return old, publicError(err)
}

// Global is a global variable.
type Global vm.Global

func (g *Global) vm() *vm.Global    { return (*vm.Global)(g) }
func (g *Global) extern() vm.Extern { return present(g.vm()) }

// NewGlobal makes a global for modules to import.
func NewGlobal(t wasm.GlobalType, v Value) (*Global, error) {
	g, err := vm.NewGlobal(t, vm.Value(v))
	return (*Global)(g), publicError(err)
}

// Type returns the global's type.
func (g *Global) Type() wasm.GlobalType { return g.vm().ExternType().Global }

// Get returns the global's value.
func (g *Global) Get() (Value, error) {
	v, err := g.vm().Get()
	return Value(v), err
}

// Set changes a mutable global.
func (g *Global) Set(v Value) error { return publicError(g.vm().Set(vm.Value(v))) }

// Tag tells one kind of exception from the others. Compare tags with ==.
type Tag vm.Tag

func (t *Tag) vm() *vm.Tag       { return (*vm.Tag)(t) }
func (t *Tag) extern() vm.Extern { return present(t.vm()) }

// NewTag makes a tag whose exceptions carry values of these types.
func NewTag(payload ...wasm.ValType) *Tag { return (*Tag)(vm.NewTag(payload)) }

// Payload returns the types of the values that the tag's exceptions carry. They must
// not be modified.
func (t *Tag) Payload() []wasm.ValType { return t.vm().ExternType().Func.Params }
