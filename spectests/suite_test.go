package spectests

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
)

// scriptTimeout turns a miscompiled loop into one file's failure.
const scriptTimeout = 2 * time.Minute

// configurations are the ways in which the suite is compiled and run.
var configurations = map[string]jit.CompileOption{
	"default":   func(*engine.Options) {},
	"quick":     func(o *engine.Options) { o.Compiler.Quick, o.GCStress = true, true },
	"gc-stress": func(o *engine.Options) { o.GCStress = true },
	"sandboxed": func(o *engine.Options) {
		o.Compiler.BaselineCPU, o.Compiler.Fuel, o.Compiler.CanonicalNaNs = true, true, true
	},
}

func TestSuite(t *testing.T) {
	for name, option := range configurations {
		t.Run(name, func(t *testing.T) { runSuite(t, Runner{CompileOptions: []jit.CompileOption{option}}) })
	}
}

// runSuite requires that every script passes, except the unsupported, which must not.
func runSuite(t *testing.T, runner Runner) {
	forEachScript(t, func(t *testing.T, name, path string) {
		ctx, cancel := context.WithTimeout(t.Context(), scriptTimeout)
		defer cancel()
		report, err := runner.RunFile(ctx, path)
		if err != nil {
			t.Fatal(err)
		}
		passed := len(report.Failures) == 0 && report.Skipped == 0
		switch feature := missingFeature(name); {
		case feature != "" && passed:
			t.Errorf("passes: remove it from %q in unsupported_test.go", feature)
		case feature != "":
			t.Skipf("needs %s: %v", feature, report)
		case !passed:
			const shown = 20
			for _, failure := range report.Failures[:min(shown, len(report.Failures))] {
				t.Log(failure)
			}
			t.Error(report)
		}
	})
}

func missingFeature(name string) string {
	for feature, names := range unsupported {
		if slices.Contains(names, name) {
			return feature
		}
	}
	return ""
}

func TestUnsupportedFilesExist(t *testing.T) {
	_, all := suiteFiles(t)
	for feature, names := range unsupported {
		for _, name := range names {
			if !slices.Contains(all, name) {
				t.Errorf("%s is listed under %q, but is not in the suite", name, feature)
			}
		}
	}
}
