package egraph

import "github.com/wrun-project/wrun/ssa"

// interval bounds an integer twice: read as unsigned, and as signed. An empty one
// arises only in code that cannot run.
type interval struct {
	low, high uint64
	min, max  int64
}

func exactly(t ssa.Type, c uint64) interval { return interval{c, c, t.Signed(c), t.Signed(c)} }

// between returns the interval with the given unsigned bounds.
func between(t ssa.Type, low, high uint64) interval {
	if (low^high)&t.SignBit() == 0 {
		return interval{low, high, t.Signed(low), t.Signed(high)}
	}
	return interval{low, high, t.Signed(t.SignBit()), int64(t.SignBit() - 1)}
}

// betweenSigned returns the interval with the given signed bounds.
func betweenSigned(t ssa.Type, low, high int64) interval {
	if low^high >= 0 {
		return interval{uint64(low) & t.Ones(), uint64(high) & t.Ones(), low, high}
	}
	return interval{0, t.Ones(), low, high}
}

func (a interval) intersect(b interval) interval {
	return interval{max(a.low, b.low), min(a.high, b.high), max(a.min, b.min), min(a.max, b.max)}
}

// tighten lets each reading of an interval bound the other.
func (a interval) tighten(t ssa.Type) interval {
	return a.intersect(between(t, a.low, a.high)).intersect(betweenSigned(t, a.min, a.max))
}

// plus returns the interval of x + c. A reading survives if both ends wrap, or neither.
func (a interval) plus(t ssa.Type, c uint64) interval {
	sum := between(t, 0, t.Ones())
	if low, high := (a.low+c)&t.Ones(), (a.high+c)&t.Ones(); low <= high {
		sum.low, sum.high = low, high
	}
	if low, high := t.Signed(uint64(a.min)+c), t.Signed(uint64(a.max)+c); low <= high {
		sum.min, sum.max = low, high
	}
	return sum.tighten(t)
}

// ordering is a set of the five ways in which two integers can compare.
type ordering uint8

const (
	equal        ordering = 1 << iota
	lessBelow             // less if signed, below if unsigned
	lessAbove             // negative against positive
	greaterBelow          // positive against negative
	greaterAbove

	anyOrder = equal | lessBelow | lessAbove | greaterBelow | greaterAbove
	less     = lessBelow | lessAbove
	greater  = greaterBelow | greaterAbove
	below    = lessBelow | greaterBelow
	above    = lessAbove | greaterAbove
)

// orderings gives the cases in which each integer comparison holds.
var orderings = [...]ordering{
	ssa.Eq: equal, ssa.Ne: anyOrder &^ equal,
	ssa.LtS: less, ssa.GeS: greater | equal, ssa.GtS: greater, ssa.LeS: less | equal,
	ssa.LtU: below, ssa.GeU: above | equal, ssa.GtU: above, ssa.LeU: below | equal,
}

// compare returns the ways in which a member of a can compare with one of b.
func (a interval) compare(b interval) ordering {
	possible := anyOrder
	if a.low >= b.high {
		possible &^= below
	}
	if a.high <= b.low {
		possible &^= above
	}
	if a.min >= b.max {
		possible &^= less
	}
	if a.max <= b.min {
		possible &^= greater
	}
	if a.low > b.high || a.high < b.low || a.min > b.max || a.max < b.min {
		possible &^= equal
	}
	return possible
}

// narrow returns the part of a for which a comparison with some member of b holds.
// Where a bound overflows there is no such part, and any answer will do.
func (a interval) narrow(t ssa.Type, op ssa.Op, b interval) interval {
	switch op {
	case ssa.Eq:
		a = a.intersect(b)
	case ssa.Ne:
		if b.low == b.high {
			a = a.without(b)
		}
	case ssa.LtS:
		a.max = min(a.max, b.max-1)
	case ssa.LeS:
		a.max = min(a.max, b.max)
	case ssa.GtS:
		a.min = max(a.min, b.min+1)
	case ssa.GeS:
		a.min = max(a.min, b.min)
	case ssa.LtU:
		a.high = min(a.high, b.high-1)
	case ssa.LeU:
		a.high = min(a.high, b.high)
	case ssa.GtU:
		a.low = max(a.low, b.low+1)
	case ssa.GeU:
		a.low = max(a.low, b.low)
	}
	return a.tighten(t)
}

// without removes a single value, if it lies at an end.
func (a interval) without(point interval) interval {
	if a.low == point.low {
		a.low++
	} else if a.high == point.low {
		a.high--
	}
	if a.min == point.min {
		a.min++
	} else if a.max == point.min {
		a.max--
	}
	return a
}

func (a interval) isEmpty() bool { return a.low > a.high || a.min > a.max }
