package native

import (
	"os"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const anonymous = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS | unix.MAP_NORESERVE

func advise(at Address, size uint64, advice uintptr) bool {
	_, _, errno := unix.Syscall(unix.SYS_MADVISE, uintptr(at), uintptr(size), advice)
	return errno == 0
}

// sysDiscard returns pages to their first contents. It fails on locked memory.
func sysDiscard(at Address, size uint64) bool { return advise(at, size, unix.MADV_DONTNEED) }

// sysAdviseHuge reports false if the kernel has no huge pages.
func sysAdviseHuge(at Address, size uint64, huge bool) bool {
	if huge {
		return advise(at, size, unix.MADV_HUGEPAGE)
	}
	return advise(at, size, unix.MADV_NOHUGEPAGE)
}

// sysCollapse asks for one huge page in place of the small ones at an address.
func sysCollapse(at Address) { advise(at, hugePageSize, unix.MADV_COLLAPSE) }

// sysPopulate faults pages in for writing. Kernels before 5.14 leave that to the first write.
func sysPopulate(at Address, size uint64) { advise(at, size, unix.MADV_POPULATE_WRITE) }

// sysMemoryFile returns a sparse file that lives in memory.
func sysMemoryFile(name string, size uint64) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), name)
	if err := file.Truncate(int64(size)); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func sysMapReadOnly(file *os.File, size uint64) (Address, error) {
	return mmap(0, size, unix.PROT_READ, unix.MAP_SHARED, file.Fd())
}

// sysMapCopy puts an inaccessible, copy-on-write view of a file inside a reservation.
func sysMapCopy(file *os.File, at Address, size uint64) error {
	_, err := mmap(at, size, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_FIXED|unix.MAP_NORESERVE, file.Fd())
	return err
}

// pageRun and pageScan are the kernel's page_region and pm_scan_arg.
type (
	pageRun  struct{ start, end, _ uint64 }
	pageScan struct {
		size, flags, start, end, walkEnd, runs, runCount, maxPages uint64
		inverted, all, anyOf, returned                             uint64
	}
)

const (
	pagemapScan = 0xc0606610
	pageFile    = 1 << 2
	pagePresent = 1 << 3
	pageSwapped = 1 << 4
	pageZero    = 1 << 5
)

var pagemap = sync.OnceValue(func() int {
	fd, _ := unix.Open("/proc/self/pagemap", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return fd
})

// sysWrittenPages lists up to maxPages pages that have a private copy, in memory or
// swapped out. The list is complete up to the address returned, which is start on
// kernels before 6.7. The buffer must be on Go's heap.
func sysWrittenPages(start, end Address, maxPages uint64, buffer []pageRun) ([]pageRun, Address) {
	scan := pageScan{
		size: uint64(unsafe.Sizeof(pageScan{})), start: start, end: end,
		runs: SliceAddress(buffer), runCount: uint64(len(buffer)), maxPages: maxPages,
		inverted: pageFile | pageZero, all: pageFile | pageZero, anyOf: pagePresent | pageSwapped,
	}
	n, _, errno := unix.RawSyscall(unix.SYS_IOCTL, uintptr(pagemap()), pagemapScan, uintptr(unsafe.Pointer(&scan)))
	if errno != 0 {
		return nil, start
	}
	return buffer[:n], scan.walkEnd
}
