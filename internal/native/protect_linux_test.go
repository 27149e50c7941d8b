package native

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/wrun-project/wrun/internal/testkit"
)

func TestFailedProtectOpensNothing(t *testing.T) {
	start := testkit.Must(sysReserve(2 * PageSize))
	defer sysUnmap(start, 2*PageSize)
	// The kernel opens the first page, and then refuses to make the second writable.
	file := testkit.Must(os.Open(testkit.Must(os.Executable())))
	defer file.Close()
	testkit.Must(mmap(start+PageSize, PageSize, unix.PROT_NONE, unix.MAP_SHARED|unix.MAP_FIXED, file.Fd()))
	if sysProtect(start, 2*PageSize, true) == nil {
		t.Fatal("a read-only file was made writable")
	}
	if _, err := unix.Read(int(file.Fd()), Slice[byte](start, 1)); err != unix.EFAULT {
		t.Errorf("writing to the first page gave %v, want EFAULT", err)
	}
}
