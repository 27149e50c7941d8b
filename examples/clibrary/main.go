// Command clibrary calls a C library without cgo. A fault in the C code is an error in Go.
//
//	clang --target=wasm32-wasi -mexec-model=reactor -O2 -g -o distance.wasm c/distance.c \
//		-Wl,--export=distance,--export=malloc,--export=free
//	go run . distance.wasm kitten sitting
//
// The compiler can be wasi-sdk's, or on Debian comes from the packages clang, lld, wasi-libc
// and libclang-rt-dev-wasm32.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: clibrary distance.wasm WORD WORD")
	}
	ctx := context.Background()
	system, err := wasi.New(wasi.Config{Stderr: os.Stderr})
	if err != nil {
		log.Fatal(err)
	}
	defer system.Close()
	lib, err := load(ctx, system, os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	edits, err := lib.Distance(ctx, os.Args[2], os.Args[3])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(edits)
}

// A pointer is an address in the library's memory.
type pointer uint32

// A library serves one goroutine at a time.
type library struct {
	memory   *jit.Memory
	malloc   func(context.Context, int32) (pointer, error)
	free     func(context.Context, pointer) (jit.Void, error)
	distance func(context.Context, pointer, int32, pointer, int32) (int32, error)
}

var errNoMemory = errors.New("the library is out of memory")

// load returns a library that lasts until the system is closed.
func load(ctx context.Context, system *wasi.System, path string) (*library, error) {
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	module, err := jit.Compile(binary)
	if err != nil {
		return nil, err
	}
	defer module.Close()
	instance, err := system.Instantiate(ctx, module, nil)
	if err != nil {
		return nil, err
	}
	var lib library
	var problems [4]error
	lib.memory, problems[0] = instance.Memory("memory")
	lib.malloc, problems[1] = jit.Export1[int32, pointer](instance, "malloc")
	lib.free, problems[2] = jit.Export1[pointer, jit.Void](instance, "free")
	lib.distance, problems[3] = jit.Export4[pointer, int32, pointer, int32, int32](instance, "distance")
	return &lib, errors.Join(problems[:]...)
}

// Distance counts the edits that turn a into b.
func (lib *library) Distance(ctx context.Context, a, b string) (int32, error) {
	both, err := lib.malloc(ctx, int32(len(a)+len(b)+1))
	if both == 0 {
		return 0, cmp.Or(err, errNoMemory)
	}
	defer lib.free(ctx, both)
	if err := lib.memory.WriteString(uint64(both), a+b); err != nil {
		return 0, err
	}
	edits, err := lib.distance(ctx, both, int32(len(a)), both+pointer(len(a)), int32(len(b)))
	if edits < 0 {
		return 0, errNoMemory
	}
	return edits, err
}
