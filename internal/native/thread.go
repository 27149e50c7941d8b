package native

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/wrun-project/wrun/internal/abi"
)

// MaxStack is the largest stack that fits a slot.
const MaxStack = 60 << 20

// Constants for the assembly.
const (
	slotMask     = abi.StackSlotSize - 1
	threadOffset = abi.ThreadOffset
)

// uncheckedStack is the room below Thread.StackLimit where no guard follows. Besides one
// frame, it holds those of the trampolines through which a host calls itself.
const uncheckedStack = abi.MaxCheckedFrame + 1<<20

// InterpreterReturn is the return address with which the interpreter marks an entry from Go.
const InterpreterReturn Address = 2

// IsEntryReturn reports whether a return address, or the byte before it, leads back to Go.
// The word above it is then the top of the stack, or the return address of a suspended call.
func IsEntryReturn(pc Address) bool { return pc-1 < InterpreterReturn || isStubReturn(pc) }

// HasLinkRegister says that a return address is in a register until a frame holds it.
const HasLinkRegister = runtime.GOARCH == "arm64"

// EntryPadding returns the bytes that lie between an entry's return address and the word
// that IsEntryReturn describes, to align the stack.
func EntryPadding(pc Address) uint64 {
	if HasLinkRegister && isStubReturn(pc) {
		return 8
	}
	return 0
}

// warmThreads is how many idle threads keep the pages of their stacks.
const warmThreads = 16

// Thread is a guest stack and the abi.Thread at its top. It is never unmapped, so
// Interrupt is safe at any time.
type Thread struct {
	goSP, goPC Address // where to leave to; goSP is zero unless guest code is running
	// SP is the guest's stack pointer while it is suspended, and points at the return
	// address. A call that is entered builds its frames below it.
	SP Address
	// Context is the context pointer to enter or resume with.
	Context Address
	// FaultPC and FaultAddress describe a Faulted event. When a signal has caused an
	// Interrupted one, they are the PC and the stack pointer that it found.
	FaultPC, FaultAddress Address
	FaultLink             Address // the link register then, if HasLinkRegister
	limit                 Address // the lowest accessible byte
	floor                 Address // the lowest byte that can be made accessible
	attention             uint64
	exit                  Address // the exit stub, for other stubs to call
	goroutine             Goroutine
	next                  *Thread // in the list of all threads
	overflowed            bool
	_                     [23 - 2*unsafe.Sizeof(uintptr(0))]byte

	StackLimit Address
	Fuel       int64
	Values     [abi.MaxValueWords]uint64
}

// Event is a reason for which guest code left: an abi.Request, or one of the constants.
type Event int64

// The events that are not requests. Only Interrupted can be resumed.
const (
	//lint:ignore U1000 the assembly uses it.
	returned Event = -1 - iota
	// Trapped is a call of Context.Trap.
	Trapped
	// Faulted is an access to inaccessible memory. SP is as it was then.
	Faulted
	// Interrupted is a chance for Go to run.
	Interrupted
)

// Server handles the events of a call.
type Server interface {
	// Serve reports whether to resume the guest, at the return address under
	// Thread.SP and with Values[0] as its first result.
	Serve(Event) (resume bool)
}

// Goroutine identifies a goroutine among those that exist. It is never below 4096.
type Goroutine uintptr

var threads struct {
	sync.Mutex
	all   *Thread
	idle  []*Thread
	inUse uint32
}

// NewThread returns a thread with a stack of a size up to MaxStack.
func NewThread(stack uint64) (*Thread, error) {
	threads.Lock()
	defer threads.Unlock()
	var slack uint64
	if host.Executes && !host.Signals {
		slack = uncheckedStack
	}
	n := len(threads.idle) - 1
	for n >= 0 && threads.idle[n].Top()-threads.idle[n].floor < stack+slack {
		n--
	}
	if n < 0 {
		t, err := mapThread(stack + slack)
		if err != nil {
			return nil, err
		}
		n, threads.all, threads.idle = len(threads.idle), t, append(threads.idle, t)
	}
	t := threads.idle[n]
	if limit := (t.Top() - stack - slack) &^ (PageSize - 1); limit != t.limit {
		low, high := min(limit, t.limit), max(limit, t.limit)
		if err := sysProtect(low, high-low, limit < t.limit); err != nil {
			return nil, err
		}
		t.limit = limit
	}
	threads.idle = slices.Delete(threads.idle, n, n+1)
	t.SP, t.StackLimit = t.Top(), t.limit+slack
	if atomic.AddUint32(&threads.inUse, 1) == 1 && host.Signals {
		wakeWatchdog()
	}
	return t, nil
}

// mapThread maps a whole slot or, where address space is short, only the top of one.
func mapThread(stack uint64) (*Thread, error) {
	const threadSize = uint64(unsafe.Sizeof(Thread{}))
	size, alignment := uint64(abi.StackSlotSize), uint64(abi.StackSlotSize)
	if !host.Reserves {
		size = AlignUp(stack+threadSize, PageSize)
	}
	if !host.Executes {
		alignment = PageSize // the interpreter masks no stack pointer
	}
	slot, err := reserve(size, size, alignment, 2)
	if err != nil {
		return nil, err
	}
	top := slot.start + size - threadSize
	limit := top &^ (PageSize - 1)
	if err := sysProtect(limit, slot.start+size-limit, true); err != nil {
		slot.free()
		return nil, err
	}
	t := At[Thread](top)
	t.limit, t.floor, t.next, t.exit = limit, slot.start, threads.all, stubs.exit
	if !host.Signals {
		t.attention = 1
	}
	return t, nil
}

// ThreadsInUse returns how many threads have not been released.
func ThreadsInUse() int { return int(atomic.LoadUint32(&threads.inUse)) }

// Release returns a thread with no call on it to the pool.
func (t *Thread) Release() {
	threads.Lock()
	defer threads.Unlock()
	if t.overflowed || len(threads.idle) >= warmThreads {
		sysDiscard(t.limit, t.Top()&^(PageSize-1)-t.limit)
		t.overflowed = false
	}
	threads.idle = append(threads.idle, t)
	atomic.AddUint32(&threads.inUse, ^uint32(0))
}

// Top returns the address just above the outermost frame.
func (t *Thread) Top() Address { return Address(uintptr(unsafe.Pointer(t))) }

// Holds reports whether the stack has a word at an address.
func (t *Thread) Holds(a Address) bool { return t.limit <= a && a < t.Top() }

// Overflowed reports whether a Faulted event came from the guard below the stack.
func (t *Thread) Overflowed() bool {
	overflowed := t.Top()&^slotMask <= t.FaultAddress && t.FaultAddress < t.limit
	t.overflowed = t.overflowed || overflowed
	return overflowed
}

// SetRunner says which goroutine has calls on the thread, or zero for none.
func (t *Thread) SetRunner(g Goroutine) { t.goroutine = g }

// Enter calls an entry trampoline with a function's code and t.Context. It reports
// whether the call returned, rather than being abandoned by the server. Either way,
// and after a panic in the server, the caller must restore SP and Context.
func (t *Thread) Enter(server Server, entry, code Address) bool {
	return enter(t, server, entry, code)
}

// dispatch is called by enter. Its prologue is where Go preempts a guest.
//
//lint:ignore U1000 the assembly uses it.
func dispatch(server Server, event Event) bool { return server.Serve(event) }

// Interrupt makes the thread's guest leave soon, and sets Attention.
func (t *Thread) Interrupt() {
	atomic.StoreUint64(&t.attention, 1)
	if host.Signals {
		t.signal()
	}
}

// Attention reports whether the server should check if the call is to go on.
func (t *Thread) Attention() bool { return atomic.LoadUint64(&t.attention) != 0 }

// ClearAttention precedes that check.
// Without a watchdog to set it again, Attention stays on.
func (t *Thread) ClearAttention() {
	if host.Signals {
		atomic.StoreUint64(&t.attention, 0)
	}
}
