package egraph

import (
	"math"

	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// A memory never shrinks, so an explicit check proves for good how far its index reaches,
// whichever load of the length it was made against.
//
//	trap_if p+4 > length     <- becomes p+12, since only loads come before the next
//	load p
//	trap_if p+12 > length    <- goes
//	store p+8
//	trap_if p+8 > length     <- goes

// openCheck is a bounds check since which nothing but other such checks has had an effect.
type openCheck struct{ check, index, length ssa.Value }

const maxOpenChecks = 8

func isBoundsCheck(in *ssa.Inst) bool { return in.Op == ssa.TrapIf && in.Class == ssa.BoundsCheck }

// splitBounds takes apart index+end > length, where the sum does not wrap. The index may be absent.
func (g *graph) splitBounds(condition ssa.Value) (index ssa.Value, end uint64, length ssa.Value, ok bool) {
	test := &g.f.Insts[condition]
	sum, length := test.Args[0], test.Args[1]
	if test.Op == ssa.LtU {
		sum, length = length, sum
	} else if test.Op != ssa.GtU {
		return 0, 0, 0, false
	}
	if add := &g.f.Insts[sum]; add.Op == ssa.Add {
		index, sum = add.Args[0], add.Args[1]
	}
	// Against a known length, rules may have narrowed the test to the guest's own sum.
	end, ok = g.integer(sum)
	return index, end, length, ok && g.typeOf(sum) == ssa.I64 && end <= math.MaxInt32 && g.highest(index) <= math.MaxInt64
}

func (g *graph) highest(index ssa.Value) uint64 {
	if index == 0 {
		return 0
	}
	return g.rangeOf(index).high
}

// coversBounds reports whether an ssa.BoundsCheck can go, and learns from it.
func (g *graph) coversBounds(check, condition ssa.Value) bool {
	index, end, length, ok := g.splitBounds(condition)
	if !ok || g.off.Has(mechanism.Predicates) {
		return false
	}
	if uint64(g.facts[g.nodes[index].fact].checked) >= end || g.highest(index)+end <= g.f.Insts[check].Imm {
		return true
	}
	var r interval
	if index != 0 {
		r = g.rangeOf(index)
	}
	g.learn(index, r).checked = uint32(end)
	for _, open := range g.openChecks {
		if open.index == index && open.length == length {
			g.f.Insts[open.check].Args[0] = condition
			return true
		}
	}
	if len(g.openChecks) < maxOpenChecks {
		g.openChecks = append(g.openChecks, openCheck{check, index, length})
	}
	return false
}
