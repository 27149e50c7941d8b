package backend

import (
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// Bits of a call's Cond. The context's slot is at Disp, also for Caught.
const (
	SavesContext    = 1 << iota // before the call
	RestoresContext             // after it
	invoked
)

// selectShared handles the instructions whose operands the convention decides. They keep
// their ssa.Op and Imm, and a Target encodes them. It reports false for any other.
func (s *Selector) selectShared(in *ssa.Inst, following []ssa.Value) bool {
	switch in.Op {
	case ssa.Param, ssa.Result:
		// The entry and the call define these.
	case ssa.Jump, ssa.Invoke, ssa.Trap:
		s.Emit(mir.Inst{Op: mir.Op(in.Op)})
	case ssa.Caught:
		s.Emit(mir.Inst{Op: mir.Op(in.Op), Flags: mir.Constrained, Disp: s.contextOffset()}, In(s.Def(s.root), s.convention.Values[0][0]))
	case ssa.Call, ssa.CallIndirect, ssa.CallRef, ssa.Request:
		s.selectCall(in, following)
	case ssa.Return, ssa.TailCall, ssa.TailCallIndirect, ssa.TailCallRef:
		s.Emit(mir.Inst{Op: mir.Op(in.Op), Flags: mir.Calls, Imm: int64(in.Imm)}, s.arguments(in.Op)...)
	default:
		return false
	}
	return true
}

func (s *Selector) contextOffset() int32 {
	if s.contextSlot == 0 {
		s.contextSlot = s.Machine.NewSlot(ssa.I64)
	}
	return s.contextSlot.Offset()
}

func (s *Selector) selectCall(in *ssa.Inst, following []ssa.Value) {
	call := mir.Inst{Op: mir.Op(in.Op), Flags: mir.Calls, Imm: int64(in.Imm)}
	operands, following := s.appendReceived(s.arguments(in.Op), following, ssa.Result)
	if in.Op == ssa.CallRef || s.Func.CallsSwitchContext && in.Op != ssa.Request {
		call.Cond = SavesContext | RestoresContext
	}
	if s.Inst(following[0]).Op == ssa.Invoke {
		call.Cond |= SavesContext | invoked
	}
	if call.Cond != 0 {
		call.Disp = s.contextOffset()
	}
	s.Emit(call, operands...)
}

// arguments returns the operands of the call or return in hand.
func (s *Selector) arguments(op ssa.Op) []mir.Operand {
	args, operands := s.Func.Args(s.root), s.operands[:0]
	switch op {
	case ssa.CallIndirect, ssa.TailCallIndirect:
		operands, args = append(operands, In(s.Use(args[0]), s.convention.Code)), args[1:]
	case ssa.CallRef, ssa.TailCallRef:
		operands, args = append(operands, In(s.Use(args[0]), s.convention.Code), In(s.Use(args[1]), s.convention.CalleeContext)), args[2:]
	}
	var count [2]int
	for _, arg := range args {
		class := classOf(s.Inst(arg).Type)
		operands = append(operands, In(s.Use(arg), s.convention.Values[class][count[class]]))
		count[class]++
	}
	s.operands = operands
	return operands
}

func classOf(t ssa.Type) int {
	if t.InVectorRegister() {
		return 1
	}
	return 0
}

// appendReceived defines the used values among the leading Params or Results of insts,
// and returns the instructions after them.
func (s *Selector) appendReceived(operands []mir.Operand, insts []ssa.Value, op ssa.Op) ([]mir.Operand, []ssa.Value) {
	for ; s.Inst(insts[0]).Op == op; insts = insts[1:] {
		if v := insts[0]; s.values[v].reg != 0 && s.Inst(v).Imm == ssa.StubParam {
			operands = append(operands, In(s.Def(v), s.convention.Code))
		} else if s.values[v].reg != 0 {
			operands = append(operands, In(s.Def(v), s.convention.Values[classOf(s.Inst(v).Type)][s.Inst(v).Imm]))
		}
	}
	s.operands = operands
	return operands, insts
}

// selectEntry emits, last to first, what precedes the entry block's own instructions.
func (s *Selector) selectEntry(insts []ssa.Value) {
	s.root = 0
	for _, constant := range s.hoisted {
		s.Emit(mir.Inst{Op: mir.Op(ssa.Copy), Flags: mir.Tied}, s.Def(s.Machine.Values[constant].Source), UseOf(mir.Operand{V: constant}))
	}
	params, _ := s.appendReceived(s.operands[:0], insts, ssa.Param)
	s.Emit(mir.Inst{Op: mir.Op(ssa.Param), Flags: mir.Constrained}, params...)
}
