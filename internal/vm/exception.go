package vm

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Tag is an exception tag.
type Tag struct {
	identity uint64
	typeID   wasm.TypeID
	definer  *wasm.Module  // keeps typeID from expiring; nil for the host's tags
	object   atomic.Uint32 // the abi.TypeID of its exceptions, from the first throw on
}

var lastTag atomic.Uint64

func newTag(typeID wasm.TypeID, definer *wasm.Module) *Tag {
	return &Tag{identity: lastTag.Add(1), typeID: typeID, definer: definer}
}

// NewTag makes a tag for the host.
func NewTag(payload []wasm.ValType) *Tag {
	return newTag(wasm.InternFuncType(wasm.FuncType{Params: payload}), nil)
}

// ExternType implements Extern.
func (t *Tag) ExternType() ExternType {
	return ExternType{Kind: wasm.ExternTag, Func: t.typeID.Def().FuncType}
}

func (t *Tag) provider() provider { return provider{} }

func (t *Tag) objectType() (abi.TypeID, error) {
	if id := t.object.Load(); id != 0 {
		return abi.TypeID(id), nil
	}
	id, err := heap.InternException(t.typeID)
	t.object.Store(uint32(id))
	return id, err
}

func (s *store) throw(i *Instance, w *Words) error {
	tag, words := i.tags[w[len(w)-1]], w[:]
	for _, t := range tag.typeID.Def().Params {
		s.operands = append(s.operands, loadOperand(words, t))
		words = words[wordCount(t):]
	}
	return s.throwOperands(i, tag)
}

func (s *store) throwFromHost(i *Instance, e *Exception) error {
	if e.Tag == nil {
		return errors.New("a host function threw an exception without a tag")
	}
	if err := checkValues("value", e.Values, e.Tag.typeID.Def().Params); err != nil {
		return fmt.Errorf("a host function threw a faulty exception: %w", err)
	}
	if err := s.pushValues(e.Values, &i.budget); err != nil {
		return err
	}
	s.rememberTag(e.Tag)
	return s.throwOperands(i, e.Tag)
}

// throwOperands throws an exception that carries all the operands.
func (s *store) throwOperands(i *Instance, tag *Tag) error {
	defer s.dropOperands()
	id, err := tag.objectType()
	if err != nil {
		return err
	}
	exception, err := s.newObject(id, heap.Size(id), 0, &i.budget)
	if err != nil {
		return err
	}
	*native.At[uint64](exception + uint64(abi.ExceptionTag)) = tag.identity
	s.storeOperands(exceptionValues(exception))
	return s.unwind(exception)
}

func exceptionValues(exception abi.Address) []uint64 {
	size := heap.Size(native.At[abi.Object](exception).Type)
	return native.Slice[uint64](exception+uint64(abi.ExceptionValues), (size-uint64(abi.ExceptionValues))/8)
}

func (s *store) rethrow(_ *Instance, w *Words) error { return s.unwind(w[0]) }

// unwind makes the thread resume at the nearest handler. If Go is nearer, it returns
// the exception as an error.
func (s *store) unwind(exception abi.Address) error {
	t := s.thread
	if s.unwinder == nil {
		s.unwinder = new(engine.Unwinder)
	}
	if landing, slot := s.unwinder.Handler(t); landing != 0 {
		t.SP = slot
		*native.At[abi.Address](slot), t.Values[0] = landing, exception
		return nil
	}
	_, typeID := heap.TypeOf(exception)
	tag := s.findTag(*native.At[uint64](exception + uint64(abi.ExceptionTag)))
	return &Exception{tag, s.loadValues(exceptionValues(exception), typeID.Def().Params)}
}

// rememberTag lets findTag find a tag that no instance of the group need have.
func (s *store) rememberTag(tag *Tag) {
	if s.thrownTags == nil {
		s.thrownTags = map[uint64]*Tag{}
	}
	s.thrownTags[tag.identity] = tag
}

func (s *store) findTag(identity uint64) *Tag {
	for _, i := range s.instances {
		if n := slices.IndexFunc(i.tags, func(t *Tag) bool { return t.identity == identity }); n >= 0 {
			return i.tags[n]
		}
	}
	return s.thrownTags[identity]
}
