package egraph

import "github.com/wrun-project/wrun/ssa"

// simpleCost is the cost of an addition.
const simpleCost = 2

// costs lists the pure ops that do not cost simpleCost.
var costs = [ssa.NumOps]uint8{
	ssa.ExtendU: 1, ssa.Wrap: 1,
	ssa.Mul: 6, ssa.MulHighS: 8, ssa.MulHighU: 8, ssa.Clz: 4, ssa.Ctz: 4, ssa.Popcnt: 4, ssa.Select: 4,
	ssa.FAdd: 6, ssa.FSub: 6, ssa.FMul: 6, ssa.FDiv: 24, ssa.FSqrt: 24, ssa.FMin: 10, ssa.FMax: 10, ssa.FCopysign: 6,
	ssa.FCeil: 6, ssa.FFloor: 6, ssa.FTrunc: 6, ssa.FNearest: 6, ssa.FResize: 6, ssa.ConvertS: 8, ssa.ConvertU: 10,
	ssa.TruncSatS: 14, ssa.TruncSatU: 14, ssa.TruncS: 8, ssa.Bitcast: 4, ssa.Vector: 4,
}

func costOf(op ssa.Op) int {
	if costs[op] != 0 {
		return int(costs[op])
	}
	return simpleCost
}

// floats reports whether a node is computed wherever the elaborator puts it.
func floats(op ssa.Op) bool { return op.Info().Traits&(ssa.Pure|ssa.Unplaced) == ssa.Pure }

// frontier holds the nodes that a comparison of two forms has yet to price.
type frontier struct {
	values [12]ssa.Value
	sides  [12]int // 1 if only the first form needs the value, -1 the second, 0 both
	n      int
}

// isCheaper reports whether form a costs less than b, which is how a class picks its
// leader. It prices only the nodes that they do not share, from the newest down, so
// that an operand counts once however often it is used and however much it cost.
func (g *graph) isCheaper(a, b ssa.Value) bool {
	var open frontier
	open.push(g, a, 1)
	open.push(g, b, -1)
	difference := 0
	for range len(open.values) {
		v, side, ok := open.pop(g)
		if !ok {
			break
		}
		in := &g.f.Insts[v]
		difference += side * costOf(in.Op)
		for _, arg := range in.Args {
			open.push(g, arg, side)
		}
	}
	return difference < 0
}

func (open *frontier) push(g *graph, v ssa.Value, side int) {
	for i := range open.n {
		if open.values[i] == v {
			if open.sides[i] != side {
				open.sides[i] = 0
			}
			return
		}
	}
	if floats(g.f.Insts[v].Op) && open.n < len(open.values) {
		open.values[open.n], open.sides[open.n] = v, side
		open.n++
	}
}

// pop takes the newest value, unless both forms need all that are left.
func (open *frontier) pop(g *graph) (v ssa.Value, side int, ok bool) {
	newest := 0
	for i := range open.n {
		ok = ok || open.sides[i] != 0
		if g.nodes[open.values[i]].born > g.nodes[open.values[newest]].born {
			newest = i
		}
	}
	if !ok {
		return 0, 0, false
	}
	v, side = open.values[newest], open.sides[newest]
	open.n--
	open.values[newest], open.sides[newest] = open.values[open.n], open.sides[open.n]
	return v, side, true
}
