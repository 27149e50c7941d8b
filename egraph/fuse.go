package egraph

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// fuseLoads lets a load do the extension or wrap that is its only use. That depends on how
// many uses there are, which rules cannot know.
func (e *elaborator) fuseLoads() {
	if e.g.off.Has(mechanism.Rules) {
		return
	}
	f := e.g.f
	for v := range f.Insts {
		in := &f.Insts[v]
		if in.Op < ssa.Extend8S || in.Op > ssa.Wrap || e.placed[in.Args[0]].uses != 1 {
			continue
		}
		source := f.Resolve(in.Args[0])
		load := &f.Insts[source]
		if !load.Op.Is(ssa.Loads) {
			continue
		}
		if op := fusedLoad(load, in.Op, f.AccessBytes(load)); op != ssa.Invalid {
			load.Op, load.Type = op, in.Type
			f.Replace(ssa.Value(v), source)
		}
	}
}

// fusedLoad returns the load that also does op, or Invalid. One that may trap must read
// the same bytes as before.
func fusedLoad(load *ssa.Inst, op ssa.Op, bytes uint32) ssa.Op {
	unsigned := load.Op == ssa.Load8U || load.Op == ssa.Load16U
	switch {
	case op == ssa.Wrap && (bytes == 4 || bytes == 8 && load.Trap == abi.NoTrap && load.Class.Kind() != ssa.Volatile):
		return ssa.Load
	case op == ssa.ExtendU && bytes == 4:
		return ssa.Load32U
	case (op == ssa.ExtendS || op == ssa.Extend32S) && bytes == 4:
		return ssa.Load32S
	case op == ssa.Extend16S && bytes == 2:
		return ssa.Load16S
	case op == ssa.Extend8S && bytes == 1:
		return ssa.Load8S
	case (op == ssa.Wrap || op == ssa.ExtendS) && bytes < 4, op == ssa.ExtendU && unsigned:
		return load.Op
	}
	return ssa.Invalid
}
