package engine

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

const unwindCacheBits = 9

// Unwinder finds exception handlers. It remembers what it has learned about each return
// address, which saves three searches a frame. It is not safe for concurrent use.
type Unwinder struct {
	steps [1 << unwindCacheBits]unwindStep
}

// unwindStep describes the frame that a return address leads into.
type unwindStep struct {
	pc, landing abi.Address
	size        uint64 // the distance to the next return address, or zero in an unused entry
	freed       uint64 // placed.freed when this was learned
}

// Handler returns the nearest landing of a suspended thread, and the place of the return
// address that leads into its frame. The landing is zero if Go is nearer.
func (u *Unwinder) Handler(t *native.Thread) (landing, slot abi.Address) {
	freed := placed.freed.Load()
	for slot = t.SP; t.Holds(slot); {
		pc := *native.At[abi.Address](slot)
		step := &u.steps[uint32(pc)*0x9e3779b1>>(32-unwindCacheBits)]
		if step.pc != pc || step.freed != freed || step.size == 0 {
			f := Frame{thread: t}
			if f.returnThrough(slot); !f.InGuest() {
				break
			}
			*step = unwindStep{pc, f.landing(), f.returnSlot() - slot, freed}
		}
		if step.landing != 0 {
			return step.landing, slot
		}
		slot += step.size
	}
	return 0, 0
}
