//go:build linux || darwin

package wasi

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Most waits on a busy pipe or socket are shorter than this, and are spared setting up a wake-up.
const briefWait = time.Millisecond

// poll waits until a watch is ready, arrival is closed or the timeout passes. It may return early.
func (w waiter) poll(watches []watch, arrival <-chan struct{}, timeout time.Duration) error {
	if len(watches) == 0 {
		return w.sleep(arrival, timeout, nil)
	}
	fds := make([]unix.PollFd, len(watches), len(watches)+1)
	for i, watch := range watches {
		fds[i] = pollFor(watch.fd, watch.write)
	}
	brief := min(timeout, briefWait).Truncate(time.Millisecond)
	ready, err := pollFDs(fds, int(brief.Milliseconds()))
	if err == nil && ready == 0 && timeout > brief {
		err = w.pollUntilWoken(fds, arrival, timeout-brief)
	}
	for i := range watches {
		watches[i].record(fds[i].Revents)
	}
	if err != nil {
		return err
	}
	return w.interruption()
}

// pollUntilWoken turns everything else that ends the wait into the closing of a pipe.
func (w waiter) pollUntilWoken(fds []unix.PollFd, arrival <-chan struct{}, timeout time.Duration) error {
	woken, wake, err := os.Pipe()
	if err != nil {
		return err
	}
	defer woken.Close()
	finished := make(chan struct{})
	defer close(finished)
	go func() {
		_ = w.sleep(arrival, timeout, finished) // poll's caller sees the interruption for itself
		wake.Close()
	}()
	fds = append(fds, pollFor(int(woken.Fd()), false))
	for ready := 0; ready == 0 && err == nil; {
		ready, err = pollFDs(fds, -1)
	}
	return err
}

func pollFor(fd int, write bool) unix.PollFd {
	if write {
		return unix.PollFd{Fd: int32(fd), Events: unix.POLLOUT}
	}
	return unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
}

// pollFDs reports a signal as nothing being ready.
func pollFDs(fds []unix.PollFd, milliseconds int) (int, error) {
	ready, err := unix.Poll(fds, milliseconds)
	if err == unix.EINTR {
		return 0, nil
	}
	return ready, err
}

func (w *watch) record(events int16) {
	w.readiness = readiness{ready: events != 0, hangup: events&unix.POLLHUP != 0}
	if events&unix.POLLIN != 0 {
		if queued, err := unix.IoctlGetInt(w.fd, ioctlQueued); err == nil {
			w.available = uint64(uint32(queued))
		}
	}
}

// retry repeats op, waiting for the descriptor each time that it would block.
func (w waiter) retry(fd int, write bool, op func() error) error {
	for {
		err := op()
		if err != unix.EAGAIN && err != unix.EINTR {
			return err
		}
		if w.nonblocking {
			return errAgain
		}
		if err := w.poll([]watch{{fd: fd, write: write}}, nil, forever); err != nil {
			return err
		}
	}
}
