package frontend

import (
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// variable is what is known of a local at the current instruction.
type variable struct {
	// value is what the local holds, while epoch is the Translator's.
	value ssa.Value
	epoch uint32
	// store is the SetVar that gave it the value, if any, and slot its place in the block.
	store ssa.Value
	slot  uint32
	// The local is certainly set while the control at depth has this serial number.
	depth, serial uint32
	facts         operand
	cleared       bool // on entry
}

// newVariable adds a variable for a local or for a value that branches carry.
func (t *Translator) newVariable(typ wasm.ValType) uint32 {
	index := uint32(len(t.variables))
	t.f.Vars = append(t.f.Vars, t.m.typeOf(typ))
	t.variables = append(t.variables, variable{facts: t.m.factsOf(typ)})
	if t.f.Vars[index] == ssa.Ref {
		t.clearOnEntry(index) // for the collector
	}
	return index
}

func (t *Translator) clearOnEntry(index uint32) {
	if v := &t.variables[index]; !v.cleared {
		v.cleared, t.unset = true, append(t.unset, index)
	}
}

// isSet reports whether the local was set earlier in a construct that is still open.
func (t *Translator) isSet(v *variable) bool {
	return int(v.depth) < len(t.controls) && t.controls[v.depth].serial == v.serial
}

// forget drops what locals are known to hold.
func (t *Translator) forget() { t.epoch++ }

func (t *Translator) getLocal(local uint32) operand {
	index := t.firstLocal + local
	v := &t.variables[index]
	if v.epoch != t.epoch {
		if !t.isSet(v) {
			t.clearOnEntry(index)
		}
		v.value, v.epoch, v.store = t.getVar(index), t.epoch, 0
	}
	return operand(v.value) | v.facts
}

func (t *Translator) setLocal(local uint32, x ssa.Value) {
	index := t.firstLocal + local
	v := &t.variables[index]
	if v.store != 0 && int(v.slot) < len(t.open) && t.open[v.slot] == v.store {
		// Nothing has read the variable since that store.
		t.open[v.slot], t.withdrawn = 0, true
	} else if !t.isSet(v) {
		depth := len(t.controls) - 1
		v.depth, v.serial = uint32(depth), t.controls[depth].serial
	}
	v.value, v.epoch, v.slot = x, t.epoch, uint32(len(t.open))
	t.setVar(index, x)
	v.store = t.open[v.slot]
}

func (t *Translator) globalInstr(form) {
	index := t.in.Index
	global := &t.m.wasm.Globals[index]
	typ := t.m.typeOf(global.Type)
	switch {
	case t.in.Op == wasm.GlobalSet:
		t.store(t.globalCell(index), t.pop())
	case global.Mutable:
		t.pushTyped(t.load(typ, t.globalCell(index)), global.Type)
	default:
		t.pushTyped(t.immutableGlobal(index, typ), global.Type)
	}
}

func (t *Translator) globalCell(index uint32) address {
	imported, offset := t.m.wasm.ImportedGlobals, t.m.layout.Globals[index]
	class := ssa.NewClass(ssa.GlobalCell, aliasIndex(index, imported))
	if index < imported {
		return field(t.contextWord(offset), 0, class)
	}
	return field(ssa.TheContext, offset, class)
}

func (t *Translator) immutableGlobal(index uint32, typ ssa.Type) ssa.Value {
	reader, in := wasm.NewReader(t.m.wasm.Globals[index].Init), &t.other
	if reader.Next(in) && int(reader.Pos())+1 == len(t.m.wasm.Globals[index].Init) {
		switch in.Op {
		case wasm.I32Const, wasm.I64Const, wasm.F32Const, wasm.F64Const:
			return t.constant(typ, in.Value)
		case wasm.V128Const:
			return t.f.VConst(in.V128)
		case wasm.RefNull:
			return t.constant(typ, 0)
		case wasm.RefFunc:
			return t.funcRef(in.Index)
		}
	}
	offset := t.m.layout.Globals[index]
	if typ == ssa.Ref { // which changes when its object moves
		return t.load(typ, field(ssa.TheContext, offset, immutable))
	}
	return t.fixed(typ, ssa.TheContext, offset)
}
