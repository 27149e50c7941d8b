package wasi

import (
	"context"
	"sync"
)

// A function is one of WASI's imports. Its parameters are data, from which come its Wasm
// signature, the checks on its pointers and descriptors, and its line in a trace.
type function struct {
	name   string
	run    func(*call) error
	params []param
}

type param struct {
	name   string
	kind   paramKind
	rights rights // that a descriptor must have
	size   uint32 // of a result, or of an array's element
}

type paramKind uint8

const (
	kindU32 paramKind = iota
	kindU64
	kindDescriptor
	kindResult // the address of a result of fixed size
	kindArray  // an address and a count
	kindPath   // an array of bytes that is a path
)

func u32(name string) param                 { return param{name: name, kind: kindU32} }
func u64(name string) param                 { return param{name: name, kind: kindU64} }
func fd(needed rights) param                { return param{name: "fd", kind: kindDescriptor, rights: needed} }
func result(name string, size uint32) param { return param{name: name, kind: kindResult, size: size} }
func array(name string, size uint32) param  { return param{name: name, kind: kindArray, size: size} }
func pathname(name string) param            { return param{name: name, kind: kindPath, size: 1} }

// slots is the number of Wasm parameters that p takes.
func (p param) slots() int {
	if p.kind >= kindArray {
		return 2
	}
	return 1
}

const (
	maxParams  = 8
	maxPathLen = 4096
)

// A call is one invocation of a function, with its arguments checked and decoded.
type call struct {
	*System
	ctx     context.Context
	memory  []byte
	args    [maxParams]argument
	vectors [][]byte // reused by iovecs
	scratch []byte   // reused by staging
}

type argument struct {
	number     uint64
	bytes      []byte // a view of guest memory
	descriptor *descriptor
}

func (c *call) u32(i int) uint32     { return uint32(c.args[i].number) }
func (c *call) u64(i int) uint64     { return c.args[i].number }
func (c *call) fd(i int) *descriptor { return c.args[i].descriptor }
func (c *call) bytes(i int) []byte   { return c.args[i].bytes }

// path copies, so that no other thread can change a path between its check and its use.
func (c *call) path(i int) string { return string(c.args[i].bytes) }

func (c *call) put32(i int, value uint32) { le.PutUint32(c.bytes(i), value) }
func (c *call) put64(i int, value uint64) { le.PutUint64(c.bytes(i), value) }

func (c *call) region(address uint32, size uint64) ([]byte, error) {
	end := uint64(address) + size
	if end > uint64(len(c.memory)) {
		return nil, errFault
	}
	return c.memory[address:end:end], nil
}

// decode checks every argument before the function has any effect.
func (c *call) decode(params []param, slots []uint64) (err error) {
	for i, p := range params {
		arg, low := &c.args[i], uint32(slots[0])
		arg.number = uint64(low)
		switch p.kind {
		case kindU64:
			arg.number = slots[0]
		case kindDescriptor:
			arg.descriptor, err = c.files.get(low, p.rights)
		case kindResult:
			arg.bytes, err = c.region(low, uint64(p.size))
		case kindArray, kindPath:
			arg.bytes, err = c.region(low, uint64(uint32(slots[1]))*uint64(p.size))
			if p.kind == kindPath && len(arg.bytes) > maxPathLen {
				err = errNameTooLong
			}
		}
		if err != nil {
			return err
		}
		slots = slots[p.slots():]
	}
	return nil
}

// A halt is a failure that ends the guest's call, where any other becomes an errno.
type halt struct{ error }

var calls = sync.Pool{New: func() any { return new(call) }}

// invoke runs f for a guest. An error stops the guest.
func (s *System) invoke(ctx context.Context, f *function, memory []byte, slots []uint64) (errno, error) {
	c := calls.Get().(*call)
	c.System, c.ctx, c.memory = s, ctx, memory
	err := c.decode(f.params, slots)
	if err == nil {
		err = f.run(c)
	}
	if s.trace != nil {
		s.trace.record(c, f, slots, err)
	}
	c.System, c.ctx, c.memory = nil, nil, nil
	clear(c.args[:len(f.params)])
	clear(c.vectors)
	calls.Put(c)
	if stop, ok := err.(halt); ok {
		return success, stop.error
	}
	return errnoOf(err), nil
}
