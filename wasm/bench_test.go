package wasm_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/wasm"
)

// eachBenchModule runs bench on the files that $WRUN_MODULES matches, or else on
// a synthetic module. Throughput counts only the bytes of function bodies.
func eachBenchModule(b *testing.B, bench func(b *testing.B, m *wasm.Module)) {
	run := func(name string, data []byte) {
		b.Run(name, func(b *testing.B) {
			m := decode(b, data)
			size := 0
			for _, f := range m.Funcs {
				size += len(f.Body)
			}
			b.SetBytes(int64(size))
			b.ReportAllocs()
			bench(b, m)
		})
	}
	paths, err := filepath.Glob(os.Getenv("WRUN_MODULES"))
	if err != nil {
		b.Fatal(err)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		run(filepath.Base(path), data)
	}
	if len(paths) == 0 {
		run("synthetic", compile(b, "(memory 1) (global (mut i32) (i32.const 0))"+strings.Repeat(commonFunction, 2000)))
	}
}

func BenchmarkDecode(b *testing.B) {
	eachBenchModule(b, func(b *testing.B, m *wasm.Module) {
		for b.Loop() {
			decode(b, m.Bytes)
		}
	})
}

func BenchmarkReader(b *testing.B) {
	eachBenchModule(b, func(b *testing.B, m *wasm.Module) {
		var in wasm.Instr
		var locals []wasm.ValType
		for b.Loop() {
			for i := m.ImportedFuncs; i < uint32(len(m.Funcs)); i++ {
				r := m.Body(i)
				for locals = r.Locals(locals[:0]); r.Next(&in); {
				}
			}
		}
	})
}
