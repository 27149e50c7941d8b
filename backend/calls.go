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
		s.describeCall(s.Begin(mir.Op(in.Op), s.appendReceived(s.arguments(in.Op), following, ssa.Result)), following)
	case ssa.Return, ssa.TailCall, ssa.TailCallIndirect, ssa.TailCallRef:
		s.describeCall(s.Begin(mir.Op(in.Op), s.arguments(in.Op)), nil)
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

// describeCall completes the call or return in hand, apart from its operands.
func (s *Selector) describeCall(call *mir.Inst, following []ssa.Value) {
	in := s.Inst(s.root)
	if call.Flags, call.Imm = mir.Calls, int64(in.Imm); len(following) == 0 {
		return
	}
	if in.Op == ssa.CallRef || s.Func.CallsSwitchContext && in.Op != ssa.Request {
		call.Cond = SavesContext | RestoresContext
	}
	for s.Inst(following[0]).Op == ssa.Result {
		following = following[1:]
	}
	if s.Inst(following[0]).Op == ssa.Invoke {
		call.Cond |= SavesContext | invoked
	}
	if call.Cond != 0 {
		call.Disp = s.contextOffset()
	}
}

// argumentRegisters gives out the registers for the operands of a call or a return.
type argumentRegisters struct {
	convention *Convention
	op         ssa.Op
	given      int
	count      [2]int // by class
}

func (a *argumentRegisters) next(t ssa.Type) mir.Reg {
	a.given++
	switch byRef := a.op == ssa.CallRef || a.op == ssa.TailCallRef; {
	case a.given == 1 && (byRef || a.op == ssa.CallIndirect || a.op == ssa.TailCallIndirect):
		return a.convention.Code
	case a.given == 2 && byRef:
		return a.convention.CalleeContext
	}
	class := classOf(t)
	a.count[class]++
	return a.convention.Values[class][a.count[class]-1]
}

// received returns the register in which a Param or a Result arrives.
func (c *Convention) received(in *ssa.Inst) mir.Reg {
	if in.Imm == ssa.StubParam {
		return c.Code
	}
	return c.Values[classOf(in.Type)][in.Imm]
}

// arguments returns the operands of the call or return in hand.
func (s *Selector) arguments(op ssa.Op) []mir.Operand {
	registers := argumentRegisters{convention: s.convention, op: op}
	s.operands = s.operands[:0]
	for _, arg := range s.Func.Args(s.root) {
		s.operands = append(s.operands, In(s.Use(arg), registers.next(s.Inst(arg).Type)))
	}
	return s.operands
}

func classOf(t ssa.Type) int {
	if t.InVectorRegister() {
		return 1
	}
	return 0
}

// appendReceived defines the used values among the leading Params or Results of insts.
func (s *Selector) appendReceived(operands []mir.Operand, insts []ssa.Value, op ssa.Op) []mir.Operand {
	for ; s.Inst(insts[0]).Op == op; insts = insts[1:] {
		if v := insts[0]; s.values[v].reg != 0 {
			operands = append(operands, In(s.Def(v), s.convention.received(s.Inst(v))))
		}
	}
	s.operands = operands
	return operands
}

// selectEntry emits, last to first, what precedes the entry block's own instructions.
func (s *Selector) selectEntry(insts []ssa.Value) {
	s.root = 0
	for _, constant := range s.hoisted {
		s.Emit(mir.Inst{Op: mir.Op(ssa.Copy), Flags: mir.Tied}, s.Def(s.Machine.Values[constant].Source), UseOf(mir.Operand{V: constant}))
	}
	params := s.appendReceived(s.operands[:0], insts, ssa.Param)
	s.Emit(mir.Inst{Op: mir.Op(ssa.Param), Flags: mir.Constrained}, params...)
}
