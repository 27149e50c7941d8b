package spectests

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

const subjectModule = `(module
  (func (export "i32") (param i32) (result i32) (local.get 0))
  (func (export "f32") (param f32) (result f32) (local.get 0))
  (func (export "ref") (param externref) (result externref) (local.get 0))
  (func (export "trap") (unreachable))
  (global (export "g") i64 (i64.const 7)))
`

func run(t *testing.T, runner Runner, path, src string) Report {
	t.Helper()
	report, err := runner.Run(t.Context(), path, []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// The suite shows that true assertions pass. This shows that false ones do not.
func TestFalseAssertionsFail(t *testing.T) {
	for _, command := range []string{
		`(assert_return (invoke "i32" (i32.const 1)) (i32.const 2))`,
		`(assert_return (invoke "i32" (i32.const 1)) (i64.const 1))`,
		`(assert_return (invoke "i32" (i32.const 1)))`,
		`(assert_return (invoke "i32" (i32.const 1)) (either (i32.const 2) (i32.const 3)))`,
		`(assert_return (invoke "i32" (i32.const 0)) (ref.null))`,
		`(assert_return (invoke "f32" (f32.const -0)) (f32.const 0))`,
		`(assert_return (invoke "f32" (f32.const nan:0x400001)) (f32.const nan:canonical))`,
		`(assert_return (invoke "f32" (f32.const nan:0x1)) (f32.const nan:arithmetic))`,
		`(assert_return (invoke "ref" (ref.extern 1)) (ref.extern 2))`,
		`(assert_return (invoke "ref" (ref.extern 1)) (ref.null extern))`,
		`(assert_return (invoke "ref" (ref.extern 1)) (ref.func))`,
		`(assert_return (invoke "ref" (ref.null extern)) (ref.extern))`,
		`(assert_return (get "g") (i64.const 8))`,
		`(assert_return (invoke "trap"))`,
		`(assert_trap (invoke "trap") "integer overflow")`,
		`(assert_trap (invoke "absent") "unreachable")`,
		`(assert_trap (invoke "i32" (i32.const 1)) "unreachable")`,
		`(assert_trap (module) "unreachable")`,
		`(assert_exhaustion (invoke "trap") "unreachable")`,
		`(assert_exception (invoke "trap"))`,
		`(assert_malformed (module quote "(func drop)") "")`,
		`(assert_invalid (module quote "(func dorp)") "")`,
		`(assert_invalid (module) "")`,
		`(assert_unlinkable (module (import "a" "b" (func))) "incompatible import type")`,
		`(invoke $absent "trap")`,
	} {
		report := run(t, Runner{}, "a.wast", subjectModule+command)
		if report.String() != "1 passed, 1 failed, 0 skipped" || !strings.HasPrefix(report.Failures[0].String(), "a.wast:7:1: ") {
			t.Errorf("%s: got %v: %v", command, report, report.Failures)
		}
	}
}

func TestFailureMessage(t *testing.T) {
	report := run(t, Runner{}, "a.wast", subjectModule+`(assert_return (invoke "f32" (f32.const nan:0x1)) (f32.const 1))`)
	want := `a.wast:7:1: assert_return: "f32": want [(f32.const 1)], got [(f32.const nan:0x1)]`
	if len(report.Failures) != 1 || report.Failures[0].String() != want {
		t.Errorf("got %v, want %s", report.Failures, want)
	}
}

func TestCounts(t *testing.T) {
	const twoMemories = `(assert_invalid (module (memory 0) (memory 0)) "multiple memories")`
	withoutMultiMemory := Runner{CompileOptions: []jit.CompileOption{jit.WithoutFeatures(wasm.FeatureMultiMemory)}}
	for _, c := range []struct {
		runner          Runner
		path, src, want string
	}{
		{Runner{}, "a.wast", subjectModule + `(module (func drop)) (get "g")`, "1 passed, 1 failed, 1 skipped"},
		{Runner{}, "a.wast", twoMemories, "0 passed, 1 failed, 0 skipped"},
		{Runner{}, "proposals/threads/a.wast", twoMemories, "1 passed, 0 failed, 0 skipped"},
		{withoutMultiMemory, "a.wast", twoMemories, "0 passed, 0 failed, 1 skipped"},
	} {
		if got := run(t, c.runner, c.path, c.src).String(); got != c.want {
			t.Errorf("%s in %s: got %s, want %s", c.src, c.path, got, c.want)
		}
	}
}

func TestPrint(t *testing.T) {
	var output strings.Builder
	report := run(t, Runner{Output: &output}, "a.wast", `(module
		(func $print (import "spectest" "print_i32_f32") (param i32 f32))
		(func $start (call $print (i32.const 1) (f32.const 2.5)))
		(start $start))`)
	if want := "[(i32.const 1) (f32.const 2.5)]\n"; output.String() != want {
		t.Errorf("got %q and failures %v, want %q", &output, report.Failures, want)
	}
}

func TestCanceledRunStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	report, err := Runner{}.Run(ctx, "a.wast", []byte(`(module) (module)`))
	if !errors.Is(err, context.Canceled) || report.Passed != 0 {
		t.Errorf("got %v and %v, want nothing passed and cancellation", report, err)
	}
}
