package disassemble

import (
	"encoding/binary"
	"strconv"
	"testing"
)

// The words are GNU as's. Package amd64's tests cover AMD64, beside objdump.
func TestARM64(t *testing.T) {
	for word, want := range map[uint32]string{
		0xf8e10062: "ldaddal x1, x2, [x3]",
		0x38e413df: "ldclralb w4, wzr, [x30]",
		0x78a123e2: "ldeorah w1, w2, [sp]",
		0xb869316a: "ldsetl w9, w10, [x11]",
		0xb8e18062: "swpal w1, w2, [x3]",
		0xc8e1fc62: "casal x1, x2, [x3]",
		0x08e17c62: "casab w1, w2, [x3]",
		0x4e9f9441: "sdot v1.4s, v2.16b, v31.16b",
		0x17ffffff: "b -4",
		0xb4000041: "cbz x1, 8",
	} {
		if got := ARM64(binary.LittleEndian.AppendUint32(nil, word), 0, strconv.Itoa).String(); got != want {
			t.Errorf("%#x: got %q, want %q", word, got, want)
		}
	}
}

func TestTruncatedCode(t *testing.T) {
	for _, code := range []string{"\xc4", "\xc4\xe2\x78", "\x62\xf3", "\x48\x8b", "\xe8\x00"} {
		for _, decode := range []Decoder{AMD64, ARM64} {
			if in := decode([]byte(code), 0, strconv.Itoa); in.Mnemonic != ".byte" || in.Size > len(code) {
				t.Errorf("%x decodes as %v", code, in)
			}
		}
	}
}
