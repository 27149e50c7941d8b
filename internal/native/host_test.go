package native

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/testkit"
)

func TestSupportedSystemsExecute(t *testing.T) {
	supported := []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}
	want := slices.Contains(supported, runtime.GOOS+"/"+runtime.GOARCH) && modes[os.Getenv("WRUN_MODE")].Executes
	if err := Init(); err != nil || Host().Executes != want {
		t.Errorf("the process has %+v: %v", Host(), err)
	}
}

func TestThreadMatchesTheContract(t *testing.T) {
	var ours Thread
	var theirs abi.Thread
	if unsafe.Sizeof(ours) != unsafe.Sizeof(theirs) || unsafe.Offsetof(ours.StackLimit) != unsafe.Offsetof(theirs.StackLimit) ||
		unsafe.Offsetof(ours.Values) != unsafe.Offsetof(theirs.Values) {
		t.Error("Thread and abi.Thread differ")
	}
}

func TestMovingKeepsContentsAndContext(t *testing.T) {
	const length = 64 << 10
	r := testkit.Must(NewRegion(64, length, length, nil))
	defer r.Release()
	field, kept := At[byte](r.Base-abi.ContextGuard-1), Slice[byte](r.Base, length)
	*field, kept[length-1] = 1, 2
	want := append(slices.Clone(kept), make([]byte, length)...)
	testkit.Must(0, r.Move(4*length))
	testkit.Must(0, r.Grow(2*length, true))
	kept[0] = 3 // stale, but still mapped
	if *field != 1 || r.Capacity() != 4*length || !bytes.Equal(Slice[byte](r.Base, 2*length), want) {
		t.Error("the region changed")
	}
}
