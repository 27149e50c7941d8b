package vm

import "github.com/wrun-project/wrun/internal/native"

// A reservation lets one goroutine lock a store through a gate. The gate's fence also
// means that a holder that made Close fail to lock sees sweepDue afterwards.
type reservation struct {
	native.Gate
	store *store
}

// release ends a call.
func (r *reservation) release() {
	s := r.store
	s.vacate()
	s.stopWatching()
	r.Held.Release()
	s.sweepIfDue()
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
	r := &reservation{store: s}
	r.Open(native.Goroutine(g), s.thread)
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
	if r.Goroutine == g && r.Held.IsSet() {
		return g
	}
	if r.Revoked.Store(true); r.Goroutine != g {
		native.FenceAllThreads()
	}
	if r.Held.IsSet() {
		return r.Goroutine
	}
	s.owner.CompareAndSwap(r.token(), 0)
	return 0
}
