//go:build !race

package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/testkit"
)

func TestUnderAMemoryCap(t *testing.T) {
	for _, c := range []struct{ path, fields, output string }{
		{"/dev/stdin", `(type $box (struct)) (global anyref (struct.new $box))`, ""},
		{"/dev/stdin", strings.Repeat("(table 10_000_000 externref)", 50), "...out of memory or address space..."},
		{"/dev/stdin", strings.Repeat("(table 100_000 externref)", 5000), "...out of memory or address space..."},
		{"/dev/zero", "", "...not WebAssembly..."},
	} {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -d 1048576 && exec "$@"`, "sh", testkit.Must(os.Executable()), c.path)
		cmd.Env, cmd.Stdin = append(os.Environ(), beWrun+"=1"), strings.NewReader(c.fields+`(func (export "_start"))`)
		if output, err := cmd.CombinedOutput(); !matches(string(output), c.output) || (err == nil) != (c.output == "") {
			t.Errorf("%s, %.40s: got %q, %v; want %q", c.path, c.fields, output, err, c.output)
		}
	}
}
