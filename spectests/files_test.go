package spectests

import (
	"path/filepath"
	"testing"

	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/wasm/text"
)

// forEachScript runs one parallel subtest for each file of the suite.
func forEachScript(t *testing.T, test func(t *testing.T, name, path string)) {
	dir, names := testkit.SpecSuite(t)
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name, filepath.Join(dir, name))
		})
	}
}

func parseScript(t *testing.T, path string) []text.Command {
	commands, err := text.ParseScript(path, testkit.ReadFile(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return commands
}
