package compiler

import (
	"bytes"
	"fmt"
	"os"
	"runtime/debug"
	"testing"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// BenchmarkLargest compiles each shape at nearly the largest size that a tier takes, and
// reports the process's peak resident memory. Run it with -benchtime 1x.
func BenchmarkLargest(b *testing.B) {
	for _, s := range shapes {
		b.Run("optimized/"+s.name, func(b *testing.B) { benchmarkPeak(b, s, Options{}, defaultLimits.optimized) })
		b.Run("quick/"+s.name, func(b *testing.B) { benchmarkPeak(b, s, Options{Quick: true}, defaultLimits.quick) })
	}
}

func benchmarkPeak(b *testing.B, s shape, options Options, limit int) {
	const sample = 32 << 10
	c, index := compilerFor(s, sample, options)
	var translator frontend.Translator
	translator.Function(c.module, new(ssa.Func), index, !options.Quick)
	// The validator's limits bind first for some shapes.
	var m *wasm.Module
	for size := min(sample*(limit/1000)/translator.Size()*970, wasm.MaxBodySize/2); m == nil; size = size * 3 / 4 {
		m, _ = wasm.Decode(assemble([]byte(s.module(size))), wasm.AllFeatures)
	}
	c = testkit.Must(New(m, abi.NewLayout(m), options))
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil { // resets the peak
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := c.Function(index); err != nil {
			b.Log(err)
		}
	}
	var peakKiB float64
	_, peak, _ := bytes.Cut(testkit.Must(os.ReadFile("/proc/self/status")), []byte("VmHWM:"))
	testkit.Must(fmt.Sscan(string(peak), &peakKiB))
	b.ReportMetric(peakKiB/1024, "peak-MiB")
}
