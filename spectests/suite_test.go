package spectests

import (
	"context"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
)

// scriptTimeout turns a miscompiled loop into one file's failure.
const scriptTimeout = 2 * time.Minute

// configurations are the ways in which the suite is compiled and run.
var configurations = map[string]jit.CompileOption{
	"default":     func(*engine.Options) {},
	"quick":       func(o *engine.Options) { o.Compiler.Quick, o.GCStress = true, true },
	"baseline":    func(o *engine.Options) { o.Compiler.BaselineCPU = true },
	"avx2":        func(o *engine.Options) { o.Compiler.NoAVX512 = true },
	"lazy-quick":  jit.WithTier(jit.TierQuick),
	"auto":        jit.WithTier(jit.TierAuto),
	"hot-at-once": func(o *engine.Options) { o.Tier, o.HotAfter, o.GCStress = engine.TierAuto, 1, true },
	"gc-stress":   func(o *engine.Options) { o.GCStress = true },
	"interpreter": func(o *engine.Options) { o.Tier, o.GCStress = engine.TierInterpreter, true },
	"portable":    func(o *engine.Options) { o.Compiler.Portable = true },
	"sandboxed": func(o *engine.Options) {
		o.Compiler.BaselineCPU, o.Compiler.Fuel, o.Compiler.CanonicalNaNs = true, true, true
	},
}

func TestSuite(t *testing.T) {
	for name, option := range configurations {
		t.Run(name, func(t *testing.T) { runSuite(t, Runner{CompileOptions: []jit.CompileOption{option}}) })
	}
}

// runSuite requires that every script passes.
func runSuite(t *testing.T, runner Runner) {
	forEachScript(t, func(t *testing.T, _, path string) {
		ctx, cancel := context.WithTimeout(t.Context(), scriptTimeout)
		defer cancel()
		report, err := runner.RunFile(ctx, path)
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Failures) > 0 || report.Skipped > 0 {
			const shown = 20
			for _, failure := range report.Failures[:min(shown, len(report.Failures))] {
				t.Log(failure)
			}
			t.Error(report)
		}
	})
}
