package testkit

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"testing"
)

const howToGetSuite = `get it with
	git clone https://github.com/WebAssembly/testsuite && git -C testsuite checkout 193e551
and set WRUN_SPEC_DIR to that directory's absolute path`

// The parts of the suite that are run. Its other proposals are not implemented.
var suitePatterns = []string{
	"*.wast",
	"custom/*.wast",
	"legacy/*.wast",
	"proposals/custom-page-sizes/*.wast",
	"proposals/threads/*.wast",
	"proposals/wide-arithmetic/*.wast",
}

// SpecSuite returns the spec suite's directory, and the slash-separated names of its scripts.
// The default directory is relative to a package at the top of the repository.
func SpecSuite(t testing.TB) (dir string, names []string) {
	dir, err := filepath.Abs(cmp.Or(os.Getenv("WRUN_SPEC_DIR"), "../../shared/spec"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		report := t.Skipf
		if os.Getenv("CI") != "" {
			report = t.Fatalf
		}
		report("the spec suite is not in %s: %s", dir, howToGetSuite)
	}
	for _, pattern := range suitePatterns {
		matches, err := fs.Glob(os.DirFS(dir), pattern)
		if err != nil || len(matches) == 0 {
			t.Fatalf("%s has no scripts in %s: %s", dir, path.Dir(pattern), howToGetSuite)
		}
		names = append(names, matches...)
	}
	return dir, names
}

// Modules returns the paths that $WRUN_MODULES matches, and skips the test if there are none.
func Modules(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob(os.Getenv("WRUN_MODULES"))
	if err != nil || len(paths) == 0 {
		t.Skip("set WRUN_MODULES to a pattern that matches .wasm files, such as those that bench builds")
	}
	return paths
}
