package jit_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/wrun-project/wrun/jit"
)

func withCustom(module []byte, name string, contents []byte) []byte {
	payload := slices.Concat([]byte{byte(len(name))}, []byte(name), contents)
	return append(binary.AppendUvarint(append(module, 0), uint64(len(payload))), payload...)
}

func sized(parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...)
}

// withDWARF says that the first 100 bytes of code are line 40 of a.c, in a function
// "helper" that was inlined at line 7.
func withDWARF(module []byte) []byte {
	const lowPC, highPC, address, data1 = 0x11, 0x12, 0x01, 0x0b
	module = withCustom(module, ".debug_abbrev", []byte{
		1, 0x11, 1, lowPC, address, highPC, data1, 0x10, 0x17, 0, 0, // compile unit
		2, 0x2e, 0, 0x03, 0x08, 0, 0, // subprogram with a name
		3, 0x1d, 0, 0x31, 0x11, lowPC, address, highPC, data1, 0x58, data1, 0x59, data1, 0, 0, // inlined call
		0,
	})
	module = withCustom(module, ".debug_info", sized(
		[]byte{4, 0, 0, 0, 0, 0, 4},
		[]byte{1, 0, 0, 0, 0, 100, 0, 0, 0, 0},
		[]byte("\x02helper\x00"),
		[]byte{3, 21, 0, 0, 0, 0, 100, 1, 7, 0},
	))
	return withCustom(module, ".debug_line", sized(
		[]byte{4, 0},
		sized([]byte{1, 1, 1, 0xfb, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0}, []byte("a.c\x00\x00\x00\x00\x00")),
		[]byte{3, 39, 1, 2, 100, 0, 1, 1}, // advance the line, emit, advance the address, end
	))
}

func TestFramesHaveSourceLines(t *testing.T) {
	intact := withDWARF(assemble(`(module (func $main (export "main") (unreachable)))`))
	frames := func(binary []byte) (lines []string) {
		module, err := jit.Compile(binary)
		if err != nil {
			return nil
		}
		defer module.Close()
		for _, f := range wantTrap(t, failure(t.Context(), start(t, module, nil), "main"), jit.TrapUnreachable).Frames {
			lines = append(lines, fmt.Sprintf("%s %s:%d", f.Name, f.File, f.Line))
		}
		return lines
	}
	if got := frames(intact); !slices.Equal(got, []string{"helper a.c:40", "main a.c:7"}) {
		t.Errorf("frames %q", got)
	}
	// Whatever the damage to the last sections, the trap is still reported.
	for i := len(intact) - 120; i < len(intact); i++ {
		damaged := slices.Clone(intact)
		damaged[i] ^= 0x85
		frames(damaged)
	}
}
