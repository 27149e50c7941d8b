package ssa

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/reuse"
)

// Func is a function's instructions and control-flow graph.
type Func struct {
	// Insts is indexed by Value. Instructions that no block lists are garbage,
	// unless they are Unplaced.
	Insts  []Inst
	Blocks []Block
	// Vars gives each variable's type. One of type Ref is set before any safepoint.
	Vars    []Type
	Vectors [][16]byte
	Inlined []abi.InlinedCall

	// CallsSwitchContext says that any call may return with another context pinned,
	// which happens in modules that make tail calls through references.
	CallsSwitchContext bool
	// Allocates says that there may be an Alloc.
	Allocates bool
	// MinMemory is how many bytes from the context pointer are always in bounds.
	MinMemory uint64

	// Flow describes the graph as of the last call of Analyze.
	Flow Flow

	lists  []Value
	cases  []uint32
	values reuse.Arena[Value]
	edges  reuse.Arena[Edge]
}

// The values that every function starts with.
const (
	TheContext Value = 1 + iota
	TheThread
)

// StubParam is the Imm of the Param that holds a function's index after its stub has run.
// It arrives in the register that indirect calls use for their target.
const StubParam = abi.RegisterValues

// Reset empties the function, leaving an entry block.
func (f *Func) Reset() {
	f.Insts = append(f.Insts[:0], Inst{}, Inst{Op: Context, Type: I64}, Inst{Op: Thread, Type: I64})
	f.Blocks, f.Vars, f.Vectors, f.Inlined = f.Blocks[:0], f.Vars[:0], f.Vectors[:0], f.Inlined[:0]
	f.lists, f.cases = f.lists[:0], f.cases[:0]
	f.CallsSwitchContext, f.Allocates, f.MinMemory = false, false, 0
	f.values.Reset()
	f.edges.Reset()
	f.NewBlock()
}

// New adds an instruction that is in no block yet. Pointers into Insts go stale.
func (f *Func) New(in Inst) Value {
	f.Insts = append(f.Insts, in)
	return Value(len(f.Insts) - 1)
}

// Const returns a new constant. The bits of a 32-bit one are cut to size.
func (f *Func) Const(t Type, bits uint64) Value {
	if t == I32 || t == F32 {
		bits = uint64(uint32(bits))
	}
	return f.New(Inst{Op: Const, Type: t, Imm: bits})
}

// VConst returns a new vector constant.
func (f *Func) VConst(bytes [16]byte) Value {
	f.Vectors = append(f.Vectors, bytes)
	return f.New(Inst{Op: VConst, Type: V128, Imm: uint64(len(f.Vectors) - 1)})
}

// Place puts an instruction at the end of a block.
func (f *Func) Place(b BlockID, v Value) {
	block := &f.Blocks[b]
	block.Insts = f.values.Append(block.Insts, v)
}

// SetInsts makes a copy of insts the instructions of a block.
func (f *Func) SetInsts(b BlockID, insts []Value) { f.Blocks[b].Insts = f.values.Clone(insts) }

// Emit adds an instruction at the end of a block.
func (f *Func) Emit(b BlockID, in Inst) Value {
	v := f.New(in)
	f.Place(b, v)
	return v
}

// List stores a copy of a Variadic instruction's operands, and returns its Args.
func (f *Func) List(operands ...Value) [3]Value {
	start := len(f.lists)
	f.lists = append(f.lists, operands...)
	return [3]Value{Value(start), Value(len(operands)), Value(len(operands))}
}

// Args returns an instruction's operands, to read or to overwrite until the next
// instruction is added. An operand that is absent is zero.
func (f *Func) Args(v Value) []Value {
	in := &f.Insts[v]
	info := &ops[in.Op]
	if info.Traits&Variadic != 0 {
		return f.lists[in.Args[0]:][:in.Args[1]]
	}
	return in.Args[:info.Args]
}

// NewPhi adds a phi to a block, with a zero operand for each predecessor.
func (f *Func) NewPhi(b BlockID, t Type) Value {
	block := &f.Blocks[b]
	start, n := len(f.lists), len(block.Preds)
	f.lists = append(f.lists, make([]Value, n)...)
	phi := f.New(Inst{Op: Phi, Type: t, Args: [3]Value{Value(start), Value(n), Value(n)}})
	block.Phis = f.values.Append(block.Phis, phi)
	return phi
}

// AppendArg gives a Variadic instruction one more operand.
func (f *Func) AppendArg(v, operand Value) {
	list := &f.Insts[v].Args // start, length, capacity
	if list[1] == list[2] {
		start := len(f.lists)
		f.lists = append(f.lists, f.Args(v)...)
		f.lists = append(f.lists, make([]Value, list[1]+1)...)
		list[0], list[2] = Value(start), 2*list[1]+1
	}
	f.lists[list[0]+list[1]] = operand
	list[1]++
}

// Replace turns v into a Copy of another value.
func (f *Func) Replace(v, with Value) {
	f.Insts[v] = Inst{Op: Copy, Type: f.Insts[v].Type, Args: [3]Value{with}}
}

// Resolve looks through copies, and shortens the way for next time.
func (f *Func) Resolve(v Value) Value {
	end := v
	for f.Insts[end].Op == Copy {
		end = f.Insts[end].Args[0]
	}
	for v != end {
		v, f.Insts[v].Args[0] = f.Insts[v].Args[0], end
	}
	return end
}

// AccessBytes returns how many bytes a load or store touches.
func (f *Func) AccessBytes(in *Inst) uint32 {
	switch {
	case ops[in.Op].Bytes != 0:
		return uint32(ops[in.Op].Bytes)
	case in.Op == Store:
		return f.Insts[in.Args[2]].Type.Size()
	}
	return in.Type.Size()
}

// NewCases stores a copy of a Switch's table, and returns its Imm.
func (f *Func) NewCases(successors []uint32) uint64 {
	start := len(f.cases)
	f.cases = append(f.cases, successors...)
	return uint64(start)<<32 | uint64(len(successors))
}

// Cases returns, for each value of a Switch's index, a position in the block's
// Succs. The last entry also serves every higher index. The successors are distinct.
func (f *Func) Cases(in *Inst) []uint32 { return f.cases[in.Imm>>32:][:uint32(in.Imm)] }
