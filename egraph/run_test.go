//go:build linux && (amd64 || arm64)

package egraph_test

import (
	"testing"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/spectests"
)

// TestRun runs the assertions of the text tests, on the code that they show.
func TestRun(t *testing.T) {
	noInlining := func(o *engine.Options) { o.Compiler.Disable = []string{"inline"} }
	runner := spectests.Runner{CompileOptions: []jit.CompileOption{noInlining}}
	scripts(t, func(t *testing.T, _, path string) {
		report, err := runner.RunFile(t.Context(), path)
		if err != nil {
			t.Fatal(err)
		}
		if len(report.Failures) > 0 || report.Skipped > 0 || report.Passed < 2 {
			t.Error(report, report.Failures)
		}
	})
}
