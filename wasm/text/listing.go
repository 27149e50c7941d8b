package text

import (
	"strings"

	"github.com/wrun-project/wrun/wasm"
)

// Line is a line of a function's text.
type Line struct {
	Text string
	// Pos is the offset in the module of the line's instruction, or zero if it has none.
	Pos uint32
}

// Lister prints a module's functions one at a time.
type Lister struct{ printer *printer }

// NewLister returns a Lister for a module.
func NewLister(m *wasm.Module) Lister { return Lister{newPrinter(m)} }

// Func returns the lines that [Print] writes for a function that is not imported.
// The closing parenthesis stands for the final end.
func (l Lister) Func(index uint32) []Line {
	p := l.printer
	p.out = p.out[:0]
	p.function(index)
	var lines []Line
	for text := range strings.Lines(string(p.out)) {
		lines = append(lines, Line{Text: strings.TrimSuffix(text, "\n")})
	}
	body, next := p.m.Body(index), 1
	if len(body.Locals(nil)) > 0 {
		next++
	}
	for in := new(wasm.Instr); body.Next(in); next++ {
		lines[next].Pos = uint32(in.Pos)
	}
	return lines
}
