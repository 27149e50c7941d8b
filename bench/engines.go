package main

import (
	"path/filepath"
	"slices"
)

// An engine is one runner with one set of settings.
type engine struct {
	name      string
	goRunner  string   // its folder under runners/; empty for V8
	nodeFlags []string // for V8
	env       []string
}

func (e engine) String() string { return e.name }

// An -optimized engine compiles everything with its top tier before running,
// so its run time is that of hot code.
var knownEngines = []engine{
	{name: "wrun", goRunner: "wrun"},
	{name: "wrun-optimized", goRunner: "wrun", env: []string{"WRUN_TIER=optimized"}},
	{name: "wazero", goRunner: "wazero"},
	{name: "wazy", goRunner: "wazy"},
	{name: "wasmtime", goRunner: "wasmtime"},
	{name: "v8"},
	{name: "v8-optimized", nodeFlags: []string{"--no-liftoff", "--no-wasm-lazy-compilation"}},
}

// ablations returns base, then base without each of the named mechanisms.
func ablations(base engine, mechanisms []string) []engine {
	engines := []engine{base}
	for _, mechanism := range mechanisms {
		without := base
		without.name = "without " + mechanism
		without.env = append(slices.Clone(base.env), "WRUN_DISABLE="+mechanism)
		engines = append(engines, without)
	}
	return engines
}

// buildRunners brings the binaries in the cache folder up to date; go build leaves current ones alone.
func buildRunners(engines []engine, o options) error {
	var packages []string
	for _, e := range engines {
		if e.goRunner != "" {
			packages = append(packages, "./runners/"+e.goRunner)
		}
	}
	if packages == nil {
		return nil
	}
	return runTool("go", append([]string{"build", "-o", filepath.Join(o.cache, "bin") + "/"}, packages...)...)
}

func (e engine) command(o options) []string {
	if e.goRunner != "" {
		return []string{filepath.Join(o.cache, "bin", e.goRunner)}
	}
	return slices.Concat([]string{o.node, "--no-warnings"}, e.nodeFlags, []string{"runners/v8/main.js"})
}
