package native

import (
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
	// FaultPC and FaultAddress describe a Faulted event.
	FaultPC, FaultAddress Address
	limit                 Address // the lowest accessible byte
	goroutine             Goroutine
	attention             uint64
	next                  *Thread // in the list of all threads
	exit                  Address // the exit stub, for other stubs to call
	overflowed            bool
	_                     [3]uint64

	Fuel   int64
	Values [abi.MaxValueWords]uint64
}

// Event is a reason for which guest code left: an abi.Request, or one of the constants.
type Event int64

// The events that are not requests. Only Interrupted can be resumed.
const (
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
	if len(threads.idle) == 0 {
		slot, err := reserve(abi.StackSlotSize, 0, abi.StackSlotSize, 2)
		if err != nil {
			return nil, err
		}
		top := slot.start + slot.size - uint64(unsafe.Sizeof(Thread{}))
		limit := top &^ (PageSize - 1)
		if err := sysProtect(limit, slot.start+slot.size-limit, true); err != nil {
			slot.free()
			return nil, err
		}
		t := At[Thread](top)
		t.limit, t.next, t.exit = limit, threads.all, stubs.exit
		threads.all, threads.idle = t, append(threads.idle, t)
	}
	t := threads.idle[len(threads.idle)-1]
	if limit := (t.Top() - stack) &^ (PageSize - 1); limit != t.limit {
		low, high := min(limit, t.limit), max(limit, t.limit)
		if err := sysProtect(low, high-low, limit < t.limit); err != nil {
			return nil, err
		}
		t.limit = limit
	}
	threads.idle = threads.idle[:len(threads.idle)-1]
	t.SP = t.Top()
	if atomic.AddUint32(&threads.inUse, 1) == 1 {
		wakeWatchdog()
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
func dispatch(server Server, event Event) bool { return server.Serve(event) }

// Interrupt makes the thread's guest leave soon, and sets Attention.
func (t *Thread) Interrupt() {
	atomic.StoreUint64(&t.attention, 1)
	t.signal()
}

// Attention reports whether the server should check if the call is to go on.
func (t *Thread) Attention() bool { return atomic.LoadUint64(&t.attention) != 0 }

// ClearAttention precedes that check.
func (t *Thread) ClearAttention() { atomic.StoreUint64(&t.attention, 0) }
