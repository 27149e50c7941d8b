package wasm

import "slices"

// Canonical replaces a type index in t by its TypeID. Canonical types from any modules
// are equivalent exactly when they are ==, and [ValType.Matches] orders them.
func (m *Module) Canonical(t ValType) ValType {
	if heap := t.Heap(); heap.IsIndex() {
		return t.withHeap(m.Types[heap.Index()].ID.Heap())
	}
	return t
}

// Matches reports whether sub is a subtype of super, both being types of this module.
func (m *Module) Matches(sub, super ValType) bool {
	return sub == super || m.Canonical(sub).Matches(m.Canonical(super))
}

// Top returns the top of the hierarchy of the reference type t of this module: HeapAny,
// HeapFunc, HeapExtern or HeapExn.
func (m *Module) Top(t ValType) HeapType { return m.Canonical(t).Heap().Top() }

// Matches reports whether t is a subtype of super. Both must be canonical.
func (t ValType) Matches(super ValType) bool {
	if !t.IsRef() || !super.IsRef() {
		return t == super
	}
	return (super.Nullable() || !t.Nullable()) && t.Heap().Matches(super.Heap())
}

// Abstract returns the nearest abstract supertype of a canonical heap type.
func (h HeapType) Abstract() HeapType {
	if h.IsID() {
		return h.ID().Def().Kind
	}
	return h
}

// Top returns the greatest supertype of a canonical heap type.
func (h HeapType) Top() HeapType { return abstractHeaps[h.Abstract()].top }

// Bottom returns the least subtype of a canonical heap type, which holds only null.
func (h HeapType) Bottom() HeapType { return abstractHeaps[h.Abstract()].bottom }

// Matches reports whether h is a subtype of super. Both must be canonical.
func (h HeapType) Matches(super HeapType) bool {
	switch {
	case h == super || h == super.Bottom():
		return true
	case super.IsID():
		return h.IsID() && h.ID().Matches(super.ID())
	}
	for h = h.Abstract(); h != 0; h = abstractHeaps[h].parent {
		if h == super {
			return true
		}
	}
	return false
}

// Matches reports whether a table or memory with these limits satisfies an import.
func (l Limits) Matches(want Limits) bool {
	return l.Is64 == want.Is64 && l.Min >= want.Min && (!want.HasMax || l.HasMax && l.Max <= want.Max)
}

// Matches reports whether a table of type t satisfies an import. Both must be canonical.
func (t TableType) Matches(want TableType) bool {
	return t.Elem == want.Elem && t.Limits.Matches(want.Limits)
}

// Matches reports whether a memory of type t satisfies an import.
func (t MemoryType) Matches(want MemoryType) bool {
	return t.Shared == want.Shared && t.PageSizeLog2 == want.PageSizeLog2 && t.Limits.Matches(want.Limits)
}

// Matches reports whether a global of type t satisfies an import. Both must be canonical.
func (t GlobalType) Matches(want GlobalType) bool { return Field(t).matches(Field(want)) }

// CanonicalTable returns a table's type in canonical form.
func (m *Module) CanonicalTable(index uint32) TableType {
	t := &m.Tables[index]
	return TableType{t.Limits, m.Canonical(t.Elem)}
}

// CanonicalGlobal returns a global's type in canonical form.
func (m *Module) CanonicalGlobal(index uint32) GlobalType {
	g := &m.Globals[index]
	return GlobalType{m.Canonical(g.Type), g.Mutable}
}

// matches holds mutable fields invariant, since they are written as well as read.
func (f Field) matches(super Field) bool {
	return f == super || !f.Mutable && !super.Mutable && f.Type.Matches(super.Type)
}

// extends reports whether d has the structure of a subtype of super. Both are canonical.
func (d *DefType) extends(super *DefType) bool {
	return d.Kind == super.Kind && len(d.Fields) >= len(super.Fields) &&
		slices.EqualFunc(d.Fields[:len(super.Fields)], super.Fields, Field.matches) &&
		slices.EqualFunc(super.Params, d.Params, ValType.Matches) &&
		slices.EqualFunc(d.Results, super.Results, ValType.Matches)
}
