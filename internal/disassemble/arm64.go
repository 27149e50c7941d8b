package disassemble

import (
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// ARM64 is the Decoder for AArch64, in GNU syntax.
func ARM64(code []byte, pc int, name func(address int) string) Inst {
	word := code[pc:min(pc+4, len(code))]
	decoded, err := arm64asm.Decode(word)
	if err != nil {
		return raw(word)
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
