package backend

import (
	"math"
	"slices"

	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// Selector walks a function backwards, so that it meets each value's users first. A
// user that merges an operand into its own instruction never asks for a register for
// it, and a value that nobody asked for is skipped.
type Selector struct {
	Func    *ssa.Func
	Machine *mir.Func

	target     Target
	convention *Convention
	options    Options

	values      []selection // by ssa.Value
	varSlots    []mir.Location
	contextSlot mir.Location
	operands    []mir.Operand
	hoisted     []mir.VReg

	block ssa.BlockID
	root  ssa.Value
}

type selection struct {
	reg   mir.VReg
	uses  uint32
	block ssa.BlockID
	// epoch counts the blocks and effects before the value. A load may move to a user
	// of the same epoch, and its epoch is then cleared.
	epoch uint32
}

func (s *Selector) reset(f *ssa.Func) {
	s.Func, s.contextSlot, s.hoisted, s.values = f, 0, s.hoisted[:0], s.values[:0]
	s.varSlots = reuse.Zeroed(s.varSlots, len(f.Vars))
	s.Machine.Reset(f)
}

func (s *Selector) run(f *ssa.Func) {
	s.reset(f)
	m := s.Machine
	reuse.Reserve(&m.Insts, len(f.Insts))
	reuse.Reserve(&m.Operands, 3*len(f.Insts))
	reuse.Reserve(&m.Values, len(f.Insts)/2)
	reuse.Reserve(&m.Edits, len(f.Insts)/4)
	m.Blocks = reuse.Zeroed(m.Blocks, len(f.Blocks))
	s.values = reuse.Zeroed(s.values, len(f.Insts))
	s.countUses()
	for _, b := range f.Flow.Order {
		if len(f.Blocks[b].Preds) > 1 && len(f.Blocks[b].Phis) > 0 {
			s.selectPhis(b)
		}
	}
	for _, b := range slices.Backward(f.Flow.Order) {
		s.selectBlock(b)
	}
}

func (s *Selector) countUses() {
	f, epoch := s.Func, uint32(0)
	for _, b := range f.Flow.Order {
		epoch++
		proof := uint32(0) // the epoch of the last load that may trap
		for _, phi := range f.Blocks[b].Phis {
			for _, arg := range f.Args(phi) {
				s.values[arg].uses++
			}
		}
		for _, v := range f.Blocks[b].Insts {
			in := &f.Insts[v]
			if proof == epoch && f.MayNeedProof(in) {
				epoch++
			}
			s.values[v].block, s.values[v].epoch = b, epoch
			for _, arg := range f.Args(v) {
				s.values[arg].uses++
			}
			switch {
			case !in.HasEffect():
			case !in.Op.Is(ssa.Loads):
				epoch++
			default:
				proof = epoch
			}
		}
	}
}

func (s *Selector) selectPhis(b ssa.BlockID) {
	m := s.Machine
	m.Blocks[b].FirstPhi = uint32(len(m.Phis))
	for _, phi := range s.Func.Blocks[b].Phis {
		m.Phis = append(m.Phis, mir.Phi{V: s.register(phi), Args: uint32(len(m.PhiArgs))})
		for _, arg := range s.Func.Args(phi) {
			m.PhiArgs = append(m.PhiArgs, s.Use(arg).V)
		}
	}
	m.Blocks[b].EndPhi = uint32(len(m.Phis))
}

func (s *Selector) selectBlock(b ssa.BlockID) {
	m, insts := s.Machine, s.Func.Blocks[b].Insts
	s.block = b
	first := len(m.Insts)
	for i := len(insts) - 1; i >= 0; i-- {
		v := insts[i]
		in, info := &s.Func.Insts[v], &s.values[v]
		if info.reg == 0 && (!in.HasEffect() || info.epoch == 0) || isRemade(in) {
			continue
		}
		if s.options.Check && info.epoch == 0 && in.Op.Is(ssa.Loads) {
			panic("a load was folded into its user, and also stays")
		}
		start := len(m.Insts)
		if s.root = v; !s.selectShared(in, insts[i+1:]) {
			s.target.Select(v)
		}
		if len(m.Insts) > start+1 {
			slices.Reverse(m.Insts[start:])
		}
	}
	if b == 0 {
		s.selectEntry(insts)
	}
	slices.Reverse(m.Insts[first:])
	m.Blocks[b].First, m.Blocks[b].End = uint32(first), uint32(len(m.Insts))
}

// selectAlone selects one instruction, for the quick tier. Its operands have been computed
// and their own operands are gone, so they are disguised to keep the Target from merging them.
func (s *Selector) selectAlone(v ssa.Value) {
	var ops [3]ssa.Op
	args := s.Inst(v).Args
	for i, arg := range args {
		in := s.Inst(arg)
		if ops[i] = in.Op; arg != 0 && !isRemade(in) {
			in.Op = ssa.Param
		}
	}
	if s.root = v; !s.selectShared(s.Inst(v), nil) {
		s.target.Select(v)
	}
	for i, arg := range slices.Backward(args[:]) {
		s.Inst(arg).Op = ops[i]
	}
}

// Inst returns a value's instruction, to read.
func (s *Selector) Inst(v ssa.Value) *ssa.Inst { return &s.Func.Insts[v] }

// isRemade reports whether a value is made where it is needed, and not where it stands.
func isRemade(in *ssa.Inst) bool {
	return in.Op.Is(ssa.Unplaced) || in.Op == ssa.Fixed && in.Args[0] == ssa.TheContext && in.Type == ssa.I64
}

func (s *Selector) register(v ssa.Value) mir.VReg {
	if missing := int(v) + 1 - len(s.values); missing > 0 { // as for a constant that the target has just added
		s.values = append(s.values, make([]selection, missing)...)
	}
	info := &s.values[v]
	if info.reg == 0 {
		in := s.Inst(v)
		remake := isRemade(in)
		costly := remake && s.target.IsCostly(in)
		info.reg = s.newRegister(in.Type, v)
		value := &s.Machine.Values[info.reg]
		if value.Remake, value.Costly = remake, costly; costly && !s.options.Quick && s.options.Off.Has(mechanism.SpillRemat) {
			s.hoisted = append(s.hoisted, info.reg)
			return s.keep(v)
		}
	}
	return info.reg
}

// keep makes a constant an ordinary value, which selectEntry defines. That shows what
// rematerialization buys.
func (s *Selector) keep(v ssa.Value) mir.VReg {
	kept := s.newRegister(s.Inst(v).Type, v)
	s.values[v].reg = kept
	return kept
}

func (s *Selector) newRegister(t ssa.Type, source ssa.Value) mir.VReg {
	m := s.Machine
	if t == ssa.Ref && m.Null == 0 {
		m.Null = mir.VReg(len(m.Values))
		m.Values = append(m.Values, mir.Value{Type: ssa.Ref, Remake: true, Source: s.Func.Const(ssa.Ref, 0)})
	}
	value := reuse.Extend(&m.Values)
	value.Type, value.Source = t, source
	return mir.VReg(len(m.Values) - 1)
}

// Use returns an operand that reads a value. An I32 is zero-extended.
func (s *Selector) Use(v ssa.Value) mir.Operand {
	for {
		switch in := s.Inst(v); {
		case in.Op == ssa.ExtendU, in.Op == ssa.Wrap && s.IsLocal(v) && s.UpperBound(in.Args[0]) <= math.MaxUint32:
			v = in.Args[0]
		case in.Op == ssa.Phi && len(s.Func.Args(v)) == 1:
			v = s.Func.Args(v)[0]
		default:
			return mir.Operand{V: s.register(v), Reg: mir.NoReg}
		}
	}
}

// UseLow is Use for an instruction that ignores the bits above the value's type.
func (s *Selector) UseLow(v ssa.Value) mir.Operand {
	if in := s.Inst(v); in.Op == ssa.Wrap && s.IsLocal(v) {
		v = in.Args[0]
	}
	return s.Use(v)
}

// Def returns an operand that defines a value.
func (s *Selector) Def(v ssa.Value) mir.Operand {
	return mir.Operand{V: s.register(v), Role: mir.Def, Reg: mir.NoReg}
}

// NewDef returns an operand that defines a new virtual register.
func (s *Selector) NewDef(t ssa.Type) mir.Operand {
	return mir.Operand{V: s.newRegister(t, 0), Role: mir.Def, Reg: mir.NoReg}
}

// Temp returns a register that an instruction may use as it likes.
func (s *Selector) Temp(t ssa.Type) mir.Operand { return Early(s.NewDef(t)) }

// UseOf returns an operand that reads what another defines.
func UseOf(def mir.Operand) mir.Operand { return mir.Operand{V: def.V, Reg: mir.NoReg} }

// Early marks a definition as written while the uses are still needed.
func Early(def mir.Operand) mir.Operand { def.Role = mir.EarlyDef; return def }

// Late marks a use as read after the results are written.
func Late(use mir.Operand) mir.Operand { use.Role = mir.LateUse; return use }

// Foldable lets the allocator leave a use in memory.
func Foldable(use mir.Operand) mir.Operand { use.MayFold = true; return use }

// In requires a register for an operand. Its instruction must be mir.Constrained.
func In(op mir.Operand, r mir.Reg) mir.Operand { op.Reg = r; return op }

// Pinned returns an operand that names a register outside allocation, or none.
func Pinned(r mir.Reg) mir.Operand { return mir.Operand{Reg: r} }

// Emit adds an instruction after those already emitted for the same ssa.Value.
func (s *Selector) Emit(in mir.Inst, operands ...mir.Operand) {
	added := s.Begin(in.Op, operands)
	added.Flags, added.Clobbers, added.Cond, added.Scale = in.Flags, in.Clobbers, in.Cond, in.Scale
	added.Encoding, added.Disp, added.Imm, added.Access = in.Encoding, in.Disp, in.Imm, in.Access
}

// Begin is Emit for an instruction that the caller completes in place, before the next.
func (s *Selector) Begin(op mir.Op, operands []mir.Operand) *mir.Inst {
	m := s.Machine
	in := reuse.Extend(&m.Insts)
	in.Op, in.First, in.Source = op, uint32(len(m.Operands)), s.root
	for _, op := range operands {
		s.Append(in, op)
	}
	return in
}

// Append gives the instruction just begun one more operand.
func (s *Selector) Append(in *mir.Inst, op mir.Operand) {
	s.Machine.Operands = append(s.Machine.Operands, op)
	in.Count++
}

// IsLocal reports whether a value is computed in the block in hand.
func (s *Selector) IsLocal(v ssa.Value) bool {
	return int(v) < len(s.values) && s.values[v].block == s.block && s.values[v].epoch != 0
}

// InLoop reports whether the block in hand is known to be in a loop.
func (s *Selector) InLoop() bool { return !s.options.Quick && s.Func.Flow.Nodes[s.block].Loop != 0 }

// IsConstant reports whether a value is the constant n.
func (s *Selector) IsConstant(v ssa.Value, n int64) bool {
	in := s.Inst(v)
	return in.Op == ssa.Const && in.Signed() == n
}

// IsSole reports whether a value is computed in this block for a single user, so that
// merging it saves an instruction. One that a later instruction has reached through that
// user is computed anyway. Merging it too could perform a load below it twice, and another
// thread could then give that load two values.
func (s *Selector) IsSole(v ssa.Value) bool {
	return s.IsLocal(v) && s.values[v].uses == 1 && s.values[v].reg == 0
}

// Sole returns a value's instruction if IsSole holds and it has the given op.
func (s *Selector) Sole(v ssa.Value, op ssa.Op) *ssa.Inst {
	if in := s.Inst(v); in.Op == op && s.IsSole(v) {
		return in
	}
	return nil
}

// maxNegations bounds Tested, since each link of a chain may have a user that walks it again.
const maxNegations = 4

// Tested looks through comparisons with zero, for a user that asks whether v is zero. It
// also reports whether they turn the answer round, and whether each of them IsSole.
func (s *Selector) Tested(v ssa.Value) (_ ssa.Value, negated, sole bool) {
	sole = true
	for range maxNegations {
		in := s.Inst(v)
		if in.Op != ssa.Eq && in.Op != ssa.Ne || !s.IsLocal(v) || !s.IsConstant(in.Args[1], 0) {
			break
		}
		v, negated, sole = in.Args[0], negated != (in.Op == ssa.Eq), sole && s.IsSole(v)
	}
	return v, negated, sole
}

// CanFold reports whether a load or GetVar may become part of the instruction in hand.
// Every value between the two must satisfy IsSole.
func (s *Selector) CanFold(load ssa.Value) bool {
	return s.IsSole(load) && s.values[load].epoch == s.values[s.root].epoch
}

// Fold records that the instruction in hand performs a load.
func (s *Selector) Fold(load ssa.Value) { s.values[load].epoch = 0 }

// VarOffset returns the place in the frame of the variable that a GetVar or SetVar names.
func (s *Selector) VarOffset(in *ssa.Inst) int32 {
	if s.varSlots[in.Imm] == 0 {
		s.placeVar(in)
	}
	return s.varSlots[in.Imm].Offset()
}

func (s *Selector) placeVar(in *ssa.Inst) {
	t := s.Func.Vars[in.Imm]
	if s.varSlots[in.Imm] = s.Machine.NewSlot(t); t == ssa.Ref {
		s.Machine.RefSlots = append(s.Machine.RefSlots, uint32(s.varSlots[in.Imm].Offset()))
	}
}
