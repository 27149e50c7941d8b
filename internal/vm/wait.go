package vm

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// The results of memory.atomic.wait.
const (
	waitWoken = iota
	waitNotEqual
	waitTimedOut
)

// waiters queues the goroutines that wait on a memory, by address. Closing a
// waiter's channel wakes it.
type waiters struct {
	sync.Mutex
	queues map[uint64][]chan struct{}
}

// enqueue adds a waiter, or returns nil if the memory does not hold what is expected.
func (q *waiters) enqueue(address uint64, expected func() bool) chan struct{} {
	q.Lock()
	defer q.Unlock()
	if !expected() {
		return nil
	}
	if q.queues == nil {
		q.queues = map[uint64][]chan struct{}{}
	}
	waiter := make(chan struct{})
	q.queues[address] = append(q.queues[address], waiter)
	return waiter
}

// withdraw removes a waiter, and reports false if it has been woken already.
func (q *waiters) withdraw(address uint64, waiter chan struct{}) bool {
	q.Lock()
	defer q.Unlock()
	n := slices.Index(q.queues[address], waiter)
	if n >= 0 {
		q.set(address, slices.Delete(q.queues[address], n, n+1))
	}
	return n >= 0
}

func (q *waiters) wake(address, count uint64) uint64 {
	q.Lock()
	defer q.Unlock()
	queue := q.queues[address]
	count = min(count, uint64(len(queue)))
	for _, waiter := range queue[:count] {
		close(waiter)
	}
	q.set(address, queue[count:])
	return count
}

func (q *waiters) set(address uint64, queue []chan struct{}) {
	if len(queue) == 0 {
		delete(q.queues, address)
	} else {
		q.queues[address] = queue
	}
}

func (s *store) notify(i *Instance, w *Words) error {
	w[0] = i.memories[w[0]].waiters.wake(w[1], w[2])
	return nil
}

func (s *store) wait32(i *Instance, w *Words) error {
	return s.wait(i, w, 4, func(at abi.Address) bool { return atomic.LoadUint32(native.At[uint32](at)) == uint32(w[2]) })
}

func (s *store) wait64(i *Instance, w *Words) error {
	return s.wait(i, w, 8, func(at abi.Address) bool { return atomic.LoadUint64(native.At[uint64](at)) == w[2] })
}

func (s *store) wait(i *Instance, w *Words, size uint64, expected func(abi.Address) bool) (err error) {
	m, address := i.memories[w[0]], w[1]
	if !inBounds(address, size, m.Size()) {
		return s.trap(abi.TrapMemoryBounds)
	}
	if !m.typ.Shared {
		return s.trap(abi.TrapUnsharedWait)
	}
	waiter := m.waiters.enqueue(address, func() bool { return expected(m.base.Load() + address) })
	if waiter == nil {
		w[0] = waitNotEqual
		return nil
	}
	err = s.block(waiter, time.Duration(w[3]))
	if w[0] = waitTimedOut; !m.waiters.withdraw(address, waiter) {
		w[0] = waitWoken
	}
	return err
}

// block waits for a channel to close, for a timeout unless it is negative, or for a
// reason to stop the call.
func (s *store) block(done <-chan struct{}, timeout time.Duration) error {
	var expired <-chan time.Time
	if timeout >= 0 {
		expired = time.After(timeout)
	}
	// A channel that outlived the wait might belong to a testing/synctest bubble that has ended.
	wake := make(chan struct{}, 1)
	s.wake.Store(&wake)
	defer s.wake.Store(nil)
	for {
		if err := s.check(); err != nil {
			return err
		}
		select {
		case <-done:
			return nil
		case <-expired:
			return nil
		case <-wake:
		}
	}
}
