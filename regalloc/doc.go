// Package regalloc gives registers and frame slots to a mir.Func. It knows no ISA.
//
// It walks each block once, in reverse postorder, holding values in registers and
// evicting the one whose next use is farthest, after Braun and Hack:
//
//	liveness.go   which values enter each block
//	distance.go   how soon and how surely each is used, by branch probability
//	assign.go     registers within a block; constrained.go for calls and the like
//	entry.go      which values stay in registers across a join or round a loop
//	edges.go      the moves that reconcile two blocks, ordered by parallel.go
//	spiller.go    where the stores go; slots.go says into which slots
//	check.go      a symbolic proof of the result
//
// The walk stores a value at each point where it leaves the registers unsaved. That
// alone is correct, and the inline spiller then only moves and removes stores.
//
// In local mode, no register is held between blocks. That needs neither liveness nor
// loops, and serves functions whose liveness exceeds the budget.
package regalloc
