package main

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wrun-project/wrun/internal/testkit"
)

func useNewCache(t *testing.T) (entries func() []string) {
	folder := t.TempDir()
	t.Setenv("WRUN_CACHE_DIR", folder)
	return func() []string { return testkit.Must(filepath.Glob(filepath.Join(folder, "*"))) }
}

func TestTiersAndCache(t *testing.T) {
	const fib = " --invoke fib examples/fib.wat 20"
	entries := useNewCache(t)
	for _, step := range []struct {
		expectation
		entries int
	}{
		{expectation{"--tier quick" + fib, 0, "6765\n", ""}, 0},
		{expectation{"--tier optimized --no-cache" + fib, 0, "6765\n", ""}, 0},
		{expectation{"--tier auto examples/hello.wat", 0, "Hello, world!\n", ""}, 0},
		{expectation{"--tier fast" + fib, 2, "", "...want one of auto, quick, optimized..."}, 0},
		{expectation{"wast --tier quick good.wast", 0, "2 passed, 0 failed, 0 skipped\n", ""}, 0},
		{expectation{"compile", 2, "", "wrun: there is no FILE to compile..."}, 0},
		{expectation{"compile invalid.wat", 1, "", "wrun: invalid.wat:3:..."}, 0},
		{expectation{"compile examples/fib.wat trap.wat", 0, "", ""}, 2},
		{expectation{"--tier auto" + fib, 0, "6765\n", ""}, 2},
		{expectation{"--tier auto trap.wat", 134, "", "...in inner ...in outer ..."}, 2},
		{expectation{"compile --fuel examples/fib.wat", 0, "", ""}, 3},
		{expectation{"--tier optimized --fuel 100" + fib, 134, "", "...out of fuel..."}, 3},
		{expectation{"--tier optimized exit.wat", 42, "", ""}, 4},
	} {
		t.Run(step.commandLine, func(t *testing.T) {
			if expect(t, []expectation{step.expectation}); len(entries()) != step.entries {
				t.Errorf("the cache holds %v, want %d entries", entries(), step.entries)
			}
		})
	}
}

func TestCacheThatCannotBeWritten(t *testing.T) {
	t.Setenv("WRUN_CACHE_DIR", testkit.Must(os.Executable()))
	expect(t, []expectation{
		{"--tier optimized examples/hello.wat", 0, "Hello, world!\n", ""},
		{"compile examples/hello.wat", 1, "", "wrun: examples/hello.wat: cannot write to the code cache: ..."},
	})
}

// Type ids depend on what a process has loaded before, and addresses on the process.
func TestCachedCodeIsTheSameInEveryProcess(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, source := range map[string]string{
		"other.wat": `(module (type (struct (field i64))) (type (array i8)) (type (func (param f32))))`,
		"typed.wat": `(module (type $a (sub (struct))) (type $b (sub $a (struct (field i32)))) (tag $e) (table (export "t") 1 funcref)
		  (func (export "f") (param anyref) (result anyref i32)
		    (if (ref.is_null (local.get 0)) (then (throw $e)))
		    (call_indirect (i32.const 0)) (struct.new_default $b) (ref.test (ref $a) (local.get 0))))`,
	} {
		if err := os.WriteFile(name, []byte(source), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	entry := func(files ...string) []byte {
		entries := useNewCache(t)
		cmd := exec.CommandContext(t.Context(), testkit.Must(os.Executable()), append([]string{"compile"}, files...)...)
		cmd.Env = append(os.Environ(), beWrun+"=1")
		if output, err := cmd.CombinedOutput(); err != nil || len(entries()) != 1 {
			t.Fatalf("%v, with the entries %v: %s", err, entries(), output)
		}
		return testkit.Must(os.ReadFile(entries()[0]))
	}
	if !bytes.Equal(entry("typed.wat"), entry("other.wat", "typed.wat")) {
		t.Error("the entries differ")
	}
}

func TestDWARFIsReadOnDemand(t *testing.T) {
	custom := func(name string, size int) []byte {
		contents := slices.Concat([]byte{byte(len(name))}, []byte(name), bytes.Repeat([]byte{7}, size))
		return append(binary.AppendUvarint([]byte{0}, uint64(len(contents))), contents...)
	}
	module := slices.Concat([]byte("\x00asm\x01\x00\x00\x00"), custom("first", 10_000), custom(".debug_info", largeFile),
		custom(".debug_abbrev", 10), custom(".debug_line", 10_000), custom("last", 10_000))
	path := filepath.Join(t.TempDir(), "large.wasm")
	if err := os.WriteFile(path, module, 0o644); err != nil {
		t.Fatal(err)
	}
	s := testkit.Must(load(path))
	m := testkit.Must(s.decode())
	if len(m.Customs) != 5 || bytes.Count(m.Custom(".debug_info"), []byte{7}) > readAhead || slices.Contains(m.Custom("last"), 0) {
		t.Error("all is to be read but the bulk of the DWARF")
	}
	if s.readDWARF(); !bytes.Equal(s.binary, module) {
		t.Error("the module is incomplete")
	}
}
