package interp

import (
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// scalarForm packs the arguments of ssa.Eval that are not values.
func scalarForm(op ssa.Op, t, from ssa.Type) uint16 {
	return uint16(op)<<6 | uint16(t)<<3 | uint16(from)
}

func atomicForm(op ssa.Op, size uint64) uint16 { return uint16(op)<<4 | uint16(size) }

// rare executes an instruction that run leaves out, and reports whether it raises an event.
func (m *machine) rare(in *inst, sp abi.Address, x, y uint64) (_ native.Event, leaves bool) {
	d, third := sp+uint64(in.d), sp+uint64(uint32(in.imm))
	switch in.op {
	case opScalar:
		result, trap := ssa.Eval(ssa.Op(in.aux>>6), ssa.Type(in.aux>>3&7), ssa.Type(in.aux&7), [3]uint64{x, y})
		*word(d) = result
		return native.Trapped, trap != abi.NoTrap
	case opVector:
		// Reading past a scalar operand is harmless, since a return address ends the frame.
		opcode, vector := wasm.Opcode(in.aux), native.At[ssa.Bits128]
		result := ssa.EvalVector(opcode, uint(in.imm>>32), *vector(sp + uint64(in.a)), *vector(sp + uint64(in.b)), *vector(third))
		if *word(d) = result[0]; opcode.Info().Results[0] == wasm.V128 {
			*word(d + 8) = result[1]
		}
	case opAtomic:
		op := ssa.Op(in.aux >> 4)
		if old := runAtomic(op, uint64(in.aux&15), x, y-in.imm, *word(third)); op != ssa.AtomicStore && op != ssa.Fence {
			*word(d) = old
		}
	case opMove:
		m.ticks -= int64(copy(native.Slice[byte](x, *word(d)), native.Slice[byte](y, *word(d))))
	case opFill:
		m.ticks -= int64(*word(d))
		native.Fill(native.Slice[byte](x, *word(d)), byte(y))
	case opAlloc:
		return native.Event(abi.Allocate), !m.allocate(*word(sp + contextSlot), x)
	}
	return native.Interrupted, m.ticks < 0
}

// allocate takes bytes from the heap's free range, or else prepares the request for them.
func (m *machine) allocate(context abi.Address, size uint64) bool {
	heap := native.At[abi.Heap](*word(offsetBy(context, abi.ContextHeap)))
	m.ticks -= int64(size)
	if size > heap.Limit-heap.Next {
		m.thread.Values[0] = size
		return false
	}
	m.registers[0] = heap.Next
	heap.Next += size
	return true
}

// fence is what an ssa.Fence acts on, since Go has no fence of its own.
var fence atomic.Uint32

// runAtomic acts on size bytes through the aligned word that holds them, and returns what they were.
func runAtomic(op ssa.Op, size uint64, at abi.Address, x, replacement uint64) uint64 {
	if op == ssa.Fence {
		return uint64(fence.Add(0))
	}
	whole, shift, mask := word(at&^7), at&7*8, uint64(1)<<(8*size)-1
	for {
		before := atomic.LoadUint64(whole)
		old, next := before>>shift&mask, x
		switch op {
		case ssa.AtomicLoad:
			return old
		case ssa.AtomicCompareSwap:
			if next = replacement; old != x&mask {
				return old
			}
		case ssa.AtomicAdd, ssa.AtomicSub, ssa.AtomicAnd, ssa.AtomicOr, ssa.AtomicXor:
			next, _ = ssa.Eval(atomicArithmetic[op-ssa.AtomicAdd], ssa.I64, ssa.I64, [3]uint64{old, x})
		}
		if atomic.CompareAndSwapUint64(whole, before, before&^(mask<<shift)|next&mask<<shift) {
			return old
		}
	}
}

var atomicArithmetic = [...]ssa.Op{ssa.Add, ssa.Sub, ssa.And, ssa.Or, ssa.Xor}
