package compiler

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/wasm"
)

// benchmarkTier compiles every function of the files that $WRUN_MODULES matches,
// on one core. Throughput counts the bytes of function bodies.
func benchmarkTier(b *testing.B, compile func(c *Compiler, index uint32) (*abi.Code, error)) {
	for _, path := range testkit.Modules(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			m := testkit.Must(wasm.Decode(testkit.Must(os.ReadFile(path)), wasm.AllFeatures))
			c := testkit.Must(New(m, abi.NewLayout(m), Options{}))
			var read, written int64
			for b.Loop() {
				read, written = 0, 0
				for i := m.ImportedFuncs; int(i) < len(m.Funcs); i++ {
					read, written = read+int64(len(m.Funcs[i].Body)), written+int64(len(testkit.Must(compile(c, i)).Bytes))
				}
			}
			b.SetBytes(read)
			b.ReportMetric(float64(written)/float64(read), "growth")
		})
	}
}

func BenchmarkCounted(b *testing.B) {
	benchmarkTier(b, func(c *Compiler, index uint32) (*abi.Code, error) {
		code, _, err := c.Counted(index, func([]uint32) abi.Address { return 1 << 40 })
		return code, err
	})
}

func BenchmarkOptimized(b *testing.B) { benchmarkTier(b, (*Compiler).Function) }
