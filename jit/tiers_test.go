package jit_test

import (
	"os"
	"os/exec"
	"testing"
)

// TestInOtherTiers runs this package's tests again with the default that users get.
func TestInOtherTiers(t *testing.T) {
	if os.Getenv("WRUN_TIER") != "" {
		t.Skip("WRUN_TIER selects one tier")
	}
	for _, hotAfter := range []string{"0", "1"} {
		again := exec.CommandContext(t.Context(), must(os.Executable()))
		again.Env = append(os.Environ(), "WRUN_TIER=auto", "WRUN_HOT_AFTER="+hotAfter)
		if output, err := again.CombinedOutput(); err != nil {
			t.Errorf("WRUN_TIER=auto WRUN_HOT_AFTER=%s: %v\n%s", hotAfter, err, output)
		}
	}
}
