package native

import (
	"sync/atomic"
	"time"
)

// A huge page usually costs a third of the 512 small ones that it stands for. It costs
// five times as much as they do if the kernel must compact memory to find one, or if a
// hypervisor has taken the free ones back. Only the clock tells, so the runtime times the
// huge pages that it faults in itself, and takes no more for a while after a slow one.
const (
	hugePageSize = 2 << 20
	slowHugePage = time.Millisecond
	hugePause    = 100 * time.Millisecond
)

var (
	processStart = time.Now()
	hugeResumes  atomic.Int64 // since processStart
)

func hugePagesAreSlow() bool { return int64(time.Since(processStart)) < hugeResumes.Load() }

// takeHugePage calls fault, unless huge pages are slow.
func takeHugePage(fault func()) {
	if hugePagesAreSlow() {
		return
	}
	start := time.Since(processStart)
	fault()
	if end := time.Since(processStart); end-start > slowHugePage {
		hugeResumes.Store(int64(end + hugePause))
	}
}

// wholeHugePages returns the bounds of those that lie inside a buffer.
func wholeHugePages(buffer []byte) (start, end Address) {
	at := SliceAddress(buffer)
	return AlignUp(at, hugePageSize), (at + uint64(len(buffer))) &^ (hugePageSize - 1)
}

// HugeMiddle returns an offset near the middle of a buffer that splits no whole huge page.
func HugeMiddle(buffer []byte) int {
	if start, end := wholeHugePages(buffer); start < end {
		return int((start+(end-start)/2)&^(hugePageSize-1) - SliceAddress(buffer))
	}
	return len(buffer) / 2
}

// Populate makes a buffer resident, which is quicker than the faults of filling it.
func Populate(buffer []byte) {
	start, end := wholeHugePages(buffer)
	for at := start; at < end; at += hugePageSize {
		takeHugePage(func() {
			sysAdviseHuge(at, hugePageSize, true)
			sysPopulate(at, hugePageSize)
		})
	}
	first := SliceAddress(buffer) &^ (PageSize - 1)
	sysPopulate(first, SliceAddress(buffer)+uint64(len(buffer))-first)
}

// Discard gives back the whole huge pages under a buffer, whose contents are arbitrary
// afterwards. It returns the length of the prefix that ends with the last of them.
func Discard(buffer []byte) int {
	start, end := wholeHugePages(buffer)
	if start >= end {
		return 0
	}
	sysDiscard(start, end-start)
	return int(end - SliceAddress(buffer))
}
