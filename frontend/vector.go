package frontend

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// vector emits a SIMD instruction. Absent operands are zero.
func (t *Translator) vector(op wasm.Opcode, x, y, z ssa.Value) ssa.Value {
	v := t.emit3(ssa.Vector, forms[op].typ, x, y, z)
	in := t.inst(v)
	if in.Class = ssa.Class(op); op.Info().Lanes != 0 {
		in.Imm = uint64(t.in.Lane)
	}
	return v
}

func (t *Translator) repeatWord(word uint64) ssa.Value {
	var bytes [16]byte
	binary.LittleEndian.PutUint64(bytes[:], word)
	binary.LittleEndian.PutUint64(bytes[8:], word)
	return t.f.VConst(bytes)
}

func (t *Translator) vectorInstr(form) {
	in := &t.in
	if in.Op == wasm.V128Const {
		t.push(t.f.VConst(in.V128))
		return
	}
	var args [3]ssa.Value
	for i := len(in.Op.Info().Params) - 1; i >= 0; i-- {
		args[i] = t.pop()
	}
	v := t.vector(in.Op, args[0], args[1], args[2])
	if in.Op == wasm.I8x16Shuffle {
		t.inst(v).Imm, t.f.Vectors = uint64(len(t.f.Vectors)), append(t.f.Vectors, in.V128)
	}
	if t.m.options.CanonicalNaNs {
		v = t.canonicalLanes(in.Op, v)
	}
	t.push(v)
}

// nanLanes gives the type of the lanes in which the opcodes from first to last may produce a NaN.
var nanLanes = [...]struct {
	first, last wasm.Opcode
	lane        ssa.Type
}{
	{wasm.F32x4DemoteF64x2Zero, wasm.F32x4DemoteF64x2Zero, ssa.F32},
	{wasm.F32x4Ceil, wasm.F32x4Nearest, ssa.F32},
	{wasm.F32x4Sqrt, wasm.F32x4Max, ssa.F32},
	{wasm.F32x4RelaxedMadd, wasm.F32x4RelaxedNmadd, ssa.F32},
	{wasm.F32x4RelaxedMin, wasm.F32x4RelaxedMax, ssa.F32},
	{wasm.F64x2PromoteLowF32x4, wasm.F64x2PromoteLowF32x4, ssa.F64},
	{wasm.F64x2Ceil, wasm.F64x2Floor, ssa.F64},
	{wasm.F64x2Trunc, wasm.F64x2Trunc, ssa.F64},
	{wasm.F64x2Nearest, wasm.F64x2Nearest, ssa.F64},
	{wasm.F64x2Sqrt, wasm.F64x2Max, ssa.F64},
	{wasm.F64x2RelaxedMadd, wasm.F64x2RelaxedNmadd, ssa.F64},
	{wasm.F64x2RelaxedMin, wasm.F64x2RelaxedMax, ssa.F64},
}

func (t *Translator) canonicalLanes(op wasm.Opcode, x ssa.Value) ssa.Value {
	for _, row := range nanLanes {
		if row.first <= op && op <= row.last {
			differs, nans := wasm.F64x2Ne, canonicalNaNs[row.lane]
			if row.lane == ssa.F32 {
				differs, nans = wasm.F32x4Ne, nans<<32|nans
			}
			return t.vector(wasm.V128Bitselect, t.repeatWord(nans), x, t.vector(differs, x, x, 0))
		}
	}
	return x
}

// laneOps is indexed by the log2 of a lane's size, like pieces.
var laneOps = [...]struct{ splat, extract, replace wasm.Opcode }{
	{wasm.I8x16Splat, wasm.I8x16ExtractLaneU, wasm.I8x16ReplaceLane},
	{wasm.I16x8Splat, wasm.I16x8ExtractLaneU, wasm.I16x8ReplaceLane},
	{wasm.I32x4Splat, wasm.I32x4ExtractLane, wasm.I32x4ReplaceLane},
	{wasm.I64x2Splat, wasm.I64x2ExtractLane, wasm.I64x2ReplaceLane},
}

// loadExtensions is in the order of the extending loads.
var loadExtensions = [...]wasm.Opcode{
	wasm.I16x8ExtendLowI8x16S, wasm.I16x8ExtendLowI8x16U,
	wasm.I32x4ExtendLowI16x8S, wasm.I32x4ExtendLowI16x8U,
	wasm.I64x2ExtendLowI32x4S, wasm.I64x2ExtendLowI32x4U,
}

// vectorAccess splits an instruction into a plain access and an operation on registers.
func (t *Translator) vectorAccess(form) {
	op := t.in.Op
	piece, lane := pieces[op.Info().Align], laneOps[op.Info().Align]
	switch {
	case op <= wasm.V128Load32x2U:
		half := t.access(ssa.Load64U, ssa.V128, t.memArg(t.pop()), 0)
		t.push(t.vector(loadExtensions[op-wasm.V128Load8x8S], half, 0, 0))
	case op <= wasm.V128Load64Splat:
		t.push(t.vector(lane.splat, t.access(piece.load, piece.typ, t.memArg(t.pop()), 0), 0, 0))
	case op <= wasm.V128Load64Lane:
		index, x := t.pop2()
		t.push(t.vector(lane.replace, x, t.access(piece.load, piece.typ, t.memArg(index), 0), 0))
	default:
		index, x := t.pop2()
		t.access(piece.store, ssa.Void, t.memArg(index), t.vector(lane.extract, x, 0, 0))
	}
}
