package amd64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// maxScale is the log2 of the largest factor that an address applies to its index.
const maxScale = 3

// address returns the place that an access, a Fixed, a GetVar or a SetVar names.
func (t *selector) address(v ssa.Value) source {
	in := t.Inst(v)
	if in.Op == ssa.GetVar || in.Op == ssa.SetVar {
		return inMemory(backend.Pinned(rsp), absent, 0, t.VarOffset(in), 0)
	}
	index := t.SplitIndex(in, maxScale)
	rm := inMemory(t.base(in.Args[0]), absent, index.Scale, index.Offset, v)
	if index.Value != 0 {
		rm.index = t.Use(index.Value)
	}
	return rm
}

func (t *selector) base(v ssa.Value) mir.Operand {
	if v == ssa.TheContext {
		return backend.Pinned(context)
	}
	return t.UseLow(v)
}

func loadEncoding(in *ssa.Inst) encoding {
	switch in.Op {
	case ssa.Load8U:
		return movzx8
	case ssa.Load16U:
		return movzx16
	case ssa.Load8S:
		return movsx8.sized(in.Type)
	case ssa.Load16S:
		return movsx16.sized(in.Type)
	case ssa.Load32S:
		return movsxd
	case ssa.Load64U:
		return loads[ssa.F64]
	case ssa.Load32U:
		if in.Type == ssa.V128 {
			return loads[ssa.F32]
		}
		return movLoad
	}
	return loads[in.Type]
}

// storeEncoding stores the low bytes of a value.
func storeEncoding(t ssa.Type, bytes uint32) encoding {
	switch {
	case !t.InVectorRegister():
		return movStore.narrowed(bytes)
	case bytes == 4:
		return stores[ssa.F32]
	}
	return stores[t]
}

func (t *selector) selectStore(v ssa.Value, in *ssa.Inst) {
	x := in.Args[0]
	bytes := t.Inst(x).Type.Size()
	if in.Op != ssa.SetVar {
		x, bytes = in.Args[2], t.Func.AccessBytes(in)
	}
	value := t.Inst(x)
	switch {
	case value.Op == ssa.Const && (bytes < 8 || fitsInt32(int64(value.Imm))):
		t.emit(formUpdate, movImm.narrowed(bytes), int64(value.Imm), t.address(v))
	case t.selectLaneStore(v, x, bytes):
	case !t.selectUpdate(v, x, bytes):
		t.emit(formStore, storeEncoding(value.Type, bytes), 0, t.address(v), t.UseLow(x))
	}
}

// selectUpdate turns a store of arithmetic on a load from the same place into one instruction.
func (t *selector) selectUpdate(store, x ssa.Value, bytes uint32) bool {
	value := t.Inst(x)
	group, ok := arithmeticGroup(value.Op)
	if !ok || !t.IsSole(x) {
		return false
	}
	load, operand := value.Args[0], value.Args[1]
	if !t.readsBack(load, store, bytes) {
		if load, operand = operand, load; value.Op == ssa.Sub || !t.readsBack(load, store, bytes) {
			return false
		}
	}
	if imm, ok := t.immediate(operand); ok {
		t.emit(formUpdate, withImm(group).narrowed(bytes), imm, t.fold(load))
	} else {
		t.emit(formStore, toRM(group).narrowed(bytes), 0, t.fold(load), t.UseLow(operand))
	}
	return true
}

func (t *selector) readsBack(load, store ssa.Value, bytes uint32) bool {
	from, to := t.Inst(load), t.Inst(store)
	if from.Imm != to.Imm || !t.CanFold(load) {
		return false
	}
	if to.Op == ssa.SetVar {
		return from.Op == ssa.GetVar
	}
	return from.Op.Is(ssa.Loads) && from.Args[0] == to.Args[0] && from.Args[1] == to.Args[1] && from.Trap == to.Trap && t.Func.AccessBytes(from) == bytes
}

var atomicGroups = [...]encoding{groupAnd, groupOr, groupXor}

func (t *selector) selectAtomic(v ssa.Value, in *ssa.Inst) {
	if in.Op == ssa.Fence {
		t.Emit(mir.Inst{Op: formFence})
		return
	}
	address := inMemory(t.Use(in.Args[0]), absent, 0, 0, v)
	atomic := mir.Inst{Op: formExchange, Flags: mir.Tied, Encoding: uint32(xchg), Imm: int64(in.Imm)}
	switch in.Op {
	case ssa.AtomicLoad:
		t.emit(formUnary, zeroExtensions[in.Imm], 0, address, t.Def(v))
	case ssa.AtomicStore:
		t.emitInst(atomic, address.late(), t.NewDef(ssa.I64), t.Use(in.Args[1]))
	case ssa.AtomicSwap:
		t.emitInst(atomic, address.late(), t.Def(v), t.Use(in.Args[1]))
	case ssa.AtomicAdd, ssa.AtomicSub:
		x := t.Use(in.Args[1])
		if atomic.Encoding = uint32(xadd); in.Op == ssa.AtomicSub {
			negated := t.NewDef(ssa.I64)
			t.emitModify(neg|wide, 0, negated, x)
			x = backend.UseOf(negated)
		}
		t.emitInst(atomic, address.late(), t.Def(v), x)
	case ssa.AtomicCompareSwap:
		atomic.Op, atomic.Flags = formCompareSwap, mir.Constrained
		t.emitInst(atomic, address, backend.In(t.Def(v), rax), backend.In(t.Use(in.Args[1]), rax), t.Use(in.Args[2]))
	default:
		atomic.Op, atomic.Flags, atomic.Encoding = formAtomicLoop, mir.Constrained, uint32(fromRM(atomicGroups[in.Op-ssa.AtomicAnd]))
		t.emitInst(atomic, address, backend.In(t.Def(v), rax), t.Temp(ssa.I64), t.Use(in.Args[1]))
	}
}

func (t *selector) selectBulk(in *ssa.Inst) {
	call := mir.Inst{Op: formBulk, Flags: mir.Constrained, Clobbers: clobbersBulk, Disp: abi.ContextMove}
	if in.Op == ssa.Fill {
		call.Disp = abi.ContextFill
	}
	t.Emit(call, backend.In(t.Use(in.Args[0]), rax), backend.In(t.Use(in.Args[1]), rbx), backend.In(t.Use(in.Args[2]), rsi))
}
