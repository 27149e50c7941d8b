package native

import "unsafe"

// Range is the addresses from Start up to End.
type Range struct{ Start, End Address }

// Usage returns the bytes of address space that are reserved and in use, and the regions
// and stacks that wait for reuse. It is exact while nothing else reserves or frees.
func Usage() (inUse uint64, pooled []Range) {
	regionPool.Lock()
	for _, r := range regionPool.idle {
		pooled = append(pooled, Range{r.whole.start, r.whole.start + r.whole.size})
	}
	regionPool.Unlock()
	threads.Lock()
	for _, t := range threads.idle {
		pooled = append(pooled, Range{t.floor, AlignUp(t.Top()+uint64(unsafe.Sizeof(*t)), PageSize)})
	}
	threads.Unlock()
	inUse = uint64(reserved.bytes.Load())
	for _, r := range pooled {
		inUse -= r.End - r.Start
	}
	return inUse, pooled
}
