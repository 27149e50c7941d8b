package difftest

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/jit"
)

func TestLargeFunctions(t *testing.T) {
	for _, shape := range generate.Shapes {
		t.Run(shape.Name, func(t *testing.T) {
			hunt := Hunt{Reference: wazeroInterpreter}
			job, want, err := hunt.expect(shape.Module(shape.Limit / 50))
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range []Configuration{Default, Plain} {
				if f := compare(c.Engine(), job, want); f != nil {
					t.Errorf("%s: %v", c.Name, f.err)
				}
			}
		})
	}
}

// BenchmarkScaling compiles each shape at its limit and at a tenth of that. Time and
// bytes should differ by at most 15 times.
func BenchmarkScaling(b *testing.B) {
	unverified := func(o *engine.Options) { o.Compiler.Verify = false }
	for _, shape := range generate.Shapes {
		for _, n := range []int{shape.Limit / 10, shape.Limit} {
			b.Run(fmt.Sprint(shape.Name, "/", n), func(b *testing.B) {
				job, err := newJob(shape.Module(n))
				if err != nil {
					b.Fatal(err)
				}
				b.ReportAllocs()
				for b.Loop() {
					// The compiler pools only small working arrays, so both sizes start without any.
					b.StopTimer()
					runtime.GC()
					debug.FreeOSMemory()
					b.StartTimer()
					module, err := jit.Compile(job.Binary, Default.Option, unverified)
					if err != nil {
						b.Fatal(err)
					}
					module.Close()
				}
			})
		}
	}
}
