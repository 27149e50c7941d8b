package wasi_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
	"github.com/wrun-project/wrun/wasm/text"
)

func mustCompile(source string, options ...jit.CompileOption) *jit.Module {
	binary, _, err := text.Compile("test.wat", []byte(source))
	if err != nil {
		panic(err)
	}
	module, err := jit.Compile(binary, options...)
	if err != nil {
		panic(err)
	}
	return module
}

// cat prints the start of the file "motd" in its first mount.
const cat = `(module
  (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
  (memory 1)
  (data (i32.const 0) "\40\00\00\00\40\00\00\00motd")
  (func $check (param $errno i32) (if (local.get $errno) (then (call $exit (local.get $errno)))))
  (func (export "_start")
    (call $check (call $open (i32.const 3) (i32.const 0) (i32.const 8) (i32.const 4) (i32.const 0)
      (i64.const 2) (i64.const 0) (i32.const 0) (i32.const 16)))
    (call $check (call $read (i32.load (i32.const 16)) (i32.const 0) (i32.const 1) (i32.const 4)))
    (call $check (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 16)))
    (call $exit (i32.const 0))))`

func ExampleRun() {
	files := fstest.MapFS{"motd": {Data: []byte("Welcome.\n")}}
	module := mustCompile(cat)

	fmt.Println(wasi.Run(context.Background(), module, wasi.Config{
		Stdout: os.Stdout,
		Mounts: []wasi.Mount{wasi.FS("/etc", files)},
	}))
	fmt.Println(wasi.Run(context.Background(), module, wasi.Config{}))
	// Output:
	// Welcome.
	// <nil>
	// exit status 8
}

// A host that makes many instances links once, and gives each instance a System.
func ExampleImports() {
	ctx := context.Background()
	linked, err := mustCompile(cat).Link(wasi.Imports())
	if err != nil {
		panic(err)
	}
	serve := func(message string) error {
		files := fstest.MapFS{"motd": {Data: []byte(message)}}
		system, err := wasi.New(wasi.Config{Stdout: os.Stdout, Mounts: []wasi.Mount{wasi.FS("/", files)}})
		if err != nil {
			return err
		}
		defer system.Close()
		instance, err := linked.Instantiate(ctx, jit.WithState(system))
		if err != nil {
			return err
		}
		defer instance.Close()
		_, err = system.Call(ctx, instance, "_start")
		return err
	}
	fmt.Println(serve("first "), serve("second "))
	// Output: first second <nil> <nil>
}

func TestAnInstanceWithoutASystemIsToldSo(t *testing.T) {
	instance, err := mustCompile(cat).Instantiate(t.Context(), wasi.Imports())
	if err != nil {
		t.Fatal(err)
	}
	defer instance.Close()
	if _, err := instance.Call(t.Context(), "_start"); err == nil || !strings.Contains(err.Error(), "jit.WithState") {
		t.Errorf("got %v", err)
	}
}

func TestExitingFromAStartFunction(t *testing.T) {
	module := mustCompile(`(module (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
	  (func $start (call $exit (i32.const 0))) (start $start))`)
	if err := wasi.Run(t.Context(), module, wasi.Config{}); err != nil {
		t.Error(err)
	}
}

// threaded returns a command with the given bodies for its first thread and for the others.
func threaded(main, thread string) string {
	return fmt.Sprintf(`(module
	  (import "env" "memory" (memory 1 100 shared))
	  (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))
	  (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
	  (import "wasi_snapshot_preview1" "poll_oneoff" (func $poll (param i32 i32 i32 i32) (result i32)))
	  (func $wait (drop (memory.atomic.wait32 (i32.const 0) (i32.const 0) (i64.const -1))))
	  (func $sleep
	    (i64.store (i32.const 88) (i64.const -1))
	    (drop (call $poll (i32.const 64) (i32.const 128) (i32.const 1) (i32.const 160))))
	  (func (export "_start") %s)
	  (func (export "wasi_thread_start") (param $id i32) (param $arg i32) %s))`, main, thread)
}

func TestThreads(t *testing.T) {
	const (
		spawn     = `(drop (call $spawn (i32.const 7)))`
		exitSpawn = `(call $exit (i32.sub (i32.const 0) (call $spawn (i32.const 0))))`
		exitArg   = `(call $exit (local.get $arg))`
		spin      = `(loop (br 0))`
		publish   = `(i32.atomic.store (i32.const 0) (i32.add (local.get $id) (local.get $arg)))
			(drop (memory.atomic.notify (i32.const 0) (i32.const 1)))`
	)
	one := wasi.Config{MaxThreads: 1}
	for name, c := range map[string]struct {
		main, thread string
		config       wasi.Config
		want         string
	}{
		"memory is shared":            {spawn + `(call $wait) (call $exit (i32.atomic.load (i32.const 0)))`, publish, one, "exit status 8"},
		"an exit stops a loop":        {spawn + spin, exitArg, one, "exit status 7"},
		"an exit stops a wait":        {spawn + `(call $wait)`, exitArg, one, "exit status 7"},
		"an exit stops a sleep":       {spawn + `(call $sleep)`, exitArg, one, "exit status 7"},
		"a trap stops the rest":       {spawn + spin, `unreachable`, one, "trap: unreachable"},
		"returning stops the threads": {spawn, spin, one, "<nil>"},
		"none by default":             {exitSpawn, spin, wasi.Config{}, "exit status 6"},
		"no more than the limit":      {spawn + exitSpawn, `(call $wait)`, one, "exit status 6"},
		"the memory limit applies": {`(call $exit (i32.add (memory.grow (i32.const 50)) (i32.const 10)))`, "",
			wasi.Config{Limits: jit.Limits{Memory: 1 << 20}}, "exit status 9"},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			if got := fmt.Sprint(wasi.Run(ctx, mustCompile(threaded(c.main, c.thread)), c.config)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestADeadlineStopsEveryThread(t *testing.T) {
	module := mustCompile(threaded(`(drop (call $spawn (i32.const 0))) (call $sleep)`, `(loop (br 0))`))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := wasi.Run(ctx, module, wasi.Config{MaxThreads: 1}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAThreadThatNeverReturnsFromTheHostStopsTheRest(t *testing.T) {
	module := mustCompile(threaded(`(drop (call $spawn (i32.const 0))) (call $wait)`, `(call $exit (i32.const 0))`))
	run := func(leave func()) (recovered any, err error) {
		system := testkit.Must(wasi.New(wasi.Config{MaxThreads: 1}))
		defer system.Close()
		exit := jit.Host1(func(*jit.Caller, int32) (jit.Void, error) {
			leave()
			return jit.Void{}, nil
		})
		instance := testkit.Must(system.Instantiate(t.Context(), module, jit.Imports{"wasi_snapshot_preview1": {"proc_exit": exit}}))
		defer func() { recovered = recover() }()
		_, err = system.Call(t.Context(), instance, "_start")
		return nil, err
	}
	if recovered, err := run(func() { panic("broken") }); recovered != "broken" {
		t.Errorf("a panic gave %v, %v", recovered, err)
	}
	if recovered, err := run(runtime.Goexit); !strings.Contains(fmt.Sprint(err), "ended a thread's goroutine") {
		t.Errorf("Goexit gave %v, %v", recovered, err)
	}
}

func TestAThreadMayCloseItsSystem(t *testing.T) {
	module := mustCompile(threaded(`(drop (call $spawn (i32.const 0))) (call $wait)`, `(call $exit (i32.const 0))`))
	system := testkit.Must(wasi.New(wasi.Config{MaxThreads: 1}))
	returned := false
	exit := jit.Host1(func(*jit.Caller, int32) (jit.Void, error) {
		err := system.Close()
		returned = true
		return jit.Void{}, err
	})
	instance := testkit.Must(system.Instantiate(t.Context(), module, jit.Imports{"wasi_snapshot_preview1": {"proc_exit": exit}}))
	if _, err := system.Call(t.Context(), instance, "_start"); !errors.Is(err, jit.ErrClosed) {
		t.Errorf("got %v", err)
	}
	if err := system.Close(); err != nil || !returned {
		t.Errorf("Close gave %v; the thread had returned: %v", err, returned)
	}
}

func TestSpawningFailsWhereAThreadCouldNotRunOrWouldEscapeItsFuel(t *testing.T) {
	const unsupported = -58
	library := testkit.Must(mustCompile(`(module (func (export "f"))
	  (global (export "constant") i32 (i32.const 1)) (global (export "variable") (mut i32) (i32.const 1)))`).Instantiate(t.Context(), nil))
	defer library.Close()
	for _, c := range []struct {
		imports        string
		limit, setFuel uint64
		want           int32
	}{
		{want: 1},
		{limit: 1000, want: unsupported},
		{setFuel: 1000, want: unsupported},
		{imports: `(import "lib" "constant" (global i32))`, want: 1},
		{imports: `(import "lib" "variable" (global (mut i32)))`, want: unsupported},
		{imports: `(import "lib" "f" (func))`, want: unsupported},
	} {
		module := mustCompile(`(module (import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))`+c.imports+`
		  (func (export "wasi_thread_start") (param i32 i32))
		  (func (export "spawn") (result i32) (call $spawn (i32.const 0))))`, jit.WithFuel())
		system := testkit.Must(wasi.New(wasi.Config{MaxThreads: 1}))
		instance := testkit.Must(system.Instantiate(t.Context(), module, jit.Imports{"lib": library.Exports()}, jit.WithLimits(jit.Limits{Fuel: c.limit})))
		if c.setFuel != 0 {
			instance.SetFuel(c.setFuel)
		}
		if got, err := system.Call(t.Context(), instance, "spawn"); err != nil || got[0].I32() != c.want {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
		system.Close()
	}
}

func TestCleanupFollowsAFailureToLink(t *testing.T) {
	system, err := wasi.New(wasi.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer system.Close()
	cleanups := 0
	_, err = system.Instantiate(t.Context(), mustCompile(`(import "env" "absent" (func))`), nil, jit.WithCleanup(func() { cleanups++ }))
	if _, ok := errors.AsType[*jit.LinkError](err); !ok || cleanups != 1 {
		t.Errorf("got %v after %d cleanups", err, cleanups)
	}
}
