package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

func (t *Translator) referenceInstr(form) {
	switch in := &t.in; in.Op {
	case wasm.RefNull:
		t.push(t.constant(t.m.typeOf(in.Type), 0))
	case wasm.RefIsNull:
		t.push(t.isZero(t.pop()))
	case wasm.RefFunc:
		t.stack = append(t.stack, operand(t.funcRef(in.Index))|notNull)
	case wasm.RefAsNonNull:
		ref := t.popOperand()
		t.checkNonNull(ref, abi.TrapNullReference)
		t.stack = append(t.stack, ref|notNull)
	case wasm.RefTest, wasm.RefTestNull:
		t.push(t.test(t.popOperand(), in.Type))
	case wasm.RefCast, wasm.RefCastNull:
		t.checkType(t.top(1)[0], in.Type, 0)
		t.top(1)[0] |= t.m.factsOf(in.Type)
	case wasm.RefI31:
		t.stack = append(t.stack, operand(t.i31(t.pop()))|notNull)
	case wasm.I31GetS:
		t.push(t.binaryConst(ssa.ShrS, t.lowBits(t.popNonNull(abi.TrapNullI31)), 1))
	case wasm.I31GetU:
		t.push(t.binaryConst(ssa.ShrU, t.lowBits(t.popNonNull(abi.TrapNullI31)), 1))
	}
}

func (t *Translator) funcRef(index uint32) ssa.Value {
	return t.binaryConst(ssa.Add, ssa.TheContext, uint64(t.m.layout.Funcs[index]))
}

func (t *Translator) i31(x ssa.Value) ssa.Value {
	if bits, ok := t.known(x); ok {
		return t.constant(ssa.Ref, uint64(uint32(bits)<<1|1))
	}
	return t.unary(ssa.Bitcast, ssa.Ref, t.widen(t.binaryConst(ssa.Or, t.binaryConst(ssa.Shl, x, 1), 1)))
}

func (t *Translator) lowBits(ref ssa.Value) ssa.Value {
	return t.narrow(t.unary(ssa.Bitcast, ssa.I64, ref), ssa.I32)
}

func (t *Translator) isI31(ref ssa.Value) ssa.Value { return t.binaryConst(ssa.And, t.lowBits(ref), 1) }

func (t *Translator) checkNonNull(ref operand, trap abi.Trap) ssa.Value {
	if ref&notNull == 0 {
		t.trapIf(t.isZero(ref.value()), trap)
	}
	return ref.value()
}

func (t *Translator) popNonNull(trap abi.Trap) ssa.Value { return t.checkNonNull(t.popOperand(), trap) }

func (t *Translator) brOnReference() {
	in := &t.in
	c, ref := t.labeled(in.Index), t.top(1)[0]
	switch in.Op {
	case wasm.BrOnNull:
		t.drop(1)
		t.brIf(c, t.isZero(ref.value()))
		t.stack = append(t.stack, ref|notNull)
	case wasm.BrOnNonNull:
		t.brIf(c, t.compareConst(ssa.Ne, ref.value(), 0))
		t.drop(1)
	case wasm.BrOnCast:
		no := t.f.NewBlock()
		t.checkType(ref|t.m.factsOf(in.Type), in.Type2, no)
		t.jump(t.carry(c))
		t.start(no)
	case wasm.BrOnCastFail:
		t.checkType(ref|t.m.factsOf(in.Type), in.Type2, t.carry(c))
		t.top(1)[0] |= t.m.factsOf(in.Type2)
	}
}

// test returns 1 if a reference has a type, and else 0.
func (t *Translator) test(ref operand, want wasm.ValType) ssa.Value {
	answer, done := t.newVariable(wasm.I32), t.f.NewBlock()
	t.setVar(answer, t.i32(0))
	t.checkType(ref, want, done)
	t.setVar(answer, t.i32(1))
	t.merge(done)
	return t.getVar(answer)
}

// reject leaves for a block if a condition holds. With no block, the cast traps.
func (t *Translator) reject(condition ssa.Value, no ssa.BlockID) {
	if no == 0 {
		t.trapIf(condition, abi.TrapCast)
	} else {
		t.jumpIf(condition, no)
	}
}

// checkType goes on if a reference has a type, and else rejects it. Both ways get an edge.
func (t *Translator) checkType(ref operand, want wasm.ValType, no ssa.BlockID) {
	x := ref.value()
	switch heap := want.Heap(); heap {
	case wasm.HeapAny, wasm.HeapFunc, wasm.HeapExtern, wasm.HeapExn:
		if want.Nullable() {
			t.reject(t.i32(0), no)
		} else {
			t.reject(t.isZero(x), no)
		}
	case wasm.HeapNone, wasm.HeapNoFunc, wasm.HeapNoExtern, wasm.HeapNoExn:
		if want.Nullable() {
			t.reject(t.compareConst(ssa.Ne, x, 0), no)
		} else {
			t.reject(t.i32(1), no)
		}
	case wasm.HeapI31:
		matches := t.isI31(x)
		if want.Nullable() {
			matches = t.binary(ssa.Or, matches, t.isZero(x))
		}
		t.reject(t.isZero(matches), no)
	default:
		t.checkReferent(ref, want, no)
	}
}

// checkReferent is checkType where the answer depends on what the reference points to.
func (t *Translator) checkReferent(ref operand, want wasm.ValType, no ssa.BlockID) {
	var yes ssa.BlockID
	decide := func(condition ssa.Value, matches bool) {
		if !matches {
			t.reject(condition, no)
			return
		}
		if yes == 0 {
			yes = t.f.NewBlock()
		}
		t.jumpIf(condition, yes)
	}
	x, typeOffset := ref.value(), abi.ObjectType
	if ref&notNull == 0 {
		decide(t.isZero(x), want.Nullable())
	}
	if t.inst(x).Type != ssa.Ref {
		typeOffset = abi.FuncRefType
	} else if ref&notI31 == 0 {
		decide(t.isI31(x), want.Heap() == wasm.HeapEq)
	}
	t.reject(t.mismatches(t.load(ssa.I32, field(x, typeOffset, immutable)), want.Heap()), no)
	if yes != 0 {
		t.merge(yes)
	}
}

// mismatches returns whether the type with an abi.TypeID is no subtype of heap.
func (t *Translator) mismatches(id ssa.Value, heap wasm.HeapType) ssa.Value {
	if heap.IsIndex() {
		return t.isNoSubtype(id, heap.Index())
	}
	kind := t.typeInfo(id, abi.TypeInfoKind)
	switch heap {
	case wasm.HeapStruct:
		return t.compareConst(ssa.Ne, kind, uint64(abi.KindStruct))
	case wasm.HeapArray:
		return t.compareConst(ssa.Ne, kind, uint64(abi.KindArray))
	}
	return t.compareConst(ssa.LtU, kind, uint64(abi.KindStruct))
}

func (t *Translator) isNoSubtype(id ssa.Value, typeIndex uint32) ssa.Value {
	want := &t.m.wasm.Types[typeIndex]
	switch depth := uint64(want.ID.Depth()); {
	case want.Final:
	case depth < abi.MinDisplay:
		id = t.typeInfo(id, abi.TypeInfoDisplay+4*int32(depth))
	default:
		// A shallower type has no such entry. Its root, read instead, cannot match.
		deep := t.compareConst(ssa.GeU, t.typeInfo(id, abi.TypeInfoDepth), depth)
		id = t.typeInfo(t.choose(deep, t.binaryConst(ssa.Add, id, 4*depth), id), abi.TypeInfoDisplay)
	}
	return t.compare(ssa.Ne, id, t.typeID(typeIndex))
}

func (t *Translator) typeID(typeIndex uint32) ssa.Value {
	return t.fixed(ssa.I32, t.contextWord(abi.ContextTypeIDs), 4*int32(typeIndex))
}

// typeInfo reads a word of an abi.TypeInfo.
func (t *Translator) typeInfo(id ssa.Value, offset int32) ssa.Value {
	return t.load(ssa.I32, address{base: t.contextWord(abi.ContextTypeTable), index: id, offset: offset, contents: contents{class: immutable}})
}
