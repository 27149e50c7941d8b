package jit_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
)

var soakTime = flag.Duration("soak", 2*time.Second, "how long TestSoak runs")

const soakModule = `(module
	(type $node (struct (field i32) (field (ref null $node))))
	(import "env" "host" (func $host (param i32) (result i32)))
	(memory 1) (table 1 funcref) (tag $e (param i32))
	(func $twice (export "twice") (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1)))
	(func (export "sum") (param $n i32) (result i32) (local $sum i32)
		(loop (local.set $sum (i32.add (local.get $sum) (call $twice (local.get $n))))
			(br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
		(local.get $sum))
	(func (export "list") (param $n i32) (result i32) (local $list (ref null $node))
		(loop (local.set $list (struct.new $node (local.get $n) (local.get $list)))
			(br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
		(loop (local.set $n (i32.add (local.get $n) (struct.get $node 0 (local.get $list))))
			(br_if 0 (i32.eqz (ref.is_null (local.tee $list (struct.get $node 1 (local.get $list)))))))
		(call $twice (local.get $n)))
	(func $throw (param i32) (throw $e (call $host (local.get 0))))
	(func (export "catch") (param i32) (result i32) (try_table (catch $e 0) (call $throw (local.get 0))) (unreachable))
	(func (export "grow") (param i32) (result i32)
		(drop (table.grow (ref.func $twice) (local.get 0)))
		(i32.store (i32.shl (memory.grow (i32.const 20)) (i32.const 16)) (local.get 0))
		(i32.load (i32.shl (i32.sub (memory.size) (i32.const 20)) (i32.const 16))))
	(func (export "stray") (result i32) (i32.load (i32.const -8)))
	(func $recurse (export "recurse") (call $recurse) (call $recurse))
	(func (export "spin") (drop (call $host (i32.const 0))) (loop (br 0))))`

// A soaker is one goroutine's instance, and what its host function does next.
type soaker struct {
	*jit.Instance
	random *rand.Rand
	onHost func()
}

func (s *soaker) want(name string, arg, want int32) error {
	results, err := s.Call(context.Background(), name, jit.I32(arg))
	if err == nil && results[0].I32() != want {
		return fmt.Errorf("%s(%d) = %d, want %d", name, arg, results[0].I32(), want)
	}
	return err
}

func (s *soaker) wantTrap(name string, kind jit.TrapKind) error {
	err := failure(context.Background(), s.Instance, name)
	if trap, ok := errors.AsType[*jit.Trap](err); !ok || trap.Kind != kind {
		return fmt.Errorf("%s: got %v, want %v", name, err, kind)
	}
	return nil
}

// stopSpinning has another goroutine end an endless call.
func (s *soaker) stopSpinning(ctx context.Context, stop func(), want error) error {
	s.onHost = func() { time.AfterFunc(time.Duration(s.random.IntN(300))*time.Microsecond, stop) }
	defer func() { s.onHost = nil }()
	if err := failure(ctx, s.Instance, "spin"); !errors.Is(err, want) {
		return fmt.Errorf("spin: got %v, want %v", err, want)
	}
	return nil
}

// streak makes enough typed calls in a row that the last ones go straight into the guest.
func (s *soaker) streak(n int32) error {
	for _, name := range []string{"sum", "list"} {
		fn, err := jit.Export1[int32, int32](s.Instance, name)
		for i := int32(0); i < 1100 && err == nil; i++ {
			arg := 1 + i/1090*n
			var got int32
			if got, err = fn(context.Background(), arg); err == nil && got != arg*(arg+1) {
				err = fmt.Errorf("%s(%d) = %d in a streak", name, arg, got)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var soakSteps = []func(s *soaker, n int32) error{
	func(s *soaker, n int32) error { return s.want("sum", 5*n, 5*n*(5*n+1)) },
	func(s *soaker, n int32) error { return s.want("list", n, n*(n+1)) },
	func(s *soaker, n int32) error { return s.want("catch", n, 2*n) },
	func(s *soaker, n int32) error { return s.want("grow", n, n) },
	func(s *soaker, _ int32) error { return s.wantTrap("stray", jit.TrapMemoryBounds) },
	func(s *soaker, _ int32) error { return s.wantTrap("recurse", jit.TrapStackOverflow) },
	(*soaker).streak,
}

// host calls back into the guest.
func (s *soaker) host(_ *jit.Caller, n int32) (int32, error) {
	err := s.want("twice", n, 2*n)
	if s.onHost != nil {
		s.onHost()
	}
	return 2 * n, err
}

// live takes an instance through its life, which may end in a call. That is rare,
// because a spinning guest keeps a core until it is preempted.
func (s *soaker) live(module *jit.Module) (err error) {
	imports := jit.Imports{"env": jit.Namespace{"host": jit.Host1(s.host)}}
	if s.Instance, err = module.Instantiate(context.Background(), imports, jit.WithLimits(jit.Limits{Stack: 256 << 10})); err != nil {
		return err
	}
	instance := s.Instance
	defer func() { s.Instance = nil }()
	for range s.random.IntN(12) {
		if err := soakSteps[s.random.IntN(len(soakSteps))](s, 1+s.random.Int32N(8000)>>s.random.IntN(4)); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	switch s.random.IntN(32) {
	case 0, 1: // left to Go's collector
		return nil
	case 2:
		return s.stopSpinning(ctx, func() { instance.Close() }, jit.ErrClosed)
	case 3:
		return errors.Join(s.stopSpinning(ctx, cancel, context.Canceled), s.want("twice", 1, 2), instance.Close())
	}
	return instance.Close()
}

var soakTiers = []jit.CompileOption{
	jit.WithTier(jit.TierAuto), jit.WithTier(jit.TierQuick), jit.WithTier(jit.TierOptimized), jit.WithTier(jit.TierInterpreter),
	func(o *engine.Options) { o.Tier, o.HotAfter = jit.TierAuto, 100 },
}

// soak returns the number of instances that it made. Its goroutines share the latest
// module, and close it under one another.
func soak(t *testing.T, duration time.Duration) int64 {
	binary, end := assemble(soakModule), time.Now().Add(duration)
	var shared atomic.Pointer[jit.Module]
	var lives atomic.Int64
	var workers sync.WaitGroup
	shared.Store(must(jit.Compile(binary)))
	for seed := range uint64(16) {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(duration)))
			for more := true; more; more = time.Now().Before(end) && !t.Failed() {
				if random.IntN(4) == 0 {
					shared.Swap(must(jit.Compile(binary, soakTiers[random.IntN(len(soakTiers))]))).Close()
				}
				module := shared.Load()
				if err := (&soaker{random: random}).live(module); err == nil {
					lives.Add(1)
				} else if !errors.Is(err, jit.ErrClosed) || module == shared.Load() {
					t.Error(err)
				}
			}
		})
	}
	for time.Now().Before(end) {
		runtime.GC()
		time.Sleep(20 * time.Millisecond)
	}
	workers.Wait()
	shared.Load().Close()
	return lives.Load()
}

// TestSoak compiles, tiers up, calls, traps, cancels, grows and closes on many goroutines,
// while the collector and the profiler run. Afterwards the process is as it was.
func TestSoak(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil { // or it is running already
		defer pprof.StopCPUProfile()
	}
	wantI32(t, 42, run(t, library, nil), "first") // starts the watchdog, which stays
	goroutines, first := runtime.NumGoroutine(), measureFootprint(t)
	soakAndSettle := func(duration time.Duration) {
		t.Logf("%d instances", soak(t, duration))
		eventually(t, "the goroutines ended", func() bool { return runtime.NumGoroutine() <= goroutines })
		eventually(t, "all code and every reservation was given back", func() bool {
			now := measureFootprint(t)
			return now.codeKiB <= first.codeKiB && now.reservedKiB <= first.reservedKiB
		})
	}
	soakAndSettle(min(*soakTime/4, 20*time.Second)) // fills the pools
	before := measureFootprint(t)
	soakAndSettle(*soakTime)
	wantFlat(t, before)
}
