package vm

import (
	"fmt"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// operand is a value in the guest's representation. Those in store.operands are
// roots, which is how values survive the allocation of others. That stack is empty
// whenever guest or host code runs.
type operand struct {
	low, high       uint64
	wide, collected bool
}

func wordCount(t wasm.ValType) int {
	if t == wasm.V128 {
		return 2
	}
	return 1
}

// loadOperand reads a value of a canonical type.
func loadOperand(words []uint64, t wasm.ValType) operand {
	if t == wasm.V128 {
		return operand{low: words[0], high: words[1], wide: true}
	}
	return operand{low: words[0], collected: heap.Collected(t)}
}

func (s *store) dropOperands() { s.operands = s.operands[:0] }

func (s *store) storeOperands(words []uint64) {
	for _, o := range s.operands {
		words[0], words = o.low, words[1:]
		if o.wide {
			words[0], words = o.high, words[1:]
		}
	}
}

func (s *store) pushValues(values []Value, b *budget) error {
	for _, v := range values {
		o, err := s.lower(v, b)
		if err != nil {
			s.dropOperands()
			return err
		}
		s.operands = append(s.operands, o)
	}
	return nil
}

// storeValues writes values whose types have been checked.
func (s *store) storeValues(words []uint64, values []Value, b *budget) error {
	err := s.pushValues(values, b)
	s.storeOperands(words)
	s.dropOperands()
	return err
}

// withOperand checks a value against a type, and passes it to a function that runs
// with the store locked and does not allocate.
func (p provider) withOperand(v Value, t wasm.ValType, b *budget, use func(*store, operand) error) error {
	if !v.Matches(t) {
		return fmt.Errorf("the value is %s, want %s", v.kind, t)
	}
	s, nested, err := p.lock()
	if err != nil {
		return err
	}
	defer s.unlock(nested)
	o, err := s.lower(v, b)
	if err != nil {
		return err
	}
	return use(s, o)
}

// lower gives a value the guest's representation. It may collect.
func (s *store) lower(v Value, b *budget) (operand, error) {
	switch v.kind {
	case KindI31:
		return operand{low: i31(v.low)}, nil
	case KindHost:
		box, err := s.objects().Box(v.ref, b.heapLimit())
		return operand{low: box, collected: true}, s.account(b, err)
	case KindFunc:
		f := v.Func()
		if f.instance.store.root() != s || f.instance.freed {
			return operand{}, errForeignRef
		}
		s.exposed = true
		return operand{low: f.ref()}, nil
	case KindStruct, KindArray, KindException:
		address, ok := v.ref.(*object).handle.In(s.heap)
		if !ok {
			return operand{}, errForeignRef
		}
		return operand{low: address, collected: true}, nil
	}
	return operand{low: v.low, high: v.high, wide: v.kind == KindV128}, nil
}

func i31(bits uint64) uint64 { return uint64(uint32(bits)<<1 | 1) }

func (s *store) loadValues(words []uint64, types []wasm.ValType) []Value {
	values := make([]Value, len(types))
	for n, t := range types {
		values[n], words = s.loadValue(words, t), words[wordCount(t):]
	}
	return values
}

func loadNumber(words []uint64, t wasm.ValType) Value {
	o := loadOperand(words, t)
	if t == wasm.I32 || t == wasm.F32 {
		o.low = uint64(uint32(o.low))
	}
	return Scalar(numberKind(t), o.low, o.high)
}

var objectKinds = [...]Kind{abi.KindException: KindException, abi.KindStruct: KindStruct, abi.KindArray: KindArray}

// loadValue reads a value of a canonical type. It never collects.
func (s *store) loadValue(words []uint64, t wasm.ValType) Value {
	ref := words[0]
	switch {
	case !t.IsRef():
		return loadNumber(words, t)
	case ref == 0:
		return Value{}
	case !heap.Collected(t):
		f := native.At[abi.FuncRef](ref)
		return FuncValue(s.instanceAt(f.Context).function(f.Index))
	case !heap.IsObject(ref):
		return Scalar(KindI31, uint64(uint32(int32(ref)>>1)), 0)
	}
	kind, typeID := heap.TypeOf(ref)
	if kind == abi.KindHost {
		return HostValue(s.heap.Unbox(ref))
	}
	s.exposed = true
	return Value{kind: objectKinds[kind], ref: &object{s, s.heap.Hold(ref), typeID}}
}
