package engine

import "time"

const (
	// maxTrace is how many frames a trace keeps.
	maxTrace = 100
	// sourceTime is how long a trace may search DWARF. Later frames go without lines.
	sourceTime = time.Second
)

// SourceFrame is one call as the module's author knows it.
type SourceFrame struct {
	Module string
	Func   uint32
	Name   string
	Offset uint32
	File   string
	Line   int
}

// Trace describes the calls from f outwards, inlined ones included.
func (f Frame) Trace() []SourceFrame {
	var trace []SourceFrame
	deadline := time.Now().Add(sourceTime)
	for ; !f.Done() && len(trace) < maxTrace; f.Next() {
		if f.unit == nil || f.unit.kind != unitFunction {
			continue
		}
		site, ok := f.Site()
		if !ok || site.Offset == 0 {
			// The stack can run out at any instruction.
			site.Offset = f.chunk.module.Wasm.Funcs[f.unit.index].Offset
		}
		offset := site.Offset
		for inline := site.Inline; inline != 0; {
			call := f.unit.code.Inlined[inline-1]
			trace = f.chunk.module.appendSource(trace, call.Func, offset, deadline)
			offset, inline = call.Offset, call.Parent
		}
		trace = f.chunk.module.appendSource(trace, f.unit.index, offset, deadline)
	}
	return trace[:min(len(trace), maxTrace)]
}

// appendSource appends a frame for an instruction, after one for each function that
// the module's producer inlined there.
func (m *Module) appendSource(trace []SourceFrame, function, offset uint32, deadline time.Time) []SourceFrame {
	frame := SourceFrame{Module: m.Wasm.Name(), Func: function, Name: m.Wasm.FuncName(function), Offset: offset}
	lines := m.source.lookup(m.Wasm, offset, deadline)
	if len(lines) == 0 {
		return append(trace, frame)
	}
	for _, line := range lines {
		located := frame
		located.File, located.Line = line.file, line.line
		if line.inlined != "" {
			located.Name = line.inlined
		}
		trace = append(trace, located)
	}
	return trace
}
