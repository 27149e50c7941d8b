package vm

import (
	"errors"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// errMixedTiers keeps the two kinds of code out of one group, where they could call each other.
var errMixedTiers = errors.New("cannot link interpreted instances with compiled ones: give all their modules the interpreter tier, or none")

func (s *store) mixes(interpreted bool) bool {
	return len(s.instances) > 0 && s.interpreted != interpreted
}

func (s *store) yield(i *Instance, _ *Words) error {
	i.fields().Ticks = abi.PollTicks
	return s.check()
}

// maxKeptThreads is small where a stack may use up address space, or count as memory.
func maxKeptThreads() int {
	if native.Host().Signals {
		return 1024
	}
	return 16
}

// Where address space is short, a memory that can move has this much to spare at first,
// and a shared one, which cannot, has at most this much.
const movingRoom, sharedRoom = 256 << 10, 256 << 20

func moves(t wasm.MemoryType) bool { return !t.Shared && !native.Host().Reserves }

// firstCapacity returns the length that a new memory can grow to in place.
func firstCapacity(t wasm.MemoryType, length uint64) uint64 {
	switch host := native.Host(); {
	case host.Signals:
		return capacity(t)
	case host.Reserves:
		return roomFor(t, capacity(t))
	case t.Shared:
		return roomFor(t, length+sharedRoom)
	}
	return roomFor(t, length+movingRoom)
}

func roomFor(t wasm.MemoryType, length uint64) uint64 {
	return native.AlignUp(max(min(length, maxPages(t)<<t.PageSizeLog2), 1), native.PageSize)
}

// move finds room for a greater length, and for as much again if it can. It requires
// that no guest runs on the memory.
func (m *Memory) move(length uint64) (err error) {
	if !moves(m.typ) {
		return native.ErrAddressSpace
	}
	for _, spare := range [...]uint64{length, length / 2, length / 8} {
		if err = m.region.Move(roomFor(m.typ, length+spare)); err == nil {
			m.base.Store(m.region.Base)
			m.descriptor.Base = m.region.Base
			break
		}
	}
	return err
}
