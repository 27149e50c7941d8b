package vm

import (
	"cmp"
	"maps"
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// A search is paid for by the closings that precede it, so that a large group is not
// searched at each. Work is counted in references.
const (
	workPerClosing = 1 << 20
	workPerItem    = 8 // an object or an instance, besides its references
)

// searchFunds is the work that a store may spend on a search, and what it expects one to take.
type searchFunds struct{ saved, needed uint64 }

// search finds the instances of an idle group whose code can still run: the open ones,
// their providers, and those whose functions are in reach of these or of the host.
type search struct {
	byContext []*Instance
	reached   map[*Instance]bool
	pending   []*Instance
	objects   heap.Walk
	thrown    map[uint64]bool // the tags of the exceptions among the objects
	work      uint64
	limit     uint64 // on work, past which the search fails
}

// freeUnreachable frees the closed instances that a search does not reach, if one is paid for.
func (s *store) freeUnreachable(closings uint64) {
	funds := &s.searchFunds
	if funds.saved += closings * workPerClosing; funds.saved < funds.needed {
		return
	}
	r := newSearch(s, funds.saved)
	if !r.finish() {
		funds.needed = 2 * funds.saved
		return
	}
	*funds = searchFunds{needed: r.work}
	maps.DeleteFunc(s.thrownTags, func(identity uint64, _ *Tag) bool { return !r.thrown[identity] })
	for n, i := range slices.Backward(s.instances) {
		if r.reached[i] {
			continue
		}
		for _, tag := range i.tags {
			if r.thrown[tag.identity] {
				s.rememberTag(tag)
			}
		}
		for _, p := range i.linked.providers {
			if p.instance != nil {
				p.instance.handedOn = true
			}
		}
		s.dismiss(n)
	}
}

func newSearch(s *store, limit uint64) *search {
	r := &search{byContext: slices.Clone(s.instances), reached: map[*Instance]bool{}, thrown: map[uint64]bool{}, limit: limit}
	slices.SortFunc(r.byContext, func(a, b *Instance) int { return cmp.Compare(a.context, b.context) })
	for _, i := range s.instances {
		if !i.closing {
			r.reach(i)
		}
	}
	for _, t := range s.hostTables {
		r.followAll(t.typ.Elem, t.elements)
	}
	for _, g := range s.hostGlobals {
		r.follow(g.typ.Type, g.cell[0])
	}
	if s.heap != nil {
		r.objects.AddHandles(s.heap)
	}
	return r
}

// finish follows all that is pending, and reports false if that takes too much work.
func (r *search) finish() bool {
	for ; r.work <= r.limit; r.work += workPerItem {
		if last := len(r.pending) - 1; last >= 0 {
			i := r.pending[last]
			r.pending = r.pending[:last]
			r.followInstance(i)
			continue
		}
		object := r.objects.Next(r.follow)
		if object == 0 {
			return true
		}
		if kind, _ := heap.TypeOf(object); kind == abi.KindException {
			r.thrown[*native.At[uint64](object + uint64(abi.ExceptionTag))] = true
		}
	}
	return false
}

func (r *search) reach(i *Instance) {
	if i != nil && !r.reached[i] {
		r.reached[i] = true
		r.pending = append(r.pending, i)
	}
}

// followInstance leaves imported globals and tables to their providers.
func (r *search) followInstance(i *Instance) {
	w := i.module.wasm
	r.work += uint64(len(i.linked.providers) + len(w.Globals) + len(i.tables) + len(i.segments))
	for _, p := range i.linked.providers {
		r.reach(p.instance)
	}
	for n := w.ImportedGlobals; int(n) < len(w.Globals); n++ {
		if t := w.CanonicalGlobal(n).Type; t.IsRef() {
			r.follow(t, i.cell(n)[0])
		}
	}
	for _, t := range i.tables[w.ImportedTables:] {
		if t != nil {
			r.followAll(t.typ.Elem, t.elements)
		}
	}
	for index, segment := range i.segments {
		r.followAll(w.Canonical(w.Elements[index].Type), segment)
	}
}

func (r *search) followAll(t wasm.ValType, refs []uint64) {
	for _, ref := range refs {
		if r.follow(t, ref); r.work > r.limit {
			return
		}
	}
}

func (r *search) follow(t wasm.ValType, ref uint64) {
	switch r.work++; {
	case ref == 0:
	case heap.Collected(t):
		r.objects.Add(ref)
	default:
		// A FuncRef lies below the context that holds it, which for an import is not the one that it names.
		n, _ := slices.BinarySearchFunc(r.byContext, ref, func(i *Instance, ref uint64) int { return cmp.Compare(i.context, ref) })
		r.reach(r.byContext[n])
	}
}
