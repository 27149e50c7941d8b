package frontend

import (
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// kind is a way of translating an instruction.
type kind uint8

const (
	kindNop kind = iota
	kindLocalGet
	kindLocalSet
	kindLocalTee
	kindNumber // a scalar constant
	kindUnary
	kindBinary
	kindLoad
	kindStore
	kindBlock
	kindControl
	kindCall
	kindEqz
	kindWrap
	kindSwapped    // binary, with the operands the other way round
	kindFloatUnary // may produce a NaN
	kindFloatBinary
	kindDivide
	kindTruncate // traps
	kindWide
	kindParametric
	kindGlobal
	kindMemory
	kindTable
	kindReference
	kindStruct
	kindArray
	kindVector
	kindVectorAccess
	kindAtomic
	kindWait
)

// form is how one opcode is translated.
type form struct {
	kind kind
	typ  ssa.Type // of the result, where the opcode has a single number as such
	op   ssa.Op
}

// forms is indexed by opcode.
var forms = buildForms()

type (
	opcodes = []wasm.Opcode
	ops     = []ssa.Op
)

// spans gives a kind to every opcode from first to last. Later rows win.
var spans = [...]struct {
	first, last wasm.Opcode
	kind        kind
}{
	{wasm.Unreachable, wasm.TryTable, kindControl},
	{wasm.Nop, wasm.Nop, kindNop},
	{wasm.Block, wasm.Block, kindBlock},
	{wasm.Call, wasm.ReturnCallRef, kindCall},
	{wasm.Drop, wasm.SelectTyped, kindParametric},
	{wasm.LocalGet, wasm.LocalGet, kindLocalGet},
	{wasm.LocalSet, wasm.LocalSet, kindLocalSet},
	{wasm.LocalTee, wasm.LocalTee, kindLocalTee},
	{wasm.GlobalGet, wasm.GlobalSet, kindGlobal},
	{wasm.TableGet, wasm.TableSet, kindTable},
	{wasm.MemorySize, wasm.MemoryGrow, kindMemory},
	{wasm.I32Const, wasm.F64Const, kindNumber},
	{wasm.RefNull, wasm.I31GetU, kindReference},
	{wasm.BrOnNull, wasm.BrOnNonNull, kindControl},
	{wasm.StructNew, wasm.StructSet, kindStruct},
	{wasm.ArrayNew, wasm.ArrayInitElem, kindArray},
	{wasm.BrOnCast, wasm.BrOnCastFail, kindControl},
	{wasm.AnyConvertExtern, wasm.ExternConvertAny, kindNop},
	{wasm.MemoryInit, wasm.MemoryFill, kindMemory},
	{wasm.TableInit, wasm.TableFill, kindTable},
	{wasm.I64Add128, wasm.I64MulWideU, kindWide},
	{wasm.V128Const, wasm.I32x4RelaxedDotI8x16I7x16AddS, kindVector},
	{wasm.V128Load8x8S, wasm.V128Load64Splat, kindVectorAccess},
	{wasm.V128Load8Lane, wasm.V128Store64Lane, kindVectorAccess},
	{wasm.MemoryAtomicNotify, wasm.AtomicFence, kindWait},
}

// runs gives ops, in order, to the opcodes that start at each of firsts.
var runs = [...]struct {
	kind   kind
	firsts opcodes
	ops    ops
}{
	{kindLoad, opcodes{wasm.I32Load, wasm.I64Load, wasm.F32Load, wasm.F64Load, wasm.V128Load}, ops{ssa.Load}},
	{kindLoad, opcodes{wasm.I32Load8S, wasm.I64Load8S}, ops{ssa.Load8S, ssa.Load8U, ssa.Load16S, ssa.Load16U}},
	{kindLoad, opcodes{wasm.I64Load32S}, ops{ssa.Load32S, ssa.Load32U}},
	{kindLoad, opcodes{wasm.V128Load32Zero}, ops{ssa.Load32U, ssa.Load64U}},
	{kindStore, opcodes{wasm.I32Store, wasm.I64Store, wasm.F32Store, wasm.F64Store, wasm.V128Store}, ops{ssa.Store}},
	{kindStore, opcodes{wasm.I32Store8, wasm.I64Store8}, ops{ssa.Store8, ssa.Store16}},
	{kindStore, opcodes{wasm.I64Store32}, ops{ssa.Store32}},

	{kindEqz, opcodes{wasm.I32Eqz, wasm.I64Eqz}, ops{ssa.Eq}},
	{kindBinary, opcodes{wasm.RefEq}, ops{ssa.Eq}},
	{kindBinary, opcodes{wasm.I32Eq, wasm.I64Eq}, ops{ssa.Eq, ssa.Ne, ssa.LtS, ssa.LtU, ssa.GtS, ssa.GtU, ssa.LeS, ssa.LeU, ssa.GeS, ssa.GeU}},
	{kindUnary, opcodes{wasm.I32Clz, wasm.I64Clz}, ops{ssa.Clz, ssa.Ctz, ssa.Popcnt}},
	{kindBinary, opcodes{wasm.I32Add, wasm.I64Add}, ops{ssa.Add, ssa.Sub, ssa.Mul}},
	{kindDivide, opcodes{wasm.I32DivS, wasm.I64DivS}, ops{ssa.DivS, ssa.DivU, ssa.RemS, ssa.RemU}},
	{kindBinary, opcodes{wasm.I32And, wasm.I64And}, ops{ssa.And, ssa.Or, ssa.Xor, ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr}},
	{kindUnary, opcodes{wasm.I32Extend8S, wasm.I64Extend8S}, ops{ssa.Extend8S, ssa.Extend16S}},
	{kindUnary, opcodes{wasm.I64Extend32S}, ops{ssa.Extend32S}},
	{kindUnary, opcodes{wasm.I64ExtendI32S}, ops{ssa.ExtendS, ssa.ExtendU}},
	{kindWrap, opcodes{wasm.I32WrapI64}, ops{ssa.Wrap}},

	{kindBinary, opcodes{wasm.F32Eq, wasm.F64Eq}, ops{ssa.FEq, ssa.FNe, ssa.FLt}},
	{kindBinary, opcodes{wasm.F32Le, wasm.F64Le}, ops{ssa.FLe}},
	{kindSwapped, opcodes{wasm.F32Gt, wasm.F64Gt}, ops{ssa.FLt}},
	{kindSwapped, opcodes{wasm.F32Ge, wasm.F64Ge}, ops{ssa.FLe}},
	{kindUnary, opcodes{wasm.F32Abs, wasm.F64Abs}, ops{ssa.FAbs, ssa.FNeg}},
	{kindFloatUnary, opcodes{wasm.F32Ceil, wasm.F64Ceil}, ops{ssa.FCeil, ssa.FFloor, ssa.FTrunc, ssa.FNearest, ssa.FSqrt}},
	{kindFloatBinary, opcodes{wasm.F32Add, wasm.F64Add}, ops{ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FDiv, ssa.FMin, ssa.FMax}},
	{kindBinary, opcodes{wasm.F32Copysign, wasm.F64Copysign}, ops{ssa.FCopysign}},
	{kindFloatUnary, opcodes{wasm.F32DemoteF64, wasm.F64PromoteF32}, ops{ssa.FResize}},
	{kindUnary, opcodes{wasm.F32ConvertI32S, wasm.F32ConvertI64S, wasm.F64ConvertI32S, wasm.F64ConvertI64S}, ops{ssa.ConvertS, ssa.ConvertU}},
	{kindTruncate, opcodes{wasm.I32TruncF32S, wasm.I32TruncF64S, wasm.I64TruncF32S, wasm.I64TruncF64S}, ops{ssa.TruncSatS, ssa.TruncSatU}},
	{kindUnary, opcodes{wasm.I32TruncSatF32S, wasm.I32TruncSatF64S, wasm.I64TruncSatF32S, wasm.I64TruncSatF64S}, ops{ssa.TruncSatS, ssa.TruncSatU}},
	{kindUnary, opcodes{wasm.I32ReinterpretF32, wasm.I64ReinterpretF64, wasm.F32ReinterpretI32, wasm.F64ReinterpretI64}, ops{ssa.Bitcast}},
}

// Each atomic operation has an opcode for each of these many widths. The operations
// are in the same order in both instruction sets.
const atomicWidths = 7

func buildForms() (forms [wasm.NumOpcodes]form) {
	for _, span := range spans {
		for op := span.first; op <= span.last; op++ {
			forms[op].kind = span.kind
		}
	}
	for _, run := range runs {
		for _, first := range run.firsts {
			for i, op := range run.ops {
				forms[int(first)+i] = form{kind: run.kind, op: op}
			}
		}
	}
	for op := wasm.I32AtomicLoad; op <= wasm.I64AtomicRmw32CmpxchgU; op++ {
		forms[op] = form{kind: kindAtomic, op: ssa.AtomicLoad + ssa.Op(op-wasm.I32AtomicLoad)/atomicWidths}
	}
	for op := range wasm.NumOpcodes {
		if results := op.Info().Results; len(results) == 1 {
			forms[op].typ = ssa.NumberType(results[0])
		}
	}
	return forms
}
