package native

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
)

func TestReusedRegionsArePristine(t *testing.T) {
	const size = 3 << 20
	contents := make([]byte, size)
	copy(contents[70_000:], "image")
	image := testkit.Must(NewImage(contents[:1<<20]))
	defer image.Free()
	for image, want := range map[*Image][]byte{nil: make([]byte, size), image: contents} {
		// The strides give few runs, more runs than one scan lists, and more pages than are kept.
		for _, stride := range []int{1 << 20, 8192, 1000, 70_001} {
			r := testkit.Must(NewRegion(64, size, 64<<20, image))
			memory, field := Slice[byte](r.Base, size), At[byte](r.Base-abi.ContextGuard-64)
			if !bytes.Equal(memory, want) || *field != 0 {
				t.Errorf("stale bytes before stride %d", stride)
			}
			for at := 0; at < size; at += stride {
				memory[at] = 0xff
			}
			*field = 1
			r.Release()
		}
	}
}

func TestGrowthKeepsContents(t *testing.T) {
	const step = 64 << 10
	r := testkit.Must(NewRegion(0, step, 64<<20, nil))
	defer r.Release()
	ones := bytes.Repeat([]byte{1}, step)
	for size := uint64(step); size < 2*smallPrefix; size += step {
		copy(Slice[byte](r.Base+size-step, step), ones)
		testkit.Must(0, r.Grow(size+step, true))
		if r.committed != size+step || slices.Max(Slice[byte](r.Base+size, step)) != 0 {
			t.Fatalf("growth from %d", size)
		}
	}
	if slices.Min(Slice[byte](r.Base, r.committed-step)) != 1 {
		t.Error("contents were lost")
	}
}

func TestSlowHugePagesArePutOff(t *testing.T) {
	hugeResumes.Store(0)
	defer hugeResumes.Store(0)
	takeHugePage(func() { time.Sleep(2 * slowHugePage) })
	if time.Duration(hugeResumes.Load()) < hugePause {
		t.Fatal("a slow page began no pause")
	}
	hugeResumes.Store(math.MaxInt64)
	takeHugePage(func() { t.Error("a page was taken during the pause") })
	r := testkit.Must(NewRegion(0, 2*smallPrefix, slowSmallPrefix, nil))
	defer r.Release()
	if r.huge {
		t.Error("a small memory asked for huge pages during the pause")
	}
}

func TestFreedCodeIsMerged(t *testing.T) {
	testkit.Must(0, Init())
	testkit.Must(NewCodeBlock(1)).Free() // there may be no chunk yet
	before := slices.Clone(arena.free)
	blocks := []CodeBlock{testkit.Must(NewCodeBlock(1)), testkit.Must(NewCodeBlock(9000)), testkit.Must(NewCodeBlock(1))}
	for _, i := range []int{0, 2, 1} {
		blocks[i].Free()
	}
	if !slices.Equal(arena.free, before) {
		t.Errorf("free list %v, want %v", arena.free, before)
	}
}
