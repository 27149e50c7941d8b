package wasm

import "runtime"

// typeLease keeps a module's recursion groups registered while it is reachable. A group
// mentions only groups of the same module, so none can outlive one that it needs.
type typeLease struct{ groups *[]*typeGroup }

// keep takes over a use of a group.
func (m *Module) keep(group *typeGroup) {
	if m.lease == nil {
		m.lease = &typeLease{new([]*typeGroup)}
		runtime.AddCleanup(m.lease, releaseGroups, m.lease.groups)
	}
	*m.lease.groups = append(*m.lease.groups, group)
}

func releaseGroups(groups *[]*typeGroup) {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	for _, group := range *groups {
		if group.users--; group.users > 0 || group.pinned {
			continue
		}
		delete(registry.groups, group.key)
		for _, id := range group.ids {
			if id.slot().Store(nil); id+nextUse < idLimit {
				registry.unused = append(registry.unused, id+nextUse)
			}
		}
	}
}

// Pin keeps the IDs that a canonical type depends on from ever expiring. It is for
// types that something other than a module has.
func Pin(t ValType) {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	for pending := []HeapType{t.Heap()}; len(pending) > 0; {
		heap := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !heap.IsID() {
			continue
		}
		group := heap.ID().entry().group
		if group == nil || group.pinned {
			continue
		}
		group.pinned = true
		for _, id := range group.ids {
			pending = append(pending, id.Def().Super)
			for mentioned := range id.Def().valTypes {
				pending = append(pending, mentioned.Heap())
			}
		}
	}
}
