package wasm

import "encoding/binary"

// AppendUnsigned appends v in unsigned LEB128.
func AppendUnsigned(dst []byte, v uint64) []byte { return binary.AppendUvarint(dst, v) }

// AppendSigned appends v in signed LEB128.
func AppendSigned(dst []byte, v int64) []byte {
	for v < -0x40 || v >= 0x40 {
		dst = append(dst, byte(v)|0x80)
		v >>= 7
	}
	return append(dst, byte(v)&0x7f)
}

// AppendHeapType appends an abstract heap type or a type index.
func AppendHeapType(dst []byte, h HeapType) []byte {
	if h.IsIndex() {
		return AppendSigned(dst, int64(h.Index()))
	}
	return append(dst, byte(h))
}

// AppendValType appends a value or field type in its shortest encoding.
func AppendValType(dst []byte, t ValType) []byte {
	switch {
	case !t.IsRef():
		return append(dst, byte(t))
	case t.Nullable() && t.Heap().IsAbstract():
		return append(dst, byte(t.Heap()))
	}
	return AppendHeapType(append(dst, byte(t)), t.Heap())
}

// AppendInstr appends an instruction in the binary format. For ref.test and ref.cast,
// in.Type decides between the nullable and the non-nullable opcode.
func AppendInstr(dst []byte, in *Instr) []byte {
	info := in.Op.Info()
	if info.Prefix == 0 {
		return appendImmediates(append(dst, byte(info.Code)), in)
	}
	code := uint64(info.Code)
	if info.Imm == ImmRefType {
		code = code&^1 | uint64(nullableBit(in.Type))
	}
	return appendImmediates(AppendUnsigned(append(dst, info.Prefix), code), in)
}

func appendImmediates(dst []byte, in *Instr) []byte {
	switch imm := in.Op.Info().Imm; imm {
	case ImmNone:
		return dst
	case ImmBlock:
		return appendBlockType(dst, in.Block)
	case ImmTryTable:
		return appendCatches(appendBlockType(dst, in.Block), in.Catches)
	case ImmBrTable:
		dst = appendIndices(dst, uint32(len(in.Targets)))
		return appendIndices(appendIndices(dst, in.Targets...), in.Index)
	case ImmBrOnCast:
		dst = appendIndices(append(dst, nullableBit(in.Type)|nullableBit(in.Type2)<<1), in.Index)
		return AppendHeapType(AppendHeapType(dst, in.Type.Heap()), in.Type2.Heap())
	case ImmSelectTypes:
		dst = appendIndices(dst, uint32(len(in.Types)))
		for _, t := range in.Types {
			dst = AppendValType(dst, t)
		}
		return dst
	case ImmHeapType, ImmRefType:
		return AppendHeapType(dst, in.Type.Heap())
	case ImmMemArg:
		return appendMemArg(dst, in)
	case ImmMemArgLane:
		return append(appendMemArg(dst, in), in.Lane)
	case ImmLane:
		return append(dst, in.Lane)
	case ImmI32:
		return AppendSigned(dst, int64(int32(in.Value)))
	case ImmI64:
		return AppendSigned(dst, int64(in.Value))
	case ImmF32:
		return binary.LittleEndian.AppendUint32(dst, uint32(in.Value))
	case ImmF64:
		return binary.LittleEndian.AppendUint64(dst, in.Value)
	case ImmV128, ImmShuffle:
		return append(dst, in.V128[:]...)
	case ImmZero:
		return append(dst, 0)
	default:
		if imm.isIndex() {
			return appendIndices(dst, in.Index)
		}
		return appendIndices(dst, in.Index, in.Index2)
	}
}

func nullableBit(t ValType) byte {
	if t.Nullable() {
		return 1
	}
	return 0
}

func appendIndices(dst []byte, indices ...uint32) []byte {
	for _, index := range indices {
		dst = AppendUnsigned(dst, uint64(index))
	}
	return dst
}

func appendBlockType(dst []byte, b BlockType) []byte {
	if index, ok := b.TypeIndex(); ok {
		return AppendSigned(dst, int64(index))
	}
	if b == BlockEmpty {
		return append(dst, codeEmpty)
	}
	return AppendValType(dst, ValType(b))
}

func appendCatches(dst []byte, clauses []CatchClause) []byte {
	dst = appendIndices(dst, uint32(len(clauses)))
	for _, c := range clauses {
		dst = append(dst, byte(c.Kind))
		if c.Kind.HasTag() {
			dst = appendIndices(dst, c.Tag)
		}
		dst = appendIndices(dst, c.Label)
	}
	return dst
}

func appendMemArg(dst []byte, in *Instr) []byte {
	if in.Index == 0 {
		dst = append(dst, in.Align)
	} else {
		dst = appendIndices(append(dst, in.Align|memArgHasMemory), in.Index)
	}
	return AppendUnsigned(dst, in.Offset)
}
