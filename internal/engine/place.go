package engine

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/interp"
	"github.com/wrun-project/wrun/internal/native"
)

// Everything in this file requires Module.mu.

var errFreed = errors.New("the module's code has been freed")

// callReach is a variable for the sake of tests.
var callReach uint64 = native.CallReach

func reaches(from, to abi.Address) bool { return max(from, to)-min(from, to) < callReach }

var padding = bytes.Repeat([]byte{native.CodePadding}, abi.CodeAlignment)

// place writes units one after the other. They are a single one, or begin with all the
// module's functions in order.
func (m *Module) place(in area, units []*unit) error {
	if m.freed {
		return errFreed
	}
	c, size, err := m.layOut(in, units, 0)
	if err == nil && !m.Interpreted() && !m.callsReach(units) {
		c, size, err = m.layOut(in, units, native.FarJumpSize)
	}
	if err != nil {
		return err
	}
	for _, u := range units {
		m.bindCalls(u, units)
	}
	if err := m.write(c, size, units); err != nil {
		return err
	}
	for _, u := range units {
		if in == lastingArea {
			m.noteCalls(u)
		}
		u.code.Bytes, u.code.Calls = nil, nil
	}
	return nil
}

// layOut finds addresses for units, with some room behind each for every call that it makes.
func (m *Module) layOut(in area, units []*unit, perCall int) (c *chunk, size uint64, err error) {
	for _, u := range units {
		u.start, u.size = size, uint32(len(u.code.Bytes))
		if perCall != 0 {
			u.size = uint32(native.AlignUp(uint64(u.size), native.FarJumpSize)) + uint32(perCall*len(u.code.Calls))
		}
		size += native.AlignUp(uint64(u.size), abi.CodeAlignment)
	}
	if c, err = m.room(in, size); err != nil {
		return nil, 0, err
	}
	for _, u := range units {
		u.start += c.Start + c.used
	}
	return c, size, nil
}

// target returns where a unit that is being placed with others is to call a function.
func (m *Module) target(caller *unit, function uint32, units []*unit) abi.Address {
	switch {
	case m.scheduler == nil:
		return units[function].start
	case caller.final && function == caller.index:
		return caller.start
	}
	return m.FuncCode(function)
}

func (m *Module) callsReach(units []*unit) bool {
	for _, u := range units {
		for _, call := range u.code.Calls {
			if !reaches(u.start+uint64(call.At), m.target(u, call.Func, units)) {
				return false
			}
		}
	}
	return true
}

// bindCalls sends a call that does not reach through a jump behind the unit.
func (m *Module) bindCalls(u *unit, units []*unit) {
	code := u.code.Bytes
	for _, call := range u.code.Calls {
		target := m.target(u, call.Func, units)
		if m.Interpreted() {
			interp.BindCall(code, call.At, target)
			continue
		}
		if !reaches(u.start+uint64(call.At), target) {
			code = append(code, padding[:-len(code)&(native.FarJumpSize-1)]...)
			code, target = native.AppendFarJump(code, target), u.start+uint64(len(code))
		}
		native.BindCall(code, call.At, int64(target-u.start))
	}
	u.code.Bytes = code
}

// placeData writes a unit that the compiler did not make, and that may depend on its own address.
func (m *Module) placeData(u *unit, size int, contents func(at abi.Address) []byte) error {
	aligned := native.AlignUp(uint64(size), abi.CodeAlignment)
	c, err := m.room(lastingArea, aligned)
	if err != nil {
		return err
	}
	u.start, u.size = c.Start+c.used, uint32(size)
	u.code = &abi.Code{Bytes: contents(u.start)}
	err = m.write(c, aligned, []*unit{u})
	u.code.Bytes = nil
	return err
}

// write fills the next size bytes of a chunk.
func (m *Module) write(c *chunk, size uint64, units []*unit) (err error) {
	if out := c.Writer(c.used); len(units) == 1 {
		_, err = out.Write(units[0].code.Bytes)
	} else {
		buffered := bufio.NewWriterSize(out, int(min(size, 256<<10)))
		for _, u := range units {
			buffered.Write(u.code.Bytes)
			for left := int(native.AlignUp(uint64(u.size), abi.CodeAlignment)) - len(u.code.Bytes); left > 0; left -= len(padding) {
				buffered.Write(padding[:min(left, len(padding))])
			}
		}
		err = buffered.Flush()
	}
	if err != nil {
		return fmt.Errorf("cannot write machine code: %w", err)
	}
	if c.add(size, units...); m.Options.PerfMap {
		return m.writePerfMap(units)
	}
	return nil
}

// writePerfMap appends to the file in which perf looks for the names of generated code.
func (m *Module) writePerfMap(units []*unit) error {
	var lines []byte
	for _, u := range units {
		lines = fmt.Appendf(lines, "%x %x %s", u.start, u.size, m.describe(u))
		if u.kind == unitFunction && m.filling[quickArea] != nil && m.filling[quickArea].contains(u.start) {
			lines = append(lines, " [quick]"...)
		}
		lines = append(lines, '\n')
	}
	file, err := os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
