package vm

import (
	"errors"

	"github.com/wrun-project/wrun/wasm"
)

// cell holds a global's value.
type cell = [2]uint64

// Global is a global variable. Its cell is in its instance's context or, if the host
// made it, on Go's heap.
type Global struct {
	typ  wasm.GlobalType
	home provider
	cell *cell
}

// NewGlobal makes a global for the host.
func NewGlobal(t wasm.GlobalType, v Value) (*Global, error) {
	wasm.Pin(t.Type)
	g := &Global{typ: t, home: provider{store: v.homeStore()}, cell: new(cell)}
	err := g.home.withOperand(v, t.Type, defaultBudget(), func(s *store, o operand) error {
		*g.cell = cell{o.low, o.high}
		if t.Type.IsRef() {
			s.hostGlobals = append(s.hostGlobals, g)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

// ExternType implements Extern.
func (g *Global) ExternType() ExternType { return ExternType{Kind: wasm.ExternGlobal, Global: g.typ} }

// constant reports whether the global is a fixed number, which ties nothing together.
func (g *Global) constant() bool { return !g.typ.Mutable && !g.typ.Type.IsRef() }

func (g *Global) provider() provider {
	if g.constant() {
		return provider{}
	}
	return g.home
}

// read copies the cell of a global that is constant, or whose store is locked.
func (g *Global) read() (cell, error) {
	if i := g.home.instance; i != nil {
		if !i.contextResource.acquire() {
			return cell{}, ErrClosed
		}
		defer i.contextResource.release()
	}
	return *g.cell, nil
}

// Get returns the value.
func (g *Global) Get() (Value, error) {
	if g.constant() {
		words, err := g.read()
		return loadNumber(words[:], g.typ.Type), err
	}
	s, nested, err := g.home.lock()
	if err != nil {
		return Value{}, err
	}
	defer s.unlock(nested)
	return s.loadValue(g.cell[:], g.typ.Type), nil
}

// Set changes the value.
func (g *Global) Set(v Value) error {
	if !g.typ.Mutable {
		return errors.New("the global is immutable")
	}
	b := defaultBudget()
	if g.home.instance != nil {
		b = &g.home.instance.budget
	}
	return g.home.withOperand(v, g.typ.Type, b, func(_ *store, o operand) error {
		*g.cell = cell{o.low, o.high}
		return nil
	})
}
