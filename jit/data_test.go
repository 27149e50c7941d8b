package jit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

// Later instances share an image of large data, where it is the same for all.
func TestInstancesStartWithTheirOwnData(t *testing.T) {
	large := strings.Repeat("abcd", 50_000)
	for _, offset := range []string{"(i32.const 1002)", "(global.get 0)"} {
		module := compile(t, fmt.Sprintf(`(module (import "env" "offset" (global i32))
		  (memory (export "memory") 8) (memory (export "other") 1)
		  (data (i32.const 1000) %q) (data %s "XY") (data (memory 1) (i32.const 0) "other")
		  (func $start (i32.store8 (i32.const 1000) (i32.add (i32.load8_u (i32.const 1000)) (i32.const 1)))) (start $start))`, large, offset))
		for n := range 5 {
			want := []byte("\x00bbcd" + large[4:] + "\x00")
			if offset[1] == 'i' {
				n = 0
			}
			copy(want[3+n:], "XY")
			global := must(jit.NewGlobal(wasm.GlobalType{Type: wasm.I32}, jit.I32(int32(1002+n))))
			instance := start(t, module, jit.Imports{"env": {"offset": global}})
			memory, other := must(instance.Memory("memory")), must(instance.Memory("other"))
			if must(memory.ReadString(999, uint64(len(want)))) != string(want) || must(other.ReadString(0, 5)) != "other" {
				t.Errorf("%s: an instance has the wrong data", offset)
			}
			wantIs(t, memory.WriteString(999, strings.Repeat("-", len(want))), nil)
			instance.Close()
		}
	}
}
