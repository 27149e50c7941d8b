package text

import (
	"math/bits"

	"github.com/wrun-project/wrun/wasm"
)

// The flags that precede the limits of a table or a memory.
const (
	limitsHasMax = 1 << iota
	limitsShared
	limits64
	limitsHasPageSize
)

// is64 reads the optional address type of a table or a memory.
func (c *cursor) is64() bool { return !c.acceptKeyword("i32") && c.acceptKeyword("i64") }

func (c *cursor) limits(is64 bool) wasm.Limits {
	limits := wasm.Limits{Is64: is64, Min: c.unsigned(64)}
	if c.atNumber() {
		limits.Max, limits.HasMax = c.unsigned(64), true
	}
	return limits
}

func (p *parser) tableType(is64 bool) wasm.TableType {
	return wasm.TableType{Limits: p.limits(is64), Elem: p.refType()}
}

func (c *cursor) memoryType(is64 bool) wasm.MemoryType {
	return wasm.MemoryType{Limits: c.limits(is64), Shared: c.acceptKeyword("shared"), PageSizeLog2: c.pageSizeLog2()}
}

func (c *cursor) pageSizeLog2() uint8 {
	if !c.acceptGroup("pagesize") {
		return wasm.DefaultPageSizeLog2
	}
	start := c.token.start
	log2 := c.log2(start, c.unsigned(64), "page size")
	c.expectClose()
	return log2
}

func (c *cursor) log2(offset int, n uint64, what string) uint8 {
	if bits.OnesCount64(n) != 1 {
		c.fail(offset, "%s must be a power of two", what)
	}
	return uint8(bits.TrailingZeros64(n))
}

func (v *vector) limits(limits wasm.Limits, flags byte) {
	if limits.HasMax {
		flags |= limitsHasMax
	}
	if limits.Is64 {
		flags |= limits64
	}
	v.byte(flags)
	v.unsigned(limits.Min)
	if limits.HasMax {
		v.unsigned(limits.Max)
	}
}

func (v *vector) tableType(t wasm.TableType) {
	v.valType(t.Elem)
	v.limits(t.Limits, 0)
}

func (v *vector) memoryType(t wasm.MemoryType) {
	var flags byte
	if t.Shared {
		flags = limitsShared
	}
	if t.PageSizeLog2 == wasm.DefaultPageSizeLog2 {
		v.limits(t.Limits, flags)
		return
	}
	v.limits(t.Limits, flags|limitsHasPageSize)
	v.byte(t.PageSizeLog2)
}
