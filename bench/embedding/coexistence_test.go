package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bytecodealliance/wasmtime-go/v44"
	"github.com/tetratelabs/wazero"

	"github.com/wrun-project/wrun/jit"
)

// Each export ends in a signal for at least one of the engines.
const faults = `(module (memory 1)
	(func (export "bounds") (drop (i32.load (i32.const 0x10000))))
	(func (export "divide") (i32.store (i32.const 0) (i32.div_u (i32.const 1) (i32.load (i32.const 0)))))
	(func (export "unreachable") unreachable)
	(func $deep (export "deep") (call $deep) (call $deep))
	(func (export "spin") (loop (br 0))))`

// A party sets up its signal handlers, and returns what provokes some faults and checks their outcome.
var parties = map[string]func(*testing.T) func(){
	"wrun": func(t *testing.T) func() {
		instance := must(must(jit.Compile(assemble(faults))).Instantiate(t.Context(), nil))
		return func() {
			for _, name := range []string{"bounds", "divide", "unreachable", "deep"} {
				if _, err := instance.Call(t.Context(), name); !errors.As(err, new(*jit.Trap)) {
					t.Errorf("wrun: %s gave %v", name, err)
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			if _, err := instance.Call(ctx, "spin"); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("wrun: spin gave %v", err)
			}
		}
	},
	"wasmtime": func(t *testing.T) func() {
		engine := wasmtime.NewEngine()
		store := wasmtime.NewStore(engine)
		instance := must(wasmtime.NewInstance(store, must(wasmtime.NewModule(engine, assemble(faults))), nil))
		return func() {
			for _, name := range []string{"bounds", "divide", "unreachable"} {
				if _, err := instance.GetFunc(store, name).Call(store); !errors.As(err, new(*wasmtime.Trap)) {
					t.Errorf("wasmtime: %s gave %v", name, err)
				}
			}
		}
	},
	"wazero": func(t *testing.T) func() {
		instance := must(wazero.NewRuntime(t.Context()).Instantiate(t.Context(), assemble(faults)))
		return func() {
			for _, name := range []string{"bounds", "divide", "unreachable"} {
				if _, err := instance.ExportedFunction(name).Call(t.Context()); err == nil {
					t.Errorf("wazero: %s did not trap", name)
				}
			}
		}
	},
	"go": func(t *testing.T) func() {
		return func() {
			defer func() {
				if _, ok := recover().(runtime.Error); !ok {
					t.Error("a nil pointer did not cause a runtime.Error")
				}
			}()
			runtime.GC()
			var missing *int
			t.Log(*missing)
		}
	},
}

// TestCoexistence needs a process for each order in which the handlers can be installed.
func TestCoexistence(t *testing.T) {
	const variable = "WRUN_TEST_ORDER"
	if order := os.Getenv(variable); order != "" {
		faultTogether(t, strings.Fields(order))
		return
	}
	for _, order := range []string{"wrun wasmtime wazero go", "wasmtime wazero wrun go"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestCoexistence$", "-test.timeout=2m")
		child.Env = append(os.Environ(), variable+"="+order)
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", order, err, out)
		}
	}
}

func faultTogether(t *testing.T, order []string) {
	var provokers []func()
	for _, name := range order {
		provokers = append(provokers, parties[name](t))
	}
	var running sync.WaitGroup
	for _, provoke := range provokers {
		running.Go(func() {
			for range 50 {
				provoke()
			}
		})
	}
	running.Wait()
}
