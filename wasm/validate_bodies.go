package wasm

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// batchSize is the amount of code that a worker takes at a time: enough to repay
// starting a goroutine. A module with one batch is validated without any.
const batchSize = 64 << 10

// bodyQueue hands out runs of functions in order. A failure stops it, but batches
// already taken are finished, so the earliest error is always among those found.
type bodyQueue struct {
	bounds []uint32 // batch i is the functions from bounds[i] up to bounds[i+1]
	next   atomic.Int64
	failed atomic.Bool
}

// validateBodies validates and summarizes every function, and returns the error of the
// first one that has any.
func validateBodies(module rules) *Error {
	m := module.m
	queue := bodyQueue{bounds: batchBounds(m)}
	workers := make([]checker, min(len(queue.bounds)-1, runtime.GOMAXPROCS(0)))
	var running sync.WaitGroup
	for i := range workers {
		c := &workers[i]
		c.rules = module
		if i == len(workers)-1 {
			queue.drain(c)
		} else {
			running.Go(func() { queue.drain(c) })
		}
	}
	running.Wait()

	var first *Error
	locals := importedValues(m)
	for i := range workers {
		c := &workers[i]
		if c.err != nil && (first == nil || c.err.Func < first.Func) {
			first = c.err
		}
		m.Used |= c.used
		locals += c.locals.declared
		for table := range c.mutatedTables {
			m.Tables[table].Mutated = true
		}
		for table := range c.readTables {
			m.Tables[table].Read = true
		}
	}
	if limit := moduleLocalAllowance + MaxLocalsPerByte*int64(len(m.Bytes)); first == nil && locals > limit {
		module.at = int(m.CodeOffset)
		module.fail(TooLarge, "too many locals in all: %d, and the limit for a module of this size is %d", locals, limit)
		return module.err
	}
	return first
}

// importedValues counts what the code for each import has to pass on.
func importedValues(m *Module) (n int64) {
	for i := range m.ImportedFuncs {
		n += int64(len(m.FuncType(i).Params) + len(m.FuncType(i).Results))
	}
	return n
}

func batchBounds(m *Module) []uint32 {
	bounds, size := []uint32{m.ImportedFuncs}, 0
	for i, end := m.ImportedFuncs, uint32(len(m.Funcs)); i < end; i++ {
		if size += len(m.Funcs[i].Body); size >= batchSize || i == end-1 {
			bounds, size = append(bounds, i+1), 0
		}
	}
	return bounds
}

func (q *bodyQueue) drain(c *checker) {
	c.calledBy = make([]uint32, len(c.m.Funcs))
	for !q.failed.Load() {
		batch := q.next.Add(1)
		if batch >= int64(len(q.bounds)) {
			return
		}
		for index := q.bounds[batch-1]; index < q.bounds[batch]; index++ {
			if c.body(index); c.err != nil {
				c.err.Func = int(index)
				q.failed.Store(true)
				return
			}
		}
	}
}
