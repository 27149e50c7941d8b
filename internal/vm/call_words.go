package vm

import (
	"context"
	"runtime"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// A function that takes and returns only numbers is called in one of three ways, the
// quickest first:
//
//	TryShortcut   with a reservation, for a function that has never called the host
//	callReserved  with a reservation
//	lockAndCall   with the lock

// Complete makes a call, or the part of it that TryShortcut has not, and returns its result.
func (f *Func) Complete(ctx context.Context, result uint64, event native.Event, args []uint64) (uint64, error) {
	if event == native.Refused {
		if f.reservation.Load() == nil {
			return f.lockAndCall(ctx, args)
		}
		return f.callReserved(ctx, args)
	}
	s := f.instance.store.root()
	switch event {
	case native.FinishedLate:
		s.sweepIfDue()
		return result, nil
	case native.Overtaken:
		s.sweepIfDue()
		return f.lockAndCall(ctx, args)
	}
	return f.adopt(ctx, s, event)
}

func (f *Func) adopt(ctx context.Context, s *store, event native.Event) (uint64, error) {
	if event >= native.Event(abi.HostCall) { // adopting costs more than the shortcut saves
		f.callsHost.Store(true)
		f.Shortcut.Store(nil)
	}
	r := s.reservation.Load()
	s.occupy(ctx, f.instance, r.Goroutine)
	defer r.release()
	if !r.Thread.Adopt(s, event) {
		return 0, s.takeFailure()
	}
	return r.Thread.Values[0], nil
}

func (f *Func) callReserved(ctx context.Context, args []uint64) (uint64, error) {
	// Calls come first, so that nothing else has to be saved across them.
	live, g := ctx.Err() == nil, native.CurrentGoroutine()
	r := f.reservation.Load()
	if r == nil || r.Goroutine != g || r.Held.IsSet() || !live {
		return f.lockAndCall(ctx, args)
	}
	if r.Held.Set(); r.Revoked.Load() {
		r.Held.Release()
		r.store.sweepIfDue()
		return f.lockAndCall(ctx, args)
	}
	// This is what begin and end come to when the thread is kept and no call is under way.
	s, t := r.store, r.Thread
	setArguments(t, args)
	t.Context = f.Context
	s.occupy(ctx, f.instance, g)
	defer r.release()
	if !t.Enter(s, f.entry, f.Best()) {
		return 0, s.takeFailure()
	}
	return t.Values[0], nil
}

func (f *Func) lockAndCall(ctx context.Context, args []uint64) (uint64, error) {
	if r := f.instance.store.root().reservation.Load(); r != f.reservation.Load() && !f.instance.closed.Load() {
		if f.reservation.Store(r); r != nil {
			if runtime.GOARCH == "amd64" && !f.callsHost.Load() {
				f.Shortcut.Store(&r.Gate)
			}
			return f.callReserved(ctx, args)
		}
	}
	s, nested, err := f.instance.begin(ctx)
	if err != nil {
		return 0, err
	}
	defer s.end(nested)
	setArguments(s.thread, args)
	if !s.enter(f) {
		return 0, s.takeFailure()
	}
	return s.thread.Values[0], nil
}

func setArguments(t *native.Thread, args []uint64) {
	//lint:ignore S1001 copy would be a call, which costs more than these few words.
	for n, arg := range args {
		t.Values[n] = arg
	}
}
