package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/testkit"
)

const wasiImports = `
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_get" (func $args (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "args_sizes_get" (func $args_sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_get" (func $env (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "environ_sizes_get" (func $env_sizes (param i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "path_create_directory" (func $mkdir (param i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "sock_accept" (func $accept (param i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "\00\01\00\00\04\00\00\00")
  (data (i32.const 256) "made")
  (func $print (param $fd i32) (drop (call $write (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8))))`

func wasiCommand(body string) string {
	return "(module " + wasiImports + ` (func (export "_start") ` + body + "))"
}

func printStrings(list string) string {
	return "(drop (call $" + list + "_sizes (i32.const 8) (i32.const 4))) (drop (call $" + list +
		" (i32.const 64) (i32.const 256))) (call $print (i32.const 1))"
}

var fixtures = map[string]string{
	"echo.wat":   wasiCommand(printStrings("args")),
	"env.wat":    wasiCommand(printStrings("env")),
	"exit.wat":   wasiCommand(`(call $exit (i32.const 42))`),
	"mkdir.wat":  wasiCommand(`(call $exit (call $mkdir (i32.const 3) (i32.const 256) (i32.const 4)))`),
	"yes.wat":    wasiCommand(`(loop (call $print (i32.const 1)) (br 0))`),
	"spin.wat":   wasiCommand(`(call $print (i32.const 1)) (loop (br 0))`),
	"server.wat": wasiCommand(`(drop (call $accept (i32.const 3) (i32.const 0) (i32.const 8))) (call $print (i32.load (i32.const 8)))`),
	"trap.wat":   "(module\n  (func $inner\n    unreachable)\n  (func $outer (export \"_start\") (call $inner)))",
	"deep.wat":   `(module (func $f (export "_start") (call $f) (call $f)))`,
	"throw.wat":  `(module (tag $e) (func (export "_start") (throw $e)))`,
	"lib.wat": `(module (memory 1)
	  (func (export "same") (param i32 i64 f32 f64) (result i32 i64 f32 f64)
	    (local.get 0) (local.get 1) (local.get 2) (local.get 3))
	  (func (export "lane") (param v128) (result i32) (v128.store (i32.const 0) (local.get 0)) (i32.load (i32.const 4)))
	  (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
	  (func (export "\1b[2J")))`,
	"bits.wat": `(module (func (export "bits") (param f32 f64) (result i32 i64)
	  (i32.reinterpret_f32 (local.get 0)) (i64.reinterpret_f64 (local.get 1))))`,
	"reactor.wat": "(module " + wasiImports + ` (func (export "_initialize") (call $print (i32.const 1))))`,
	"user.wat": `(module (import "lib" "grow" (func $grow (param i32) (result i32)))
	  (func (export "pages") (result i32) (call $grow (i32.const 0))))`,
	"windows.wat":    "\ufeff;; größe\r\n(module\r\n  (func (export \"größe\") (result i32) (i32.const 5)))\r\n",
	"malformed.wat":  "(module\n  (func (i32.ad)))",
	"invalid.wat":    "(module\n  (func (result i32)\n    (i32.eqz (i64.const 1))))",
	"gojs.wat":       `(module (import "gojs" "runtime.wasmExit" (func (param i32))) (func (export "run")))`,
	"emscripten.wat": `(module (import "env" "emscripten_resize_heap" (func)) (func (export "_start")))`,
	"minified.wat":   `(module (import "a" "a" (func)))`,
	"adder.wat":      `(module (import "a" "add" (func)) (func (export "_start")))`,
	"empty.wasm":     "",
	"cut.wasm":       "\x00asm\x01\x00\x00\x00\x01\x7f",
	"gzip.wasm":      "\x1f\x8b\x08",
	"page.wasm":      "\n<!DOCTYPE html>",
	"lfs.wasm":       "version https://git-lfs.github.com/spec/v1\n",
	"component.wasm": "\x00asm\x0d\x00\x01\x00",
	"utf16.wat":      "\xff\xfe(\x00",
	"spaced.wat":     strings.Repeat("\n", 1000) + `(func (export "_start"))`,
	"other.wasm":     "\x1b[2Jjunk",
	"good.wast":      `(module (func (export "f") (result i32) (i32.const 1))) (assert_return (invoke "f") (i32.const 1))`,
	"bad.wast":       "(module (func (export \"f\") (result i32) (i32.const 1)))\n(assert_return (invoke \"f\") (i32.const 2))",
}

// enterFixtures moves to a folder that holds the fixtures and the repository's examples.
func enterFixtures(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../../examples")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for name, content := range fixtures {
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// An expectation gives all of standard output, or parts of it between "...". Likewise standard error.
type expectation struct {
	commandLine    string
	status         int
	stdout, stderr string
}

func matches(got, pattern string) bool {
	parts := strings.Split(pattern, "...")
	got, ok := strings.CutPrefix(got, parts[0])
	for _, part := range parts[1:] {
		_, rest, found := strings.Cut(got, part)
		got, ok = rest, ok && found
	}
	return ok && (got == "" || strings.HasSuffix(pattern, "..."))
}

func expect(t *testing.T, cases []expectation) {
	enterFixtures(t)
	for _, c := range cases {
		var stdout, stderr strings.Builder
		status := execute(console{nil, &stdout, &stderr}, strings.Fields(c.commandLine))
		if status != c.status || !matches(stdout.String(), c.stdout) || !matches(stderr.String(), c.stderr) {
			t.Errorf("wrun %s\n got %d, %q, %q\nwant %d, %q, %q", c.commandLine, status, &stdout, &stderr, c.status, c.stdout, c.stderr)
		}
		if strings.Contains(stderr.String(), "\x1b") || strings.Contains(stdout.String(), "\x1b") {
			t.Errorf("wrun %s printed a control character", c.commandLine)
		}
	}
}

func TestRun(t *testing.T) {
	t.Setenv("PASSED", "on")
	expect(t, []expectation{
		{"examples/hello.wat", 0, "Hello, world!\n", ""},
		{"run echo.wat --dir -h x", 0, "echo.wat\x00--dir\x00-h\x00x\x00", ""},
		{"env.wat", 0, "", ""},
		{"spaced.wat", 0, "", ""},
		{"--env A=1 --env PASSED --env WRUN_UNSET --env A=2=3 env.wat", 0, "PASSED=on\x00A=2=3\x00", ""},
		{"exit.wat", 42, "", ""},
		{"mkdir.wat", 8, "", ""},
		{"--dir-ro .::/ mkdir.wat", 69, "", ""},
		{"--dir .::/ mkdir.wat", 0, "", ""},
		{"--dir . mkdir.wat", 20, "", ""},
		{"--dir missing mkdir.wat", 1, "", "wrun: ...missing: ..."},
		{"--trace-wasi exit.wat", 42, "", "proc_exit(status=42) = exit status 42\n"},
		{"--stats --fuel 1000 exit.wat", 42, "", "module ...compile ...run ...64 KiB\nfuel used ..."},
		{"--stats --fuel 18446744073709551615 --invoke bits bits.wat 0 0", 0, "0\n0\n", "...fuel used        4\n"},
	})
}

func TestInvoke(t *testing.T) {
	expect(t, []expectation{
		{"--invoke fib examples/fib.wat 30", 0, "832040\n", ""},
		{"--invoke same lib.wat 4294967295 -0x10 0.1 -2.5", 0, "-1\n-16\n0.1\n-2.5\n", ""},
		{"--invoke bits bits.wat nan NaN", 0, "2143289344\n9221120237041090560\n", ""},
		{"--invoke bits bits.wat -nan -nan", 0, "-4194304\n-2251799813685248\n", ""},
		{"--invoke _initialize reactor.wat", 0, "made", ""},
		{"--invoke lane lib.wat 0x700000001", 0, "7\n", ""},
		{"--invoke größe windows.wat", 0, "5\n", ""},
		{"--preload lib=lib.wat --invoke pages user.wat", 0, "1\n", ""},
		{"--invoke pages user.wat", 1, "", "wrun: user.wat: ...lib.grow is not defined..."},
		{"--invoke grow lib.wat", 2, "", "...takes 1 argument, not 0..."},
		{"--invoke grow lib.wat 4294967296", 2, "", `...argument 1 of "grow": "4294967296" is not a valid i32...`},
		{"--invoke nope lib.wat", 1, "", `...no function "nope"...grow: func(i32) i32...`},
	})
}

func TestTrapsAndLimits(t *testing.T) {
	expect(t, []expectation{
		{"trap.wat", 134, "", "wrun: trap.wat: trap: unreachable\n  in inner ...trap.wat:3:5\n  in outer ...trap.wat:4:..."},
		{"deep.wat", 134, "", "...stack...times)\n"},
		{"throw.wat", 134, "", "...uncaught exception..."},
		{"--timeout 300ms spin.wat", 124, "...", "wrun: spin.wat: timed out after 300ms\n"},
		{"--fuel 10000 spin.wat", 134, "made", "...fuel..."},
		{"--max-memory 1MiB --invoke grow lib.wat 16", 0, "-1\n", ""},
		{"--max-memory 1MiB --invoke grow lib.wat 8", 0, "1\n", ""},
		{"--max-memory 1K exit.wat", 1, "", "...memory..."},
	})
}

func TestModulesThatCannotRun(t *testing.T) {
	expect(t, []expectation{
		{"missing.wasm", 1, "", "wrun: open missing.wasm: ..."},
		{"examples", 1, "", "wrun: read examples: ..."},
		{"malformed.wat", 1, "", "wrun: malformed.wat:2:10: ..."},
		{"invalid.wat", 1, "", "wrun: invalid.wat:3:...i64..."},
		{"cut.wasm", 1, "", "wrun: cut.wasm: at 0x8: ...0 bytes into its type section of 127: was it cut short?\n"},
		{"empty.wasm", 1, "", "wrun: empty.wasm: the file is empty\n"},
		{"gzip.wasm", 1, "", "...gzip: unpack..."},
		{"page.wasm", 1, "", "...HTML..."},
		{"lfs.wasm", 1, "", "...Git LFS..."},
		{"component.wasm", 1, "", "...is a WebAssembly component..."},
		{"utf16.wat", 1, "", "...UTF-16 text: save it as UTF-8\n"},
		{"other.wasm", 1, "", "...not WebAssembly..."},
		{"lib.wat", 1, "", "...no _start...--invoke...same: func..."},
		{"minified.wat", 1, "", "...built by Emscripten..."},
		{"adder.wat", 1, "", "wrun: adder.wat: unknown import: a.add is not defined: want func()\n"},
		{"gojs.wat", 1, "", "...GOOS=wasip1\n"},
		{"emscripten.wat", 1, "", "...built by Emscripten...env.emscripten_resize_heap..."},
	})
}

func TestWast(t *testing.T) {
	expect(t, []expectation{
		{"wast good.wast good.wast", 0, "4 passed, 0 failed, 0 skipped\n", ""},
		{"wast good.wast --tier quick good.wast", 0, "4 passed, 0 failed, 0 skipped\n", ""},
		{"wast good.wast -- good.wast --tier", 1, "4 passed, 1 failed, 0 skipped\n", "wrun: open --tier: ..."},
		{"wast bad.wast missing.wast good.wast", 1, "3 passed, 2 failed, 0 skipped\n", "bad.wast:2:...missing.wast..."},
	})
}

func TestValidateAndInspect(t *testing.T) {
	expect(t, []expectation{
		{"validate lib.wat", 0, "lib.wat: valid\n", ""},
		{"validate invalid.wat lib.wat", 1, "lib.wat: valid\n", "wrun: invalid.wat:3:..."},
		{"inspect lib.wat", 0, "...simd...4 defined, 0 imported...Exports:...grow ...func(i32) i32...", ""},
		{"inspect user.wat", 0, "...Imports:\n  lib.grow  func(i32) i32\n...", ""},
	})
}

func TestUsage(t *testing.T) {
	expect(t, []expectation{
		{"", 2, "", "...Commands:..."},
		{"--help", 0, "...wast...Examples:...", ""},
		{"help run", 0, "...--dir HOST[::GUEST]...Examples:...", ""},
		{"wast -h", 0, "...wrun wast [FLAGS] FILE...", ""},
		{"--version", 0, "wrun ...go1...", ""},
		{"help nope", 2, "", `...no command "nope"...`},
		{"run", 2, "", "...no FILE..."},
		{"wast", 2, "", "...no FILE..."},
		{"--nope exit.wat", 2, "", "...nope...wrun help run..."},
		{"--timeout 5 exit.wat", 2, "", "...with a unit..."},
		{"--profile --fuel=9 exit.wat", 2, "", "...want a FILE..."},
		{"compile exit.wat --nope", 2, "", "...nope...wrun help compile..."},
		{"--fuel 0 exit.wat", 2, "", "...positive..."},
		{"--max-threads -1 exit.wat", 2, "", "...0 or more..."},
		{"--dir ::/ exit.wat", 2, "", "...HOST::GUEST..."},
		{"--preload lib.wat exit.wat", 2, "", "...NAME=FILE..."},
		{"--listen 8080 exit.wat", 2, "", "...127.0.0.1:8080..."},
	})
}

func TestLostOutputIsAFailure(t *testing.T) {
	enterFixtures(t)
	r, closed := io.Pipe()
	r.Close()
	for _, line := range []string{"help", "help run", "run -h", "version", "validate lib.wat", "inspect lib.wat", "--invoke grow lib.wat 0"} {
		if status := execute(console{nil, closed, io.Discard}, strings.Fields(line)); status != statusFailure {
			t.Errorf("wrun %s: status %d", line, status)
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]uint64{
		"65536": 65536, "7B": 7, "2k": 2 << 10, "64MiB": 64 << 20, "64MB": 64 << 20, "3G": 3 << 30, "1TiB": 1 << 40,
		"": 0, "0": 0, "MiB": 0, "-1": 0, "1.5G": 0, "1iB": 0, "1BB": 0, "1KK": 0, "16777216T": 0,
	} {
		if got, err := parseSize(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("parseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
}

func TestParseInteger(t *testing.T) {
	for text, want := range map[string]string{
		"010": "10", "0xff": "255", "-1": "255", "-128": "128", "+7": "7",
		"256": "refused", "-129": "refused", "": "refused", "1.0": "refused", "0x": "refused",
	} {
		got := "refused"
		if n, ok := parseInteger(text, 8); ok {
			got = n.String()
		}
		if got != want {
			t.Errorf("parseInteger(%q, 8) = %s, want %s", text, got, want)
		}
	}
}

const beWrun = "WRUN_TEST_BE_WRUN"

// TestMain lets the test binary stand in for wrun, for what only a whole process shows.
func TestMain(m *testing.M) {
	if os.Getenv(beWrun) != "" {
		main()
	}
	cache := testkit.Must(os.MkdirTemp("", "wrun-cache"))
	defer os.RemoveAll(cache)
	os.Setenv("WRUN_CACHE_DIR", cache)
	m.Run()
}
