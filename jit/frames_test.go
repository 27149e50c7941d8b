package jit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/jit"
)

// Eleven frames of 5.4 MiB fit the largest stack, and the twelfth ends beyond its guard.
func TestAHugeFrameCannotStepOverTheGuard(t *testing.T) {
	if !native.Host().Signals {
		t.Skip("only the guarded mode has a guard, and allows such a frame")
	}
	const vectors = 354_000
	source := fmt.Sprintf(`(module (global (mut v128) (v128.const i64x2 0 0)) (func $recurse (export "recurse") (call $recurse) %s %s))`,
		strings.Repeat("global.get 0 ", vectors), strings.Repeat("global.set 0 ", vectors))
	instance := start(t, compile(t, source, jit.WithTier(jit.TierQuick)), nil, jit.WithLimits(jit.Limits{Stack: 60 << 20}))
	wantTrap(t, failure(t.Context(), instance, "recurse"), jit.TrapStackOverflow)
}
