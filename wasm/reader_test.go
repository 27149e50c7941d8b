package wasm_test

import (
	"math"
	"testing"

	"github.com/wrun-project/wrun/wasm"
)

func TestEveryOpcodeRoundTrips(t *testing.T) {
	for op := wasm.InvalidOpcode + 1; op < wasm.NumOpcodes; op++ {
		want := wasm.Instr{
			Op: op, Align: 1, Lane: 3, Index: 300, Index2: math.MaxUint32, Offset: 1 << 40, Value: 0x80000001,
			Block: wasm.BlockIndex(64), V128: [16]byte{1, 15: 9}, Targets: []uint32{1, 200}, Types: []wasm.ValType{wasm.ExnRef},
			Type:    wasm.RefType(wasm.HeapIndex(70), op != wasm.RefTest && op != wasm.RefCast),
			Type2:   wasm.I31Ref.NonNull(),
			Catches: []wasm.CatchClause{{Kind: wasm.CatchTagRef, Tag: 4, Label: 5}, {Kind: wasm.CatchAny, Label: 6}},
		}
		var got wasm.Instr
		r := wasm.NewReader(wasm.AppendInstr(nil, &want))
		if !r.Next(&got) || got.Op != op || got.String() != want.String() || r.Next(&got) || r.Err() != nil {
			t.Errorf("wrote %v, read %v: %v", &want, &got, r.Err())
		}
		if named, _ := wasm.OpcodeByName(op.String()); named.String() != op.String() {
			t.Errorf("the name %v finds %v", op, named)
		}
		if op.Info().Simple == wasm.HasTypingRule(op) {
			t.Errorf("%v needs either a signature or a typing rule", op)
		}
	}
}

func TestConstantsOfEveryWidth(t *testing.T) {
	var got wasm.Instr
	for shift := range 64 {
		for _, value := range []uint64{1 << shift, 1<<shift - 1, -(1 << shift), ^uint64(1 << shift)} {
			for op, want := range map[wasm.Opcode]uint64{wasm.I32Const: value & math.MaxUint32, wasm.I64Const: value} {
				r := wasm.NewReader(wasm.AppendInstr(nil, &wasm.Instr{Op: op, Value: want}))
				if !r.Next(&got) || got.Value != want {
					t.Errorf("%v %#x: read %#x: %v", op, want, got.Value, r.Err())
				}
			}
		}
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	m := decode(t, everything(t))
	var in wasm.Instr
	var locals []wasm.ValType
	allocations := testing.AllocsPerRun(10, func() {
		for i := m.ImportedFuncs; i < uint32(len(m.Funcs)); i++ {
			r := m.Body(i)
			for locals = r.Locals(locals[:0]); r.Next(&in); {
				if in.Op.Info().Imm == wasm.ImmBlock {
					m.BlockSignature(in.Block)
				}
			}
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
