package vm

import (
	"cmp"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/native"
)

// Limits is jit.Limits.
type Limits struct {
	Memory, Heap, TableElements, Stack, Fuel uint64
}

// Config is what the host chooses for one instance.
type Config struct {
	Limits   Limits
	State    []any
	Cleanups []func()
	Sampler  *Sampler
	// Only promises that the module gets no other instance, and lets this one destroy the
	// active data in the module's binary.
	Only bool
}

const minStack = 16 << 10

func (l Limits) withDefaults() Limits {
	l.Memory = cmp.Or(l.Memory, 8<<30)
	l.Heap = cmp.Or(l.Heap, 2<<30)
	l.TableElements = cmp.Or(l.TableElements, 10_000_000)
	l.Stack = min(max(cmp.Or(l.Stack, 8<<20), minStack), native.MaxStack)
	return l
}

// budget counts the bytes that an instance, or a host's memory or table, has taken.
type budget struct {
	Limits
	used     atomic.Uint64 // by memories, tables and passive element segments
	heap     atomic.Uint64
	elements atomic.Uint64 // in all tables
}

func defaultBudget() *budget { return &budget{Limits: Limits{}.withDefaults()} }

func (b *budget) charge(bytes uint64) error {
	for {
		used := b.used.Load()
		if taken := used + b.heap.Load(); bytes > b.Memory-min(taken, b.Memory) {
			return &LimitError{"memory bytes", b.Memory}
		}
		if b.used.CompareAndSwap(used, used+bytes) {
			return nil
		}
	}
}

func (b *budget) refund(bytes uint64) { b.used.Add(-bytes) }

func (b *budget) heapLimit() uint64 { return min(b.Heap, b.Memory-b.used.Load()) }

// inBounds reports whether a range fits a size, whatever the sum of its numbers.
func inBounds(offset, length, size uint64) bool { return offset <= size && length <= size-offset }
