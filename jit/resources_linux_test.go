package jit_test

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/jit"
)

// A footprint is what the process has taken from the kernel. The regions and stacks that
// wait for reuse follow the peak of the load, so they are counted apart from mappings.
type footprint struct{ residentKiB, codeKiB, reservedKiB, pooled, mappings, descriptors, threads int }

var detectsRaces = sync.OnceValue(func() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
})

func measureFootprint(t *testing.T) (f footprint) {
	runtime.GC()
	debug.FreeOSMemory()
	reserved, pooled := native.Usage()
	f.reservedKiB, f.pooled = int(reserved>>10), len(pooled)
	var counts bool
	for line := range strings.Lines(string(must(os.ReadFile("/proc/self/smaps")))) {
		var mapping native.Range
		var resident int
		if n, _ := fmt.Sscanf(line, "%x-%x", &mapping.Start, &mapping.End); n == 2 {
			isPooled := slices.ContainsFunc(pooled, func(r native.Range) bool { return r.Start <= mapping.Start && mapping.End <= r.End })
			if !isPooled {
				f.mappings++
			}
			// The race detector keeps records of its own, and confines Go's heap to this range.
			counts = !detectsRaces() || isPooled || 0xc0<<32 <= mapping.Start && mapping.Start < 0xe0<<32
		} else if n, _ := fmt.Sscanf(line, "Rss: %d", &resident); n == 1 && counts {
			f.residentKiB += resident
		}
	}
	f.threads = len(must(os.ReadDir("/proc/self/task")))
	for _, entry := range must(os.ReadDir("/proc/self/fd")) {
		f.descriptors++
		path := "/proc/self/fd/" + entry.Name()
		if name, _ := os.Readlink(path); strings.Contains(name, "wrun-code") {
			f.codeKiB += int(must(os.Stat(path)).Sys().(*syscall.Stat_t).Blocks / 2)
		}
	}
	return f
}

// wantFlat allows for what Go's own heap and threads add, and for a higher peak of load.
func wantFlat(t *testing.T, before footprint) {
	t.Helper()
	after := measureFootprint(t)
	t.Logf("from %+v to %+v", before, after)
	if after.residentKiB > before.residentKiB+16<<10 || after.mappings > before.mappings+64 || after.pooled > before.pooled+64 ||
		after.descriptors > before.descriptors || after.threads > before.threads+16+runtime.GOMAXPROCS(0) {
		t.Error("the process grew")
	}
}

// TestCyclesStayFlatAndClean makes a million instances if WRUN_SOAK is set.
func TestCyclesStayFlatAndClean(t *testing.T) {
	// Each word that an instance reads must be zero, and is left dirty for the next.
	linked := must(compile(t, `(module (memory 17) (global $g (mut i32) (i32.const 0)) (table (export "table") 1 funcref) (elem declare func $soil)
		(func $word (param $at i32) (result i32) (i32.load (local.get $at)) (i32.store (local.get $at) (i32.const -1)))
		(func $soil (export "soil") (param $at i32) (param $pages i32) (result i32)
			(i32.or (global.get $g) (i32.eqz (ref.is_null (table.get (i32.const 0)))))
			(i32.or (i32.sub (memory.grow (local.get $pages)) (i32.const 17)))
			(i32.or (call $word (local.get $at)))
			(i32.or (call $word (i32.sub (i32.shl (memory.size) (i32.const 16)) (i32.const 4))))
			(global.set $g (i32.const 1))
			(table.set (i32.const 0) (ref.func $soil))))`).Link(nil))
	snapshot := must(must(linked.Instantiate(t.Context())).Snapshot())
	defer snapshot.Close()
	cycle := func(i uint32) {
		instantiate, growth := linked.Instantiate, uint32(0)
		if i%2 == 1 {
			instantiate = snapshot.Instantiate
		}
		if i%997 == 0 {
			growth = i % 200
		}
		instance := must(instantiate(t.Context()))
		defer instance.Close()
		// The address moves slowly, so that the next instances read what this one wrote.
		if seen := must(must(jit.Export2[uint32, uint32, int32](instance, "soil"))(t.Context(), i/4000%256*4096, growth)); seen != 0 {
			t.Fatalf("instance %d saw %#x", i, seen)
		}
	}
	for i := range uint32(2000) {
		cycle(i)
	}
	cycles := uint32(50_000)
	if os.Getenv("WRUN_SOAK") != "" {
		cycles = 1_000_000
	}
	before := measureFootprint(t)
	for i := range cycles {
		cycle(i)
	}
	wantFlat(t, before)
}

func TestClosedModulesAndSnapshotsGiveEverythingBack(t *testing.T) {
	binary := assemble(`(module (memory 64) (func (export "fill") (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x40000))))`)
	cycle := func() {
		module := must(jit.Compile(binary))
		defer module.Close()
		instance := must(module.Instantiate(t.Context(), nil))
		defer instance.Close()
		call(t, instance, "fill")
		snapshot := must(instance.Snapshot())
		defer snapshot.Close()
		copied := must(snapshot.Instantiate(t.Context()))
		defer copied.Close()
		call(t, copied, "fill")
	}
	cycle()
	before := measureFootprint(t)
	for range 500 {
		cycle()
	}
	wantFlat(t, before)
}

func TestResidentMemoryFollowsTouchedPages(t *testing.T) {
	needs64Bits(t)
	modules := []*jit.Module{
		compile(t, `(module (memory 65536)`+accessors+`)`),
		compile(t, `(module (memory 65536 65536 shared) (table 1000000 funcref)`+accessors+`)`),
	}
	before := measureFootprint(t)
	for _, module := range modules {
		instance := start(t, module, nil)
		call(t, instance, "store", jit.I32(0), jit.I32(1))
		call(t, instance, "store", jit.I32(-1), jit.I32(1))
	}
	wantFlat(t, before)
}

func TestRunningOutOfAddressSpaceIsAnError(t *testing.T) {
	linked := must(compile(t, library).Link(nil))
	var live []*jit.Instance
	instance, err := linked.Instantiate(t.Context())
	for ; err == nil; instance, err = linked.Instantiate(t.Context()) {
		live = append(live, instance)
	}
	t.Logf("after %d instances: %v", len(live), wantError[*jit.LimitError](t, err))

	// Go can still grow, and the instances still run.
	runtime.KeepAlive(make([]byte, 256<<20))
	wantI32(t, 42, live[0], "first")
	wantI32(t, 42, live[len(live)-1], "first")
	for _, instance := range live {
		instance.Close()
	}
	wantI32(t, 42, run(t, library, nil), "first")
}
