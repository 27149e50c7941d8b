package tier

import (
	"runtime"
	"slices"
	"sync"
)

// Task is a piece of background work.
type Task struct {
	Kind       Kind
	Func, Loop uint32
}

// Kind says what a Task makes.
type Kind uint8

// The kinds of task.
const (
	Prepare   Kind = iota // the function's first code, before it is called
	Optimize              // its final code
	EnterLoop             // optimized code that takes over at a loop
)

const (
	maxWorkers = 4
	// maxExpected bounds the guesses that wait. The oldest are the least likely.
	maxExpected = 256
)

// running bounds the tasks of all schedulers together, and leaves a core for guests. It is
// not made on first use, since that may be in a testing/synctest bubble, which would own it.
var running = make(chan struct{}, min(max(runtime.GOMAXPROCS(0)-1, 1), maxWorkers))

// Scheduler runs one module's tasks, on goroutines that exist only while it has some.
// It is safe for concurrent use.
type Scheduler struct {
	run       func(Task)
	spareCore bool

	mu        sync.Mutex
	functions map[uint32]*function
	waiting   []*function // those that had work due
	expected  []uint32    // the likeliest last
	workers   int
	stopped   bool
}

// NewScheduler returns a scheduler that hands its tasks to run.
func NewScheduler(run func(Task)) *Scheduler {
	return &Scheduler{run: run, spareCore: runtime.GOMAXPROCS(0) > 1, functions: map[uint32]*function{}}
}

// Report takes in a report from quick code. It may run a task that is overdue.
func (s *Scheduler) Report(r Report) {
	if task, overdue := s.note(r); overdue {
		s.run(task)
	}
}

func (s *Scheduler) note(r Report) (task Task, overdue bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := s.functions[r.Func]
	if f == nil {
		f = &function{index: r.Func, cost: uint64(r.Size) + fixedCost, calls: r.Calls}
		s.functions[r.Func] = f
	}
	runs := uint64(runsOnSharedCore)
	if s.spareCore {
		runs = runsWithSpareCore
	}
	if f.note(r, runs) && !f.listed {
		f.listed, s.waiting = true, append(s.waiting, f)
		s.hire()
	}
	if f.isOverdue() && !s.stopped {
		return f.take(), true
	}
	return Task{}, false
}

// Expect names functions that may soon be called, the likeliest first. A core that
// would be idle prepares them.
func (s *Scheduler) Expect(functions []uint32) {
	if !s.spareCore || len(functions) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, index := range slices.Backward(functions) {
		s.expected = append(s.expected, index)
	}
	s.expected = s.expected[max(len(s.expected)-maxExpected, 0):]
	s.hire()
}

// Stop drops all waiting work. It does not wait for the tasks that are running.
func (s *Scheduler) Stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopped = true
}

func (s *Scheduler) hire() {
	if !s.stopped && s.workers < cap(running) {
		s.workers++
		go s.work()
	}
}

func (s *Scheduler) work() {
	for more := true; more; {
		running <- struct{}{}
		var task Task
		if task, more = s.next(); more {
			s.run(task)
			s.finish(task)
		}
		<-running
	}
}

// next ends the worker's employment if it finds no task.
func (s *Scheduler) next() (Task, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.stopped {
		if f := s.hottest(); f != nil {
			return f.take(), true
		}
		if n := len(s.expected) - 1; n >= 0 {
			index := s.expected[n]
			s.expected = s.expected[:n]
			return Task{Kind: Prepare, Func: index}, true
		}
	}
	s.workers--
	return Task{}, false
}

// hottest searches the whole list, since priorities change with every report.
func (s *Scheduler) hottest() (best *function) {
	s.waiting = slices.DeleteFunc(s.waiting, func(f *function) bool {
		if f.listed = f.isDue(); f.listed && (best == nil || f.priority() > best.priority()) {
			best = f
		}
		return !f.listed
	})
	return best
}

func (s *Scheduler) finish(task Task) {
	if task.Kind == EnterLoop {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.functions[task.Func].finishEntry()
	}
}
