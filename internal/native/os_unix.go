//go:build unix

package native

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// unmapsParts says that sysUnmap takes any range, and not only a whole reservation.
const unmapsParts = true

const noFile = ^uintptr(0)

func mmap(at Address, size uint64, protection, flags int, fd uintptr) (Address, error) {
	p, err := unix.MmapPtr(int(fd), 0, unsafe.Pointer(At[byte](at)), uintptr(size), protection, flags)
	return Address(uintptr(p)), os.NewSyscallError("mmap", err)
}

func sysReserve(size uint64) (Address, error) {
	return mmap(0, size, unix.PROT_NONE, anonymous, noFile)
}

func sysHasRoom(size uint64) bool { return canReserve(size) }

// sysUnmap fails for an empty range, and at the kernel's limit on mappings if it would
// split one. Only address space is lost then.
func sysUnmap(at Address, size uint64) { unix.MunmapPtr(unsafe.Pointer(At[byte](at)), uintptr(size)) }

// sysProtect opens an inaccessible range, or closes one.
func sysProtect(at Address, size uint64, accessible bool) error {
	protection := unix.PROT_NONE
	if accessible {
		protection = unix.PROT_READ | unix.PROT_WRITE
	}
	if err := unix.Mprotect(Slice[byte](at, size), protection); err != nil {
		if accessible {
			// The range's first mappings may have changed, and nobody would wipe them.
			unix.Mprotect(Slice[byte](at, size), unix.PROT_NONE)
		}
		return fmt.Errorf("%w: mprotect: %w", ErrAddressSpace, err)
	}
	return nil
}
