package text

import (
	"strings"
	"testing"

	"github.com/wrun-project/wrun/wasm"
)

func TestListerLocatesInstructions(t *testing.T) {
	binary, _, err := Compile("test.wat", []byte(`(module (func nop) (func (local i32) (block unreachable)))`))
	if err != nil {
		t.Fatal(err)
	}
	m, err := wasm.Decode(binary, wasm.AllFeatures)
	if err != nil {
		t.Fatal(err)
	}
	opcodes, lister := map[string]byte{"nop": 0x01, "block": 0x02, "unreachable": 0x00, "end": 0x0b, ")": 0x0b}, NewLister(m)
	for _, line := range append(lister.Func(0), lister.Func(1)...) {
		if opcode, ok := opcodes[strings.TrimSpace(line.Text)]; ok != (line.Pos != 0) || ok && binary[line.Pos] != opcode {
			t.Errorf("%q is placed at %d", line.Text, line.Pos)
		}
	}
}
