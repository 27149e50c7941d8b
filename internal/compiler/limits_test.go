package compiler

import (
	"bytes"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
	"github.com/wrun-project/wrun/ssa"
)

// compilerFor returns a compiler of a shape at some size, and the index of its function.
func compilerFor(s shape, size int, options Options) (*Compiler, uint32) {
	m := decodeText([]byte(s.module(size)))
	return testkit.Must(New(m, abi.NewLayout(m), options)), uint32(len(m.Funcs) - 1)
}

func counted(c *Compiler, index uint32) (*abi.Code, error) {
	code, _, err := c.Counted(index, anywhere)
	return code, err
}

// allocatedBy includes the working arrays that an earlier function would have left.
func allocatedBy(work func()) uint64 {
	idleJobs = sync.Pool{New: idleJobs.New}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// With four times the size, anything quadratic takes sixteen times the memory.
func TestMemoryGrowsWithSize(t *testing.T) {
	const size = 5 << 10 // past the fixed part of each budget
	for _, s := range shapes {
		small, index := compilerFor(s, size, Options{})
		large, _ := compilerFor(s, 4*size, Options{})
		for tier, compile := range map[string]func(*Compiler, uint32) (*abi.Code, error){"counted": counted, "optimized": (*Compiler).Function} {
			less := allocatedBy(func() { testkit.Must(compile(small, index)) })
			more := allocatedBy(func() { testkit.Must(compile(large, index)) })
			if more > 8*less {
				t.Errorf("%s, %s: from %d bytes to %d", s.name, tier, less, more)
			}
		}
	}
}

func TestLargeFunctionsStepDown(t *testing.T) {
	optimized := false
	options := Options{Verify: true, Observe: func(pass string, _ *ssa.Func) { optimized = optimized || pass == "promote" }}
	c, index := compilerFor(repeated("calls", "loop", 2, "call $void", "(br_if 0 (local.get 0)) end"), 2000, options)
	c.limits = limits{optimized: 500, counted: 500, quick: 50_000}
	code, profile, err := c.Counted(index, anywhere)
	if err != nil || profile != nil {
		t.Fatalf("a function that is too large to count got %v, %v", profile, err)
	}
	for _, other := range []*abi.Code{testkit.Must(c.Function(index)), testkit.Must(c.Guided(index, frontend.Guide{}))} {
		if optimized || !bytes.Equal(other.Bytes, code.Bytes) {
			t.Error("a function that is too large to optimize did not get quick code")
		}
	}
	c.limits.quick = 500
	if _, err := c.Function(index); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestTranslationStopsAtTheLimit(t *testing.T) {
	for _, s := range shapes {
		c, index := compilerFor(s, 4<<10, Options{})
		for _, optimize := range []bool{false, true} {
			translator, f := frontend.Translator{Limit: 20}, new(ssa.Func)
			// One instruction may pass a thousand values to two places.
			if translator.Function(c.module, f, index, optimize); translator.Size() > 10_000 {
				t.Errorf("%s: reached a size of %d", s.name, translator.Size())
			}
		}
	}
}

func TestLargeJobsAreNotKept(t *testing.T) {
	c, index := compilerFor(repeated("unary", "local.get 0", 1, "i32.clz", "global.set $g"), 2*largeSize, Options{Quick: true})
	testkit.Must(c.Function(index))
	if kept := cap(c.newJob().f.Insts); kept > 2*largeSize {
		t.Errorf("the next function was given room for %d instructions", kept)
	}
}
