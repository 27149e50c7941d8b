package disassemble

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/x86/x86asm"
)

// AMD64 is the Decoder for x86-64, in Intel syntax.
func AMD64(code []byte, pc int, name func(address int) string) Inst {
	const longest = 15
	var window [2 * longest]byte // the decoder may read past a truncated instruction
	available := copy(window[:longest], code[pc:])
	mnemonic, decoded, ok := decodeBitManipulation(window[:])
	if !ok {
		var err error
		if decoded, err = x86asm.Decode(window[:], 64); err != nil || decoded.Op == 0 {
			return raw(code[pc : pc+1])
		}
		mnemonic = mnemonicOf(decoded)
	}
	if decoded.Len > available {
		return raw(code[pc : pc+1])
	}
	in := Inst{Size: decoded.Len, Mnemonic: mnemonic}
	for _, arg := range decoded.Args {
		switch arg := arg.(type) {
		case x86asm.Reg:
			in.Operands = append(in.Operands, registerName(arg))
		case x86asm.Imm:
			in.Operands = append(in.Operands, number(int64(arg)))
		case x86asm.Rel:
			in.Operands = append(in.Operands, name(pc+in.Size+int(arg)))
		case x86asm.Mem:
			// The decoder leaves out RIP after a VEX prefix.
			if arg.Base == x86asm.RIP || arg.Base == 0 && arg.Scale == 0 {
				in.Operands = append(in.Operands, sized(decoded, name(pc+in.Size+int(int32(arg.Disp)))))
			} else {
				in.Operands = append(in.Operands, sized(decoded, address(arg)))
			}
		}
	}
	return in
}

func mnemonicOf(in x86asm.Inst) string {
	mnemonic := strings.ToLower(strings.TrimSuffix(in.Op.String(), "_XMM"))
	if in.Prefix[0]&0xff == x86asm.PrefixLOCK {
		return "lock " + mnemonic
	}
	return mnemonic
}

func registerName(r x86asm.Reg) string {
	switch name := strings.ToLower(r.String()); {
	// No code has 256-bit vectors, but the decoder sees them in conversions between sizes.
	case x86asm.X0 <= r && r <= x86asm.X15, x86asm.Y0 <= r && r <= x86asm.Y15:
		return "xmm" + name[1:]
	case x86asm.SPB <= r && r <= x86asm.DIB:
		return name[:2] + "l"
	case x86asm.R8L <= r && r <= x86asm.R15L:
		return name[:len(name)-1] + "d"
	default:
		return name
	}
}

func number(n int64) string {
	if -10 < n && n < 10 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%#x", n)
}

func address(m x86asm.Mem) string {
	var terms []string
	if m.Base != 0 {
		terms = append(terms, registerName(m.Base))
	}
	if m.Index != 0 {
		terms = append(terms, strings.TrimSuffix(fmt.Sprint(registerName(m.Index), "*", m.Scale), "*1"))
	}
	if m.Disp != 0 || len(terms) == 0 {
		terms = append(terms, number(int64(int32(m.Disp))))
	}
	return strings.ReplaceAll(strings.Join(terms, "+"), "+-", "-")
}

var sizeNames = map[int]string{1: "byte ", 2: "word ", 4: "dword ", 8: "qword ", 16: "xmmword "}

func sized(in x86asm.Inst, address string) string {
	return sizeNames[in.MemBytes] + "[" + address + "]"
}

// bitManipulations lists the BMI1 and BMI2 instructions, which x86asm lacks. A digit of
// -1 means that ModRM names a register. The letters order the operands: r and m for
// ModRM's two, v for VEX's and i for an immediate.
var bitManipulations = []struct {
	space, prefix, opcode byte
	digit                 int
	mnemonic, operands    string
}{
	{2, 0, 0xf2, -1, "andn", "rvm"},
	{2, 0, 0xf3, 1, "blsr", "vm"},
	{2, 0, 0xf3, 2, "blsmsk", "vm"},
	{2, 0, 0xf3, 3, "blsi", "vm"},
	{2, 0, 0xf5, -1, "bzhi", "rmv"},
	{2, 2, 0xf5, -1, "pext", "rvm"},
	{2, 3, 0xf5, -1, "pdep", "rvm"},
	{2, 3, 0xf6, -1, "mulx", "rvm"},
	{2, 0, 0xf7, -1, "bextr", "rmv"},
	{2, 1, 0xf7, -1, "shlx", "rmv"},
	{2, 2, 0xf7, -1, "sarx", "rmv"},
	{2, 3, 0xf7, -1, "shrx", "rmv"},
	{3, 3, 0xf0, -1, "rorx", "rmi"},
}

// decodeBitManipulation has x86asm decode a MOV with the same ModRM operands.
func decodeBitManipulation(code []byte) (mnemonic string, in x86asm.Inst, ok bool) {
	const threeByteVEX, rex, mov = 0xc4, 0x40, 0x8b
	for _, row := range bitManipulations {
		if code[0] != threeByteVEX || code[1]&31 != row.space || code[2]&7 != row.prefix || code[3] != row.opcode || row.digit >= 0 && int(code[4]>>3&7) != row.digit {
			continue
		}
		wide, third := code[2]>>7, x86asm.EAX
		if wide != 0 {
			third = x86asm.RAX
		}
		in, err := x86asm.Decode(slices.Concat([]byte{rex | wide<<3 | ^code[1]>>5, mov}, code[4:]), 64)
		in.Len += 2
		args := map[rune]x86asm.Arg{'r': in.Args[0], 'm': in.Args[1], 'v': third + x86asm.Reg(^code[2]>>3&15), 'i': x86asm.Imm(code[in.Len])}
		for i, letter := range row.operands {
			in.Args[i] = args[letter]
		}
		in.Len += strings.Count(row.operands, "i")
		return row.mnemonic, in, err == nil
	}
	return "", in, false
}
