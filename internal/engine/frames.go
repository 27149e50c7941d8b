package engine

import (
	"cmp"
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// Frame is a cursor on a guest stack. It stands at a frame of compiled code, at the
// boundary where Go entered, or at the end.
type Frame struct {
	// SP is the frame's stack pointer. The word below it is where its callee returns.
	SP abi.Address

	thread  *native.Thread
	pc      abi.Address
	faulted bool // pc is an instruction that faulted, and not a return address
	chunk   *chunk
	unit    *unit
}

// SuspendedFrame returns the innermost frame of a thread that made a request or
// trapped. The thread may also be idle.
func SuspendedFrame(t *native.Thread) Frame {
	f := Frame{thread: t}
	f.returnThrough(t.SP)
	return f
}

// FaultedFrame returns the innermost frame of a thread that faulted.
func FaultedFrame(t *native.Thread) Frame {
	f := Frame{SP: t.SP, thread: t, pc: t.FaultPC, faulted: true}
	f.locate(f.pc)
	return f
}

func (f *Frame) returnThrough(slot abi.Address) {
	f.SP, f.pc, f.faulted, f.unit = slot+8, 0, false, nil
	if f.thread.Holds(slot) {
		f.pc = *native.At[abi.Address](slot)
		// A call may be a function's last instruction.
		f.locate(f.pc - 1)
	}
}

func (f *Frame) locate(pc abi.Address) {
	if native.IsEntryReturn(pc) {
		return
	}
	if f.chunk == nil || !f.chunk.contains(pc) {
		f.chunk = chunkAt(pc)
	}
	if f.chunk != nil {
		f.unit = f.chunk.unitAt(pc)
	}
}

// InGuest reports whether f stands at a frame of compiled code.
func (f *Frame) InGuest() bool { return f.unit != nil }

// Done reports whether f is at the end of the stack.
func (f *Frame) Done() bool { return f.unit == nil && !native.IsEntryReturn(f.pc) }

// Next moves to the caller. From a boundary that is the guest that called the host.
func (f *Frame) Next() {
	slot := f.returnSlot()
	if native.HasLinkRegister && f.faulted && slot == f.SP {
		f.pc, f.faulted, f.unit = f.thread.FaultLink, false, nil
		f.locate(f.pc - 1)
		return
	}
	f.returnThrough(slot)
}

// returnSlot returns the place of the address that the frame returns to.
func (f *Frame) returnSlot() abi.Address {
	slot := f.SP + native.EntryPadding(f.pc)
	if f.unit != nil && f.offset() >= f.unit.code.BodyStart {
		slot += uint64(f.unit.code.FrameSize)
	}
	return slot
}

func (f *Frame) offset() uint32 { return uint32(f.pc - f.unit.start) }

// Site returns what the compiler recorded about the frame's position.
func (f *Frame) Site() (abi.Site, bool) {
	if f.unit == nil {
		return abi.Site{}, false
	}
	sites := f.unit.code.Sites
	i, _ := slices.BinarySearchFunc(sites, f.offset(), func(s abi.Site, pc uint32) int { return cmp.Compare(s.PC, pc) })
	for ; i < len(sites) && sites[i].PC == f.offset(); i++ {
		if sites[i].Faults == f.faulted {
			return sites[i], true
		}
	}
	return abi.Site{}, false
}

// landing returns where an exception resumes in a frame of compiled code, or zero.
func (f *Frame) landing() abi.Address {
	handlers := f.unit.code.Handlers
	i, ok := slices.BinarySearchFunc(handlers, f.offset(), func(h abi.Handler, pc uint32) int { return cmp.Compare(h.PC, pc) })
	if !ok {
		return 0
	}
	return f.unit.start + uint64(handlers[i].Landing)
}

// RefSlots returns the offsets from SP of the frame's collected references.
func (f *Frame) RefSlots() []uint32 {
	if f.unit == nil {
		return nil
	}
	code := f.unit.code
	i, ok := slices.BinarySearchFunc(code.StackMaps, f.offset(), func(m abi.StackMap, pc uint32) int { return cmp.Compare(m.PC, pc) })
	if !ok {
		return nil
	}
	return code.RefSlots[code.StackMaps[i].First:][:code.StackMaps[i].Count]
}
