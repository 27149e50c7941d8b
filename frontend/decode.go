package frontend

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/wasm"
)

// shortInstr says how to read an instruction whose immediates take one byte each.
// Most do, and those are read without a branch on their kind.
type shortInstr struct {
	form
	op   wasm.Opcode
	size uint32
	// long has the bits of the instruction's first bytes that say that it is not short after all.
	long uint32
	// index has the bits of its second byte that make Instr.Index.
	index uint16
}

// shortInstrs is indexed by an instruction's first byte.
var shortInstrs = func() (table [256]shortInstr) {
	for i := range table {
		table[i].long = 0xff // which holds for all but unreachable, whose code is zero
	}
	for op := wasm.InvalidOpcode + 1; op.Info().Prefix == 0; op++ {
		switch info := op.Info(); info.Imm {
		case wasm.ImmNone:
			table[info.Code] = shortInstr{forms[op], op, 1, 0, 0}
		case wasm.ImmLocal, wasm.ImmGlobal, wasm.ImmLabel, wasm.ImmI32, wasm.ImmI64:
			table[info.Code] = shortInstr{forms[op], op, 2, 0x8000, 0x7f}
		case wasm.ImmMemArg: // of memory 0
			table[info.Code] = shortInstr{forms[op], op, 3, 0x80c000, 0}
		}
	}
	return table
}()

// next reads an instruction into t.in, and returns its form. Fields that it does not have,
// and Align, are arbitrary.
func (t *Translator) next(code []byte) form {
	in, pos := &t.in, t.reader.Pos()
	if t.dead {
		t.skipUnreachable()
		return forms[in.Op]
	}
	if int(pos)+4 <= len(code) {
		bytes := binary.LittleEndian.Uint32(code[pos:])
		if short := &shortInstrs[byte(bytes)]; bytes&short.long == 0 {
			in.Op, in.Pos, in.Index = short.op, pos, bytes>>8&uint32(short.index)
			in.Value, in.Offset = uint64(int8(bytes>>7)>>1), uint64(byte(bytes>>16))
			t.reader.SetPos(pos + short.size)
			return short.form
		}
	}
	t.reader.Next(in)
	return forms[in.Op]
}
