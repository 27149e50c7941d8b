package interp

import (
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// Generator holds working arrays, for one goroutine. Its zero value is ready.
type Generator struct {
	f *ssa.Func
	// values is indexed by ssa.Value, and goes on with an entry for each variable.
	values []value
	steps  []step // last to first
	block  ssa.BlockID
	slots  slots
	encoder
}

// step is an instruction whose operands are still values.
type step struct {
	op      opcode
	checked uint8
	aux     uint16
	// result is a variable if source is a SetVar.
	result, x, y, z, source ssa.Value
	block                   ssa.BlockID
	imm                     uint64
}

type value struct {
	// lastUse is one more than the index in steps of the last use, and zero for none. For
	// a variable it marks the next SetVar instead, and priorUse the one after that.
	lastUse, priorUse uint32
	block             ssa.BlockID // of the last use
	leavesBlock       bool
	merged            bool      // into the access that it checks
	home              ssa.Value // the variable whose slot it shares, if any
	slot              uint32    // one more than its number within its class
}

// Run compiles a function that has variables, no phis and no access that may fault.
func (g *Generator) Run(f *ssa.Func) *abi.Code {
	f.OrderBlocks()
	g.f, g.steps = f, g.steps[:0]
	g.values = reuse.Zeroed(g.values, len(f.Insts)+len(f.Vars))
	// Going backwards meets a value's users first. What they merge is never asked for.
	for _, b := range slices.Backward(f.Flow.Order) {
		g.block = b
		insts := f.Blocks[b].Insts
		for i, v := range slices.Backward(insts) {
			if known := &g.values[v]; known.lastUse != 0 || f.Insts[v].HasEffect() && !known.merged {
				g.selectInst(v, insts[:i])
			}
		}
	}
	g.assignSlots()
	return g.encode()
}

func (g *Generator) inst(v ssa.Value) *ssa.Inst { return &g.f.Insts[v] }

func (g *Generator) variable(in *ssa.Inst) ssa.Value {
	return ssa.Value(len(g.f.Insts)) + ssa.Value(in.Imm)
}

func (g *Generator) isVariable(v ssa.Value) bool { return int(v) >= len(g.f.Insts) }

func (g *Generator) typeOf(v ssa.Value) ssa.Type {
	if g.isVariable(v) {
		return g.f.Vars[int(v)-len(g.f.Insts)]
	}
	return g.inst(v).Type
}

// origin looks through the conversions that leave a slot as it is. It shortens the way
// for next time, since each link of a chain may have a user.
func (g *Generator) origin(v ssa.Value) ssa.Value {
	for first := v; ; {
		in := g.inst(v)
		if in.Op != ssa.ExtendU && (in.Op != ssa.Bitcast || in.Type == ssa.Ref || g.typeOf(in.Args[0]) == ssa.Ref) {
			for first != v {
				link := g.inst(first)
				first, link.Args[0] = link.Args[0], v
			}
			return v
		}
		v = in.Args[0]
	}
}

// use records that the step which is about to be added reads a value.
func (g *Generator) use(v ssa.Value) ssa.Value {
	if v == 0 || g.isVariable(v) {
		return v
	}
	v = g.origin(v)
	if known := &g.values[v]; known.lastUse == 0 {
		known.lastUse, known.block = uint32(len(g.steps)+1), g.block
	} else if known.block != g.block {
		known.leavesBlock = true
	}
	return v
}

// staysIntact reports whether a value is dead by the time of a step, within its block.
func (g *Generator) staysIntact(v ssa.Value, until uint32) bool {
	known := &g.values[v]
	known.leavesBlock = known.leavesBlock || known.block != g.block
	return !known.leavesBlock && until <= known.lastUse
}

// add puts a step before all others. If a SetVar of its result comes next, it writes
// the variable in place of that.
func (g *Generator) add(s step) {
	if n := len(g.steps) - 1; s.result != 0 && !g.isVariable(s.result) && g.staysIntact(s.result, 0) {
		if next := &g.steps[n]; g.inst(next.source).Op == ssa.SetVar && next.y == s.result &&
			g.staysIntact(s.result, g.values[next.result].priorUse) {
			g.values[s.result].home, g.steps = next.result, g.steps[:n]
		}
	}
	s.x, s.y, s.z, s.block = g.use(s.x), g.use(s.y), g.use(s.z), g.block
	g.steps = append(g.steps, s)
}

// selectInst adds the steps of an instruction, given those before it in its block.
func (g *Generator) selectInst(v ssa.Value, before []ssa.Value) {
	in := g.inst(v)
	s := step{source: v, x: in.Args[0], y: in.Args[1], z: in.Args[2]}
	if in.Type != ssa.Void {
		s.result = v
	}
	switch op := in.Op; {
	case op.Is(ssa.Variadic):
		g.selectCall(v)
		return
	case op == ssa.GetVar || op == ssa.SetVar:
		g.selectVariable(v)
		return
	case op.IsScalar():
		g.selectScalar(&s, in)
	case op.Is(ssa.Loads|ssa.Stores) || op == ssa.Fixed:
		g.selectAccess(&s, in, before)
	case op == ssa.Branch || op == ssa.TrapIf:
		g.selectCondition(&s)
	case op == ssa.Param || op == ssa.Result || op == ssa.Caught:
		s.op, s.x, s.aux = opReceive, 0, register(in.Type, uint16(in.Imm))
	case op == ssa.Alloc:
		g.add(step{op: opReceive, source: v, result: v})
		s.op, s.result = opAlloc, 0
	case op == ssa.Vector:
		s.op, s.aux = opVector, uint16(in.Class)
	case op.Is(ssa.Atomic):
		s.op, s.aux = opAtomic, atomicForm(op, in.Imm)
	default:
		s.op = plainOps[op]
	}
	g.add(s)
}

// plainOps gives the instructions that take the operands of an op as they are.
var plainOps = [ssa.NumOps]opcode{
	ssa.Add: opAdd, ssa.Sub: opSub, ssa.Mul: opMul, ssa.And: opAnd, ssa.Or: opOr, ssa.Xor: opXor,
	ssa.Shl: opShl, ssa.ShrU: opShrU, ssa.ShrS: opShrS, ssa.Rotl: opRotl, ssa.Select: opSelect,
	ssa.Interior: opAdd, ssa.Move: opMove, ssa.Fill: opFill,
	ssa.Jump: opJump, ssa.Invoke: opJump, ssa.Switch: opSwitch, ssa.Trap: opTrap,

	ssa.Load8U: opLoad8U, ssa.Load8S: opLoad8S, ssa.Load16U: opLoad16U, ssa.Load16S: opLoad16S,
	ssa.Load32U: opLoad32U, ssa.Load32S: opLoad32S, ssa.Load64U: opLoad64,
	ssa.Store8: opStore8, ssa.Store16: opStore16, ssa.Store32: opStore32,

	ssa.Call: opCall, ssa.CallIndirect: opCallAddress, ssa.CallRef: opCallAddress, ssa.Request: opRequest, ssa.Return: opReturn,
	ssa.TailCall: opTailCall, ssa.TailCallIndirect: opTailCallAddress, ssa.TailCallRef: opTailCallAddress,
}

// These are by type, and by bytes over 8.
var (
	floatOps    = [...][ssa.FDiv - ssa.FAdd + 1]opcode{{opAddF32, opSubF32, opMulF32, opScalar}, {opAddF64, opSubF64, opMulF64, opDivF64}}
	wholeLoads  = [...]opcode{opLoad32U, opLoad64, opLoad128}
	wholeStores = [...]opcode{opStore32, opStore64, opStore128}
)

// selectVariable lets a GetVar stand for its variable, unless that changes too soon.
func (g *Generator) selectVariable(v ssa.Value) {
	in := g.inst(v)
	variable := g.variable(in)
	switch known := &g.values[variable]; {
	case in.Op == ssa.SetVar:
		g.add(step{op: opCopy, source: v, result: variable, y: in.Args[0]})
		known.lastUse, known.priorUse = uint32(len(g.steps)), known.lastUse
	case g.staysIntact(v, known.lastUse):
		g.values[v].home = variable
	default:
		g.add(step{op: opCopy, source: v, result: v, y: variable})
	}
}

func unusedBits(t ssa.Type) uint16 { return uint16(64 - min(t.Width(), 64)) }

func (g *Generator) selectScalar(s *step, in *ssa.Inst) {
	if in.Op.Is(ssa.Commutes) && g.inst(s.x).Op == ssa.Const {
		s.x, s.y = s.y, s.x
	}
	switch op := in.Op; {
	case plainOps[op] != 0:
		s.op, s.aux = plainOps[op], unusedBits(in.Type)
	case op.ComparesIntegers():
		s.op, s.aux = opCompare, relationOf(op, g.typeOf(s.x))
	case op == ssa.Wrap:
		s.op, s.imm = opAnd, ssa.I32.Ones()
	case op == ssa.Bitcast:
		s.op, s.x, s.y = opCopy, 0, s.x
	case ssa.FAdd <= op && op <= ssa.FDiv:
		s.op = floatOps[in.Type-ssa.F32][op-ssa.FAdd]
	default:
		s.op = opScalar
	}
	if s.op == opScalar {
		s.aux = scalarForm(in.Op, in.Type, g.typeOf(s.x))
	}
}

var outcomes = [...]relation{
	ssa.Eq: ifEqual, ssa.Ne: ifLess | ifGreater,
	ssa.LtS: ifLess, ssa.GeS: ifGreater | ifEqual, ssa.GtS: ifGreater, ssa.LeS: ifLess | ifEqual,
	ssa.LtU: ifLess, ssa.GeU: ifGreater | ifEqual, ssa.GtU: ifGreater, ssa.LeU: ifLess | ifEqual,
}

func relationOf(op ssa.Op, t ssa.Type) relation {
	if ssa.LtS <= op && op <= ssa.LeS {
		return outcomes[op] | relation(t.Width()-1)<<8
	}
	return outcomes[op] | 64<<8
}

func (g *Generator) selectCondition(s *step) {
	s.op, s.aux = opJumpIf, relationOf(ssa.Ne, ssa.I32)
	if test := g.inst(s.x); test.Op.ComparesIntegers() {
		s.x, s.y, s.aux = test.Args[0], test.Args[1], relationOf(test.Op, g.typeOf(test.Args[0]))
	}
}

func (g *Generator) selectAccess(s *step, in *ssa.Inst, before []ssa.Value) {
	size := g.f.AccessBytes(in)
	s.op, s.aux, s.imm = plainOps[in.Op], unusedBits(in.Type), uint64(in.Offset())
	switch in.Op {
	case ssa.Load, ssa.Fixed:
		s.op = wholeLoads[size/8]
	case ssa.Store:
		s.op = wholeStores[size/8]
	}
	if s.x != ssa.TheContext && !g.readsContext(s.x, abi.ContextMemory+abi.MemoryBase) || in.Offset() < 0 {
		return
	}
	for _, v := range slices.Backward(before[max(0, len(before)-maxCheckDistance):]) {
		if other := g.inst(v); other.HasEffect() || other.Op.Is(ssa.Loads) && other.Class == in.Class {
			if g.checksExactly(other, s.y, s.imm+uint64(size)) {
				g.values[v].merged = true
				s.x, s.y, s.checked, s.source = s.y, 0, uint8(size), v
			}
			return
		}
	}
}

// maxCheckDistance is how many instructions may come between a check and its access.
const maxCheckDistance = 4

func (g *Generator) readsContext(v ssa.Value, offset int32) bool {
	in := g.inst(v)
	return in.Op == ssa.Load && in.Args[0] == ssa.TheContext && in.Args[1] == 0 && in.Offset() == offset
}

// checksExactly reports whether an instruction traps just if index+end is past the end
// of the context's own memory, and the sum cannot wrap.
func (g *Generator) checksExactly(check *ssa.Inst, index ssa.Value, end uint64) bool {
	if check.Op != ssa.TrapIf || check.Trap != abi.TrapMemoryBounds {
		return false
	}
	test := g.inst(check.Args[0])
	if test.Op != ssa.GtU || !g.readsContext(test.Args[1], abi.ContextMemory+abi.MemoryLength) {
		return false
	}
	sum := g.inst(test.Args[0])
	if index != 0 {
		if sum.Op != ssa.Add || g.typeOf(index) != ssa.I32 || g.origin(sum.Args[0]) != g.origin(index) {
			return false
		}
		sum = g.inst(sum.Args[1])
	}
	return sum.Op == ssa.Const && sum.Imm == end
}

// register numbers the word that carries the n-th argument or result of a type's class.
func register(t ssa.Type, n uint16) uint16 {
	if t.InVectorRegister() {
		return ssa.StubParam + 1 + 2*n
	}
	return n
}

func (g *Generator) selectCall(v ssa.Value) {
	in, args := g.inst(v), g.f.Args(v)
	s := step{op: plainOps[in.Op], source: v}
	switch in.Op {
	case ssa.CallIndirect, ssa.TailCallIndirect:
		s.x, s.y, args = args[0], ssa.TheContext, args[1:]
	case ssa.CallRef, ssa.TailCallRef:
		s.x, s.y, args = args[0], args[1], args[2:]
	case ssa.Request:
		s.imm = in.Imm
	}
	g.add(s)
	var integers, vectors uint16
	for _, arg := range args {
		t, count := g.typeOf(arg), &integers
		if t.InVectorRegister() {
			count = &vectors
		}
		g.add(step{op: opPass, aux: register(t, *count), source: v, y: arg})
		*count++
	}
}
