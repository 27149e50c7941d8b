package heap

import (
	"cmp"
	"errors"
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// ErrTypeTableFull reports that the modules in use have too many distinct types.
var ErrTypeTableFull = errors.New("the process has too many distinct types in use")

// extent is a range of offsets in the type table.
type extent struct{ start, end uint64 }

type typeEntry struct {
	id abi.TypeID
	extent
}

// typeRoom allocates within the type table. Whatever can hold a TypeID keeps a module
// that defines the type reachable, so the entry of a type that has expired is free.
type typeRoom struct {
	gaps []extent // in order
	// sweepAt is the number of entries at which to look for free ones.
	sweepAt int
}

// take returns zeroed bytes.
func (r *typeRoom) take(size uint64) (extent, error) {
	if len(types.known) >= r.sweepAt || !r.seek(size) {
		if r.sweep(); !r.seek(size) {
			return extent{}, ErrTypeTableFull
		}
	}
	taken := extent{r.gaps[0].start, r.gaps[0].start + size}
	r.gaps[0].start = taken.end
	clear(native.Slice[byte](types.start+taken.start, size))
	return taken, nil
}

// seek gives up the gaps that come before the first one of a size.
func (r *typeRoom) seek(size uint64) bool {
	for len(r.gaps) > 0 && r.gaps[0].end-r.gaps[0].start < size {
		r.gaps = r.gaps[1:]
	}
	return len(r.gaps) > 0
}

// sweep forgets the types that have expired, and finds the gaps between the others.
func (r *typeRoom) sweep() {
	used := []extent{{types.size, types.size}}
	for key, entry := range types.known {
		if key.kind != abi.KindHost && key.defined.Expired() {
			delete(types.known, key)
		} else {
			used = append(used, entry.extent)
		}
	}
	slices.SortFunc(used, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	r.gaps, r.sweepAt = nil, 2*len(used)+1024
	end := uint64(0)
	for _, next := range used {
		if next.start > end {
			r.gaps = append(r.gaps, extent{end, next.start})
		}
		end = next.end
	}
}
