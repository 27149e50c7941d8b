package backend

import (
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// Direct encodes the instructions that make up most of any function, straight from
// registers. The quick tier takes all others through Target.Select.
type Direct interface {
	// EncodeMove clears the upper half of an I32.
	EncodeMove(t ssa.Type, to, from mir.Reg)
	EncodeRemake(to mir.Reg, in *ssa.Inst)
	// EncodeReload and EncodeSpill touch only the bytes of the type.
	EncodeReload(t ssa.Type, to mir.Reg, slot int32)
	EncodeSpill(t ssa.Type, from Operand, slot int32)
	// EncodeLoad also performs a Fixed. An index may be NoReg.
	EncodeLoad(v ssa.Value, to, base, index mir.Reg)
	EncodeStore(v ssa.Value, x Operand, base, index mir.Reg)
	EncodeCount(temp mir.Reg, address uint64)
	// EncodeArithmetic handles Add to Xor, except the high products, and shifts by an
	// immediate. If to is y's register then it is also x.
	EncodeArithmetic(op ssa.Op, t ssa.Type, to, x mir.Reg, y Operand)
	// EncodeTest and EncodeJumpIf compare integers of type t.
	EncodeTest(op ssa.Op, t ssa.Type, to, x mir.Reg, y Operand)
	EncodeJumpIf(op ssa.Op, t ssa.Type, x mir.Reg, y Operand, to Label)
}

// Operand is in a register or, if that is NoReg, an integer that is sign-extended.
type Operand struct {
	Reg mir.Reg
	Imm int32
}

var zero = Operand{Reg: mir.NoReg}

// quick generates code in one forward walk, giving out registers as it encodes. It
// requires a function without phis, in which each value is defined in a block of no
// higher Rank than its uses.
//
// Variables live in the frame, and no register is held from one block to the next. Since
// the frame's size is known only at the end, the prologue and the exits are written last.
type quick struct {
	*Assembler
	selector   *Selector
	convention *Convention
	f          *ssa.Func
	starts     []uint32 // for sorting blocks
	quickRegisters
}

func (q *quick) run(f *ssa.Func) *abi.Code {
	q.f = f
	q.selector.reset(f)
	q.begin(true, len(f.Insts))
	if q.longest = math.MaxInt32 / 2; q.convention.Reach != 0 && !q.Far {
		q.longest = int32(q.convention.Reach - 8)
	}
	q.orderBlocks()
	q.findLastUses()
	q.position = 0
	for i, b := range q.order {
		if q.block, q.next = b, none; i+1 < len(q.order) {
			q.next = q.order[i+1]
		}
		q.Bind(Label(b))
		q.markBlock(b)
		q.encodeBlock(f.Blocks[b].Insts)
		q.endBlock()
	}
	q.encodeHead()
	return q.finish()
}

// orderBlocks sorts the blocks by Rank, by counting.
func (q *quick) orderBlocks() {
	blocks := q.f.Blocks
	q.starts = reuse.Zeroed(q.starts, len(blocks)+1)
	for b := range blocks {
		if len(blocks[b].Insts) > 0 {
			q.starts[blocks[b].Rank]++
		}
	}
	total := uint32(0)
	for rank, n := range q.starts {
		q.starts[rank], total = total, total+n
	}
	q.order = reuse.Resized(q.order, int(total))
	for b := range blocks {
		if start := &q.starts[blocks[b].Rank]; len(blocks[b].Insts) > 0 {
			q.order[*start] = ssa.BlockID(b)
			*start++
		}
	}
}

func (q *quick) findLastUses() {
	f, position := q.f, uint32(0)
	q.resetRegisters(f)
	values, insts := q.values, f.Insts
	for _, b := range q.order {
		for _, v := range f.Blocks[b].Insts {
			position++
			if in := &insts[v]; !in.Op.Is(ssa.Variadic) {
				values[in.Args[0]].last, values[in.Args[1]].last, values[in.Args[2]].last = position, position, position
				continue
			}
			for _, arg := range f.Args(v) {
				values[arg].last = position
			}
		}
	}
}

// encodeHead writes the prologue, and clears the slots that the collector will read.
func (q *quick) encodeHead() {
	body := len(q.Code)
	q.target.Reset()
	q.target.EncodePrologue()
	q.out.FrameSize, q.out.BodyStart = uint32(q.Func.FrameSize), uint32(len(q.Code)-body)
	for _, slot := range q.spilledRefs {
		q.target.EncodeSpill(ssa.Ref, zero, slot)
	}
	q.head, q.Code = append(q.head[:0], q.Code[body:]...), q.Code[:body]
	q.target.Reset()
}

func (q *quick) encodeBlock(insts []ssa.Value) {
	q.blockEnd = q.position + uint32(len(insts))
	for i := 0; i < len(insts); i++ {
		v := insts[i]
		in := &q.f.Insts[v]
		q.position++
		q.mark(MarkInst, v)
		switch in.Op {
		case ssa.GetVar:
			q.getVar(v, in)
		case ssa.SetVar:
			q.setVar(in)
		case ssa.Fixed, ssa.Load, ssa.Load8U, ssa.Load8S, ssa.Load16U, ssa.Load16S, ssa.Load32U, ssa.Load32S, ssa.Load64U:
			q.load(v, in)
		case ssa.Store, ssa.Store8, ssa.Store16, ssa.Store32:
			q.store(v, in)
		case ssa.Count:
			q.target.EncodeCount(q.pick(ssa.I64), q.f.Insts[in.Args[0]].Imm+in.Imm)
		case ssa.Shl, ssa.ShrS, ssa.ShrU:
			if _, ok := q.immediate(in.Args[1]); !ok {
				q.selectAndEncode(v)
				break
			}
			fallthrough
		case ssa.Add, ssa.Sub, ssa.Mul, ssa.And, ssa.Or, ssa.Xor:
			x, y := q.use(in.Args[0]), q.operand(in.Args[1])
			to := q.inherit(x, in.Type)
			q.target.EncodeArithmetic(in.Op, in.Type, to, x, y)
			q.define(v, to)
		case ssa.ExtendU, ssa.Wrap:
			x := q.use(in.Args[0])
			to := q.inherit(x, in.Type)
			if to != x || in.Op == ssa.Wrap {
				q.target.EncodeMove(ssa.I32, to, x)
			}
			q.define(v, to)
		case ssa.Eq, ssa.Ne, ssa.LtS, ssa.GeS, ssa.GtS, ssa.LeS, ssa.LtU, ssa.GeU, ssa.GtU, ssa.LeU:
			if q.compare(v, in, insts[i+1]) {
				i++
			}
		case ssa.Branch, ssa.TrapIf:
			q.conditional(v, ssa.Ne, q.f.Insts[in.Args[0]].Type, q.use(in.Args[0]), zero)
			q.retire()
		case ssa.Jump, ssa.Invoke:
			q.Goto(q.Successor(0))
		case ssa.Param, ssa.Result:
			q.define(v, q.convention.received(in))
		case ssa.Call, ssa.CallIndirect, ssa.CallRef, ssa.Request:
			q.pass(v)
			call := q.record(v, in.Op)
			q.selector.describeCall(call, insts[i+1:])
			q.target.Encode(call)
		case ssa.Return, ssa.TailCall, ssa.TailCallIndirect, ssa.TailCallRef:
			q.pass(v)
			q.selector.describeCall(q.record(v, in.Op), nil)
			q.Jump(Always, q.exitLabel())
		case ssa.Trap:
			q.record(v, ssa.Trap)
			q.Jump(Always, q.TrapLabel())
		default:
			q.selectAndEncode(v)
		}
	}
}

// record makes an instruction without operands the current one, for the Assembler to describe.
func (q *quick) record(v ssa.Value, op ssa.Op) *mir.Inst {
	q.selector.root, q.inst = v, uint32(len(q.Func.Insts))
	return q.selector.Begin(mir.Op(op), nil)
}

func (q *quick) address(in *ssa.Inst) (base, index mir.Reg) {
	if base, index = q.convention.Context, mir.NoReg; in.Args[0] != ssa.TheContext {
		base = q.use(in.Args[0])
	}
	if in.Args[1] != 0 {
		index = q.use(in.Args[1])
	}
	return base, index
}

func (q *quick) load(v ssa.Value, in *ssa.Inst) {
	if isRemade(in) {
		return
	}
	base, index := q.address(in)
	q.retire()
	to := q.pick(in.Type)
	q.target.EncodeLoad(v, to, base, index)
	q.define(v, to)
}

func (q *quick) store(v ssa.Value, in *ssa.Inst) {
	base, index := q.address(in)
	if q.convention.StoresImmediates {
		q.target.EncodeStore(v, q.operand(in.Args[2]), base, index)
	} else {
		q.target.EncodeStore(v, Operand{Reg: q.use(in.Args[2])}, base, index)
	}
	q.retire()
}

func (q *quick) immediate(v ssa.Value) (int32, bool) {
	in := &q.f.Insts[v]
	n := in.Signed()
	return int32(n), in.Op == ssa.Const && !in.Type.InVectorRegister() && n == int64(int32(n))
}

func (q *quick) operand(v ssa.Value) Operand {
	if n, ok := q.immediate(v); ok {
		return Operand{mir.NoReg, n}
	}
	return Operand{Reg: q.use(v)}
}

// compare reports whether it has also encoded the next instruction, which alone uses its result.
func (q *quick) compare(v ssa.Value, in *ssa.Inst, next ssa.Value) (merged bool) {
	t, x, y := q.f.Insts[in.Args[0]].Type, q.use(in.Args[0]), q.operand(in.Args[1])
	q.retire()
	if op := q.f.Insts[next].Op; q.values[v].last == q.position+1 && (op == ssa.Branch || op == ssa.TrapIf) {
		q.position++
		q.conditional(next, in.Op, t, x, y)
		return true
	}
	to := q.pick(ssa.I32)
	q.target.EncodeTest(in.Op, t, to, x, y)
	q.define(v, to)
	return false
}

// conditional encodes a Branch or a TrapIf whose condition is a comparison.
func (q *quick) conditional(v ssa.Value, op ssa.Op, t ssa.Type, x mir.Reg, y Operand) {
	if q.f.Insts[v].Op == ssa.TrapIf {
		q.record(v, ssa.Trap)
		q.target.EncodeJumpIf(op, t, x, y, q.TrapLabel())
		return
	}
	taken, other := q.Successor(0), q.Successor(1)
	if q.IsNext(taken) {
		op, taken, other = op.Negated(), other, taken
	}
	q.target.EncodeJumpIf(op, t, x, y, taken)
	q.Goto(other)
}

// pass saves whatever outlives a call, moves its arguments into place, and empties the registers.
func (q *quick) pass(v ssa.Value) {
	for s := q.taken; s != 0; s &= s - 1 {
		if r := s.First(); q.values[q.holder[r]].last > q.position {
			q.save(r)
		}
	}
	registers := argumentRegisters{convention: q.convention, op: q.f.Insts[v].Op}
	for _, arg := range q.f.Args(v) {
		q.require(arg, registers.next(q.f.Insts[arg].Type))
	}
	q.taken, q.locked = 0, 0
}
