//go:build linux && (amd64 || arm64)

package native

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
)

type serverFunc func(Event) bool

func (f serverFunc) Serve(e Event) bool { return f(e) }

// rig runs hand-assembled code on a context with a memory of its own.
type rig struct {
	*Thread
	region *Region
	block  CodeBlock
}

func newRig(t testing.TB, memory uint64, baseline bool, code ...[]byte) *rig {
	if err := Init(); err != nil {
		t.Fatal(err)
	}
	if !Host().Signals {
		t.Skip("this code relies on signals, which the process lacks")
	}
	r := &rig{testkit.Must(NewThread(1 << 20)), testkit.Must(NewRegion(4096, memory, abi.Memory32Reservation, nil)), testkit.Must(NewCodeBlock(4096))}
	testkit.Must(r.block.Writer(0).Write(bytes.Join(code, nil)))
	BindStubs(At[abi.Context](r.region.Base-uint64(-abi.ContextOffset)), baseline)
	t.Cleanup(func() { r.Release(); r.region.Release(); r.block.Free() })
	return r
}

func (r *rig) run(serve serverFunc) bool {
	sp, g := r.SP, r.goroutine
	r.SetRunner(CurrentGoroutine())
	defer func() { r.SP, r.goroutine = sp, g }()
	r.Context = r.region.Base
	return r.Enter(serve, r.block.Start, 0)
}

func growStack(depth int) int {
	var pad [256]int
	if depth == 0 {
		runtime.GC()
		return 0
	}
	return growStack(depth-1) + pad[depth%256]
}

func TestNestedRequestsSurviveAMovingStack(t *testing.T) {
	r := newRig(t, 4096, false, clobber, request, clobber, ret)
	depth := uint64(0)
	var serve serverFunc
	serve = func(e Event) bool {
		depth++
		level := depth
		if e != 7 {
			t.Errorf("event %d", e)
		}
		growStack(int(level) * 20)
		if level < 10 && !r.run(serve) {
			t.Error("a nested call did not return")
		}
		r.Values[0] = level
		return true
	}
	if !r.run(serve) || *At[uint64](r.region.Base) != 1 || depth != 10 {
		t.Fatalf("result %d at depth %d", *At[uint64](r.region.Base), depth)
	}
}

func TestFaults(t *testing.T) {
	for name, c := range map[string]struct {
		code     []byte
		overflow bool
	}{
		"memory": {loadBeyond, false},
		"stack":  {recurse, true},
	} {
		r := newRig(t, 4096, false, clobber, c.code, ret)
		var last Event
		returned := r.run(func(e Event) bool { last = e; return e == Interrupted })
		if returned || last != Faulted || r.FaultPC != r.block.Start+uint64(len(clobber)) || r.Overflowed() != c.overflow {
			t.Errorf("%s: returned %v after event %d at %#x", name, returned, last, r.FaultPC)
		}
	}
}

func TestFaultInGoIsAPanic(t *testing.T) {
	r := newRig(t, 4096, false, clobber, request, ret)
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("no runtime error")
		}
	}()
	var nowhere *bool
	r.run(func(Event) bool { return *nowhere })
}

// spinUnderCollection hangs unless a spinning guest yields to the collector.
func spinUnderCollection(t *testing.T) {
	var stop atomic.Bool
	var running sync.WaitGroup
	for range 2 {
		r := newRig(t, 0, false, clobber, spin)
		started := make(chan struct{})
		running.Go(func() {
			close(started)
			if r.run(func(e Event) bool { r.ClearAttention(); return e == Interrupted && !stop.Load() }) {
				t.Error("the loop returned")
			}
		})
		<-started
	}
	for range 3 {
		runtime.GC()
	}
	stop.Store(true)
	running.Wait()
}

func TestSpinningUnderProfilerAndTracer(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil {
		defer pprof.StopCPUProfile()
	}
	if trace.Start(io.Discard) == nil {
		defer trace.Stop()
	}
	spinUnderCollection(t)
}

func TestSpinningWithoutGoPreemption(t *testing.T) {
	const variable = "WRUN_TEST_CHILD"
	if mode := os.Getenv(variable); mode != "" {
		if mode == "ignore" {
			testkit.Must(0, Init())
			signal.Ignore()
		}
		spinUnderCollection(t)
		return
	}
	for _, env := range [][]string{{variable + "=ignore"}, {variable + "=off", "GODEBUG=asyncpreemptoff=1"}} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(append(os.Environ(), "GOMAXPROCS=1"), env...)
		if out, err := child.CombinedOutput(); err != nil {
			t.Errorf("%v: %v\n%s", env, err, out)
		}
	}
}

// bulkRig calls a routine with the three words at the start of its memory.
func bulkRig(t testing.TB, size uint64, baseline bool, routine int32) (*rig, func(a, b, n uint64)) {
	r := newRig(t, size, baseline, loadArguments, callStub(routine), ret)
	return r, func(a, b, n uint64) {
		*At[[3]uint64](r.region.Base) = [3]uint64{a, b, n}
		// The server's own vector work must not leak into an interrupted routine.
		if !r.run(func(e Event) bool { return e == Interrupted && bytes.Count(make([]byte, 256), []byte{1}) == 0 }) {
			t.Fatal("the routine did not return")
		}
	}
}

func TestMoveAndFill(t *testing.T) {
	const size = 8 << 20
	for _, baseline := range []bool{false, true} {
		source := rand.NewChaCha8([32]byte{})
		random := rand.New(source)
		mover, move := bulkRig(t, size, baseline, abi.ContextMove)
		filler, fill := bulkRig(t, size, baseline, abi.ContextFill)
		var stop atomic.Bool
		var pest sync.WaitGroup
		pest.Go(func() {
			for ; !stop.Load(); runtime.Gosched() {
				mover.Interrupt()
				filler.Interrupt()
			}
		})
		lengths := []uint64{5000, 900_000, 900_001, 900_002, 1 << 20, 2<<20 + 3}
		for n := range uint64(600) {
			lengths = append(lengths, n, n, n, n)
		}
		for _, n := range lengths {
			span := 2*n + 128
			to, from := random.Uint64N(span-n), random.Uint64N(span-n)
			if n%2 == 0 {
				from = min(to+random.Uint64N(80)-min(to, 40), span-n)
			}
			want := make([]byte, span)
			source.Read(want)
			got := Slice[byte](mover.region.Base+64, span)
			copy(got, want)
			move(mover.region.Base+64+to, mover.region.Base+64+from, n)
			if copy(want[to:to+n], want[from:]); !bytes.Equal(got, want) {
				t.Errorf("baseline %v: move of %d from %d to %d", baseline, n, from, to)
			}
			got = Slice[byte](filler.region.Base+64, span)
			copy(got, want)
			fill(filler.region.Base+64+to, 0x1a5, n)
			if copy(want[to:], bytes.Repeat([]byte{0xa5}, int(n))); !bytes.Equal(got, want) {
				t.Errorf("baseline %v: fill of %d at %d", baseline, n, to)
			}
		}
		stop.Store(true)
		pest.Wait()
	}
}

// countdown resumes a guest a number of times.
type countdown int

func (c *countdown) Serve(Event) bool { *c--; return *c > 0 }

func BenchmarkEnter(b *testing.B) {
	r, server := newRig(b, 0, false, ret), new(countdown)
	for b.Loop() {
		r.Enter(server, r.block.Start, 0)
	}
}

func BenchmarkRequest(b *testing.B) {
	r, server := newRig(b, 4096, false, request, jumpBack(len(request))), countdown(b.N)
	r.Context = r.region.Base
	b.ResetTimer()
	r.Enter(&server, r.block.Start, 0)
}
