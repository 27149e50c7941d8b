package disassemble

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// ARM64 is the Decoder for AArch64, in GNU syntax.
func ARM64(code []byte, pc int, name func(address int) string) Inst {
	word := code[pc:min(pc+4, len(code))]
	decoded, err := arm64asm.Decode(word)
	if err != nil {
		return decodeExtension(word)
	}
	text := arm64asm.GNUSyntax(decoded)
	for _, arg := range decoded.Args {
		if distance, ok := arg.(arm64asm.PCRel); ok {
			text = strings.Replace(text, strings.ToLower(distance.String()), name(pc+int(distance)), 1)
		}
	}
	mnemonic, operands, _ := strings.Cut(strings.TrimSpace(text), " ")
	in := Inst{Size: len(word), Mnemonic: mnemonic}
	if operands != "" {
		in.Operands = strings.Split(operands, ", ")
	}
	return in
}

// atomicUpdates is indexed by bits 12 to 15 of an LSE instruction.
var atomicUpdates = [16]string{"ldadd", "ldclr", "ldeor", "ldset", 8: "swp"}

// decodeExtension decodes the LSE atomics and the dot products, which arm64asm lacks.
func decodeExtension(bytes []byte) Inst {
	if len(bytes) < 4 {
		return raw(bytes)
	}
	word := binary.LittleEndian.Uint32(bytes)
	d, n, m, size := word&31, word>>5&31, word>>16&31, word>>30
	atomic := func(name string, acquires, releases uint32) Inst {
		class := "wwwx"[size : size+1]
		name += "a"[:acquires&1] + "l"[:releases&1] + [4]string{"b", "h"}[size]
		return Inst{4, name, []string{integerRegister(class, m, class+"zr"), integerRegister(class, d, class+"zr"), "[" + integerRegister("x", n, "sp") + "]"}}
	}
	switch {
	case word&0x3f200c00 == 0x38200000 && atomicUpdates[word>>12&15] != "":
		return atomic(atomicUpdates[word>>12&15], word>>23, word>>22)
	case word&0x3fa07c00 == 0x08a07c00:
		return atomic("cas", word>>22, word>>15)
	case word&0xffe0fc00 == 0x4e809400:
		return Inst{4, "sdot", []string{fmt.Sprintf("v%d.4s", d), fmt.Sprintf("v%d.16b", n), fmt.Sprintf("v%d.16b", m)}}
	}
	return raw(bytes)
}

func integerRegister(class string, number uint32, last string) string {
	if number == 31 {
		return last
	}
	return fmt.Sprint(class, number)
}
