package vm

import (
	"context"
	"fmt"
	"math"
	"runtime"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/interp"
	"github.com/wrun-project/wrun/internal/native"
)

const (
	// maxNesting bounds the calls from host functions back in, which use Go's stack.
	maxNesting = 10_000
	// A store keeps its thread once it has made a few calls, unless many others do.
	callsBeforeKeeping = 4
)

// level is one call from Go into a store.
type level struct {
	ctx    context.Context
	callee *Instance
	// unwatch is set once the call has lasted long enough to register with ctx.
	unwatch func() bool
	// The state of the thread while a call is nested in this one.
	sp, context abi.Address
}

// enter runs a function on the thread's values, and reports whether it returned.
func (s *store) enter(f *Func) bool {
	if s.thread.Context = f.Context; s.interpreted {
		return interp.Enter(s.thread, s, f.entry, f.Code)
	}
	return s.thread.Enter(s, f.entry, f.Code)
}

// Call calls any function.
func (f *Func) Call(ctx context.Context, args []Value) ([]Value, error) {
	signature := f.typeID.Def()
	if err := checkValues("argument", args, signature.Params); err != nil {
		return nil, fmt.Errorf("cannot call %s: %w", signature, err)
	}
	s, nested, err := f.instance.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer s.end(nested)
	t := s.thread
	if err := s.storeValues(t.Values[:], args, &f.instance.budget); err != nil {
		return nil, err
	}
	if !s.enter(f) {
		return nil, s.takeFailure()
	}
	return s.loadValues(t.Values[:], signature.Results), nil
}

// begin locks the instance's store and readies its thread. Unless it fails, end must follow.
func (i *Instance) begin(ctx context.Context) (s *store, nested bool, err error) {
	if err := ctx.Err(); err != nil {
		return nil, false, stopped(err)
	}
	s, g := i.store, native.CurrentGoroutine()
	if !s.owner.CompareAndSwap(0, uintptr(g)) {
		if s, nested, err = s.lockAs(g); err != nil {
			return nil, false, err
		}
	}
	if s.thread == nil || nested || i.closed.Load() {
		if err := s.prepare(i); err != nil {
			s.unlock(nested)
			return nil, false, err
		}
	}
	s.occupy(ctx, i, g)
	return s, nested, nil
}

func (s *store) occupy(ctx context.Context, callee *Instance, g native.Goroutine) {
	s.thread.SetRunner(g)
	s.ctx, s.callee = ctx, callee
}

// vacate leaves the thread idle after the outermost call.
func (s *store) vacate() {
	t := s.thread
	t.SP = t.Top()
	t.SetRunner(0)
	s.ctx, s.callee = nil, nil
}

// prepare does what only some calls need.
func (s *store) prepare(callee *Instance) error {
	switch {
	case callee.closed.Load():
		return ErrClosed
	case s.thread == nil:
		return s.attachThread()
	case s.callee == nil:
		return nil
	case len(s.outer) == maxNesting:
		return s.trap(abi.TrapStackOverflow)
	}
	s.sp, s.context = s.thread.SP, s.thread.Context
	s.outer = append(s.outer, s.level)
	s.unwatch = nil
	return nil
}

// end undoes begin, however the call ended.
func (s *store) end(nested bool) {
	s.stopWatching()
	if n := len(s.outer) - 1; n >= 0 {
		s.level, s.outer[n] = s.outer[n], level{}
		s.outer = s.outer[:n]
		s.thread.SP, s.thread.Context = s.sp, s.context
		return
	}
	s.vacate()
	if !s.keepsThread {
		s.detachThread()
	} else if !nested && s.reserve() {
		s.sweepIfDue()
		return
	}
	s.unlock(nested)
}

func (l *level) stopWatching() {
	if l.unwatch != nil {
		l.unwatch()
		l.unwatch = nil
	}
}

func (s *store) takeFailure() (err error) {
	err, s.failure = s.failure, nil
	return err
}

func (s *store) attachThread() error {
	t, err := reclaiming(func() (*native.Thread, error) { return native.NewThread(s.stack) })
	if err != nil {
		return err
	}
	t.Fuel, s.thread = s.fuel, t
	s.published.Store(t)
	if s.attachments++; s.attachments > callsBeforeKeeping && native.ThreadsInUse() <= maxKeptThreads() {
		s.keepsThread, s.threadCleanup = true, runtime.AddCleanup(s, (*native.Thread).Release, t)
	}
	return nil
}

func (s *store) detachThread() {
	if s.thread == nil {
		return
	}
	if s.keepsThread {
		s.threadCleanup.Stop()
	}
	s.published.Store(nil)
	s.fuel = s.thread.Fuel
	s.thread.Release()
	s.thread, s.keepsThread, s.threadTooLarge = nil, false, false
}

func (s *store) fuelLeft() int64 {
	if s.thread != nil {
		return s.thread.Fuel
	}
	return s.fuel
}

func (s *store) setFuel(fuel int64) {
	if s.fuel = fuel; s.thread != nil {
		s.thread.Fuel = fuel
	}
}

func clampFuel(fuel uint64) int64 { return int64(min(fuel, math.MaxInt64)) }

// interrupt makes the running call, if any, check whether it should stop. Any
// goroutine may call it.
func (s *store) interrupt() {
	if t := s.published.Load(); t != nil {
		t.Interrupt()
	}
	if wake := s.wake.Load(); wake != nil {
		select {
		case *wake <- struct{}{}:
		default:
		}
	}
}

// check returns the reason to stop the call, if there is one. Afterwards the end of
// any of its contexts interrupts it at once.
func (s *store) check() error {
	s.thread.ClearAttention()
	s.refreshFuncRefs()
	s.sampleIfDue()
	for n := range s.outer {
		if err := s.outer[n].check(s); err != nil {
			// The outer call must notice too, even if a host function drops this error.
			s.thread.Interrupt()
			return err
		}
	}
	return s.level.check(s)
}

func (l *level) check(s *store) error {
	if l.callee.closed.Load() {
		return stopped(ErrClosed)
	}
	if err := l.ctx.Err(); err != nil {
		return stopped(err)
	}
	// Without signals every event is checked, so only a wait needs waking.
	if l.unwatch == nil && (native.Host().Signals || s.wake.Load() != nil) && l.ctx.Done() != nil {
		l.unwatch = context.AfterFunc(l.ctx, s.interrupt)
	}
	return nil
}

func stopped(reason error) error { return fmt.Errorf("the call was stopped: %w", reason) }
