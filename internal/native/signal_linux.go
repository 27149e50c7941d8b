//go:build amd64 || arm64

package native

import (
	"errors"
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

// dumpSignals make Go print its goroutines, which it cannot do from a guest's stack.
var dumpSignals = []unix.Signal{unix.SIGQUIT, unix.SIGABRT}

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

// The flags of sigaction(2).
const (
	withInfo    = 0x4
	hasRestorer = 0x04000000
	onAltStack  = 0x08000000
	restart     = 0x10000000
	oneShot     = 0x80000000
)

// isLasting says that signals can be passed on to an action. That is done by a jump, which
// cannot give them the default one. A handler that runs once needs that too, to raise them again.
func (a sigaction) isLasting() bool { return a.handler > lastDisposition && a.flags&oneShot == 0 }

// installSignalHandlers puts the handler in front of the present ones.
func installSignalHandlers() error {
	var fault sigaction
	if err := changeAction(faultSignal, nil, &fault); err != nil {
		return err
	}
	if !fault.isLasting() {
		return errors.New("SIGSEGV has no handler to pass faults on to")
	}
	signals.arenaStart = arena.chunks[0].start
	interrupt := sigaction{flags: fault.flags&hasRestorer | restart, restorer: fault.restorer, mask: ^uint64(0)}
	for _, signal := range append([]unix.Signal{faultSignal, preemptSignal, privateSignal}, dumpSignals...) {
		var action sigaction
		if err := changeAction(signal, nil, &action); err != nil {
			return err
		}
		if action.handler > lastDisposition {
			signals.previous[signal] = action.handler
		}
		// The others keep their masks, which a handler that leaves by longjmp does not restore.
		if signal == preemptSignal || signal == privateSignal {
			action = interrupt
		} else if !action.isLasting() {
			continue
		}
		action.handler, action.flags = signalHandler(), action.flags|withInfo|onAltStack
		if err := changeAction(signal, &action, nil); err != nil {
			return err
		}
	}
	return nil
}
