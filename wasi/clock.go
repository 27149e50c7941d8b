package wasi

import (
	"sync/atomic"
	"time"
)

const (
	clockRealtime = iota
	clockMonotonic
	clockProcessCPU
	clockThreadCPU
)

const (
	virtualEpoch = 946684800 * time.Second // 2000-01-01 UTC
	virtualTick  = time.Microsecond

	// Go guests take a monotonic time of 0 for a broken clock.
	monotonicOrigin = time.Second
)

// A clock is the host's, or a virtual one that moves only when it is read or slept on.
type clock struct {
	start   time.Time
	virtual bool
	elapsed atomic.Int64 // if virtual
}

func (k *clock) sinceStart() time.Duration {
	if k.virtual {
		return time.Duration(k.elapsed.Add(int64(virtualTick)))
	}
	return time.Since(k.start)
}

// skip moves a virtual clock over a sleep. Sleeps end at two centuries, or it could wrap around.
func (k *clock) skip(sleep time.Duration) {
	for {
		old := k.elapsed.Load()
		if k.elapsed.CompareAndSwap(old, old+max(0, min(int64(sleep), int64(2*maxSleep)-old))) {
			return
		}
	}
}

// processStart is the origin that real monotonic clocks share, so that time does not run
// backwards when a snapshot's copy gets a new System.
var processStart = time.Now()

func (k *clock) monotonic() time.Duration {
	if k.virtual {
		return k.sinceStart()
	}
	if elapsed := time.Since(processStart); elapsed >= 0 {
		return elapsed
	}
	return time.Duration(time.Now().UnixNano()) // a testing/synctest bubble's clock starts in 2000
}

func (k *clock) wallTime() uint64 {
	if k.virtual {
		return uint64(virtualEpoch + k.sinceStart())
	}
	return uint64(time.Now().UnixNano())
}

// read answers for the CPU clocks with the time since the start:
// the host's CPU clocks count its own work and every other guest's.
func (k *clock) read(id uint32) (uint64, error) {
	switch id {
	case clockRealtime:
		return k.wallTime(), nil
	case clockMonotonic:
		return uint64(monotonicOrigin + k.monotonic()), nil
	case clockProcessCPU, clockThreadCPU:
		return uint64(k.sinceStart()), nil
	}
	return 0, errInvalid
}

func clockTimeGet(c *call) error {
	now, err := c.clock.read(c.u32(0))
	if err == nil {
		c.put64(2, now)
	}
	return err
}

func clockResGet(c *call) error {
	if c.u32(0) > clockThreadCPU {
		return errInvalid
	}
	c.put64(1, uint64(time.Microsecond))
	return nil
}
