//go:build !unix && !windows

package native

import (
	"errors"
	"sync"
)

// Without virtual memory, a reservation is an array on Go's heap.

const (
	unmapsParts = false
	// maxHeapBytes keeps guests from exhausting that heap, which would end the process.
	maxHeapBytes = 2 << 30
)

var arrays struct {
	sync.Mutex
	at    map[Address][]byte
	bytes uint64
}

func sysReserve(size uint64) (Address, error) {
	arrays.Lock()
	defer arrays.Unlock()
	if arrays.bytes+size > maxHeapBytes {
		return 0, errors.New("guests have taken their share of Go's heap")
	}
	if arrays.at == nil {
		arrays.at = map[Address][]byte{}
	}
	array := make([]byte, size)
	arrays.at[SliceAddress(array)], arrays.bytes = array, arrays.bytes+size
	return SliceAddress(array), nil
}

func sysHasRoom(size uint64) bool { return size <= maxHeapBytes }

func sysUnmap(at Address, _ uint64) {
	arrays.Lock()
	defer arrays.Unlock()
	arrays.bytes -= uint64(len(arrays.at[at]))
	delete(arrays.at, at)
}

func sysProtect(Address, uint64, bool) error { return nil }

func sysDiscard(Address, uint64) bool { return false }
