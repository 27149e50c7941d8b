package native

import (
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// The commands of membarrier(2).
const (
	privateExpedited         = 1 << 3
	registerPrivateExpedited = 1 << 4
)

var fence struct{ requested, ready atomic.Bool }

// CanFenceAllThreads reports whether FenceAllThreads may be called. It is false at
// first, since registering with the kernel takes milliseconds.
func CanFenceAllThreads() bool {
	if !fence.requested.Swap(true) {
		go func() { fence.ready.Store(membarrier(registerPrivateExpedited) == 0) }()
	}
	return fence.ready.Load()
}

// FenceAllThreads acts as a full memory barrier on every thread of the process.
func FenceAllThreads() {
	for {
		switch errno := membarrier(privateExpedited); errno {
		case 0:
			return
		case unix.ENOMEM:
		default:
			// Only a filter on system calls that was installed meanwhile can cause this.
			panic(os.NewSyscallError("membarrier", errno))
		}
	}
}

func membarrier(command uintptr) unix.Errno {
	_, _, errno := unix.Syscall(unix.SYS_MEMBARRIER, command, 0, 0)
	return errno
}
