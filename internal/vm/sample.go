package vm

import (
	"sync/atomic"
	"time"

	"github.com/wrun-project/wrun/internal/engine"
)

// Sampler watches where the calls into an instance spend their time.
type Sampler struct {
	Period time.Duration
	// Record gets a stack, which it must not keep, and the time since the last sample.
	// It runs on the goroutine of the call.
	Record func(stack []engine.Function, elapsed time.Duration)
}

// sampling is a Sampler at work. Only a sample sets the timer again, so an idle
// instance costs nothing and can be reclaimed.
type sampling struct {
	*Sampler
	due   atomic.Bool
	timer *time.Timer
	last  time.Time
	stack []engine.Function
}

func (i *Instance) startSampling(sampler *Sampler) {
	p := &sampling{Sampler: sampler, last: time.Now()}
	p.timer = time.AfterFunc(p.Period, func() {
		p.due.Store(true)
		i.store.root().interrupt()
	})
	i.sampling = p
}

func (s *store) sampleIfDue() {
	p := s.callee.sampling
	if p == nil || !p.due.Swap(false) {
		return
	}
	now := time.Now()
	p.stack = engine.Sample(p.stack[:0], s.thread)
	p.Record(p.stack, now.Sub(p.last))
	p.last = now
	p.timer.Reset(p.Period)
}
