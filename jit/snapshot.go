package jit

import (
	"context"
	"slices"

	"github.com/wrun-project/wrun/internal/vm"
)

// Snapshot is the state of an instance at one moment. Copies share its memory
// until they write to it, and run no initialization.
type Snapshot vm.Snapshot

// Snapshot captures an idle instance's memories, tables, globals and collected
// objects. Copies keep its imports, which must be host functions, tags or immutable
// numeric globals. What the host keeps for the instance is not captured.
func (i *Instance) Snapshot() (*Snapshot, error) {
	s, err := i.vm().Snapshot()
	return (*Snapshot)(s), publicError(err)
}

// Instantiate makes a fresh copy. It inherits none of the original's options.
func (s *Snapshot) Instantiate(ctx context.Context, options ...Option) (*Instance, error) {
	instance, err := (*vm.Snapshot)(s).Instantiate(ctx, configure(options))
	return (*Instance)(instance), publicError(err)
}

// Close frees the snapshot once its copies are gone. It makes no new ones.
func (s *Snapshot) Close() error {
	(*vm.Snapshot)(s).Close()
	return nil
}

// Pool serves each request with a pristine copy of a snapshot, and bounds how many
// exist at once.
type Pool struct {
	snapshot *Snapshot
	options  Option
	seats    chan struct{}
}

// NewPool returns a pool of at most size instances, and at least one. Each gets the options.
func NewPool(snapshot *Snapshot, size int, options ...Option) *Pool {
	return &Pool{snapshot, WithOptions(slices.Clone(options)...), make(chan struct{}, max(size, 1))}
}

// Get waits for room in the pool and returns an instance that nobody has used. The
// caller must close it, which makes room for the next.
func (p *Pool) Get(ctx context.Context, options ...Option) (*Instance, error) {
	select {
	case p.seats <- struct{}{}:
		return p.snapshot.Instantiate(ctx, p.options, WithOptions(options...), WithCleanup(func() { <-p.seats }))
	case <-ctx.Done():
		return nil, configure([]Option{p.options, WithOptions(options...)}).Abandon(ctx.Err())
	}
}
