package wasm

import (
	"cmp"
	"slices"
	"sync"
)

// Custom sections never make a module invalid: a malformed one is ignored whole.

type lazyNames struct {
	once   sync.Once
	module string
	funcs  map[uint32]string
}

// Name returns the module's name from the name section, or "".
func (m *Module) Name() string {
	m.names.once.Do(m.readNames)
	return m.names.module
}

// FuncName returns a function's name from the name section, or "". The section is
// parsed on first use. Pass the name through [Printable] before showing it.
func (m *Module) FuncName(index uint32) string {
	m.names.once.Do(m.readNames)
	return m.names.funcs[index]
}

func (m *Module) readNames() {
	const moduleName, functionNames = 0, 1
	var module string
	funcs := map[uint32]string{}
	for r := NewReader(m.Custom("name")); r.remaining() > 0; {
		id, sub := r.byte(), r.sized()
		switch id {
		case moduleName:
			module = sub.name()
		case functionNames:
			for n := sub.count(MaxFuncs, "names"); n > 0 && sub.err == nil; n-- {
				index := sub.u32()
				funcs[index] = sub.name()
			}
		}
		if sub.err != nil {
			return
		}
	}
	m.names.module, m.names.funcs = module, funcs
}

// Hint reports whether the if or br_if at pos has a branch hint, and what it says.
func (f *Func) Hint(pos uint32) (likely, ok bool) {
	i, ok := slices.BinarySearchFunc(f.Hints, pos, func(h BranchHint, pos uint32) int { return cmp.Compare(h.Pos, pos) })
	return ok && f.Hints[i].Likely, ok
}

func (m *Module) readBranchHints() {
	section := m.Custom("metadata.code.branch_hint")
	if section == nil {
		return
	}
	r := NewReader(section)
	for range r.count(MaxFuncs, "hinted functions") {
		index := r.u32()
		if r.err != nil || index >= uint32(len(m.Funcs)) || !m.Funcs[index].readHints(&r) {
			for i := range m.Funcs {
				m.Funcs[i].Hints = nil
			}
			return
		}
	}
}

// readHints reads one function's hints, and reports whether they are well formed.
func (f *Func) readHints(r *Reader) bool {
	for range r.length() {
		offset, value := r.u32(), r.bytes()
		if len(value) != 1 || value[0] > 1 || offset >= uint32(len(f.Body)) {
			return false
		}
		hint := BranchHint{Pos: f.Offset + offset, Likely: value[0] == 1}
		op := plainOpcodes[f.Body[offset]]
		if op != If && op != BrIf || len(f.Hints) > 0 && hint.Pos <= f.Hints[len(f.Hints)-1].Pos {
			return false
		}
		f.Hints = append(f.Hints, hint)
	}
	return r.err == nil
}
