package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A program is one entry of the corpus's manifest.
type program struct {
	Name          string            `json:"name"`
	Set           string            `json:"set"` // empty in the corpus
	Args          []string          `json:"args"`
	Stdin         string            `json:"stdin"`        // a file among the program's inputs
	ExtraMounts   map[string]string `json:"extra_mounts"` // guest path to a folder among its inputs
	StdoutSHA256  string            `json:"stdout_sha256"`
	StartupArgs   []string          `json:"startup_args"`
	StartupStdout string            `json:"startup_stdout"`
}

func (p program) String() string { return p.Name }

// sets names the groups of programs. Nobody tunes to "reserved": it shows whether gains carry over.
var sets = []string{"corpus", "wide", "reserved", "gc", "memory64", "micro"}

// sourceFolder holds the build script and the manifest of a set.
func sourceFolder(set string) string {
	if set == "corpus" {
		return "corpus"
	}
	return "wide"
}

// loadCorpus returns the invocations to measure, building the corpus first if it is missing.
func loadCorpus(o options) ([]program, error) {
	path := filepath.Join(o.corpus, "manifest.json")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := runTool(filepath.Join(sourceFolder(o.set), "build.sh"), o.corpus); err != nil {
			return nil, err
		}
	}
	manifest, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var programs []program
	if err := json.Unmarshal(manifest, &programs); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	programs = slices.DeleteFunc(programs, func(p program) bool { return cmp.Or(p.Set, "corpus") != o.set })
	if o.startup {
		programs = startupInvocations(programs)
	}
	if len(programs) == 0 {
		return nil, fmt.Errorf("%s lists nothing to run in the set %q: check -set, -corpus and -startup", path, o.set)
	}
	return pick(programs, o.programs, "program")
}

func startupInvocations(programs []program) []program {
	programs = slices.DeleteFunc(programs, func(p program) bool { return p.StartupArgs == nil })
	for i := range programs {
		p := &programs[i]
		p.Args, p.Stdin, p.StdoutSHA256 = p.StartupArgs, "", checksum([]byte(p.StartupStdout))
	}
	return programs
}

func checksum(output []byte) string { return fmt.Sprintf("%x", sha256.Sum256(output)) }

func (p program) input(corpus, name string) string {
	return filepath.Join(corpus, "inputs", p.Name, name)
}

// runnerArgs is the command line that package internal/runner describes.
func (p program) runnerArgs(corpus string) []string {
	args := []string{filepath.Join(corpus, "modules", p.Name+".wasm"), p.input(corpus, "") + "::/data"}
	for guest, folder := range p.ExtraMounts {
		args = append(args, p.input(corpus, folder)+"::"+guest)
	}
	return slices.Concat(args, []string{"--", p.Name}, p.Args)
}

// runTool keeps a tool's output off standard output, which carries the report alone.
func runTool(name string, args ...string) error {
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", cmd, err)
	}
	return nil
}
