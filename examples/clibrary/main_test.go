package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
)

func compileC(compiler, source, output string, flags ...string) ([]byte, error) {
	flags = append(flags, "--target=wasm32-wasi", "-mexec-model=reactor", "-O2", "-g", "-o", output, "-x", "c", source)
	return exec.Command(compiler, flags...).CombinedOutput()
}

// findCompiler insists on WRUN_CLANG if that is set, and otherwise takes any clang that can link for WASI.
func findCompiler(t *testing.T) string {
	if compiler := os.Getenv("WRUN_CLANG"); compiler != "" {
		return compiler
	}
	versioned, _ := filepath.Glob("/usr/bin/clang-[0-9]*")
	for _, compiler := range append([]string{"clang"}, versioned...) {
		if _, err := compileC(compiler, os.DevNull, filepath.Join(t.TempDir(), "empty.wasm")); err == nil {
			return compiler
		}
	}
	t.Skip("no clang can link for WASI: install clang, lld, wasi-libc and libclang-rt-dev-wasm32, or set WRUN_CLANG")
	return ""
}

func TestLibrary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "distance.wasm")
	if out, err := compileC(findCompiler(t), "c/distance.c", path, "-Wl,--export=distance,--export=malloc,--export=free"); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	system, err := wasi.New(wasi.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer system.Close()
	lib, err := load(t.Context(), system, path)
	if err != nil {
		t.Fatal(err)
	}

	const wild = 0xffff_0000
	_, err = lib.distance(t.Context(), 0, 1, wild, 1)
	trap, ok := errors.AsType[*jit.Trap](err)
	if !ok || trap.Kind != jit.TrapMemoryBounds || len(trap.Frames) < 2 {
		t.Fatalf("a wild pointer gave %#v", err)
	}
	inner, outer := trap.Frames[0], trap.Frames[1]
	if inner.Name != "differs" || inner.Line != 5 || outer.Name != "distance" || outer.Line != 19 || filepath.Base(inner.File) != "distance.c" {
		t.Errorf("the trap is in %v", trap.Frames)
	}

	for words, want := range map[[2]string]int32{
		{"kitten", "sitting"}: 3, {"", ""}: 0, {"ab", strings.Repeat("b", 100_000)}: 99_999,
	} {
		if got, err := lib.Distance(t.Context(), words[0], words[1]); got != want || err != nil {
			t.Errorf("from %q: got %d, %v, want %d", words[0], got, err, want)
		}
	}
}
