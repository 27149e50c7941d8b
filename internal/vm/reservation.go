package vm

import (
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/native"
)

// A reservation lets one goroutine lock a store with plain loads and stores. The two
// atomic instructions that it saves are half the cost of a short call.
//
//	its goroutine                  any other
//	held = true                    revoked = true
//	                               native.FenceAllThreads()
//	if revoked { held = false }    if !held { take the lock }
//
// The fence serves both sides, so at least one sees the other's write. For the same
// reason a holder that made Close fail to lock sees sweepDue afterwards. A revoked
// reservation is never used again, so a late write to held harms nobody.
type reservation struct {
	store     *store
	goroutine native.Goroutine
	held      native.Flag
	revoked   atomic.Bool
}

const (
	// reserved marks an owner as a reservation's token. Goroutines are even.
	reserved = 1
	// callsBeforeReserving spreads the microseconds of a fence over many calls.
	callsBeforeReserving = 1000
)

// streak counts the calls that one goroutine has made in a row.
type streak struct {
	goroutine uintptr
	calls     int
}

func (r *reservation) token() uintptr { return uintptr(native.AddressOf(r)) | reserved }

// reserve turns the lock into a reservation if the goroutine has earned one.
func (s *store) reserve() bool {
	g := s.owner.Load()
	if s.streak.goroutine != g {
		s.streak = streak{goroutine: g}
	}
	if s.streak.calls++; s.streak.calls < callsBeforeReserving {
		return false
	}
	s.streak.calls = 0
	if s.interpreted || !native.CanFenceAllThreads() {
		return false
	}
	r := &reservation{store: s, goroutine: native.Goroutine(g)}
	s.reservation.Store(r)
	s.owner.Store(r.token())
	return true
}

// revoke ends a reservation on behalf of g. It returns the goroutine that still holds
// it, or zero if g should try for the lock again.
func (s *store) revoke(token uintptr, g native.Goroutine) native.Goroutine {
	r := s.reservation.Load()
	if r.token() != token {
		return 0
	}
	if r.goroutine == g && r.held.IsSet() {
		return g
	}
	if r.revoked.Store(true); r.goroutine != g {
		native.FenceAllThreads()
	}
	if r.held.IsSet() {
		return r.goroutine
	}
	s.owner.CompareAndSwap(r.token(), 0)
	return 0
}
