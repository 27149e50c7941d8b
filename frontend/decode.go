package frontend

import "github.com/wrun-project/wrun/wasm"

// shortInstr says how to read an instruction whose immediates take one byte each.
// Most do, and those are read without a branch on their kind.
type shortInstr struct {
	op   wasm.Opcode
	size uint16 // zero if the instruction is never short
	// long has the bits of the next two bytes that say that it is not short after all.
	long uint16
	// index has the bits of the next byte that make Instr.Index.
	index uint16
}

// shortInstrs is indexed by an instruction's first byte.
var shortInstrs = func() (table [256]shortInstr) {
	for op := wasm.InvalidOpcode + 1; op.Info().Prefix == 0; op++ {
		switch info := op.Info(); info.Imm {
		case wasm.ImmNone:
			table[info.Code] = shortInstr{op, 1, 0, 0}
		case wasm.ImmLocal, wasm.ImmGlobal, wasm.ImmLabel, wasm.ImmI32, wasm.ImmI64:
			table[info.Code] = shortInstr{op, 2, 0x0080, 0x7f}
		case wasm.ImmMemArg: // of memory 0
			table[info.Code] = shortInstr{op, 3, 0x80c0, 0}
		}
	}
	return table
}()

// next reads an instruction into t.in. Fields that it does not have, and Align, are arbitrary.
func (t *Translator) next(code []byte) {
	in, pos := &t.in, t.reader.Pos()
	if ahead := code[pos:]; len(ahead) >= 3 {
		short, bytes := &shortInstrs[ahead[0]], uint16(ahead[1])|uint16(ahead[2])<<8
		if short.size != 0 && bytes&short.long == 0 {
			in.Op, in.Pos, in.Index = short.op, pos, uint32(bytes&short.index)
			in.Value, in.Offset = uint64(int8(bytes<<1)>>1), uint64(bytes>>8)
			t.reader.SetPos(pos + uint32(short.size))
			return
		}
	}
	t.reader.Next(in)
}
