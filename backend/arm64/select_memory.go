package arm64

import (
	"math/bits"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// maxScale is the longest shift of an extended register.
const maxScale = 4

func sizeOf(bytes uint32) uint { return uint(bits.TrailingZeros32(bytes)) }

func loadOf(in *ssa.Inst) word {
	bytes := in.Op.Info().Bytes
	if bytes == 0 {
		return loads[in.Type]
	}
	w := load
	switch signed := in.Op == ssa.Load8S || in.Op == ssa.Load16S || in.Op == ssa.Load32S; {
	case in.Type == ssa.V128:
		w |= floating
	case signed && in.Type == ssa.I64:
		w = loadSignedX
	case signed:
		w = loadSigned
	}
	return w | accessOf(sizeOf(uint32(bytes)))
}

// emitAccess loads or stores rt at the place that an access, a Fixed, a GetVar or a SetVar names.
func (t *selector) emitAccess(op word, rt mir.Operand, v ssa.Value) {
	in := t.Inst(v)
	access := mir.Inst{Op: formAccess, Encoding: uint32(op), Cond: probeFor(in, op), Access: v}
	base, index := backend.Pinned(sp), backend.Pinned(mir.NoReg)
	if in.Op == ssa.GetVar || in.Op == ssa.SetVar {
		access.Disp = t.VarOffset(in)
		t.Emit(access, rt, base, index)
		return
	}
	split := t.SplitIndex(in, maxScale)
	if access.Disp, access.Scale = split.Offset, split.Scale; in.Args[0] == ssa.TheThread {
		base, access.Disp = t.Use(t.threadPage()), split.Offset+threadPageMask
	} else {
		base = t.register(in.Args[0])
	}
	if split.Value != 0 {
		if index = t.UseLow(split.Value); t.Inst(split.Value).Type == ssa.I32 {
			access.Cond |= narrowIndex
		}
	} else if in.Args[0] == ssa.TheContext && access.Disp < 0 {
		p := field(access.Disp)
		base, access.Disp = backend.Pinned(p.base), p.offset
	}
	t.Emit(access, rt, base, index)
}

// probeFor returns probed if an access is a store that could fault when it is partly done.
func probeFor(in *ssa.Inst, op word) uint8 {
	if in.Op.Is(ssa.Stores) && in.Trap == abi.TrapMemoryBounds && op.size() > 0 {
		return probed
	}
	return 0
}

// storeFrom stores the low bytes of a value.
func storeFrom(t ssa.Type, size uint) word {
	switch {
	case size == 4:
		return storeOf(ssa.V128)
	case t.InVectorRegister():
		return store | floating | accessOf(size)
	}
	return store | accessOf(size)
}

// threadPageMask covers abi.Thread, so that scaled offsets reach it from the address below.
const threadPageMask = 16<<10 - 1

// threadPage returns a Thread whose Imm holds the bits to clear from it.
func (t *selector) threadPage() ssa.Value {
	page := ssa.Inst{Op: ssa.Thread, Type: ssa.I64, Imm: threadPageMask}
	if int(t.page) >= len(t.Func.Insts) || *t.Inst(t.page) != page {
		t.page = t.Func.New(page)
	}
	return t.page
}

func (t *selector) selectStore(v ssa.Value, in *ssa.Inst) {
	x := in.Args[0]
	size := sizeOf(t.Inst(x).Type.Size())
	if in.Op != ssa.SetVar {
		x, size = in.Args[2], sizeOf(t.Func.AccessBytes(in))
	}
	switch value := t.Inst(x); {
	case t.IsConstant(x, 0):
		t.emitAccess(store|accessOf(size), zero, v)
	case value.Type.InVectorRegister():
		t.emitAccess(storeFrom(value.Type, size), t.Use(x), v)
	case value.Op == ssa.Bitcast && t.IsSole(x) && t.Inst(value.Args[0]).Type.InVectorRegister():
		t.emitAccess(store|floating|accessOf(size), t.Use(value.Args[0]), v)
	case t.isSoleLane(x, size):
		t.emitAccess(store|floating|accessOf(size), t.laneAtBottom(value), v)
	default:
		t.emitAccess(store|accessOf(size), t.register(x), v)
	}
}

// canLoadLane reports whether v is a load of some size that the instruction in hand may
// perform. With loadLane it then goes straight to the bottom of a vector register.
func (t *selector) canLoadLane(v ssa.Value, size uint) bool {
	in := t.Inst(v)
	return in.Op.Is(ssa.Loads) && t.CanFold(v) && sizeOf(t.Func.AccessBytes(in)) == size
}

func (t *selector) loadLane(to mir.Operand, v ssa.Value, size uint) mir.Operand {
	t.Fold(v)
	t.emitAccess(load|floating|accessOf(size), to, v)
	return backend.UseOf(to)
}

// atomicOps gives each update its LSE instruction, and what the fallback computes. For two
// of them the LSE instruction takes the result of an operation on zero and the operand.
var atomicOps = [...]struct{ lse, prepare, step word }{
	ssa.AtomicAdd:  {ldaddal, 0, add | wide},
	ssa.AtomicSub:  {ldaddal, sub | wide, sub | wide},
	ssa.AtomicAnd:  {ldclral, orr | inverted | wide, and | wide},
	ssa.AtomicOr:   {ldsetal, 0, orr | wide},
	ssa.AtomicXor:  {ldeoral, 0, eor | wide},
	ssa.AtomicSwap: {swpal, 0, 0},
}

// selectAtomic gives every result a register, even an unused one: an LSE instruction that
// loads into the zero register loses its acquire ordering.
func (t *selector) selectAtomic(v ssa.Value, in *ssa.Inst) {
	if in.Op == ssa.Fence {
		t.emit(dmbISH)
		return
	}
	form := func(op mir.Op, w word) mir.Inst {
		return mir.Inst{Op: op, Encoding: uint32(w), Imm: int64(sizeOf(uint32(in.Imm)))}
	}
	switch address, lse := t.register(in.Args[0]), t.features&LSE != 0; {
	case in.Op == ssa.AtomicLoad:
		t.Emit(form(formAtomic, ldar), t.Def(v), address)
	case in.Op == ssa.AtomicStore:
		t.Emit(form(formAtomic, stlr), t.orZero(in.Args[1]), address)
	case in.Op == ssa.AtomicCompareSwap && lse:
		swap := form(formCompareSwap, 0)
		swap.Flags = mir.Tied
		t.Emit(swap, t.Def(v), t.Use(in.Args[1]), backend.Late(address), backend.Late(t.orZero(in.Args[2])))
	case in.Op == ssa.AtomicCompareSwap:
		t.Emit(form(formCompareLoop, 0), backend.Early(t.Def(v)), t.orZero(in.Args[1]), address, t.orZero(in.Args[2]))
	case lse:
		op, x := atomicOps[in.Op], t.orZero(in.Args[1])
		if op.prepare != 0 {
			x = t.compute(ssa.I64, op.prepare, zero, x)
		}
		t.Emit(form(formAtomic, op.lse), t.Def(v), address, x)
	default:
		t.Emit(form(formAtomicLoop, atomicOps[in.Op].step), backend.Early(t.Def(v)), address, t.orZero(in.Args[1]))
	}
}

func (t *selector) selectBulk(in *ssa.Inst) {
	call := mir.Inst{Op: formBulk, Flags: mir.Constrained, Clobbers: clobbersBulk, Disp: abi.ContextMove}
	if in.Op == ssa.Fill {
		call.Disp = abi.ContextFill
	}
	t.Emit(call, backend.In(t.Use(in.Args[0]), x0), backend.In(t.Use(in.Args[1]), x0+1), backend.In(t.Use(in.Args[2]), x0+2))
}
