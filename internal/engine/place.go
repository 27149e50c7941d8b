package engine

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
)

// constantEntrySize is a code address and a signature.
const constantEntrySize = 8 + 4

// place lays out the units and then the constant tables in one block, and writes them.
func (m *Module) place() (err error) {
	size := uint64(0)
	for i := range m.units {
		u := &m.units[i]
		u.start, u.size = size, uint32(len(u.code.Bytes))
		size += native.AlignUp(uint64(u.size), abi.CodeAlignment)
	}
	m.tables = make([]abi.Address, len(m.Layout.ConstantTables))
	for i, t := range m.Layout.ConstantTables {
		if t != nil {
			m.tables[i] = size
			size += native.AlignUp(constantEntrySize*uint64(len(t.Funcs)), 8)
		}
	}
	if size > native.MaxCodeBlock {
		return fmt.Errorf("the module needs %d bytes of machine code, and the limit is %d", size, native.MaxCodeBlock)
	}
	if m.block, err = native.NewCodeBlock(size); err != nil {
		return err
	}
	for i := range m.units {
		m.units[i].start += m.block.Start
	}
	for i := range m.tables {
		m.tables[i] += m.block.Start
	}
	out := bufio.NewWriterSize(m.block.Writer(0), int(min(size, 256<<10)))
	m.writeUnits(out)
	m.writeTables(out)
	if err := out.Flush(); err != nil {
		m.block.Free()
		return fmt.Errorf("cannot write machine code: %w", err)
	}
	return nil
}

func (m *Module) writeUnits(out *bufio.Writer) {
	padding := bytes.Repeat([]byte{native.CodePadding}, abi.CodeAlignment)
	for i := range m.units {
		u := &m.units[i]
		for _, call := range u.code.Calls {
			native.BindCall(u.code.Bytes, call.At, int64(m.FuncCode(call.Func)-u.start))
		}
		out.Write(u.code.Bytes)
		out.Write(padding[:-u.size%abi.CodeAlignment])
		u.code.Bytes, u.code.Calls = nil, nil
	}
}

func (m *Module) writeTables(out *bufio.Writer) {
	for _, t := range m.Layout.ConstantTables {
		if t == nil {
			continue
		}
		n := len(t.Funcs)
		entries := make([]byte, native.AlignUp(constantEntrySize*uint64(n), 8))
		for i, f := range t.Funcs {
			if f != abi.NullFunc {
				binary.LittleEndian.PutUint64(entries[8*i:], m.FuncCode(f))
				binary.LittleEndian.PutUint32(entries[8*n+4*i:], m.Layout.Signatures[m.Wasm.Funcs[f].Type])
			}
		}
		out.Write(entries)
	}
}

// writePerfMap appends to the file in which perf looks for the names of generated code.
func (m *Module) writePerfMap() error {
	var lines []byte
	for i := range m.units {
		u := &m.units[i]
		lines = fmt.Appendf(lines, "%x %x %s\n", u.start, u.size, m.describe(u))
	}
	file, err := os.OpenFile(fmt.Sprintf("/tmp/perf-%d.map", os.Getpid()), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
