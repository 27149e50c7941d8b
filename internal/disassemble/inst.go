package disassemble

import (
	"fmt"
	"strings"
)

// Inst is a decoded instruction. Bytes that are none decode as a directive that lists them.
type Inst struct {
	Size     int
	Mnemonic string
	Operands []string
}

// A Decoder decodes the instruction at pc, which is within code. It asks name for the
// text of each address in the code that the instruction refers to.
type Decoder func(code []byte, pc int, name func(address int) string) Inst

func (in Inst) String() string {
	return strings.TrimSpace(in.Mnemonic + " " + strings.Join(in.Operands, ", "))
}

func raw(bytes []byte) Inst {
	in := Inst{Size: len(bytes), Mnemonic: ".byte"}
	for _, b := range bytes {
		in.Operands = append(in.Operands, fmt.Sprintf("%#02x", b))
	}
	return in
}
