package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/wrun-project/wrun/wasm/text"
)

// An operation does something n times, and panics if it fails or gives a wrong result.
type operation func(n int)

// An engine compiles and links a module, and returns what is to be timed.
type engine interface {
	// call calls the export next, of type func(i32) i32, in one instance.
	call(binary []byte) operation
	// hostCall has the export count call the import env.next n times.
	hostCall(binary []byte) operation
	// instantiate makes an instance, calls next once and closes it. A reactor gets WASI and
	// is initialized: each time, or just once if the engine has snapshots.
	instantiate(binary []byte, reactor bool) operation
	// command runs _start with a folder as descriptor 3 and a file as standard output.
	command(binary []byte, folder, stdout string) operation
	// linked returns the export count of a module that may import library.next from another.
	linked(binary []byte) export
}

// Only wrun's calls can be cancelled. The peers run with that switched off, as is fastest.
var engines = map[string]func(context.Context) engine{
	"wrun": newWrun, "wazero": newWazero, "wazy": newWazy, "wasmtime": newWasmtime,
}

type workload struct {
	name    string
	steps   int                    // how many of the things that are timed one operation does
	prepare func(engine) operation // returns nil if the engine lacks the feature
}

const (
	adder = `(module (func (export "next") (param i32) (result i32) (i32.add (local.get 0) (i32.const 1))))`

	counter = `(module (import "env" "next" (func $next (param i32) (result i32)))
		(func (export "count") (param $n i32) (result i32) (local $i i32)
			(loop (br_if 0 (i32.lt_u (local.tee $i (call $next (local.get $i))) (local.get $n))))
			(local.get $i)))`

	// The result shows whether the memory was fresh.
	withMemory = `(module (memory (export "memory") 17) (data (i32.const 0x100000) "\01")
		(func (export "next") (param i32) (result i32)
			(i32.store (i32.const 0xffff0) (i32.add (i32.load (i32.const 0xffff0)) (local.get 0)))
			(i32.add (i32.load (i32.const 0xffff0)) (i32.load (i32.const 0x100000)))))`
)

//go:embed testdata/io.wat
var ioTemplate string

//go:embed testdata/guest/main.go
var goGuestSource []byte

func workloads(scratch string, ioSteps int) []workload {
	goGuest := sync.OnceValue(func() []byte { return buildGoGuest(scratch) })
	check(os.MkdirAll(filepath.Join(scratch, "a", "b"), 0o777))
	check(os.WriteFile(filepath.Join(scratch, "file"), make([]byte, ioSteps*4096), 0o666))
	check(os.WriteFile(filepath.Join(scratch, "a", "b", "file"), nil, 0o666))
	io := func(name, step string) workload {
		source := strings.NewReplacer("STEPS", fmt.Sprint(ioSteps), "STEP", step).Replace(ioTemplate)
		return workload{name, ioSteps, func(e engine) operation {
			return e.command(assemble(source), scratch, filepath.Join(scratch, "stdout"))
		}}
	}
	return []workload{
		{"Call into Wasm", 1, func(e engine) operation { return e.call(assemble(adder)) }},
		{"Call to the host", 1, func(e engine) operation { return e.hostCall(assemble(counter)) }},
		{"Instantiate 17 pages, call, close", 1, func(e engine) operation { return e.instantiate(assemble(withMemory), false) }},
		{"Fresh Go reactor, call, close", 1, func(e engine) operation { return e.instantiate(goGuest(), true) }},
		io("WASI write 64 B to standard output", `(call $move_to (i32.const 1) (i32.const 64))`),
		io("WASI write 64 B to a file", `(call $move_to (local.get $file) (i32.const 64))`),
		io("WASI write 4 KiB to a file", `(call $move_to (local.get $file) (i32.const 4096))`),
		io("WASI read 64 B", `(call $move_from (local.get $file) (i32.const 64))`),
		io("WASI read 4 KiB", `(call $move_from (local.get $file) (i32.const 4096))`),
		io("WASI stat a descriptor", `(call $ok (call $fstat (local.get $file) (i32.const 128)))`),
		io("WASI stat `file`", `(call $stat_path (i32.const 68) (i32.const 4))`),
		io("WASI stat `a/b/file`", `(call $stat_path (i32.const 64) (i32.const 8))`),
		io("WASI open and close `a/b/file`", `(call $ok (call $close (call $open_path (i32.const 64) (i32.const 8))))`),
	}
}

func assemble(source string) []byte {
	binary, _, err := text.Compile("workload.wat", []byte(source))
	return must(binary, err)
}

func buildGoGuest(scratch string) []byte {
	check(os.WriteFile(filepath.Join(scratch, "guest.go"), goGuestSource, 0o666))
	build := exec.Command("go", "build", "-buildmode=c-shared", "-o", "guest.wasm", "guest.go")
	build.Dir, build.Env, build.Stderr = scratch, append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	check(build.Run())
	return must(os.ReadFile(filepath.Join(scratch, "guest.wasm")))
}

func expect[T int32 | uint64](got T, want int) {
	if got != T(want) {
		panic("the guest gave a wrong result")
	}
}
