//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/goguest"
	"github.com/wrun-project/wrun/internal/testkit"
)

// A suiteCase is the optional JSON file beside one of wasi-testsuite's modules.
type suiteCase struct {
	Args     []string
	Env      map[string]string
	Root     string
	ExitCode int `json:"exit_code"`
	Stdout   *string
}

func TestWASITestsuite(t *testing.T) {
	checkout := os.Getenv("WRUN_WASI_TESTSUITE")
	if checkout == "" {
		t.Skip("set WRUN_WASI_TESTSUITE to a checkout of WebAssembly/wasi-testsuite, branch prod/testsuite-base")
	}
	modules := testkit.Must(filepath.Glob(filepath.Join(checkout, "tests/*/testsuite/wasm32-wasip1/*.wasm")))
	if len(modules) == 0 {
		t.Fatalf("%s has no built tests: is it on the branch prod/testsuite-base?", checkout)
	}
	for _, module := range modules {
		t.Run(filepath.Base(module), func(t *testing.T) {
			c := readSuiteCase(t, strings.TrimSuffix(module, ".wasm")+".json")
			var stdout, stderr strings.Builder
			status := execute(console{nil, &stdout, &stderr}, c.commandLine(t, module))
			if status != c.ExitCode || c.Stdout != nil && stdout.String() != *c.Stdout {
				t.Errorf("status %d\n%s%s", status, &stdout, &stderr)
			}
		})
	}
}

func readSuiteCase(t *testing.T, path string) (c suiteCase) {
	file, err := os.Open(path)
	if os.IsNotExist(err) {
		return c
	}
	defer testkit.Must(file, err).Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c suiteCase) commandLine(t *testing.T, module string) []string {
	args := []string{"--timeout", "1m"}
	for name, value := range c.Env {
		args = append(args, "--env", name+"="+value)
	}
	if c.Root != "" {
		root := t.TempDir()
		if original := os.DirFS(filepath.Join(filepath.Dir(module), c.Root)); os.CopyFS(root, original) != nil {
			t.Fatalf("cannot copy %s", c.Root)
		}
		args = append(args, "--dir", root+"::/")
	}
	return append(append(args, module), c.Args...)
}

// TestGoStandardLibrary runs Go's own tests as guests. They read all over the file system,
// and write only to a temporary folder and /dev/null.
func TestGoStandardLibrary(t *testing.T) {
	if os.Getenv("WRUN_GO_STD") == "" {
		t.Skip("set WRUN_GO_STD=1 to run the tests of Go's os, io/fs, time, path/filepath and net, which take minutes")
	}
	for _, selection := range []string{"os", "io/fs", "time", "path/filepath", "-run Listen|Wasip1 net"} {
		t.Run(selection, func(t *testing.T) {
			wrun := fmt.Sprintf("%s --dir-ro / --dir /dev --dir %[2]s --env TMPDIR=%[2]s --env PWD --env PATH", testkit.Must(os.Executable()), t.TempDir())
			cmd := goguest.Command(t, append([]string{"test", "-count=1", "-v", "-exec", wrun}, strings.Fields(selection)...)...)
			cmd.Env = append(cmd.Env, beWrun+"=1", "WRUN_VERIFY=0")
			out, err := cmd.CombinedOutput()
			passed := strings.Count(string(out), "--- PASS")
			if t.Logf("%d passed, %d skipped", passed, strings.Count(string(out), "--- SKIP")); err != nil || passed == 0 {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
