package engine

import (
	"os"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/wasm"
)

// Options say what to accept and how to compile it. A function that edits them is a
// jit.CompileOption, which is how the project's tests reach the unpublished ones.
type Options struct {
	Features wasm.Features
	Compiler compiler.Options
	// GCStress makes the module's instances collect at every allocation.
	GCStress bool
	// PerfMap names the module's code in /tmp/perf-PID.map, for Linux's perf.
	PerfMap bool
}

// DefaultOptions returns the defaults, as changed by the contributors' variables:
//
//	WRUN_VERIFY=1         check the compiler's work; in the project's tests, on unless 0
//	WRUN_CPU=baseline     use no optional CPU feature
//	WRUN_DISABLE=a,b      switch off the named mechanisms of the compiler
//	WRUN_GC_STRESS=1      collect at every allocation
//	WRUN_PERF_MAP=1       write a perf map
var DefaultOptions = sync.OnceValue(func() Options {
	verify := os.Getenv("WRUN_VERIFY")
	return Options{
		Features: wasm.AllFeatures,
		Compiler: compiler.Options{
			Verify:      verify == "1" || verify != "0" && inOwnTest(),
			BaselineCPU: os.Getenv("WRUN_CPU") == "baseline",
			Disable:     strings.FieldsFunc(os.Getenv("WRUN_DISABLE"), func(r rune) bool { return r == ',' }),
		},
		GCStress: os.Getenv("WRUN_GC_STRESS") == "1",
		PerfMap:  os.Getenv("WRUN_PERF_MAP") == "1",
	}
})

// inOwnTest tells this project's test binaries from those of its users.
func inOwnTest() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && info.Main.Path == "github.com/wrun-project/wrun" && strings.HasSuffix(info.Path, ".test")
}
