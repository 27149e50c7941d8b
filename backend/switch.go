package backend

import (
	"cmp"
	"slices"
)

// maxComparedCases is the most cases that comparisons serve better than a table.
const maxComparedCases = 3

// cases returns the table of the Switch that ends the current block.
func (a *Assembler) cases() []uint32 {
	graph := a.Func.Graph
	return graph.Cases(&graph.Insts[graph.Blocks[a.block].Last()])
}

// TestCases handles the cases of the current Switch that are to be found by comparing its
// index, which is at most highest. It reports whether a jump through Table must follow.
func (a *Assembler) TestCases(highest int64, jumpIf func(n int, orAbove bool, to Label)) (needsTable bool) {
	block, cases := &a.Func.Graph.Blocks[a.block], a.cases()
	last, likeliest := len(cases)-1, uint32(likeliestSucc(block))
	var room [maxComparedCases + 1]int
	special, usual, usuals := room[:0], 0, 0
	for n, succ := range cases {
		if succ != cases[last] && len(special) < len(room) {
			special = append(special, n)
		}
		if succ == likeliest {
			usual, usuals = n, usuals+1
		}
	}
	if len(special) <= maxComparedCases {
		slices.SortStableFunc(special, func(m, n int) int { return cmp.Compare(block.Succs[cases[n]].Chance, block.Succs[cases[m]].Chance) })
		for _, n := range special {
			jumpIf(n, false, a.Successor(cases[n]))
		}
		a.Goto(a.Successor(cases[last]))
		return false
	}
	if usuals == 1 && usual != last && block.Succs[likeliest].Chance > 0.5 {
		jumpIf(usual, false, a.Successor(likeliest))
	}
	if highest > int64(last) {
		jumpIf(last, true, a.Successor(cases[last]))
	}
	return true
}

// Table returns the label of the current Switch's table. Each entry is an int32, the
// distance from the table to its block.
func (a *Assembler) Table() Label {
	l := new(Label)
	if !a.quick { // where a block may be encoded more than once
		l = &a.placed[a.block].table
	}
	if *l == 0 {
		*l = a.NewLabel()
		a.tables = append(a.tables, table{*l, a.block})
	}
	return *l
}
