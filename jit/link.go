package jit

import (
	"context"
	"fmt"
	"slices"

	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// Extern can satisfy an import. It is a *[HostFunc], *[Func], *[Memory], *[Table],
// *[Global] or *[Tag].
type Extern interface {
	extern() vm.Extern
}

// Namespace holds what is offered under one module name.
type Namespace map[string]Extern

// Imports maps module names to what they offer.
type Imports map[string]Namespace

// Linked is a module whose imports are resolved and checked.
type Linked vm.Linked

// Link resolves the module's imports; it does not keep the maps. If any import is
// missing or has the wrong type, the error is a *[LinkError] that lists them all.
func (m *Module) Link(imports Imports) (*Linked, error) {
	wanted := m.vm().Wasm().Imports
	externs := make([]vm.Extern, len(wanted))
	var problems []ImportProblem
	for i, in := range wanted {
		offered := imports[in.Module][in.Name]
		if offered != nil {
			externs[i] = offered.extern()
		}
		if m.vm().Accepts(i, externs[i]) {
			continue
		}
		problem := ImportProblem{Import: Import{in.Module, in.Name, ExternType(m.vm().TypeOf(in.Kind, in.Index))}}
		if externs[i] != nil {
			found := ExternType(externs[i].ExternType())
			problem.Found = &found
		}
		problems = append(slices.Grow(problems, len(wanted)-i), problem)
	}
	if problems != nil {
		return nil, &LinkError{problems}
	}
	return (*Linked)(m.vm().Link(externs)), nil
}

// Instantiate links the module and makes one instance of it.
func (m *Module) Instantiate(ctx context.Context, imports Imports, options ...Option) (*Instance, error) {
	linked, err := m.Link(imports)
	if err != nil {
		return nil, configure(options).Abandon(err)
	}
	return linked.Instantiate(ctx, options...)
}

// Instantiate makes an instance. It runs the module's start function and then its
// export _initialize, if it has them. It does not run _start.
func (l *Linked) Instantiate(ctx context.Context, options ...Option) (*Instance, error) {
	instance, err := (*vm.Linked)(l).Instantiate(ctx, configure(options))
	return (*Instance)(instance), publicError(err)
}

// ImportProblem is an import that could not be satisfied.
type ImportProblem struct {
	Import
	Found *ExternType // nil if nothing has the name
}

func (p ImportProblem) String() string {
	name := wasm.Printable(p.Module + "." + p.Name)
	if p.Found == nil {
		return fmt.Sprintf("unknown import: %s is not defined: want %s", name, p.Type)
	}
	return fmt.Sprintf("incompatible import type for %s: want %s, found %s", name, p.Type, p.Found)
}

// present keeps a nil pointer from passing for an extern.
func present[T any, P interface {
	*T
	vm.Extern
}](p P) vm.Extern {
	if p == nil {
		return nil
	}
	return p
}
