package wasm

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
)

// TypeID identifies a defined type throughout the process: two types are equivalent
// exactly when their IDs are equal. IDs depend on the order of loading, so they mean
// nothing to another process.
//
// An ID lasts while a [Module] that defines the type is reachable. It is never reused:
// afterwards it stands for an empty struct type that is equivalent to no other.
type TypeID uint64

// The low half of an ID is a slot in the registry, and the rest counts that slot's uses.
const (
	nextUse TypeID = 1 << 32
	idLimit TypeID = 1 << 52
)

type registeredType struct {
	def   DefType
	chain []TypeID
	group *typeGroup
}

// typeGroup is a recursion group. The registry's lock guards it.
type typeGroup struct {
	key    string
	ids    []TypeID
	users  int
	pinned bool
}

// registry interns recursion groups by their structure. Lookups by ID take no lock.
var registry struct {
	mu     sync.Mutex
	groups map[string]*typeGroup
	slots  atomic.Pointer[[]atomic.Pointer[registeredType]]
	unused []TypeID // one for each empty slot
}

func init() {
	registry.groups = map[string]*typeGroup{}
	registry.slots.Store(new(make([]atomic.Pointer[registeredType], 1)))
}

func (id TypeID) slot() *atomic.Pointer[registeredType] {
	return &(*registry.slots.Load())[uint32(id)]
}

func (id TypeID) entry() *registeredType {
	if entry := id.slot().Load(); entry != nil && entry.def.ID == id {
		return entry
	}
	return &registeredType{def: DefType{Kind: HeapStruct, Final: true, ID: id}, chain: []TypeID{id}}
}

// Expired reports whether every module that defined the type is gone.
func (id TypeID) Expired() bool { return id.entry().group == nil }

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
// host function has. Its value types must be canonical. The ID never expires.
func InternFuncType(f FuncType) TypeID {
	types := []DefType{{Kind: HeapFunc, FuncType: f, Final: true}}
	group := internGroup(types, 0)
	Pin(RefType(types[0].ID.Heap(), false))
	releaseGroups(&[]*typeGroup{group})
	return types[0].ID
}

// internGroup sets the IDs of the recursion group types[start:], and takes a use of it.
// The types before it have theirs, and each supertype comes before its subtypes.
func internGroup(types []DefType, start int) *typeGroup {
	resolve := func(member func(int) HeapType) func(HeapType) HeapType {
		return func(h HeapType) HeapType {
			switch index := int(h.Index()); {
			case !h.IsIndex():
				return h
			case index < start:
				return types[index].ID.Heap()
			default:
				return member(index - start)
			}
		}
	}
	members := types[start:]
	key := make([]byte, 0, 128)
	for i := range members {
		key = members[i].appendKey(key, resolve(func(n int) HeapType { return heapRecursiveTag + HeapType(n) }))
	}

	registry.mu.Lock()
	defer registry.mu.Unlock()
	group := registry.groups[string(key)]
	if group == nil {
		group = &typeGroup{key: string(key), ids: takeIDs(len(members))}
		for i, id := range group.ids {
			entry := &registeredType{group: group}
			entry.def = members[i].mapHeaps(resolve(func(n int) HeapType { return group.ids[n].Heap() }))
			if super := entry.def.Super; super != 0 {
				entry.chain = slices.Clip(super.ID().Chain())
			}
			entry.def.ID, entry.chain = id, append(entry.chain, id)
			id.slot().Store(entry)
		}
		registry.groups[group.key] = group
	}
	for i, id := range group.ids {
		members[i].ID = id
	}
	group.users++
	return group
}

func takeIDs(count int) []TypeID {
	if old := *registry.slots.Load(); len(registry.unused) < count {
		slots := make([]atomic.Pointer[registeredType], 2*len(old)+count)
		for i := range old {
			slots[i].Store(old[i].Load())
		}
		for i := len(slots) - 1; i >= len(old); i-- {
			registry.unused = append(registry.unused, TypeID(i))
		}
		registry.slots.Store(&slots)
	}
	rest := len(registry.unused) - count
	ids := slices.Clone(registry.unused[rest:])
	registry.unused = registry.unused[:rest]
	return ids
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
