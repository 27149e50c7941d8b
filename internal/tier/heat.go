package tier

// Quantum is how many bytes of Wasm a Report stands for.
const Quantum = 64 << 10

// Optimizing a byte takes about as long as running it 3,000 times. A spare core may as
// well start long before that pays, but the wait also fills the profile.
const (
	runsWithSpareCore = 200
	runsOnSharedCore  = 3000
	// A guest that has lost this much to quick code while the workers were busy does better
	// to stop and optimize the function itself, if that is short work.
	runsUntilOverdue = 6000
	maxOverdueCost   = 16 << 10
	// fixedCost is what optimizing any function costs, in bytes.
	fixedCost = 200
)

// Report says that a function's quick code has run for a Quantum.
type Report struct {
	Func uint32
	Size int // of its body
	// Calls is how often it has been called so far.
	Calls uint32
	// Loop is the position of the loop that it is in, if it can be entered there.
	Loop uint32
}

// function is what the reports about one function add up to.
type function struct {
	index uint32
	cost  uint64
	// heat is all that it has run, and stint what it has run since it was last called.
	heat, stint uint64
	calls       uint32
	loop        uint32 // that it last reported from

	whole, entry state
	entries      uint8 // how many loop entries it has been given
	listed       bool  // in Scheduler.waiting
}

// state is that of a piece of work.
type state uint8

const (
	notDue state = iota
	due
	taken
)

// note takes in a report, and says whether work is due.
func (f *function) note(r Report, runs uint64) bool {
	f.heat += Quantum
	if f.stint += Quantum; r.Calls != f.calls {
		f.calls, f.stint = r.Calls, 0
		if f.entry == due {
			f.entry = notDue
		}
	}
	// A call that stays in quick code after an entry is ready has moved to another loop.
	// Each further entry takes twice as long to earn, which bounds their cost.
	if r.Loop != 0 && f.entry != taken && f.stint>>f.entries >= runs*f.cost {
		f.entry, f.loop = due, r.Loop
	}
	// In one long call, wait for the entry to be due as well: it has to come first.
	if f.whole == notDue && f.heat >= runs*f.cost+2*Quantum {
		f.whole = due
	}
	return f.isDue()
}

func (f *function) isDue() bool { return f.whole == due || f.entry == due }

func (f *function) isOverdue() bool {
	return f.whole == due && f.entry != due && f.cost <= maxOverdueCost && f.heat >= runsUntilOverdue*f.cost
}

func (f *function) priority() float32 { return float32(f.heat) / float32(f.cost) }

// take returns the more pressing of the work that is due.
func (f *function) take() Task {
	if f.entry == due {
		f.entry = taken
		return Task{Kind: EnterLoop, Func: f.index, Loop: f.loop}
	}
	f.whole = taken
	return Task{Kind: Optimize, Func: f.index}
}

// finishEntry lets the function earn another loop entry.
func (f *function) finishEntry() {
	f.entry, f.stint, f.entries = notDue, 0, f.entries+1
	if f.whole == due && f.calls == 1 {
		f.heat = 0 // only a later call, or a later run, has a use for the whole
	}
}
