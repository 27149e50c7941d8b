package engine_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/spectests"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm/text"
)

func hotAfter(ticks uint32) jit.CompileOption {
	return func(o *engine.Options) { o.Tier, o.HotAfter = engine.TierAuto, ticks }
}

func without(mechanisms ...string) jit.CompileOption {
	return func(o *engine.Options) { o.Compiler.Disable = mechanisms }
}

// tiers are the ways to run that must agree.
var tiers = map[string]jit.CompileOption{
	"auto": jit.WithTier(jit.TierAuto), "quick": jit.WithTier(jit.TierQuick), "optimized": jit.WithTier(jit.TierOptimized),
	"hot after 1": hotAfter(1), "hot after 2": hotAfter(2), "hot after 7": hotAfter(7), "hot after 100": hotAfter(100),
}

// subject is a module, seen from outside and from inside.
type subject struct {
	*jit.Module
	code   *engine.Module
	binary []byte
}

func compile(t *testing.T, source string, options ...jit.CompileOption) subject {
	t.Helper()
	if !native.Host().Executes {
		t.Skip("this process cannot run machine code")
	}
	binary, _, err := text.Compile("test.wat", []byte(source))
	module := testkit.Must(jit.Compile(testkit.Must(binary, err), options...))
	t.Cleanup(func() { module.Close() })
	return subject{module, engine.Find(binary), binary}
}

func (s subject) start(t *testing.T, env jit.Namespace, options ...jit.Option) *jit.Instance {
	instance := testkit.Must(s.Instantiate(t.Context(), jit.Imports{"env": env}, options...))
	t.Cleanup(func() { instance.Close() })
	return instance
}

func call(instance *jit.Instance, name string, n int32) int32 {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	return testkit.Must(instance.Call(ctx, name, jit.I32(n)))[0].I32()
}

var workload = string(testkit.Must(os.ReadFile("testdata/workload.wat")))

func TestLoopEntries(t *testing.T) {
	for name, tier := range tiers {
		stress := func(o *engine.Options) { o.GCStress = true }
		report := testkit.Must(spectests.Runner{CompileOptions: []jit.CompileOption{tier, stress}}.RunFile(t.Context(), "testdata/loops.wast"))
		if len(report.Failures) > 0 || report.Skipped > 0 {
			t.Errorf("%s: %v: %v", name, report, report.Failures)
		}
	}
}

func TestOnlyWhatRunsIsCompiled(t *testing.T) {
	s := compile(t, `(module
	  (func (export "used") (param i32) (result i32) (local.get 0))
	  (func (export "unused")))`, jit.WithTier(jit.TierAuto))
	instance := s.start(t, nil)
	if s.code.IsPrepared(0) {
		t.Error("a function was compiled before its first call")
	}
	if call(instance, "used", 5); !s.code.IsPrepared(0) || s.code.IsFinal(0) || s.code.IsPrepared(1) {
		t.Error("one call is to compile its function quickly, and nothing else")
	}
}

func TestLongCallLeavesQuickCode(t *testing.T) {
	for _, cores := range []int{1, 2} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		s := compile(t, `(module
		  (import "env" "quick" (func $quick (result i32)))
		  (func (export "main") (param $n i32) (result i32)
		    (i32.sub (i32.add (local.get $n) (i32.const 7)) ;; waits on the stack
		      (loop (result i32) (local.set $n (i32.sub (local.get $n) (i32.const 1))) (br_if 0 (call $quick)) (local.get $n)))))`, jit.WithTier(jit.TierAuto))
		last, asked := ^uint64(0), int32(0)
		quick := jit.Host0(func(*jit.Caller) (int32, error) {
			now := s.code.TicksLeft(1)
			if asked++; now == last {
				return 0, nil
			}
			last = now
			return 1, nil
		})
		if got := call(s.start(t, jit.Namespace{"quick": quick}), "main", 0); got != asked+7 {
			t.Errorf("%d cores: counted %d iterations of %d", cores, got-7, asked)
		}
	}
}

func TestManyGoroutinesWhileCodeChanges(t *testing.T) {
	want := call(compile(t, workload, jit.WithTier(jit.TierOptimized)).start(t, nil), "main", 300)
	for _, cores := range []int{1, 4} {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		for _, tier := range []jit.CompileOption{jit.WithTier(jit.TierAuto), hotAfter(500)} {
			s := compile(t, workload, tier)
			var guests sync.WaitGroup
			for range 16 {
				guests.Go(func() {
					for instance, after := s.start(t, nil), 0; after < 3; {
						if got := call(instance, "main", 300); got != want {
							t.Errorf("%d cores: got %d, want %d", cores, got, want)
							return
						}
						if len(s.code.Optimized()) >= 5 {
							after++
						}
					}
				})
			}
			guests.Wait()
		}
	}
}

func TestFuelIsEqualInEveryTier(t *testing.T) {
	outcomes := map[string][]string{}
	for name, tier := range tiers {
		s, outcome := compile(t, workload, tier, jit.WithFuel()), ""
		for _, fuel := range []uint64{1 << 30, 1000, 12345, 54321} {
			instance := s.start(t, nil, jit.WithLimits(jit.Limits{Fuel: fuel}))
			results, err := instance.Call(t.Context(), "main", jit.I32(300))
			steps := testkit.Must(testkit.Must(instance.Global("steps")).Get())
			outcome += fmt.Sprintln(results, err != nil, testkit.Must(instance.Fuel()), steps)
		}
		outcomes[outcome] = append(outcomes[outcome], name)
	}
	if len(outcomes) != 1 {
		t.Errorf("the tiers differ: %v", outcomes)
	}
}

func TestOptimizedCodeCallsDirectly(t *testing.T) {
	// The calls differ in length, so that they fall on every alignment.
	source := `(module (table funcref (elem $callee))
	  (func $callee (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
	  (func (export "main") (param i32) (result i32)
	    (if (result i32) (local.get 0) (then (call_indirect (param i32) (result i32) (i32.const 0) (i32.sub (local.get 0) (i32.const 1)))`
	for i := range 24 {
		source += fmt.Sprintf("(i32.xor (i32.const %d)) (call $callee)", i%3*i*i)
	}
	var calls []abi.DirectCall
	observe := func(o *engine.Options) {
		o.Compiler.ObserveCode = func(_ *ssa.Func, code *abi.Code, _ *backend.Listing) {
			if len(code.Calls) > 0 {
				calls = slices.Clone(code.Calls)
			}
		}
	}
	s := compile(t, source+") (else (i32.const 0)))))", hotAfter(1), without("inline"), observe)
	instance := s.start(t, nil)
	if call(instance, "main", 0); !s.code.IsFinal(1) || s.code.IsFinal(0) || len(calls) != 24 {
		t.Fatalf("the caller is to be optimized first, with 24 calls and not %d", len(calls))
	}
	if first := call(instance, "main", 1); call(instance, "main", 1) != first {
		t.Error("the result changed")
	}
	caller, callee := s.code.FuncCode(1), s.code.FuncCode(0)
	code := native.Slice[byte](caller, uint64(calls[len(calls)-1].At)+4)
	direct := slices.Clone(code)
	for _, c := range calls {
		native.BindCall(direct, c.At, int64(callee-caller))
	}
	if !bytes.Equal(code, direct) {
		t.Error("a call still goes through the stub")
	}
	if *native.At[abi.Address](s.code.ConstantTable(0)) != callee {
		t.Error("the table still leads to the stub")
	}
}

func TestCallsBeyondReach(t *testing.T) {
	want := call(compile(t, workload).start(t, nil), "main", 100)
	engine.LimitReach(t, 256)
	for _, name := range []string{"quick", "optimized", "hot after 7"} {
		if got := call(compile(t, workload, tiers[name], without("inline")).start(t, nil), "main", 100); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestCloseDoesNotWaitForTheOptimizer(t *testing.T) {
	started, release := make(chan struct{}), make(chan struct{})
	hold := sync.OnceFunc(func() { close(started); <-release })
	defer close(release)
	// The guest would optimize a small function itself.
	large := `(module (func (export "main") (param i32) (result i32)` + strings.Repeat(" nop", 20_000) + " (local.get 0)))"
	s := compile(t, large, jit.WithTier(jit.TierAuto), func(o *engine.Options) {
		o.Compiler.Observe = func(pass string, _ *ssa.Func) {
			if pass == "promote" {
				hold()
			}
		}
	})
	instance := s.start(t, nil)
	for held := false; !held; {
		call(instance, "main", 300)
		select {
		case <-started:
			held = true
		default:
		}
	}
	instance.Close()
	if s.Close(); engine.Find(s.binary) != nil {
		t.Error("the code was not freed")
	}
}
