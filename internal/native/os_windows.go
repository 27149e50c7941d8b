package native

import (
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

const unmapsParts = false

func sysReserve(size uint64) (Address, error) {
	at, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_NOACCESS)
	return Address(at), os.NewSyscallError("VirtualAlloc", err)
}

func sysHasRoom(size uint64) bool { return canReserve(size) }

func sysUnmap(at Address, _ uint64) { windows.VirtualFree(uintptr(at), 0, windows.MEM_RELEASE) }

// sysProtect also forgets the contents of pages that become inaccessible.
func sysProtect(at Address, size uint64, accessible bool) (err error) {
	switch {
	case size == 0:
	case accessible:
		_, err = windows.VirtualAlloc(uintptr(at), uintptr(size), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	default:
		err = windows.VirtualFree(uintptr(at), uintptr(size), windows.MEM_DECOMMIT)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrAddressSpace, err)
	}
	return nil
}

// sysDiscard leaves the pages committed, since committing them again could fail. Their
// contents are undefined afterwards, so it reports failure.
func sysDiscard(at Address, size uint64) bool {
	windows.VirtualAlloc(uintptr(at), uintptr(size), windows.MEM_RESET, windows.PAGE_READWRITE)
	return false
}
