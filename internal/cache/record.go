package cache

import (
	"encoding/binary"
	"unsafe"

	"github.com/wrun-project/wrun/internal/abi"
)

// A record is the fields of an abi.Code in the layout that they have in memory, which
// is fixed by the build in the key.

// transfer moves each field in one direction.
func transfer(c *codec, code *abi.Code) {
	c.word(&code.FrameSize)
	c.word(&code.BodyStart)
	list(c, &code.Bytes)
	list(c, &code.Calls)
	list(c, &code.Sites)
	list(c, &code.Handlers)
	list(c, &code.StackMaps)
	list(c, &code.RefSlots)
	list(c, &code.Inlined)
}

func encode(code *abi.Code) []byte {
	c := codec{writing: true}
	transfer(&c, code)
	return c.bytes
}

// decode returns nil for a record of the wrong size.
func decode(record []byte) *abi.Code {
	c, code := codec{bytes: record}, new(abi.Code)
	if transfer(&c, code); c.short || len(c.bytes) > 0 {
		return nil
	}
	return code
}

// codec appends to its bytes, or consumes them.
type codec struct {
	bytes          []byte
	writing, short bool
}

func (c *codec) word(x *uint32) {
	switch {
	case c.writing:
		c.bytes = binary.LittleEndian.AppendUint32(c.bytes, *x)
	case len(c.bytes) < 4:
		c.short = true
	default:
		*x, c.bytes = binary.LittleEndian.Uint32(c.bytes), c.bytes[4:]
	}
}

// list serves elements that hold no pointer.
func list[T any](c *codec, s *[]T) {
	n := uint32(len(*s))
	switch c.word(&n); {
	case c.writing:
		c.bytes = append(c.bytes, bytesOf(*s)...)
	case uint64(n)*uint64(unsafe.Sizeof((*s)[0])) > uint64(len(c.bytes)):
		c.short = true
	case n > 0:
		*s = make([]T, n)
		c.bytes = c.bytes[copy(bytesOf(*s), c.bytes):]
	}
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}
