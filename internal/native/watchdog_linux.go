//go:build (amd64 || arm64) && !go1.28 && !wrun_untested_go

package native

import (
	"runtime"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// knowsGoRuntime says that this release of Go is one whose internals this file and the
// signal handler were tested against. The build constraint leaves out later ones.
const knowsGoRuntime = true

// The watchdog interrupts guests that have not left for a whole tick. Go's own
// preemption usually comes first, but asyncpreemptoff=1 and signal.Ignore switch
// that off. The watchdog is a goroutine that stays in a system call as far as Go can
// tell, so that it runs without a P and while the world is stopped.
var watchdog struct {
	started, running, asleep uint32
	pid                      uintptr
	// tidOffset locates the kernel's thread id in Go's record of a thread. It is zero
	// if it was not found, which leaves only Go's preemption to interrupt guests.
	tidOffset uintptr
}

const (
	busyTick  = 10e6 // nanoseconds
	idleTick  = 100e6
	idleAfter = 100 // ticks without a call

	futexWait = 128
	futexWake = 129

	// machineOffset locates the pointer to its thread in Go's record of a goroutine,
	// after the stack's bounds, two guards, and the panic and defer lists.
	machineOffset = 6 * unsafe.Sizeof(uintptr(0))
)

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

// wakeWatchdog is called, with threads locked, when the first thread comes into use.
func wakeWatchdog() {
	if watchdog.started == 0 {
		watchdog.started, watchdog.pid, watchdog.tidOffset = 1, uintptr(syscall.Getpid()), findTidOffset()
		go patrol()
		for atomic.LoadUint32(&watchdog.running) == 0 {
			runtime.Gosched()
		}
	}
	if atomic.LoadUint32(&watchdog.asleep) != 0 {
		syscall.RawSyscall(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&threads.inUse)), futexWake, 1)
	}
}

func findTidOffset() uintptr {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	machine := peek(uintptr(CurrentGoroutine()) + machineOffset)
	for offset := uintptr(8); machine != 0 && offset < 256; offset += 8 {
		if peek(machine+offset) == uintptr(syscall.Gettid()) {
			return offset
		}
	}
	return 0
}

//go:nosplit
//go:norace
//go:nocheckptr
func peek(address uintptr) uintptr { return **(**uintptr)(unsafe.Pointer(&address)) }

// signal interrupts the thread if it is running guest code. What it reads may be
// stale, which is harmless: the records stay mapped, and the signal does nothing to
// other code.
//
//go:nosplit
//go:norace
func (t *Thread) signal() {
	g := uintptr(t.goroutine)
	if g == 0 || t.goSP == 0 || watchdog.tidOffset == 0 {
		return
	}
	if machine := peek(g + machineOffset); machine != 0 {
		syscall.RawSyscall(syscall.SYS_TGKILL, watchdog.pid, peek(machine+watchdog.tidOffset), uintptr(privateSignal))
	}
}

// patrol must not grow its stack, allocate or write pointers. Its symbol makes Go count it
// among the runtime's own goroutines. It would otherwise join the testing/synctest bubble
// of the first call, which waits for it to end.
//
//go:linkname patrol runtime.wrunWatchdog
//go:nosplit
//go:norace
func patrol() {
	entersyscallblock()
	watchdog.running = 1
	for quiet := 0; ; quiet++ {
		var tick syscall.Timespec
		tick.Nsec = busyTick
		if quiet > idleAfter {
			tick.Nsec = idleTick
			watchdog.asleep = 1
			if _, _, errno := syscall.RawSyscall6(syscall.SYS_FUTEX, uintptr(unsafe.Pointer(&threads.inUse)), futexWait, 0, 0, 0, 0); errno == 0 {
				quiet, tick.Nsec = 0, busyTick
			}
			watchdog.asleep = 0
		}
		syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&tick)), 0, 0)
		for t := threads.all; t != nil; t = t.next {
			if t.goroutine != 0 {
				if t.attention != 0 {
					t.signal()
				}
				t.attention, quiet = 1, 0
			}
		}
	}
}
