package tier

import (
	"slices"
	"testing"
)

// idle returns a scheduler that hires nobody, so that the test takes its tasks.
func idle() *Scheduler {
	return &Scheduler{spareCore: true, functions: map[uint32]*function{}, workers: 1 << 30}
}

func (s *Scheduler) drain() (tasks []Task) {
	for task, ok := s.next(); ok; task, ok = s.next() {
		s.finish(task)
		tasks = append(tasks, task)
	}
	return tasks
}

// reportsUntilDue is enough for a function of some size to be due in every way.
func reportsUntilDue(size int) int { return runsWithSpareCore*(size+fixedCost)/Quantum + 3 }

func (s *Scheduler) runInManyCalls(index uint32, size, reports int) {
	for calls := range uint32(reports) {
		s.Report(Report{Func: index, Size: size, Calls: calls, Loop: 9})
	}
}

func (s *Scheduler) runInOneCall(loop uint32, size, reports int) {
	for range reports {
		s.Report(Report{Size: size, Calls: 1, Loop: loop})
	}
}

func wantTasks(t *testing.T, s *Scheduler, want ...Task) {
	t.Helper()
	if got := s.drain(); !slices.Equal(got, want) {
		t.Errorf("tasks %v, want %v", got, want)
	}
}

func TestHottestForItsSizeGoesFirst(t *testing.T) {
	s := idle()
	s.Expect([]uint32{7, 8})
	s.runInManyCalls(1, 50_000, reportsUntilDue(50_000))
	s.runInManyCalls(2, 100, 2*reportsUntilDue(100))
	s.runInManyCalls(3, 50_000, reportsUntilDue(50_000)/2)
	s.Expect([]uint32{6})
	wantTasks(t, s, Task{Optimize, 2, 0}, Task{Optimize, 1, 0}, Task{Prepare, 6, 0}, Task{Prepare, 7, 0}, Task{Prepare, 8, 0})
	s.runInManyCalls(2, 100, 1000)
	wantTasks(t, s)
}

func TestLongCallEarnsEntriesEverMoreSlowly(t *testing.T) {
	const size = 50_000
	s, reports := idle(), reportsUntilDue(size)
	s.runInOneCall(5, size, reports)
	wantTasks(t, s, Task{EnterLoop, 0, 5}, Task{Optimize, 0, 0})
	s.runInOneCall(6, size, reports)
	wantTasks(t, s)
	s.runInOneCall(7, size, reports)
	wantTasks(t, s, Task{EnterLoop, 0, 7})
}

func TestGuestDoesShortWorkThatIsOverdue(t *testing.T) {
	var ran []Task
	s := idle()
	s.run = func(task Task) { ran = append(ran, task) }
	s.runInManyCalls(1, 100, 20*reportsUntilDue(100))
	s.runInManyCalls(2, 50_000, 20*reportsUntilDue(50_000))
	if wantTasks(t, s, Task{Optimize, 2, 0}); !slices.Equal(ran, []Task{{Optimize, 1, 0}}) {
		t.Errorf("the guest ran %v", ran)
	}
}

func TestGuessesAreBounded(t *testing.T) {
	s := idle()
	s.Expect(make([]uint32, 10*maxExpected))
	if got := len(s.drain()); got != maxExpected {
		t.Errorf("%d guesses, want %d", got, maxExpected)
	}
	s.spareCore = false
	s.Expect([]uint32{1})
	wantTasks(t, s)
}

func TestStopDropsWaitingWork(t *testing.T) {
	s := idle()
	s.Expect([]uint32{1})
	s.runInManyCalls(2, 100, reportsUntilDue(100))
	s.Stop()
	wantTasks(t, s)
}
