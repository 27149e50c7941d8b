package vm

import (
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
)

// resource counts the users of something outside Go's heap. Its free function must
// not reach any user, or cleanups could never release it.
type resource struct {
	users atomic.Int64
	free  func()
}

func newResource(free func()) *resource {
	r := &resource{free: free}
	r.users.Store(1)
	return r
}

// acquire adds a user, unless the resource is gone.
func (r *resource) acquire() bool {
	for {
		users := r.users.Load()
		if users == 0 {
			return false
		}
		if r.users.CompareAndSwap(users, users+1) {
			return true
		}
	}
}

func (r *resource) release() {
	if r.users.Add(-1) == 0 {
		r.free()
	}
}

// holdings are the resources that one object uses, until it is closed or dropped.
type holdings struct {
	resources []*resource
	released  atomic.Bool
	cleanup   runtime.Cleanup
}

// hold takes over one use of each resource on behalf of owner.
func hold[T any](owner *T, resources ...*resource) *holdings {
	h := &holdings{resources: resources}
	h.cleanup = runtime.AddCleanup(owner, (*holdings).drop, h)
	return h
}

func (h *holdings) drop() {
	if h.released.CompareAndSwap(false, true) {
		for _, r := range h.resources {
			r.release()
		}
	}
}

func (h *holdings) close() {
	h.cleanup.Stop()
	h.drop()
}

// reclaiming retries an allocation after freeing dropped instances and modules, which
// hold far more address space than Go's collector knows about.
func reclaiming[T any](allocate func() (T, error)) (T, error) {
	result, err := allocate()
	if errors.Is(err, native.ErrAddressSpace) || errors.Is(err, heap.ErrTypeTableFull) {
		runtime.GC()
		for pause := time.Millisecond; err != nil && pause < 50*time.Millisecond; pause *= 2 {
			time.Sleep(pause)
			result, err = allocate()
		}
	}
	return result, asLimit(err)
}
