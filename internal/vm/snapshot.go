package vm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Snapshot is the state of an instance that is alone in its group. All its function
// references point into one context and all its objects lie in one range, so a copy
// needs only two offsets.
type Snapshot struct {
	linked   *Linked
	resource *resource // uses the code and the images
	holdings *holdings

	context     abi.Address
	memories    []*memoryImage
	tables      [][]uint64
	globals     []cell // those that the module defines
	segments    map[uint32][]uint64
	droppedData []bool
	tags        []*Tag
	thrownTags  []*Tag
	departed    map[*wasm.Module]bool
	heap        *heap.Image
}

// memoryImage has no image if the memory is empty.
type memoryImage struct {
	pages    uint64
	image    *native.Image
	resource *resource
}

// Snapshot captures the instance.
func (i *Instance) Snapshot() (*Snapshot, error) {
	s, nested, err := i.provider().lock()
	if err != nil {
		return nil, err
	}
	defer s.unlock(nested)
	w := i.module.wasm
	if s.callee != nil {
		return nil, errors.New("cannot take a snapshot during a call")
	}
	if len(s.instances) > 1 || len(i.linked.providers) > 0 || w.ImportedMemories > 0 {
		return nil, errors.New("cannot take a snapshot of an instance that shares memories, tables, globals or functions")
	}
	snapshot := &Snapshot{linked: i.linked, context: i.context, tags: i.tags, droppedData: slices.Clone(i.droppedData)}
	if s.heap != nil {
		if snapshot.heap, err = s.heap.Capture(); err != nil {
			return nil, asLimit(err)
		}
	}
	for _, tag := range s.thrownTags {
		snapshot.thrownTags = append(snapshot.thrownTags, tag)
	}
	snapshot.departed = maps.Clone(s.departed)
	snapshot.tables = make([][]uint64, len(i.tables))
	for n, t := range i.tables {
		if t != nil {
			snapshot.tables[n] = slices.Clone(t.elements)
		}
	}
	for n := w.ImportedGlobals; int(n) < len(w.Globals); n++ {
		snapshot.globals = append(snapshot.globals, *i.cell(n))
	}
	snapshot.segments = cloneSegments(i.segments)
	if err := snapshot.captureMemories(i); err != nil {
		snapshot.Close()
		return nil, err
	}
	return snapshot, nil
}

func cloneSegments(segments map[uint32][]uint64) map[uint32][]uint64 {
	if len(segments) == 0 {
		return nil
	}
	clone := make(map[uint32][]uint64, len(segments))
	for index, segment := range segments {
		clone[index] = slices.Clone(segment)
	}
	return clone
}

func (p *Snapshot) captureMemories(i *Instance) error {
	i.module.resource.acquire()
	used := &holdings{resources: []*resource{i.module.resource}}
	p.resource = newResource(used.drop)
	p.holdings = hold(p, p.resource)
	for _, m := range i.memories {
		contents := m.Bytes()
		captured := &memoryImage{pages: uint64(len(contents)) >> m.typ.PageSizeLog2}
		if len(contents) > 0 {
			image, err := native.NewImage(contents)
			if err != nil {
				return fmt.Errorf("cannot copy a memory: %w", asLimit(err))
			}
			captured.image, captured.resource = image, newResource(image.Free)
			used.resources = append(used.resources, captured.resource)
		}
		p.memories = append(p.memories, captured)
	}
	return nil
}

// memory returns the image of a memory, or nil if there is no snapshot.
func (p *Snapshot) memory(index int) *memoryImage {
	if p == nil {
		return nil
	}
	return p.memories[index]
}

// Close frees the snapshot once no copy uses it.
func (p *Snapshot) Close() { p.holdings.close() }

// Instantiate makes a copy.
func (p *Snapshot) Instantiate(ctx context.Context, config Config) (*Instance, error) {
	if !p.resource.acquire() {
		return nil, config.Abandon(fmt.Errorf("the snapshot is %w", ErrClosed))
	}
	defer p.resource.release()
	return p.linked.instantiate(ctx, config, p)
}

func (p *Snapshot) restore(s *store, i *Instance) (err error) {
	w := i.module.wasm
	for _, segment := range p.segments {
		if err := i.budget.charge(8 * uint64(len(segment))); err != nil {
			return err
		}
	}
	funcShift, objectShift := i.context-p.context, uint64(0)
	if p.heap != nil {
		objectShift, err = s.objects().Restore(p.heap, funcShift, i.budget.heapLimit())
		if err = s.account(&i.budget, err); err != nil {
			return err
		}
	}
	relocate := func(words []uint64, t wasm.ValType) {
		if !t.IsRef() {
			return
		}
		shift := funcShift
		if heap.Collected(w.Canonical(t)) {
			shift = objectShift
		}
		for n, ref := range words {
			if heap.IsObject(ref) {
				words[n] += shift
			}
		}
	}
	for n, value := range p.globals {
		index := w.ImportedGlobals + uint32(n)
		*i.cell(index) = value
		relocate(i.cell(index)[:1], w.Globals[index].Type)
	}
	for n, t := range i.tables {
		if t != nil {
			copy(t.elements, p.tables[n])
			relocate(t.elements, w.Tables[n].Elem)
		}
	}
	i.segments, i.droppedData = cloneSegments(p.segments), slices.Clone(p.droppedData)
	for index, segment := range i.segments {
		relocate(segment, w.Elements[index].Type)
	}
	s.departed = maps.Clone(p.departed)
	for _, tag := range p.thrownTags {
		s.rememberTag(tag)
	}
	return nil
}
