package backend

import (
	"slices"

	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// selectAndEncode takes an instruction through the Target's selection and encoding.
func (q *quick) selectAndEncode(v ssa.Value) {
	m := q.Func
	first, firstValue := len(m.Insts), len(m.Values)
	q.selector.selectAlone(v)
	for i := firstValue; i < len(m.Values); i++ {
		if value := &m.Values[i]; value.Source == 0 { // a step on the way to the result
			value.Source = q.f.New(ssa.Inst{Op: ssa.Param, Type: value.Type})
		}
	}
	q.values = append(q.values, make([]quickValue, len(q.f.Insts)-len(q.values))...)
	for q.inst = uint32(first); int(q.inst) < len(m.Insts); q.inst++ {
		in := &m.Insts[q.inst]
		operands := m.OperandsOf(in)
		q.assignUses(in, operands)
		q.assignResults(in, operands)
		q.target.Encode(in)
		q.settle(in, operands)
	}
}

func (q *quick) valueOf(op mir.Operand) ssa.Value { return q.Func.Values[op.V].Source }

// outlives reports whether an operand is wanted after an instruction of the current sequence.
func (q *quick) outlives(op mir.Operand, in *mir.Inst) bool {
	if q.Func.Values[op.V].Remake {
		return false
	}
	later := q.Func.Operands[in.First+uint32(in.Count):]
	return q.values[q.valueOf(op)].last > q.position || slices.ContainsFunc(later, func(other mir.Operand) bool { return other.V == op.V })
}

// assignUses loads what an instruction reads, and places its early results. It leaves
// locked the registers that the other results must avoid.
func (q *quick) assignUses(in *mir.Inst, operands []mir.Operand) {
	kept := q.convention.Clobbers[in.Clobbers]
	for _, op := range operands {
		if op.V != 0 {
			kept |= op.Reg.Set()
		}
	}
	q.locked = kept
	for s := kept & q.taken; s != 0; s &= s - 1 {
		q.vacate(s.First())
	}
	for k := range operands {
		switch op := &operands[k]; {
		case op.V == 0 || op.Role >= mir.Def:
		case op.Reg != mir.NoReg:
			q.copyTo(op.Reg, q.valueOf(*op))
		default:
			if op.Reg = q.use(q.valueOf(*op)); op.Role == mir.LateUse {
				kept |= op.Reg.Set()
			}
		}
	}
	for k := range operands {
		if op := &operands[k]; op.Role == mir.EarlyDef && op.Reg == mir.NoReg {
			op.Reg = q.pick(q.Func.Values[op.V].Type)
			q.locked, kept = q.locked|op.Reg.Set(), kept|op.Reg.Set()
		}
	}
	for _, op := range operands {
		if r, ok := q.registerOf(q.valueOf(op)); op.V != 0 && op.Role < mir.Def && ok && !q.outlives(op, in) {
			q.release(r)
		}
	}
	q.locked, q.dying = kept, 0
}

func (q *quick) assignResults(in *mir.Inst, operands []mir.Operand) {
	for k := range operands {
		op := &operands[k]
		if op.Role != mir.Def || op.Reg != mir.NoReg {
			continue
		}
		t := q.Func.Values[op.V].Type
		if k == 0 && in.Flags&mir.Tied != 0 && (q.allowed(t) &^ q.taken).Has(operands[1].Reg) {
			op.Reg = operands[1].Reg
		} else {
			op.Reg = q.pick(t)
		}
		q.locked |= op.Reg.Set()
	}
}

// settle records the results of an instruction that has been encoded.
func (q *quick) settle(in *mir.Inst, operands []mir.Operand) {
	q.locked = 0
	for _, op := range operands {
		if v := q.valueOf(op); op.V != 0 && op.Role >= mir.Def && q.outlives(op, in) {
			if q.hold(v, op.Reg); q.values[v].last > q.blockEnd {
				q.save(op.Reg)
			}
		}
	}
}
