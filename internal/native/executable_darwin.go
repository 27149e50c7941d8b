package native

import (
	"runtime"
	"sync/atomic"
	"syscall"
	_ "unsafe" // for go:linkname

	"golang.org/x/sys/unix"
)

// executable is MAP_JIT memory. On Apple silicon a thread may either write to it or
// execute it, and switches without disturbing the others.
type executable struct{ start Address }

//go:cgo_import_dynamic wrun_jit_write_protect pthread_jit_write_protect_np "/usr/lib/libSystem.B.dylib"
//go:cgo_import_dynamic wrun_icache_invalidate sys_icache_invalidate "/usr/lib/libSystem.B.dylib"

// The addresses of jumps to those two functions.
var writeProtect, invalidateCache uintptr

// callLibrary is how golang.org/x/sys/unix calls the system's library too.
//
//go:linkname callLibrary syscall.rawSyscall
func callLibrary(function, a, b, c uintptr) (r1, r2 uintptr, errno syscall.Errno)

func mapExecutable(size uint64) (*executable, Address, error) {
	start, err := mmap(0, size, unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC, anonymous|unix.MAP_JIT, noFile)
	if err != nil {
		return nil, 0, err
	}
	return &executable{start}, start, nil
}

// unprotect lets the goroutine write, until it calls protect.
func (e *executable) unprotect() {
	runtime.LockOSThread()
	callLibrary(writeProtect, 0, 0, 0)
}

func (e *executable) protect(offset, written uint64) {
	callLibrary(writeProtect, 1, 0, 0)
	runtime.UnlockOSThread()
	callLibrary(invalidateCache, uintptr(e.start+offset), uintptr(written), 0)
}

func (e *executable) write(offset uint64, code []byte) error {
	e.unprotect()
	defer e.protect(offset, uint64(len(code)))
	copy(Slice[byte](e.start+offset, uint64(len(code))), code)
	return nil
}

func (e *executable) storeWord(offset, word uint64) {
	e.unprotect()
	defer e.protect(offset, 8)
	atomic.StoreUint64(At[uint64](e.start+offset), word)
}

// discard may fail, which only leaves the pages allocated until the range is reused.
func (e *executable) discard(offset, size uint64) {
	unix.Madvise(Slice[byte](e.start+offset, size), unix.MADV_FREE)
}
