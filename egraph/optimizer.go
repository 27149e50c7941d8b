package egraph

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// Optimizer optimizes one function at a time. Its zero value is ready, and it keeps
// its arrays between functions. It is not safe for concurrent use.
type Optimizer struct {
	simplifier ssa.Simplifier
	graph      graph
	elaborator elaborator
	scalars    scalarReplacer
	chains     reassociator
}

// maxEscapeRounds is how deeply nested objects may be and still become scalars.
const maxEscapeRounds = 3

// Run optimizes a function whose variables have been promoted, without the mechanisms
// in off. If observe is not nil, it is called after each pass, while f is valid.
//
// Afterwards there is no Copy, Union or dead instruction, and equal constants are one
// Value. Values have new numbers, and f.Flow is out of date.
func (o *Optimizer) Run(f *ssa.Func, off mechanism.Set, observe func(pass string)) {
	if observe == nil {
		observe = func(string) {}
	}
	for round := 0; ; round++ {
		o.graph.build(f, off)
		if o.elaborator.run(&o.graph); !off.Has(mechanism.Memory) {
			dropOverwrittenStores(f)
		}
		o.simplifier.Run(f)
		o.graph.restoreTraps()
		observe("egraph")
		if !o.graph.allocates || off.Has(mechanism.Escape) || round == maxEscapeRounds || !o.scalars.run(f) {
			break
		}
		observe("escape")
	}
	if !off.Has(mechanism.Reassociate) {
		o.chains.run(f)
		observe("reassociate")
	}
}
