package frontend

import (
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// memory is how a linear memory is reached.
type memory struct {
	index         uint32
	class, extent ssa.Class
	addressType   ssa.Type
	pageShift     uint8
	// own says that the context describes it, and pinned that its base is the context pointer.
	own, pinned bool
	// checked says that it has no guard, and moves that growth may change its base.
	checked, moves bool
	minimum        uint64 // in bytes
	// ordinary says that it is pinned, and that its guard stands in for every check.
	ordinary bool
	// reservation is the first address that is neither valid nor certain to fault.
	reservation uint64
}

func describeMemories(m *wasm.Module, o Options) []memory {
	memories := make([]memory, len(m.Memories))
	for i, t := range m.Memories {
		alias := aliasIndex(uint32(i), m.ImportedMemories)
		mem := memory{
			index: uint32(i), class: ssa.NewClass(ssa.LinearMemory, alias), extent: ssa.NewClass(ssa.Extent, 2*alias),
			addressType: ssa.NumberType(t.AddressType()), pageShift: t.PageSizeLog2,
			own: i == 0 && m.ImportedMemories == 0, reservation: abi.Memory32Reservation,
			checked: o.ChecksBounds || t.PageSizeLog2 != wasm.DefaultPageSizeLog2, moves: o.MovingMemory && !t.Shared,
			minimum: min(t.Min, abi.Memory64Reservation) << t.PageSizeLog2,
		}
		if t.Is64 {
			mem.reservation = abi.Memory64Reservation
		}
		if t.Shared {
			mem.class, mem.extent = volatile, volatile
		}
		mem.pinned = mem.own && !mem.moves
		mem.ordinary = mem.pinned && !t.Is64 && !mem.checked
		memories[i] = mem
	}
	return memories
}

func (t *Translator) memoryBase(mem *memory) ssa.Value {
	if mem.pinned {
		return ssa.TheContext
	}
	if mem.moves {
		return t.memoryField(mem, abi.MemoryBase)
	}
	return t.fixed(ssa.I64, t.contextWord(t.m.layout.Memories[mem.index]), abi.MemoryBase)
}

func (t *Translator) memoryLength(mem *memory) ssa.Value { return t.memoryField(mem, abi.MemoryLength) }

// memoryField reads a field of an abi.Memory.
func (t *Translator) memoryField(mem *memory, offset int32) ssa.Value {
	if mem.own {
		return t.load(ssa.I64, field(ssa.TheContext, abi.ContextMemory+offset, mem.extent))
	}
	return t.load(ssa.I64, field(t.contextWord(t.m.layout.Memories[mem.index]), offset, mem.extent))
}

// memArg locates the access that the current instruction makes.
func (t *Translator) memArg(index ssa.Value) address {
	return t.locate(&t.m.memories[t.in.Index], index, t.in.Offset, 1<<t.in.Op.Info().Align)
}

// memoryAccess emits a load or a store, with a short way for the usual kind.
func (t *Translator) memoryAccess(form form, index, stored ssa.Value) ssa.Value {
	mem := &t.m.memories[t.in.Index]
	if !mem.ordinary || t.in.Offset > maxGuardedOffset || t.inst(index).Op == ssa.Const {
		return t.access(form.op, form.typ, t.memArg(index), stored)
	}
	v, in := t.placeAtSite(form.op, form.typ, abi.TrapMemoryBounds)
	in.Args[0], in.Args[1], in.Args[2] = ssa.TheContext, index, stored
	in.Imm, in.Class = t.in.Offset, mem.class
	return v
}

const (
	// maxAccess bounds the bytes that are reached from one checked address.
	maxAccess        = 128
	maxGuardedOffset = abi.MemoryGuard - maxAccess
)

// locate returns an address at which size bytes are either in bounds or fault.
func (t *Translator) locate(mem *memory, index ssa.Value, offset, size uint64) address {
	return t.checkBounds(mem, t.aim(mem, index, offset), size)
}

// aim returns an address that lies within the memory's reservation and guard, or would if it had them.
func (t *Translator) aim(mem *memory, index ssa.Value, offset uint64) address {
	offset = min(offset, mem.reservation)
	a := address{base: t.memoryBase(mem), index: index, offset: int32(offset), contents: contents{class: mem.class, fault: abi.TrapMemoryBounds}}
	switch at, known := t.known(index); {
	case known && at < mem.reservation && at+offset <= math.MaxInt32-maxAccess:
		a.index, a.offset = 0, int32(at+offset)
	case offset > maxGuardedOffset:
		t.trapIf(t.compareConst(ssa.GeU, t.widen(index), mem.reservation-offset), abi.TrapMemoryBounds)
		a.index, a.offset = t.binaryConst(ssa.Add, t.widen(index), offset), 0
	case mem.addressType == ssa.I64:
		// The offset is left out, so that accesses from one pointer share the check.
		t.trapIf(t.compareConst(ssa.GeU, index, mem.reservation), abi.TrapMemoryBounds)
	}
	return a
}

// distance returns how far an address is from its base, as an I64.
func (t *Translator) distance(a address) ssa.Value {
	switch {
	case a.index == 0:
		return t.i64(uint64(a.offset))
	case a.offset == 0:
		return t.widen(a.index)
	}
	return t.binaryConst(ssa.Add, t.widen(a.index), uint64(a.offset))
}

func (t *Translator) checkEnd(mem *memory, end ssa.Value) {
	t.trapIf(t.compare(ssa.GtU, end, t.memoryLength(mem)), abi.TrapMemoryBounds)
}

// checkRange returns the native address of a range whose length is an I64.
func (t *Translator) checkRange(mem *memory, start, length ssa.Value) ssa.Value {
	start = t.widen(start)
	if mem.addressType == ssa.I64 { // where the sum could wrap
		t.trapIf(t.compareConst(ssa.GeU, t.binary(ssa.Or, start, length), 2*mem.reservation), abi.TrapMemoryBounds)
	}
	t.checkEnd(mem, t.binary(ssa.Add, start, length))
	return t.binary(ssa.Add, t.memoryBase(mem), start)
}

func (t *Translator) memoryInstr(form) {
	switch in, memories := &t.in, t.m.memories; in.Op {
	case wasm.MemorySize:
		mem := &memories[in.Index]
		t.push(t.narrow(t.binaryConst(ssa.ShrU, t.memoryLength(mem), uint64(mem.pageShift)), mem.addressType))
	case wasm.MemoryGrow:
		t.request(abi.MemoryGrow, volatile, t.i32(in.Index), t.pop())
		t.push(t.answer(memories[in.Index].addressType))
	case wasm.MemoryInit:
		destination, source, length := t.pop3()
		t.request(abi.MemoryInit, volatile, t.i32(in.Index2), t.i32(in.Index), destination, source, length)
	case wasm.DataDrop:
		t.request(abi.DataDrop, immutable, t.i32(in.Index))
	case wasm.MemoryCopy:
		t.memoryCopy(&memories[in.Index], &memories[in.Index2])
	case wasm.MemoryFill:
		t.memoryFill(&memories[in.Index])
	}
}

// A short copy or fill of known length is a few accesses of one width, the last of
// which may overlap the one before. It is stored from the top down: if any byte is
// out of bounds then the last one is, so a trap comes before any write.

// piece is an access of 1<<index bytes.
var pieces = [...]struct {
	load, store ssa.Op
	typ         ssa.Type
}{
	{ssa.Load8U, ssa.Store8, ssa.I32},
	{ssa.Load16U, ssa.Store16, ssa.I32},
	{ssa.Load, ssa.Store, ssa.I32},
	{ssa.Load, ssa.Store, ssa.I64},
	{ssa.Load, ssa.Store, ssa.V128},
}

const (
	wordShift, vectorShift = 3, 4
	maxPieces              = maxAccess >> vectorShift
)

// cut returns the width and the descending offsets of the pieces of a length, or none.
func (t *Translator) cut(length ssa.Value, maxShift int, room *[maxPieces]int32) (shift int, offsets []int32) {
	n, known := t.known(length)
	if !known || n == 0 || n > maxPieces<<maxShift {
		return 0, nil
	}
	for shift = maxShift; n < 1<<shift; shift-- {
	}
	offsets = append(room[:0], int32(n)-1<<shift)
	for at := (int32(n)-1)>>shift<<shift - 1<<shift; at >= 0; at -= 1 << shift {
		offsets = append(offsets, at)
	}
	return shift, offsets
}

func (t *Translator) memoryCopy(to, from *memory) {
	destination, source, length := t.pop3()
	shift, offsets := t.cut(length, vectorShift, new([maxPieces]int32))
	if offsets == nil {
		t.pollBefore(length)
		length = t.widen(length)
		t.memoryBulk(ssa.Move, to.class, t.checkRange(to, destination, length), t.checkRange(from, source, length), length)
		return
	}
	var values [maxPieces]ssa.Value
	piece, size := pieces[shift], t.inst(length).Imm
	at := t.locate(from, source, 0, size)
	for i, offset := range offsets {
		values[i] = t.access(piece.load, piece.typ, at.plus(offset), 0)
	}
	at = t.locate(to, destination, 0, size)
	for i, offset := range offsets {
		t.access(piece.store, ssa.Void, at.plus(offset), values[i])
	}
}

func (t *Translator) memoryFill(mem *memory) {
	destination, x, length := t.pop3()
	maxShift := wordShift
	if _, known := t.known(x); known {
		maxShift = vectorShift
	}
	shift, offsets := t.cut(length, maxShift, new([maxPieces]int32))
	if offsets == nil {
		t.pollBefore(length)
		length = t.widen(length)
		t.memoryBulk(ssa.Fill, mem.class, t.checkRange(mem, destination, length), x, length)
		return
	}
	pattern, at := t.repeatByte(x, pieces[shift].typ), t.locate(mem, destination, 0, t.inst(length).Imm)
	for _, offset := range offsets {
		t.access(pieces[shift].store, ssa.Void, at.plus(offset), pattern)
	}
}

// repeatByte fills a value with the low byte of x, which for a vector must be constant.
func (t *Translator) repeatByte(x ssa.Value, typ ssa.Type) ssa.Value {
	const ones = 0x0101_0101_0101_0101
	bits, known := t.known(x)
	switch pattern := uint64(byte(bits)) * ones; {
	case typ == ssa.V128:
		return t.repeatWord(pattern)
	case known:
		return t.constant(typ, pattern)
	}
	if x = t.binaryConst(ssa.And, x, 0xff); typ == ssa.I64 {
		x = t.widen(x)
	}
	return t.binaryConst(ssa.Mul, x, ones)
}
