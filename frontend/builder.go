package frontend

import (
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
)

// builder fills one block at a time.
type builder struct {
	f     *ssa.Func
	block ssa.BlockID
	// open holds the block's instructions until it ends. Withdrawn ones are zero.
	open      []ssa.Value
	withdrawn bool
	// pos and inline locate the Wasm instruction. Only those that may trap or call take inline.
	pos    uint32
	inline uint16
}

// address is where an access goes.
type address struct {
	base, index ssa.Value
	offset      int32
	contents
}

// contents is apart because Go keeps only structs of up to four fields in registers.
type contents struct {
	class ssa.Class
	fault abi.Trap
}

func (a address) plus(offset int32) address {
	a.offset += offset
	return a
}

// field returns the address at a fixed distance from a base.
func field(base ssa.Value, offset int32, class ssa.Class) address {
	return address{base: base, offset: offset, contents: contents{class: class}}
}

// create adds an instruction that is in no block. Filling it in place is much
// faster than copying one in.
func (b *builder) create(op ssa.Op, t ssa.Type) (ssa.Value, *ssa.Inst) {
	n := len(b.f.Insts)
	b.f.Insts = append(b.f.Insts, ssa.Inst{})
	in := &b.f.Insts[n]
	in.Op, in.Type = op, t
	return ssa.Value(n), in
}

// place adds an instruction to the block, for the caller to complete.
func (b *builder) place(op ssa.Op, t ssa.Type) (ssa.Value, *ssa.Inst) {
	v, in := b.create(op, t)
	in.Pos, b.open = b.pos, append(b.open, v)
	return v, in
}

// placeAtSite is place for an instruction that may appear in a stack trace.
func (b *builder) placeAtSite(op ssa.Op, t ssa.Type, trap abi.Trap) (ssa.Value, *ssa.Inst) {
	v, in := b.place(op, t)
	in.Trap, in.Inline = trap, b.inline
	return v, in
}

func (b *builder) inst(v ssa.Value) *ssa.Inst { return &b.f.Insts[v] }

func (b *builder) constant(t ssa.Type, bits uint64) ssa.Value {
	v, in := b.create(ssa.Const, t)
	if in.Imm = bits; t == ssa.I32 {
		in.Imm = uint64(uint32(bits))
	}
	return v
}

func (b *builder) i32(x uint32) ssa.Value { return b.constant(ssa.I32, uint64(x)) }
func (b *builder) i64(x uint64) ssa.Value { return b.constant(ssa.I64, x) }

// constantLike returns a constant of x's type.
func (b *builder) constantLike(x ssa.Value, bits uint64) ssa.Value {
	return b.constant(b.inst(x).Type, bits)
}

// known returns a value's bits, if it is a constant.
func (b *builder) known(v ssa.Value) (bits uint64, ok bool) {
	in := b.inst(v)
	return in.Imm, in.Op == ssa.Const
}

func (b *builder) emit(op ssa.Op, t ssa.Type, x, y ssa.Value) ssa.Value {
	v, in := b.place(op, t)
	in.Args = [3]ssa.Value{x, y}
	return v
}

func (b *builder) emit3(op ssa.Op, t ssa.Type, x, y, z ssa.Value) ssa.Value {
	v := b.emit(op, t, x, y)
	b.inst(v).Args[2] = z
	return v
}

func (b *builder) unary(op ssa.Op, t ssa.Type, x ssa.Value) ssa.Value { return b.emit(op, t, x, 0) }

func (b *builder) binary(op ssa.Op, x, y ssa.Value) ssa.Value {
	return b.emit(op, b.inst(x).Type, x, y)
}

func (b *builder) binaryConst(op ssa.Op, x ssa.Value, y uint64) ssa.Value {
	return b.binary(op, x, b.constantLike(x, y))
}

func (b *builder) compare(op ssa.Op, x, y ssa.Value) ssa.Value { return b.emit(op, ssa.I32, x, y) }

func (b *builder) compareConst(op ssa.Op, x ssa.Value, y uint64) ssa.Value {
	return b.compare(op, x, b.constantLike(x, y))
}

func (b *builder) isZero(x ssa.Value) ssa.Value { return b.compareConst(ssa.Eq, x, 0) }

func (b *builder) choose(condition, x, y ssa.Value) ssa.Value {
	return b.emit3(ssa.Select, b.inst(x).Type, condition, x, y)
}

// widen zero-extends an I32, and returns other values as they are.
func (b *builder) widen(x ssa.Value) ssa.Value {
	if b.inst(x).Type != ssa.I32 {
		return x
	}
	if bits, ok := b.known(x); ok {
		return b.i64(bits)
	}
	return b.unary(ssa.ExtendU, ssa.I64, x)
}

// narrow returns an I64 as a value of either integer type.
func (b *builder) narrow(x ssa.Value, t ssa.Type) ssa.Value {
	if t == ssa.I64 {
		return x
	}
	return b.unary(ssa.Wrap, ssa.I32, x)
}

// scale returns an unsigned index times 1<<shift, as an I64.
func (b *builder) scale(index ssa.Value, shift uint64) ssa.Value {
	if bits, ok := b.known(index); ok {
		return b.i64(bits << shift)
	}
	if shift == 0 {
		return b.widen(index)
	}
	return b.binaryConst(ssa.Shl, b.widen(index), shift)
}

func (b *builder) fixed(t ssa.Type, base ssa.Value, offset int32) ssa.Value {
	v, in := b.place(ssa.Fixed, t)
	in.Args[0], in.Imm = base, uint64(offset)
	return v
}

// contextWord reads a pointer that instantiation put in the context.
func (b *builder) contextWord(offset int32) ssa.Value {
	return b.fixed(ssa.I64, ssa.TheContext, offset)
}

func (b *builder) access(op ssa.Op, t ssa.Type, a address, stored ssa.Value) ssa.Value {
	v, in := b.place(op, t)
	in.Args[0], in.Args[1], in.Args[2] = a.base, a.index, stored
	in.Imm, in.Class = uint64(a.offset), a.class
	if a.fault != abi.NoTrap {
		in.Trap, in.Pos, in.Inline = a.fault, b.pos, b.inline
	}
	return v
}

func (b *builder) load(t ssa.Type, a address) ssa.Value { return b.access(ssa.Load, t, a, 0) }
func (b *builder) store(a address, x ssa.Value)         { b.access(ssa.Store, ssa.Void, a, x) }

// bulk emits a Move or a Fill.
func (b *builder) bulk(op ssa.Op, class ssa.Class, destination, source, length ssa.Value) {
	_, in := b.placeAtSite(op, ssa.Void, abi.NoTrap)
	in.Args, in.Class = [3]ssa.Value{destination, source, length}, class
}

func (b *builder) trapIf(condition ssa.Value, trap abi.Trap) {
	_, in := b.placeAtSite(ssa.TrapIf, ssa.Void, trap)
	in.Args[0] = condition
}

// variadic emits a call or a return.
func (b *builder) variadic(op ssa.Op, imm uint64, operands []ssa.Value) ssa.Value {
	v, in := b.placeAtSite(op, ssa.Void, abi.NoTrap)
	in.Args, in.Imm = b.f.List(operands...), imm
	return v
}

func (b *builder) getVar(variable uint32) ssa.Value {
	v, in := b.place(ssa.GetVar, b.f.Vars[variable])
	in.Imm = uint64(variable)
	return v
}

func (b *builder) setVar(variable uint32, x ssa.Value) {
	_, in := b.place(ssa.SetVar, ssa.Void)
	in.Args[0], in.Imm = x, uint64(variable)
}

// finish hands the open instructions to their block.
func (b *builder) finish() {
	if b.withdrawn {
		kept := 0
		for _, v := range b.open {
			if b.open[kept] = v; v != 0 {
				kept++
			}
		}
		b.open = b.open[:kept]
	}
	b.f.SetInsts(b.block, b.open)
	b.open, b.withdrawn = b.open[:0], false
}

// terminate ends the block.
func (b *builder) terminate(op ssa.Op, operand ssa.Value, succs ...ssa.BlockID) {
	b.unary(op, ssa.Void, operand)
	b.finish()
	b.f.AddEdges(b.block, succs)
}

// zeroAtEntry clears some variables right after the parameters arrive. No block may be open.
func (b *builder) zeroAtEntry(variables []uint32) {
	if len(variables) == 0 {
		return
	}
	entry := b.f.Blocks[0].Insts
	params := slices.IndexFunc(entry, func(v ssa.Value) bool { return b.inst(v).Op != ssa.Param })
	b.block, b.open = 0, append(b.open, entry[:params]...)
	for _, variable := range variables {
		b.setVar(variable, b.f.Zero(b.f.Vars[variable]))
	}
	b.open = append(b.open, entry[params:]...)
	b.finish()
}

// valueWord returns the address of a word of abi.Thread.Values.
func valueWord(word int32) address { return field(ssa.TheThread, abi.ThreadValues+8*word, volatile) }

// storeWord writes a value in the form that the runtime reads.
func (b *builder) storeWord(word int32, x ssa.Value) {
	if b.inst(x).Type == ssa.F32 {
		x = b.unary(ssa.Bitcast, ssa.I32, x)
	}
	b.store(valueWord(word), b.widen(x))
}

// request leaves for the runtime. The class is as for ssa.Request.
func (b *builder) request(r abi.Request, class ssa.Class, words ...ssa.Value) {
	for i, x := range words {
		b.storeWord(int32(i), x)
	}
	b.inst(b.variadic(ssa.Request, uint64(r), nil)).Class = class
}

// answer reads the result of a request.
func (b *builder) answer(t ssa.Type) ssa.Value { return b.load(t, valueWord(0)) }
