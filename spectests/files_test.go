package spectests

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

// suiteFiles returns the suite's directory, and the slash-separated names in it.
func suiteFiles(t testing.TB) (dir string, names []string) {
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

// forEachScript runs one parallel subtest for each file of the suite.
func forEachScript(t *testing.T, test func(t *testing.T, name, path string)) {
	dir, names := suiteFiles(t)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name, filepath.Join(dir, name))
		})
	}
}
