package text_test

import (
	"bytes"
	"testing"

	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

const printedFunc = `  (func $"a b\1b" (;1;) (type 0) (param i32) (result f32)
    (local i64 i64 (ref null 1))
    local.get 0
    (@metadata.code.branch_hint "\01") if
      try
        call $log
      delegate 0
    else
      i32.const 0
      i32.load offset=4 align=1
      drop
    end
    f32.const -nan:0x1
  )
`

const printedModule = `(module $m
  (type (;0;) (func (param i32) (result f32)))
  (rec
    (type (;1;) (sub (struct (field (mut i8)))))
    (type (;2;) (sub final 1 (struct (field (mut i8)) (field (ref 1)))))
  )
  (type (;3;) (func))
  (import "env" "log" (func $log (;0;) (type 3)))
  (table (;0;) i64 1 2 (ref func) (ref.func $log))
  (memory (;0;) 1 1 shared (pagesize 1))
  (tag (;0;) (type 3))
  (global (;0;) (mut i32) (i32.const 1) (i32.const 2) (i32.add))
  (export "f" (func 2))
  (start $log)
  (elem (;0;) (table 0) (offset (i64.const 0)) func $log)
  (elem (;1;) declare funcref (item (ref.null func)))
` + printedFunc + `  (func (@name "log") (;2;) (type 3)
  )
  (data (;0;) "a\22\00")
)
`

func TestPrint(t *testing.T) {
	if got := string(text.Print(decode(t, printedModule))); got != printedModule {
		t.Errorf("got\n%s\nwant\n%s", got, printedModule)
	}
}

func TestPrintIsLinearInDepth(t *testing.T) {
	const depth = 10_000
	src := deepNesting(depth)["folded"]
	printed := text.Print(decode(t, src))
	if len(printed) > 200*depth {
		t.Errorf("printed %d bytes for %d blocks", len(printed), depth)
	}
	if !bytes.Equal(compile(t, string(printed)), compile(t, src)) {
		t.Error("the printed module compiles to another binary")
	}
}

// FuzzCompile checks that nothing panics, and that printing a valid module loses nothing.
func FuzzCompile(f *testing.F) {
	f.Add([]byte(printedModule))
	for _, src := range deepNesting(2) {
		f.Add([]byte(src))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		binary, sourceMap, err := text.Compile("a.wat", src)
		if err != nil {
			return
		}
		if p := sourceMap.Position(len(binary) / 2); p.Line < 1 || p.Column < 1 {
			t.Errorf("got position %v", p)
		}
		m, err := wasm.Decode(binary, wasm.AllFeatures)
		if err != nil {
			return
		}
		first := text.Print(m)
		if second := text.Print(decode(t, string(first))); !bytes.Equal(first, second) {
			t.Errorf("printed\n%s\nand then\n%s", first, second)
		}
	})
}
