package wasm

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
)

// TypeID identifies a defined type throughout the process: two types are equivalent
// exactly when their IDs are equal. IDs are dense, start at 1 and are never reused.
// They depend on the order of loading, so they mean nothing to another process.
type TypeID uint32

type registeredType struct {
	def   DefType
	chain []TypeID
}

// registry interns recursion groups by their structure. Lookups by ID take no lock.
var registry struct {
	mu     sync.Mutex
	groups map[string]TypeID                 // the first ID of each group
	types  atomic.Pointer[[]*registeredType] // by ID; only ever appended to
}

func init() {
	registry.groups = map[string]TypeID{}
	registry.types.Store(&[]*registeredType{nil})
}

func (id TypeID) entry() *registeredType { return (*registry.types.Load())[id] }

// Def returns the type in canonical form. It must not be modified.
func (id TypeID) Def() *DefType { return &id.entry().def }

// Chain returns the type's supertypes from the root down, and then the type itself, so
// that a supertype s is at index s.Depth(). It must not be modified.
func (id TypeID) Chain() []TypeID { return id.entry().chain }

// Depth returns the number of the type's supertypes.
func (id TypeID) Depth() int { return len(id.Chain()) - 1 }

// Heap returns the canonical heap type that names the type.
func (id TypeID) Heap() HeapType { return heapIDTag | HeapType(id) }

// Matches reports whether id is super or one of its subtypes, in constant time.
func (id TypeID) Matches(super TypeID) bool {
	chain, depth := id.Chain(), super.Depth()
	return depth < len(chain) && chain[depth] == super
}

// InternFuncType returns the ID of a final function type without a supertype, as a
// host function has. Its value types must be canonical.
func InternFuncType(f FuncType) TypeID {
	group := []DefType{{Kind: HeapFunc, FuncType: f, Final: true}}
	internGroup(group, 0)
	return group[0].ID
}

// internGroup sets the IDs of the recursion group types[start:]. The types before it
// have theirs, and each supertype comes before its subtypes.
func internGroup(types []DefType, start int) {
	resolve := func(first HeapType) func(HeapType) HeapType {
		return func(h HeapType) HeapType {
			switch index := int(h.Index()); {
			case !h.IsIndex():
				return h
			case index < start:
				return types[index].ID.Heap()
			default:
				return first + HeapType(index-start)
			}
		}
	}
	group := types[start:]
	key := make([]byte, 0, 128)
	for i := range group {
		key = group[i].appendKey(key, resolve(heapRecursiveTag))
	}

	registry.mu.Lock()
	defer registry.mu.Unlock()
	first, known := registry.groups[string(key)]
	if !known {
		all := *registry.types.Load()
		first = TypeID(len(all))
		for i := range group {
			entry := &registeredType{def: group[i].mapHeaps(resolve(first.Heap()))}
			entry.def.ID = first + TypeID(i)
			if super := entry.def.Super; super != 0 {
				entry.chain = slices.Clip(all[super.ID()].chain)
			}
			entry.chain = append(entry.chain, entry.def.ID)
			all = append(all, entry)
		}
		registry.types.Store(&all)
		registry.groups[string(key)] = first
	}
	for i := range group {
		group[i].ID = first + TypeID(i)
	}
}

// appendKey appends an encoding of d that no different type shares or starts with.
func (d *DefType) appendKey(key []byte, resolve func(HeapType) HeapType) []byte {
	number := func(n uint64, flag bool) {
		if n <<= 1; flag {
			n |= 1
		}
		key = binary.AppendUvarint(key, n)
	}
	number(uint64(d.Kind), d.Final)
	number(uint64(resolve(d.Super)), false)
	for _, list := range [...][]ValType{d.Params, d.Results} {
		number(uint64(len(list)), false)
		for _, t := range list {
			number(uint64(t.withHeap(resolve(t.Heap()))), false)
		}
	}
	number(uint64(len(d.Fields)), false)
	for _, f := range d.Fields {
		number(uint64(f.Type.withHeap(resolve(f.Type.Heap()))), f.Mutable)
	}
	return key
}

// mapHeaps returns a deep copy of d with every heap type replaced.
func (d *DefType) mapHeaps(resolve func(HeapType) HeapType) DefType {
	out := DefType{Kind: d.Kind, Final: d.Final, Super: resolve(d.Super), Fields: slices.Clone(d.Fields)}
	out.Params, out.Results = slices.Clone(d.Params), slices.Clone(d.Results)
	for t := range out.valTypes {
		*t = t.withHeap(resolve(t.Heap()))
	}
	return out
}

// valTypes yields every value type that d mentions.
func (d *DefType) valTypes(yield func(*ValType) bool) {
	for _, list := range [...][]ValType{d.Params, d.Results} {
		for i := range list {
			if !yield(&list[i]) {
				return
			}
		}
	}
	for i := range d.Fields {
		if !yield(&d.Fields[i].Type) {
			return
		}
	}
}

func (t ValType) withHeap(h HeapType) ValType { return ValType(h)<<8 | t&codeMask }
