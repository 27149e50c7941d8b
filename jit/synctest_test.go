package jit_test

import (
	"os"
	"os/exec"
	"testing"
	"testing/synctest"

	"github.com/wrun-project/wrun/jit"
)

// What the first call sets up for the whole process must not belong to the bubble. This
// takes a new process.
func TestTheFirstCallMayBeInABubble(t *testing.T) {
	if os.Getenv("WRUN_TEST_BUBBLE") == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=20s")
		child.Env = append(os.Environ(), "WRUN_TEST_BUBBLE=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	const counter = `(module (func (export "count") (result i32) (local $n i32)
		(loop (br_if 0 (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 20_000_000)))) (local.get $n)))`
	tierUp := func(t *testing.T) {
		wantI32(t, 20_000_000, start(t, compile(t, counter, jit.WithTier(jit.TierAuto)), nil), "count")
	}
	synctest.Test(t, tierUp)
	synctest.Test(t, tierUp)
	tierUp(t)
}

// Using a bubble's timer or channel outside it ends the process.
func TestModulesAndInstancesOutliveABubble(t *testing.T) {
	const waits = `(module (memory 1 1 shared) (func (export "wait") (result i32)
		(memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const 1000))))`
	const timedOut = 2
	folder := t.TempDir()
	var instance *jit.Instance
	synctest.Test(t, func(t *testing.T) {
		module := must(jit.Compile(assemble(waits), jit.WithTier(jit.TierOptimized), jit.WithCache(folder)))
		instance = must(module.Instantiate(t.Context(), nil))
		wantI32(t, timedOut, instance, "wait")
	})
	wantI32(t, timedOut, instance, "wait")
	instance.Close()
	instance.Module().Close()
}
