package goguest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Command returns the go command, set up to build for WASI.
func Command(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=-buildvcs=false")
	return cmd
}

// Build runs "go build" with the arguments, and returns the module's path.
func Build(t testing.TB, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "guest.wasm")
	if out, err := Command(t, append([]string{"build", "-o", path}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return path
}
