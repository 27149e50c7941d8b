package frontend

import (
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// An argument or a result that gets no register travels in the word of
// abi.Thread.Values that the runtime would use for it. Crossing to or from Go
// therefore moves only the values that do get one.

// route says how a value travels.
type route bool

const inRegister, inMemory route = true, false

// assigner places the values of a list, one after the other.
type assigner struct {
	registers [2]uint64 // by class
	words     int32
}

func (a *assigner) next(t ssa.Type) (r route, register uint64, word int32) {
	class := 0
	if t.InVectorRegister() {
		class = 1
	}
	register, word = a.registers[class], a.words
	a.registers[class]++
	a.words += wordsOf(t)
	return register < abi.RegisterValues, register, word
}

func wordsOf(t ssa.Type) int32 { return int32(t.Size()+7) / 8 }

// receive pushes a Param or a Result for each value in a register, and leaves room for the rest.
func (t *Translator) receive(op ssa.Op, call ssa.Value, types []wasm.ValType) {
	var a assigner
	for _, typ := range types {
		var v ssa.Value
		if r, register, _ := a.next(t.m.typeOf(typ)); r == inRegister {
			v = t.unary(op, t.m.typeOf(typ), call)
			t.inst(v).Imm = register
		}
		t.pushTyped(v, typ)
	}
}

// fetch fills the top of the stack from Values, for the values that travel one way.
func (t *Translator) fetch(types []wasm.ValType, which route) {
	if which == inMemory && len(types) <= abi.RegisterValues {
		return
	}
	var a assigner
	for i, typ := range types {
		if r, _, word := a.next(t.m.typeOf(typ)); r == which {
			t.top(len(types))[i] |= operand(t.load(t.m.typeOf(typ), valueWord(word)))
		}
	}
}

// deposit is the reverse of fetch.
func (t *Translator) deposit(types []wasm.ValType, which route) {
	if which == inMemory && len(types) <= abi.RegisterValues {
		return
	}
	var a assigner
	for i, o := range t.top(len(types)) {
		if r, _, word := a.next(t.m.typeOf(types[i])); r == which {
			t.storeWord(word, o.value())
		}
	}
}

// pass pops values, and adds those that travel in registers to t.args.
func (t *Translator) pass(types []wasm.ValType) {
	var a assigner
	for i, o := range t.top(len(types)) {
		if r, _, _ := a.next(t.m.typeOf(types[i])); r == inRegister {
			t.args = append(t.args, o.value())
		}
	}
	t.drop(len(types))
}

// passFromValues is pass for values that the runtime left in Values.
func (t *Translator) passFromValues(types []wasm.ValType) {
	for range types {
		t.push(0)
	}
	t.fetch(types, inRegister)
	t.pass(types)
}

// call emits a call whose operands are in t.args, and receives its results.
func (t *Translator) call(op ssa.Op, imm uint64, results []wasm.ValType) {
	t.receive(ssa.Result, t.variadic(op, imm, t.args), results)
	t.args = t.args[:0]
}

// leave returns the top of the stack.
func (t *Translator) leave(results []wasm.ValType) {
	t.deposit(results, inMemory)
	t.pass(results)
	t.exit(ssa.Return, 0)
}

// Entry resets f and fills it with the trampoline through which Go calls functions of a type.
// It leaves the results in Values, and also returns the first word.
func (t *Translator) Entry(m *Module, f *ssa.Func, typeIndex uint32) {
	t.reset(m, f, false)
	signature := &m.wasm.Types[typeIndex]
	t.args = append(t.args, t.unary(ssa.Param, ssa.I64, 0))
	t.passFromValues(signature.Params)
	t.call(ssa.CallIndirect, 0, signature.Results)
	t.deposit(signature.Results, inRegister)
	t.args = append(t.args, t.answer(ssa.I64))
	t.exit(ssa.Return, 0)
}

// HostThunk resets f and fills it with the code that hands a call of an import to Go.
func (t *Translator) HostThunk(m *Module, f *ssa.Func, index uint32) {
	t.reset(m, f, false)
	signature := m.wasm.FuncType(index)
	t.receive(ssa.Param, 0, signature.Params)
	t.deposit(signature.Params, inRegister)
	t.request(abi.HostCall+abi.Request(index), volatile)
	t.passFromValues(signature.Results)
	t.exit(ssa.Return, 0)
}

// forwarder stands for an import where a callee must share its caller's context.
func (t *Translator) forwarder(index uint32) {
	signature := t.m.wasm.FuncType(index)
	t.receive(ssa.Param, 0, signature.Params)
	t.aimAtImport(index)
	t.pass(signature.Params)
	if t.m.switchesContext { // and so a tail call may have come this way
		t.exit(ssa.TailCallRef, 0)
		return
	}
	t.call(ssa.CallRef, 0, signature.Results)
	t.pass(signature.Results)
	t.exit(ssa.Return, 0)
}

// Resolver resets f and fills it with the code that a function's stub leads to until the
// function is compiled. It holds whatever is in the argument registers as plain bits,
// which is sound because no collection can happen during its request. Arguments in
// Values are safe too: they come after at least abi.RegisterValues words.
func (t *Translator) Resolver(m *Module, f *ssa.Func) {
	t.reset(m, f, false)
	types := slices.Repeat([]wasm.ValType{wasm.I64, wasm.V128}, abi.RegisterValues)
	t.receive(ssa.Param, 0, types)
	index := t.unary(ssa.Param, ssa.I64, 0)
	t.inst(index).Imm = ssa.StubParam
	t.request(abi.Resolve, immutable, index)
	t.args = append(t.args, t.answer(ssa.I64))
	t.pass(types)
	t.exit(ssa.TailCallIndirect, 0)
}
