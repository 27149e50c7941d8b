package engine

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wrun-project/wrun/internal/cache"
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/wasm"
)

// Tier says when and how well functions are compiled.
type Tier uint8

// The tiers, in the order of TierNames.
const (
	// TierAuto compiles a function quickly at its first call, and optimizes it once it is hot.
	TierAuto Tier = iota
	// TierQuick never optimizes, and counts nothing.
	TierQuick
	// TierOptimized optimizes every function before any runs.
	TierOptimized
	// TierInterpreter generates no machine code. It replaces the others where none can run.
	TierInterpreter
)

// TierNames lists the tiers as --tier spells them.
var TierNames = []string{"auto", "quick", "optimized", "interpreter"}

func (t Tier) String() string {
	if int(t) >= len(TierNames) {
		return fmt.Sprintf("Tier(%d)", t)
	}
	return TierNames[t]
}

// ParseTier is the inverse of Tier.String.
func ParseTier(name string) (Tier, error) {
	i := slices.Index(TierNames, name)
	if i < 0 {
		return 0, fmt.Errorf("want one of %s", strings.Join(TierNames, ", "))
	}
	return Tier(i), nil
}

// Options say what to accept and how to compile it. A function that edits them is a
// jit.CompileOption, which is how the project's tests reach the unpublished ones.
type Options struct {
	Features wasm.Features
	Compiler compiler.Options
	Tier     Tier
	// Cache is where optimized code is kept between runs, if it has a path.
	Cache cache.Folder
	// HotAfter, if not zero, takes all timing out of TierAuto. Once a function has been
	// called or has iterated that many times in all, the guest waits while it is optimized.
	HotAfter uint32
	// ReadDWARF, if set, fills in the module's DWARF sections. It is called once, if a trace needs them.
	ReadDWARF func()
	// GCStress makes the module's instances collect at every allocation.
	GCStress bool
	// PerfMap names the module's code in /tmp/perf-PID.map, for Linux's perf.
	PerfMap bool
}

// DefaultOptions returns the defaults, as changed by the contributors' variables:
//
//	WRUN_VERIFY=1         check the compiler's work; in the project's tests, on unless 0
//	WRUN_TIER=name        the default tier; in the project's tests it is otherwise
//	                      optimized, since their few calls would never reach the optimizer
//	WRUN_HOT_AFTER=n      see Options.HotAfter
//	WRUN_MODE=portable    act as if the process had no signals and little address space;
//	                      no-signals takes only the first away, interpreter also machine code
//	WRUN_CPU=baseline     use no optional CPU feature
//	WRUN_CPU=avx2         use no AVX-512
//	WRUN_DISABLE=a,b      switch off the named mechanisms of the compiler
//	WRUN_GC_STRESS=1      collect at every allocation
//	WRUN_PERF_MAP=1       write a perf map
var DefaultOptions = sync.OnceValue(func() Options {
	verify := os.Getenv("WRUN_VERIFY")
	tier, err := ParseTier(os.Getenv("WRUN_TIER"))
	if err != nil && inOwnTest() {
		tier = TierOptimized
	}
	hotAfter, _ := strconv.ParseUint(os.Getenv("WRUN_HOT_AFTER"), 10, 31)
	return Options{
		Tier:     tier,
		HotAfter: uint32(hotAfter),
		Features: wasm.AllFeatures,
		Compiler: compiler.Options{
			Verify:      verify == "1" || verify != "0" && inOwnTest(),
			BaselineCPU: os.Getenv("WRUN_CPU") == "baseline",
			NoAVX512:    os.Getenv("WRUN_CPU") == "avx2",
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
