package vm

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// store is a group of linked instances: one lock, one guest stack and one heap.
// Linking merges stores. Only the atomic fields may be used without the lock.
type store struct {
	// owner is the goroutine that has the lock, zero for none, merged, or the token of
	// the reservation.
	owner       atomic.Uintptr
	reservation atomic.Pointer[reservation]
	// parent is the store that this one was merged into.
	parent atomic.Pointer[store]
	// sweepDue is set when an instance has been closed.
	sweepDue atomic.Bool
	// The thread and the channel through which others interrupt a call.
	published atomic.Pointer[native.Thread]
	wake      atomic.Pointer[chan struct{}]

	thread      *native.Thread
	interpreted bool    // as all its instances are
	level               // of the innermost call
	outer       []level // the calls that it is nested in
	failure     error   // why the server abandoned a call

	// A store that keeps its thread between calls has a cleanup for it.
	keepsThread   bool
	threadCleanup runtime.Cleanup
	attachments   int
	streak        streak
	stack         uint64
	fuel          int64 // while there is no thread
	// threadTooLarge says that stack was lowered during a call. The next sweep drops the thread.
	threadTooLarge bool

	instances   []*Instance
	hostTables  []*Table
	hostGlobals []*Global // those that hold references
	thrownTags  map[uint64]*Tag
	// departed keeps the types of instances that are gone, while the heap may have their objects.
	departed map[*wasm.Module]bool
	// exposed is set once references have passed through Go, and so may be anywhere.
	exposed     bool
	searchFunds searchFunds

	heap     *heap.Heap
	free     abi.Heap
	stress   bool
	operands []operand
	unwinder *engine.Unwinder // from the first throw on
}

// merged is the owner of a store that has a parent.
const merged = 1

var errBothRunning = errors.New("cannot link two groups of instances while both are running")

func newStore() *store { return &store{stack: native.MaxStack, fuel: math.MaxInt64} }

// lock locks the store that s is now part of. It is nested if the goroutine had the
// lock already. Nobody waits for a lock, since a call may hold it for ever.
func (s *store) lock() (root *store, nested bool, err error) {
	return s.lockAs(native.CurrentGoroutine())
}

func (s *store) lockAs(g native.Goroutine) (root *store, nested bool, err error) {
	for !s.owner.CompareAndSwap(0, uintptr(g)) {
		switch owner := s.owner.Load(); owner {
		case uintptr(g):
			return s, true, nil
		case merged:
			s = s.parent.Load()
		case 0:
		default:
			if owner&reserved == 0 {
				return s, false, ErrBusy
			}
			switch holder := s.revoke(owner, g); holder {
			case 0:
			case g:
				return s, true, nil
			default:
				return s, false, ErrBusy
			}
		}
	}
	return s, false, nil
}

func (s *store) unlock(nested bool) {
	if !nested {
		s.owner.Store(0)
		s.sweepIfDue()
	}
}

// sweepIfDue follows every release of the lock.
func (s *store) sweepIfDue() {
	if s.sweepDue.Load() {
		s.requestSweep()
	}
}

// root returns the store that s is part of.
func (s *store) root() *store {
	for parent := s.parent.Load(); parent != nil; parent = s.parent.Load() {
		s = parent
	}
	return s
}

// requestSweep sweeps now or, if the store is locked, when it is unlocked.
func (s *store) requestSweep() {
	s = s.root()
	s.sweepDue.Store(true)
	s, nested, err := s.lock()
	if nested || err != nil {
		// If s has just absorbed the store that was marked, absorb has marked s too.
		s.interrupt()
		return
	}
	s.sweepDue.Store(false)
	cleanups := s.sweep()
	s.unlock(false)
	for _, cleanup := range cleanups {
		cleanup()
	}
}

// sweep frees the closed instances that nothing can reach, and returns the cleanups
// that are due. No call is running.
func (s *store) sweep() (cleanups []func()) {
	open, closings := len(s.hostTables)+len(s.hostGlobals) > 0, uint64(0)
	for _, i := range s.instances {
		if !i.closed.Load() {
			open = true
		} else if !i.closing {
			cleanups = append(cleanups, i.cleanups...)
			i.closing, i.cleanups = true, nil
			closings++
		}
	}
	if !open && s.heap != nil {
		s.heap.Free()
		s.heap = nil
	}
	// Importers mostly come after their providers, so one pass usually frees a chain.
	for freed := true; freed; {
		freed = false
		for n := len(s.instances) - 1; n >= 0; n-- {
			if i := s.instances[n]; !open || i.closing && i.importers == 0 && !i.module.importsAnyRefs && !i.handedOn && !s.exposed {
				s.dismiss(n)
				freed = true
			}
		}
	}
	if closings > 0 && slices.ContainsFunc(s.instances, func(i *Instance) bool { return i.closing }) {
		s.freeUnreachable(closings)
	}
	s.dropLimits()
	if !open {
		s.thrownTags, s.departed, s.exposed, s.searchFunds = nil, nil, false, searchFunds{}
	}
	return cleanups
}

// dismiss frees the n-th instance, and moves the last to its place.
func (s *store) dismiss(n int) {
	i, last := s.instances[n], len(s.instances)-1
	if s.heap != nil {
		s.keepTypes(i.module.wasm)
	}
	s.instances[n] = s.instances[last]
	s.instances[n].fields().Instance = uint64(n)
	s.instances = slices.Delete(s.instances, last, last+1)
	i.free()
}

// dropLimits lifts the limits that closed instances brought to the group.
func (s *store) dropLimits() {
	stack, inUse := uint64(native.MaxStack), false
	for _, i := range s.instances {
		if !i.closing {
			stack, inUse = min(stack, i.budget.Stack), true
		}
	}
	if !inUse || stack != s.stack || s.threadTooLarge {
		s.detachThread()
	}
	if s.stack = stack; !inUse {
		s.fuel = math.MaxInt64
	}
}

func (s *store) keepTypes(m *wasm.Module) {
	if s.departed == nil {
		s.departed = map[*wasm.Module]bool{}
	}
	s.departed[m] = true
}

func (s *store) add(i *Instance) {
	context := i.fields()
	context.Instance, context.Heap = uint64(len(s.instances)), native.AddressOf(&s.free)
	s.instances, s.interpreted = append(s.instances, i), i.module.code.Interpreted()
	s.stress = s.stress || i.module.code.Options.GCStress
	if i.budget.Stack < s.stack && !i.closing {
		s.stack = i.budget.Stack
		if s.callee == nil {
			s.detachThread()
		} else {
			s.threadTooLarge = true
			s.sweepDue.Store(true)
		}
	}
}

// instanceAt returns the instance that a context pointer belongs to.
func (s *store) instanceAt(context abi.Address) *Instance {
	return s.instances[fieldsAt(context).Instance]
}

// join locks and merges the stores of some providers, or makes a store if they have none.
func join(providers []provider) (s *store, nested bool, err error) {
	if len(providers) == 0 {
		return newStore().lock()
	}
	if s, nested, err = providers[0].store.lock(); err != nil {
		return nil, false, err
	}
	for _, p := range providers[1:] {
		other, otherNested, err := p.store.lock()
		if other == s {
			continue
		}
		if nested && otherNested {
			err = errBothRunning
		}
		if err == nil && len(other.instances) > 0 && s.mixes(other.interpreted) {
			other.unlock(otherNested)
			err = errMixedTiers
		}
		if err != nil {
			s.unlock(nested)
			return nil, false, err
		}
		if otherNested || !nested && len(other.instances) > len(s.instances) {
			s, other, nested = other, s, otherNested
		}
		s.absorb(other)
	}
	return s, nested, nil
}

// absorb takes everything from another store, which is locked and idle.
func (s *store) absorb(other *store) {
	other.detachThread()
	s.setFuel(min(s.fuelLeft(), other.fuel))
	for _, i := range other.instances {
		s.add(i)
	}
	s.hostTables = append(s.hostTables, other.hostTables...)
	s.hostGlobals = append(s.hostGlobals, other.hostGlobals...)
	for _, tag := range other.thrownTags {
		s.rememberTag(tag)
	}
	for m := range other.departed {
		s.keepTypes(m)
	}
	s.exposed = s.exposed || other.exposed
	if other.heap != nil {
		s.objects().Adopt(other.heap)
	}
	other.instances, other.hostTables, other.hostGlobals, other.heap = nil, nil, nil, nil
	other.parent.Store(s)
	other.owner.Store(merged)
	s.sweepDue.Store(true)
}

// lock locks the store of a provider that has not been closed.
func (p provider) lock() (s *store, nested bool, err error) {
	if s, nested, err = p.store.lock(); err == nil && p.closed() {
		s.unlock(nested)
		err = ErrClosed
	}
	return s, nested, err
}

func (p provider) closed() bool { return p.instance != nil && p.instance.closed.Load() }
