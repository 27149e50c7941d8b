//go:build amd64 || arm64

package native

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The signals that the handler receives. The private one has no other use on Linux,
// and os/signal can neither ignore it nor take it over.
const (
	faultSignal   = unix.SIGSEGV
	preemptSignal = unix.SIGURG
	privateSignal = unix.SIGSTKFLT
)

// sigaction is the kernel's structure.
type sigaction struct {
	handler, flags, restorer uintptr
	mask                     uint64
}

// lastDisposition is SIG_IGN. Greater values are handlers.
const lastDisposition = 1

// handlerState is what the signal handler reads.
type handlerState struct {
	arenaStart Address
	previous   [32]uintptr // by signal, the handler to chain to
}

var signals handlerState

// signalHandler returns the address of the handler, which follows C's convention.
func signalHandler() uintptr

func changeAction(signal unix.Signal, next, old *sigaction) error {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(old.mask), 0, 0)
	if errno != 0 {
		return os.NewSyscallError("rt_sigaction", errno)
	}
	return nil
}

// installSignalHandlers puts the handler in front of the present ones. All take the
// flags, mask and restorer of SIGSEGV, which Go keeps fit for its own threads.
func installSignalHandlers() error {
	var ours sigaction
	if err := changeAction(faultSignal, nil, &ours); err != nil {
		return err
	}
	const onStackWithInfo, restart = 0x08000004, 0x10000000
	ours.handler, ours.flags, ours.mask = signalHandler(), ours.flags|onStackWithInfo|restart, ^uint64(0)
	signals.arenaStart = arena.chunks[0].start
	for _, signal := range []unix.Signal{faultSignal, preemptSignal, privateSignal} {
		var old sigaction
		if err := changeAction(signal, nil, &old); err != nil {
			return err
		}
		if old.handler > lastDisposition {
			signals.previous[signal] = old.handler
		}
		if err := changeAction(signal, &ours, nil); err != nil {
			return err
		}
	}
	return nil
}
