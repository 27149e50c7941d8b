package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// alignedArg is memArg for an atomic instruction. It also returns the address within the memory.
func (t *Translator) alignedArg(index ssa.Value) (a address, distance ssa.Value, size uint64) {
	mem := &t.m.memories[t.in.Index]
	a, size = t.aim(mem, index, t.in.Offset), 1<<t.in.Op.Info().Align
	distance = t.distance(a)
	if size > 1 {
		t.trapIf(t.binaryConst(ssa.And, t.narrow(distance, ssa.I32), size-1), abi.TrapUnalignedAtomic)
	}
	return t.checkBounds(mem, a, size), distance, size
}

func (t *Translator) atomic(form form) {
	var args [3]ssa.Value
	for i := int(form.op.Info().Args) - 1; i >= 0; i-- {
		args[i] = t.pop()
	}
	a, distance, size := t.alignedArg(args[0])
	args[0] = t.binary(ssa.Add, a.base, distance)
	v, in := t.placeAtSite(form.op, form.typ, a.fault)
	in.Args, in.Class, in.Imm = args, a.class, size
	if form.typ != ssa.Void {
		t.push(v)
	}
}

func (t *Translator) waitInstr(form) {
	switch in := &t.in; in.Op {
	case wasm.AtomicFence:
		t.inst(t.unary(ssa.Fence, ssa.Void, 0)).Class = volatile
		return
	case wasm.MemoryAtomicNotify:
		index, count := t.pop2()
		at := t.waitAddress(index)
		if !t.m.wasm.Memories[in.Index].Shared { // and so has no waiters
			t.push(t.i32(0))
			return
		}
		t.request(abi.Notify, volatile, t.i32(in.Index), at, count)
	default:
		index, expected, timeout := t.pop3()
		request := abi.Wait32 + abi.Request(in.Op-wasm.MemoryAtomicWait32)
		t.request(request, volatile, t.i32(in.Index), t.waitAddress(index), expected, timeout)
	}
	t.push(t.answer(ssa.I32))
}

func (t *Translator) waitAddress(index ssa.Value) ssa.Value {
	_, distance, size := t.alignedArg(index)
	t.checkEnd(&t.m.memories[t.in.Index], t.binaryConst(ssa.Add, distance, size))
	return distance
}
