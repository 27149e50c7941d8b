package wasi

import (
	"fmt"
	"io"
	"strings"
	"sync"
)

// A tracer writes a line for each call, once it has returned:
//
//	fd_write(fd=1, iovs=0x10[2]) = success size=13
type tracer struct {
	mu  sync.Mutex
	out writer
}

// newTracer writes as a guest does to standard error, so that a stalled reader cannot hold a call.
func newTracer(sink io.Writer) (*tracer, error) {
	d, err := standardStream(sink, rightWrite, outputsUnder(new(sync.Mutex)))
	if err != nil {
		return nil, fmt.Errorf("the Trace cannot be used: %w", err)
	}
	return &tracer{out: d.object.(writer)}, nil
}

func (t *tracer) record(c *call, f *function, slots []uint64, err error) {
	var args []string
	var results strings.Builder
	for i, p := range f.params {
		if p.kind != kindResult {
			args = append(args, p.name+"="+c.describe(p, slots))
		} else if err == nil && p.size <= 8 {
			var value [8]byte
			copy(value[:], c.bytes(i))
			fmt.Fprintf(&results, " %s=%d", p.name, le.Uint64(value[:]))
		}
		slots = slots[p.slots():]
	}
	outcome := error(errnoOf(err))
	if stop, ok := err.(halt); ok {
		outcome = stop.error
	}
	line := fmt.Appendf(nil, "%s(%s) = %v%s\n", f.name, strings.Join(args, ", "), outcome, &results)
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.out.write(c.waiter(0), line) // a trace does not change what the guest sees
}

// describe works from the raw arguments, since decoding stops at the first bad one.
func (c *call) describe(p param, slots []uint64) string {
	first := uint32(slots[0])
	if p.kind == kindU64 {
		return fmt.Sprint(int64(slots[0]))
	} else if p.slots() == 1 {
		return fmt.Sprint(first)
	}
	count := uint32(slots[1])
	if text, err := c.region(first, uint64(count)); p.kind == kindPath && err == nil && count <= maxPathLen {
		return fmt.Sprintf("%q", string(text))
	}
	return fmt.Sprintf("%#x[%d]", first, count)
}
