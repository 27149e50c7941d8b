package wasm

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// Instr is one instruction. The opcode's [ImmKind] says which fields hold its
// immediates; [Reader.Next] leaves the others as they were, and reuses the slices.
type Instr struct {
	Op     Opcode
	Align  uint8 // log2 of a memory access's declared alignment
	Lane   uint8
	Pos    uint32 // where the opcode is
	Index  uint32
	Index2 uint32
	Offset uint64 // a memory access's static offset
	Value  uint64 // a constant's bits
	Block  BlockType
	Type   ValType
	Type2  ValType
	V128   [16]byte

	Targets []uint32 // br_table's labels, without the default
	Catches []CatchClause
	Types   []ValType
}

// BlockType is the type of a block: empty, one result, or a function type's index.
// [Module.BlockSignature] resolves it.
type BlockType uint64

// BlockEmpty is the type of a block without parameters or results.
const BlockEmpty BlockType = 0

// BlockResult returns the type of a block with one result.
func BlockResult(t ValType) BlockType { return BlockType(t) }

// BlockIndex returns the type of a block whose signature is a module's function type.
func BlockIndex(index uint32) BlockType { return BlockType(index)<<8 | codeEmpty }

// TypeIndex returns the index given to BlockIndex, if b came from there.
func (b BlockType) TypeIndex() (uint32, bool) { return uint32(b >> 8), b&codeMask == codeEmpty }

// CatchKind is the kind of a try_table clause. Its value is its binary encoding.
type CatchKind uint8

// The kinds of clause.
const (
	CatchTag    CatchKind = iota // catch
	CatchTagRef                  // catch_ref
	CatchAny                     // catch_all
	CatchAnyRef                  // catch_all_ref
)

// HasTag reports whether the clause catches one tag, and passes on its payload.
func (k CatchKind) HasTag() bool { return k <= CatchTagRef }

// HasRef reports whether the clause passes on the exception as an exnref.
func (k CatchKind) HasRef() bool { return k&1 != 0 }

// String returns the clause's keyword.
func (k CatchKind) String() string {
	return [...]string{"catch", "catch_ref", "catch_all", "catch_all_ref"}[k]
}

// CatchClause is a clause of a try_table. Label counts from outside the try_table.
type CatchClause struct {
	Kind  CatchKind
	Tag   uint32
	Label uint32
}

// String returns the instruction in the text format.
func (in *Instr) String() string {
	return in.Op.String() + in.immediatesText()
}

func (in *Instr) immediatesText() string {
	switch imm := in.Op.Info().Imm; imm {
	case ImmNone, ImmZero:
		return ""
	case ImmBlock:
		return in.Block.text()
	case ImmTryTable:
		return in.Block.text() + catchesText(in.Catches)
	case ImmBrTable:
		return fmt.Sprint(numbersText(in.Targets), " ", in.Index)
	case ImmBrOnCast:
		return fmt.Sprintf(" %d %v %v", in.Index, in.Type, in.Type2)
	case ImmSelectTypes:
		return " (result " + joinTypes(in.Types, " ") + ")"
	case ImmHeapType:
		return " " + in.Type.Heap().String()
	case ImmRefType:
		return " " + in.Type.String()
	case ImmMemArg:
		return in.memArgText()
	case ImmMemArgLane:
		return fmt.Sprint(in.memArgText(), " ", in.Lane)
	case ImmLane:
		return fmt.Sprint(" ", in.Lane)
	case ImmI32:
		return fmt.Sprint(" ", int32(in.Value))
	case ImmI64:
		return fmt.Sprint(" ", int64(in.Value))
	case ImmF32:
		return floatText(math.Float32frombits(uint32(in.Value)), in.Value>>31 != 0, in.Value&(1<<23-1))
	case ImmF64:
		return floatText(math.Float64frombits(in.Value), in.Value>>63 != 0, in.Value&(1<<52-1))
	case ImmV128:
		return fmt.Sprintf(" i64x2 %#x %#x", binary.LittleEndian.Uint64(in.V128[:]), binary.LittleEndian.Uint64(in.V128[8:]))
	case ImmShuffle:
		return numbersText(in.V128[:])
	case ImmCallIndirect:
		return fmt.Sprintf(" %d (type %d)", in.Index2, in.Index)
	case ImmDataMemory, ImmElemTable:
		return fmt.Sprintf(" %d %d", in.Index2, in.Index)
	default:
		if imm.isIndexPair() {
			return fmt.Sprintf(" %d %d", in.Index, in.Index2)
		}
		return fmt.Sprint(" ", in.Index)
	}
}

func (b BlockType) text() string {
	if index, ok := b.TypeIndex(); ok {
		return fmt.Sprintf(" (type %d)", index)
	}
	if b == BlockEmpty {
		return ""
	}
	return fmt.Sprintf(" (result %v)", ValType(b))
}

func catchesText(clauses []CatchClause) string {
	var b strings.Builder
	for _, c := range clauses {
		if c.Kind.HasTag() {
			fmt.Fprintf(&b, " (%v %d %d)", c.Kind, c.Tag, c.Label)
		} else {
			fmt.Fprintf(&b, " (%v %d)", c.Kind, c.Label)
		}
	}
	return b.String()
}

func numbersText[T uint8 | uint32](numbers []T) string {
	var b strings.Builder
	for _, n := range numbers {
		fmt.Fprint(&b, " ", n)
	}
	return b.String()
}

func (in *Instr) memArgText() (s string) {
	if in.Index != 0 {
		s += fmt.Sprint(" ", in.Index)
	}
	if in.Offset != 0 {
		s += fmt.Sprint(" offset=", in.Offset)
	}
	if in.Align != in.Op.Info().Align {
		s += fmt.Sprint(" align=", uint64(1)<<in.Align)
	}
	return s
}

func floatText[F float32 | float64](f F, negative bool, payload uint64) string {
	sign := " "
	if negative {
		sign = " -"
	}
	switch {
	case math.IsNaN(float64(f)):
		return fmt.Sprintf("%snan:%#x", sign, payload)
	case math.IsInf(float64(f), 0):
		return sign + "inf"
	}
	return fmt.Sprint(" ", f)
}
