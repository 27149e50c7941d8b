package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const modulePath = "github.com/wrun-project/wrun"

// layers lists the packages from the bottom up. Each imports only those of earlier rows.
var layers = []string{
	"wasm internal/mechanism internal/reuse internal/tier internal/disassemble internal/goguest internal/testkit",
	"wasm/text internal/abi",
	"ssa internal/generate",
	"frontend egraph egraph/dsl mir",
	"egraph/rulegen regalloc",
	"backend",
	"backend/amd64 backend/arm64",
	"internal/native internal/cache", // the compiler, in the rows before, runs on any host
	"internal/heap internal/interp",
	"internal/compiler",
	"internal/engine internal/explore",
	"internal/vm",
	"jit",
	"wasi spectests internal/difftest",
	"cmd/wrun examples",
}

// layerOf returns -1 for a package that has none.
func layerOf(path string) int {
	name := strings.TrimPrefix(path, modulePath+"/")
	if strings.HasPrefix(name, "examples/") {
		name = "examples"
	}
	return slices.IndexFunc(layers, func(row string) bool { return slices.Contains(strings.Fields(row), name) })
}

// listPackages returns the words of each line that go list prints.
func listPackages(t *testing.T, platform string, args ...string) (lines [][]string) {
	goos, goarch, _ := strings.Cut(platform, "/")
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Env, list.Stderr = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=1"), os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

var listedPlatforms = []string{"linux/amd64", "darwin/arm64", "windows/amd64"}

func TestImportsPointDownwards(t *testing.T) {
	for _, platform := range listedPlatforms {
		for _, line := range listPackages(t, platform, "-f", `{{.ImportPath}} {{join .Imports " "}}`, modulePath+"/...") {
			layer := layerOf(line[0])
			if layer < 0 {
				t.Errorf("%s is in no layer", line[0])
				continue
			}
			for _, imported := range line[1:] {
				if !strings.HasPrefix(imported, modulePath) {
					continue
				}
				if layerOf(imported) >= layer {
					t.Errorf("%s imports %s, which is not below it", line[0], imported)
				}
				user := layer == layerOf("examples") && line[0] != modulePath+"/cmd/wrun" || line[0] == modulePath+"/wasi"
				if user && strings.Contains(imported, "/internal/") {
					t.Errorf("%s imports %s, which users cannot", line[0], imported)
				}
			}
		}
	}
}

func TestCommandLinksNeitherWazeroNorCgo(t *testing.T) {
	for _, platform := range listedPlatforms {
		for _, line := range listPackages(t, platform, "-deps", "-f", `{{.ImportPath}} {{join .CgoFiles " "}}`, ".") {
			if strings.Contains(line[0], "wazero") || len(line) > 1 {
				t.Errorf("on %s, wrun links %v", platform, line)
			}
		}
	}
}
