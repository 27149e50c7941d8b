package wasi

import (
	"context"
	"errors"
	"time"
)

// forever is a timeout that never passes.
const forever time.Duration = 1<<63 - 1

var errClosed = errors.New("wasi: the System was closed during a call")

// A waiter is how a call blocks: never beyond the end of its context or of its System.
type waiter struct {
	ctx         context.Context
	life        context.Context
	nonblocking bool
}

func (c *call) waiter(fdflags uint32) waiter {
	return waiter{c.ctx, c.life, fdflags&flagNonblock != 0}
}

// interruption returns the halt that ends the call, if there is one.
func (w waiter) interruption() error {
	if err := w.ctx.Err(); err != nil {
		return halt{err}
	}
	if w.life.Err() != nil {
		return halt{errClosed}
	}
	return nil
}

// onInterruption has interrupt called if the call is interrupted before stop is.
func (w waiter) onInterruption(interrupt func(reason error)) (stop func()) {
	stopCall := context.AfterFunc(w.ctx, func() { interrupt(w.ctx.Err()) })
	stopLife := context.AfterFunc(w.life, func() { interrupt(errClosed) })
	return func() {
		stopCall()
		stopLife()
	}
}

// sleep waits for the timeout or for either signal, which may be nil.
func (w waiter) sleep(arrival <-chan struct{}, timeout time.Duration, abandon <-chan struct{}) error {
	if timeout > 0 {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-arrival:
		case <-abandon:
		case <-w.ctx.Done():
		case <-w.life.Done():
		}
	}
	return w.interruption()
}

// A watch asks whether one of the host's descriptors is ready, and holds the answer.
type watch struct {
	fd    int
	write bool
	readiness
}

type readiness struct {
	ready, hangup bool
	available     uint64 // bytes to read, where known
}

// A pollable object has a descriptor of the host's that may not be ready.
type pollable interface{ hostFD() int }
