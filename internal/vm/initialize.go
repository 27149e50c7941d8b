package vm

import (
	"context"
	"fmt"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/wasm"
)

// initialize evaluates a new instance's globals, tables and segments, in the order
// that the specification gives. What precedes a trap stays done.
func (s *store) initialize(ctx context.Context, i *Instance, only bool) error {
	w := i.module.wasm
	for n := w.ImportedGlobals; int(n) < len(w.Globals); n++ {
		value, err := s.evaluate(ctx, i, w.Globals[n].Init)
		if err != nil {
			return err
		}
		*i.cell(n) = cell{value.low, value.high}
	}
	for n := range w.Tables {
		if init := w.Tables[n].Init; init != nil {
			value, err := s.evaluate(ctx, i, init)
			if err == nil {
				err = fill(until(ctx), i.tables[n].elements, value.low)
			}
			if err != nil {
				return err
			}
		}
	}
	if err := s.keepElements(ctx, i); err != nil {
		return err
	}
	if err := s.applyElements(ctx, i); err != nil {
		return err
	}
	return s.applyData(ctx, i, only)
}

func (s *store) keepElements(ctx context.Context, i *Instance) error {
	for n := range i.module.wasm.Elements {
		e := &i.module.wasm.Elements[n]
		if e.Mode != wasm.Passive {
			continue
		}
		if err := i.budget.charge(8 * uint64(e.Len())); err != nil {
			return err
		}
		if i.segments == nil {
			i.segments = map[uint32][]uint64{}
		}
		i.segments[uint32(n)] = make([]uint64, e.Len())
		if err := s.evaluateItems(ctx, i, e, i.segments[uint32(n)]); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) applyElements(ctx context.Context, i *Instance) error {
	for n := range i.module.wasm.Elements {
		e := &i.module.wasm.Elements[n]
		if e.Mode != wasm.Active || i.tables[e.Table] == nil {
			continue
		}
		offset, err := s.evaluate(ctx, i, e.Offset)
		if err != nil {
			return err
		}
		elements := i.tables[e.Table].elements
		if !inBounds(offset.low, uint64(e.Len()), uint64(len(elements))) {
			return &Trap{Kind: abi.TrapTableBounds}
		}
		if err := s.evaluateItems(ctx, i, e, elements[offset.low:]); err != nil {
			return err
		}
	}
	return nil
}

// evaluateItems writes a segment's items to words that are roots.
func (s *store) evaluateItems(ctx context.Context, i *Instance, e *wasm.Element, words []uint64) error {
	for n, f := range e.Funcs {
		words[n] = i.funcRef(f)
	}
	for n, expr := range e.Exprs {
		item, err := s.evaluate(ctx, i, expr)
		if err != nil {
			return err
		}
		words[n] = item.low
	}
	return nil
}

// start runs the start function, and then a reactor's initializer.
func (i *Instance) start(ctx context.Context) error {
	w := i.module.wasm
	if w.HasStart {
		if _, err := i.function(w.Start).Call(ctx, nil); err != nil {
			return err
		}
	}
	if e, ok := i.module.Export("_initialize"); ok && e.Kind == wasm.ExternFunc {
		f := i.function(e.Index)
		if t := f.typeID.Def().FuncType; len(t.Params) > 0 {
			return fmt.Errorf("export %q is %s, but must have no parameters", e.Name, t)
		}
		_, err := f.Call(ctx, nil)
		return err
	}
	return nil
}
