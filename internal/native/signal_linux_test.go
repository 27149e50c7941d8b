//go:build amd64 || arm64

package native

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wrun-project/wrun/internal/testkit"
)

const noDefer = 0x40000000

// earlierHandlers are ways in which a C library may have set up SIGSEGV.
var earlierHandlers = map[string]struct {
	change  func(*sigaction)
	chained bool
}{
	"none":              {func(a *sigaction) { a.handler = 0 }, false},
	"runs once":         {func(a *sigaction) { a.flags |= oneShot }, false},
	"leaves by longjmp": {func(a *sigaction) { a.flags, a.mask = a.flags|noDefer, 0 }, true},
}

func TestEarlierFaultHandlersKeepTheirTerms(t *testing.T) {
	const variable = "WRUN_TEST_HANDLER"
	earlier, isChild := earlierHandlers[os.Getenv(variable)]
	if !isChild {
		for name := range earlierHandlers {
			child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
			child.Env = append(os.Environ(), variable+"="+name, "WRUN_MODE=")
			if out, err := child.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", name, err, out)
			}
		}
		return
	}
	var before, fault, preempt sigaction
	testkit.Must(0, changeAction(faultSignal, nil, &before))
	earlier.change(&before)
	testkit.Must(0, changeAction(faultSignal, &before, nil))
	if got := Host(); !got.Executes || got.Signals != (earlier.chained && knowsGoRuntime) {
		t.Fatalf("the process has %+v", got)
	}
	testkit.Must(0, changeAction(faultSignal, nil, &fault))
	testkit.Must(0, changeAction(preemptSignal, nil, &preempt))
	if fault.flags != before.flags || fault.mask != before.mask || preempt.flags&noDefer != 0 || preempt.mask == 0 {
		t.Errorf("from %#x, faults have %#x and preemption has %#x", before, fault, preempt)
	}
}

// sendToSpinningGuest sends a signal many times to a thread that runs guest code.
func sendToSpinningGuest(t *testing.T, sent unix.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	r, thread := newRig(t, 0, false, clobber, spin), unix.Gettid()
	var done atomic.Bool
	go func() {
		for range 20 {
			time.Sleep(3 * time.Millisecond)
			unix.Tgkill(os.Getpid(), thread, sent)
		}
		done.Store(true)
	}()
	var last Event
	if r.run(func(e Event) bool { last = e; r.ClearAttention(); return e == Interrupted && !done.Load() }) || last != Interrupted {
		t.Errorf("the guest ended with event %d", last)
	}
}

func TestAwaitedDumpSignalsLeaveTheGuestRunning(t *testing.T) {
	for _, sent := range dumpSignals {
		received := make(chan os.Signal, 1)
		signal.Notify(received, sent) // for good, since a signal may still be on its way
		sendToSpinningGuest(t, sent)
		<-received
	}
}

func TestGoroutinesAreDumpedFromAGuest(t *testing.T) {
	const variable = "WRUN_TEST_DUMP"
	if sent := unix.SignalNum(os.Getenv(variable)); sent != 0 {
		sendToSpinningGuest(t, sent)
		return
	}
	newRig(t, 0, false) // or skip
	for _, sent := range dumpSignals {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+unix.SignalName(sent), "GOTRACEBACK=all")
		out, _ := child.CombinedOutput()
		if child.ProcessState.ExitCode() != 2 || !bytes.Contains(out, []byte("native.(*rig).run")) || !bytes.Contains(out, []byte("main.main")) {
			t.Errorf("%v: %v\n%s", sent, child.ProcessState, out)
		}
	}
}
