package ssa

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/wasm"
)

// typeSet has a bit for each Type. Void stands for an absent operand.
type typeSet uint16

const (
	isVoid typeSet = 1 << iota
	isI32
	isI64
	isRef
	isF32
	isF64
	isV128
	likeResult // of the result's type
	likeFirst  // of the first operand's type

	isInt   = isI32 | isI64
	isFloat = isF32 | isF64
	isValue = isInt | isRef | isFloat | isV128
	isBase  = isI64 | isRef
	isIndex = isInt | isVoid
)

// typing lists the types of a result, then of the operands. Zero is isVoid.
type typing [4]typeSet

// typings covers the ops from first to last.
var typings = [...]struct {
	first, last Op
	typing
}{
	{Param, Param, typing{isValue}},
	{Result, Result, typing{isValue}},
	{Caught, Caught, typing{isRef}},
	{GetVar, GetVar, typing{isValue}},
	{SetVar, SetVar, typing{0, isValue}},
	{StackPointer, StackPointer, typing{isI64}},
	{Add, Mul, typing{isInt, likeResult, likeResult}},
	{MulHighS, MulHighU, typing{isI64, isI64, isI64}},
	{And, Rotr, typing{isInt, likeResult, likeResult}},
	{Clz, Extend16S, typing{isInt, likeResult}},
	{Extend32S, Extend32S, typing{isI64, isI64}},
	{ExtendS, ExtendU, typing{isI64, isI32}},
	{Wrap, Wrap, typing{isI32, isI64}},
	{DivS, RemU, typing{isInt, likeResult, likeResult}},
	{Eq, Ne, typing{isI32, isInt | isRef, likeFirst}},
	{LtS, LeU, typing{isI32, isInt, likeFirst}},
	{FEq, FLe, typing{isI32, isFloat, likeFirst}},
	{FAdd, FCopysign, typing{isFloat, likeResult, likeResult}},
	{FAbs, FNearest, typing{isFloat, likeResult}},
	{FResize, FResize, typing{isFloat, isFloat}},
	{ConvertS, ConvertU, typing{isFloat, isInt}},
	{TruncSatS, TruncS, typing{isInt, isFloat}},
	{Bitcast, Bitcast, typing{isValue, isValue}},
	{Select, Select, typing{isValue, isI32, likeResult, likeResult}},
	{Interior, Interior, typing{isI64, isRef, isI64}},
	{Fixed, Fixed, typing{isValue &^ isRef, isI64}},
	{Load, Load, typing{isValue, isBase, isIndex}},
	{Load8U, Load16S, typing{isInt, isBase, isIndex}},
	{Load32U, Load32U, typing{isI64 | isV128, isBase, isIndex}},
	{Load32S, Load32S, typing{isI64, isBase, isIndex}},
	{Load64U, Load64U, typing{isV128, isBase, isIndex}},
	{Store, Store, typing{0, isBase, isIndex, isValue}},
	{Store8, Store32, typing{0, isBase, isIndex, isInt}},
	{AtomicLoad, AtomicLoad, typing{isInt, isI64}},
	{AtomicStore, AtomicStore, typing{0, isI64, isInt}},
	{AtomicAdd, AtomicSwap, typing{isInt, isI64, likeResult}},
	{AtomicCompareSwap, AtomicCompareSwap, typing{isInt, isI64, likeResult, likeResult}},
	{Count, Count, typing{0, isI64}},
	{Move, Move, typing{0, isI64, isI64, isI64}},
	{Fill, Fill, typing{0, isI64, isI32, isI64}},
	{Alloc, Alloc, typing{isRef, isI64}},
	{TrapIf, TrapIf, typing{0, isI32}},
	{Branch, Switch, typing{0, isI32}},
}

func typingOf(in *Inst) (t typing) {
	if in.Op == Vector && wasm.Opcode(in.Class) < wasm.NumOpcodes {
		info := wasm.Opcode(in.Class).Info()
		for i, param := range info.Params {
			t[1+i%3] = 1 << NumberType(param)
		}
		for _, result := range info.Results {
			t[0] = 1 << NumberType(result)
		}
	}
	for i := range typings {
		if row := &typings[i]; row.first <= in.Op && in.Op <= row.last {
			return row.typing
		}
	}
	return t
}

// NumberType returns the type of a Wasm number or vector, and Void for any other.
func NumberType(t wasm.ValType) Type {
	if t < wasm.V128 || t > wasm.I32 {
		return Void
	}
	return [...]Type{V128, F64, F32, I64, I32}[t-wasm.V128]
}

// checkTypes returns what is wrong with the types of an instruction that is no phi.
func checkTypes(f *Func, v Value) string {
	in := &f.Insts[v]
	if in.Op.Is(Variadic) {
		return checkPassed(f, v)
	}
	types := [4]Type{in.Type}
	for i, arg := range f.Args(v) {
		types[1+i] = f.Insts[arg].Type
	}
	for i, want := range typingOf(in) {
		switch want {
		case 0:
			want = isVoid
		case likeResult:
			want = 1 << types[0]
		case likeFirst:
			want = 1 << types[1]
		}
		if want>>types[i]&1 == 0 {
			return [...]string{"its result", "its first operand", "its second operand", "its third operand"}[i] + " cannot be " + types[i].String()
		}
	}
	return checkDetails(f, in, types[1])
}

func checkDetails(f *Func, in *Inst, operand Type) string {
	switch in.Op {
	case Param, Result:
		if in.Imm >= abi.RegisterValues && (in.Op != Param || in.Imm != StubParam || in.Type != I64) {
			return "is past the registers"
		}
	case GetVar, SetVar:
		if in.Imm >= uint64(len(f.Vars)) || f.Vars[in.Imm] != max(in.Type, operand) {
			return "names no variable of its type"
		}
	case Bitcast, FResize:
		if (in.Type.Size() == operand.Size()) != (in.Op == Bitcast) {
			return "has an operand of the wrong size"
		}
	case TrapIf, Trap:
		if in.Trap == abi.NoTrap {
			return "names no trap"
		}
	}
	return ""
}

// checkPassed checks the operands of a call or a return.
func checkPassed(f *Func, v Value) string {
	in := &f.Insts[v]
	addresses := [NumOps]int{CallIndirect: 1, TailCallIndirect: 1, CallRef: 2, TailCallRef: 2}[in.Op]
	if in.Type != Void || len(f.Args(v)) < addresses {
		return "has a type, or lacks its target"
	}
	integers, vectors := 0, 0
	for i, arg := range f.Args(v) {
		switch t := f.Insts[arg].Type; {
		case t == Void || i < addresses && t != I64:
			return "has an operand of the wrong type"
		case t.InVectorRegister():
			vectors++
		case i >= addresses:
			integers++
		}
	}
	if max(integers, vectors) > abi.RegisterValues {
		return "passes more values than fit in registers"
	}
	return ""
}
