package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// callee is a call's op and Imm. Any operands that locate the function are in Translator.args.
type callee struct {
	op    ssa.Op
	index uint32
}

func (t *Translator) callInstr() {
	in := &t.in
	tail := in.Op.Info().Flags&wasm.HasTailCalls != 0
	switch in.Op {
	case wasm.Call, wasm.ReturnCall:
		t.countCall(in.Index)
		t.callTo(t.aimAtFunc(in.Index), t.m.wasm.FuncType(in.Index), tail)
	case wasm.CallRef, wasm.ReturnCallRef:
		t.callTo(t.aimAtRef(t.popNonNull(abi.TrapNullFunction)), &t.m.wasm.Types[in.Index], tail)
	default:
		if !tail && t.speculate(in.Index2, in.Index) {
			return
		}
		t.sampleTarget(in.Index2, t.top(1)[0].value())
		t.callTo(t.aimAtEntry(in.Index2, t.pop(), in.Index), &t.m.wasm.Types[in.Index], tail)
	}
}

func (t *Translator) callTo(target callee, signature *wasm.DefType, tail bool) {
	unwinds := t.noteCall(target, signature)
	if target.op == ssa.Call && !tail && t.tryInline(target.index) {
		return
	}
	t.deposit(signature.Params, inMemory)
	t.pass(signature.Params)
	if tail {
		t.exit(target.op-ssa.Call+ssa.TailCall, uint64(target.index))
		return
	}
	t.call(target.op, uint64(target.index), signature.Results)
	if unwinds {
		t.unwinding = t.top(1)[0].value()
	}
	t.mayThrow(t.labeled(0).handler)
	if !t.optimize {
		t.forget() // reading the variable again is cheaper than saving its value
	}
	t.fetch(signature.Results, inMemory)
}

func (t *Translator) aimAtFunc(index uint32) callee {
	if index < t.m.wasm.ImportedFuncs {
		return t.aimAtImport(index)
	}
	return callee{ssa.Call, index}
}

func (t *Translator) aimAtImport(index uint32) callee {
	ref := t.m.layout.Funcs[index]
	t.args = append(t.args, t.contextWord(ref+abi.FuncRefCode), t.contextWord(ref+abi.FuncRefContext))
	return callee{op: ssa.CallRef}
}

func (t *Translator) aimAtRef(ref ssa.Value) callee {
	t.args = append(t.args,
		t.load(ssa.I64, field(ref, abi.FuncRefCode, immutable)),
		t.load(ssa.I64, field(ref, abi.FuncRefContext, immutable)))
	return callee{op: ssa.CallRef}
}

// aimAtEntry makes the checks of call_indirect.
func (t *Translator) aimAtEntry(table uint32, index ssa.Value, typeIndex uint32) callee {
	if t.m.layout.ConstantTables[table] != nil {
		return t.aimAtConstantEntry(table, index, typeIndex)
	}
	ref := t.load(ssa.I64, t.tableEntry(table, index, abi.TrapUndefinedElement))
	element := t.m.wasm.Tables[table].Elem
	if element.Nullable() {
		t.trapIf(t.isZero(ref), abi.TrapUninitializedElement)
	}
	if element.Heap() != wasm.HeapIndex(typeIndex) {
		t.trapIf(t.isNoSubtype(t.load(ssa.I32, field(ref, abi.FuncRefType, immutable)), typeIndex), abi.TrapSignature)
	}
	return t.aimAtRef(ref)
}

func (t *Translator) aimAtConstantEntry(table uint32, index ssa.Value, typeIndex uint32) callee {
	layout := t.m.layout
	funcs, want := layout.ConstantTables[table].Funcs, layout.Signatures[typeIndex]
	if i, ok := t.known(index); ok && i < uint64(len(funcs)) && funcs[i] != abi.NullFunc {
		if layout.Signatures[t.m.wasm.Funcs[funcs[i]].Type] == want {
			return t.aimAtFunc(funcs[i])
		}
	}
	t.trapIf(t.compareConst(ssa.GeU, index, uint64(len(funcs))), abi.TrapUndefinedElement)
	entries, index := t.contextWord(layout.Tables[table]), t.widen(index)
	signature := t.load(ssa.I32, address{base: entries, index: t.scale(index, 2), offset: int32(8 * len(funcs)), contents: contents{class: immutable}})
	t.trapIf(t.isZero(signature), abi.TrapUninitializedElement)
	t.trapIf(t.compareConst(ssa.Ne, signature, uint64(want)), abi.TrapSignature)
	t.args = append(t.args, t.load(ssa.I64, address{base: entries, index: t.scale(index, 3), contents: contents{class: immutable}}))
	return callee{op: ssa.CallIndirect}
}
