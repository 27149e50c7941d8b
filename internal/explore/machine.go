package explore

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/disassemble"
	"github.com/wrun-project/wrun/ssa"
)

// codeLister turns one function's code into lines.
type codeLister struct {
	*Explorer
	graph   *ssa.Func
	printer *ssa.Printer
	code    *abi.Code
	decode  disassemble.Decoder
	labels  map[int]string
	calls   []abi.DirectCall // those yet to come

	lines           []Line
	described       ssa.Value // by the last line
	spills, reloads int
}

var editNames = map[backend.MarkKind]string{
	backend.MarkMove: "move", backend.MarkSpill: "spill", backend.MarkReload: "reload", backend.MarkRemake: "remake",
}

func (e *Explorer) machineCode(f *ssa.Func, code *abi.Code, listing *backend.Listing) Stage {
	l := codeLister{Explorer: e, graph: f, printer: ssa.NewPrinter(f), code: code, decode: disassemble.AMD64, calls: code.Calls}
	if e.architecture == "arm64" {
		l.decode = disassemble.ARM64
	}
	marks := listing.Marks
	l.nameLabels(marks)
	l.instructions(0, int(marks[0].PC), 0, "prologue")
	for i, mark := range marks {
		end := len(code.Bytes)
		if i+1 < len(marks) {
			end = int(marks[i+1].PC)
		}
		l.stretch(mark, int(mark.PC), end)
	}
	summary := fmt.Sprintf("%d bytes, frame of %d, %s, %s", len(code.Bytes), code.FrameSize, count(l.spills, "spill"), count(l.reloads, "reload"))
	return Stage{Name: "code", Summary: summary, Lines: l.lines}
}

func (l *codeLister) nameLabels(marks []backend.Mark) {
	l.labels = map[int]string{}
	prefixes := map[backend.MarkKind]string{backend.MarkAside: "aside", backend.MarkConstant: "const", backend.MarkTable: "table"}
	counts := map[backend.MarkKind]int{}
	for _, mark := range marks {
		if mark.Kind == backend.MarkBlock {
			l.labels[int(mark.PC)] = l.printer.Block(mark.Block)
		} else if prefix, ok := prefixes[mark.Kind]; ok {
			l.labels[int(mark.PC)] = fmt.Sprint(prefix, counts[mark.Kind])
			counts[mark.Kind]++
		}
	}
}

func (l *codeLister) label(pc int) string { return cmp.Or(l.labels[pc], fmt.Sprintf("%#04x", pc)) }

func (l *codeLister) heading(text string) { l.lines = append(l.lines, Line{Text: text, Heading: true}) }

func (l *codeLister) add(pc int, mnemonic, operands, comment string, v ssa.Value) {
	text := strings.TrimRight(fmt.Sprintf("  %-9s %s", mnemonic, operands), " ")
	l.lines = append(l.lines, Line{Address: fmt.Sprintf("%04x", pc), Text: text, Comment: comment, Origin: originOf(l.graph, v)})
}

func (l *codeLister) stretch(mark backend.Mark, pc, end int) {
	bytes := l.code.Bytes
	switch mark.Kind {
	case backend.MarkEnd:
	case backend.MarkBlock:
		l.heading(l.printer.Block(mark.Block) + ":")
		l.instructions(pc, end, 0, "")
	case backend.MarkAside:
		l.heading(l.label(pc) + ":")
		l.instructions(pc, end, mark.Value, l.printer.Inst(mark.Value))
	case backend.MarkInst:
		l.instructions(pc, end, mark.Value, l.describe(mark.Value))
	case backend.MarkConstant:
		l.heading(l.label(pc) + ":")
		l.add(pc, ".quad", fmt.Sprintf("%#016x, %#016x", binary.LittleEndian.Uint64(bytes[pc:]), binary.LittleEndian.Uint64(bytes[pc+8:])), "", 0)
	case backend.MarkTable:
		l.heading(l.label(pc) + ":")
		for i := range l.graph.Cases(&l.graph.Insts[mark.Value]) {
			target := pc + int(int32(binary.LittleEndian.Uint32(bytes[pc+4*i:])))
			l.add(pc+4*i, ".long", l.label(target)+"-"+l.label(pc), "", mark.Value)
		}
	default:
		l.edit(mark, pc, end)
	}
}

// describe returns an instruction's text, unless the line before has already given it.
func (l *codeLister) describe(v ssa.Value) string {
	if v == 0 || v == l.described {
		return ""
	}
	return l.printer.Inst(v)
}

func (l *codeLister) edit(mark backend.Mark, pc, end int) {
	switch mark.Kind {
	case backend.MarkSpill:
		l.spills++
	case backend.MarkReload:
		l.reloads++
	}
	comment := editNames[mark.Kind]
	if mark.Value != 0 {
		comment += " " + l.printer.Value(mark.Value)
	}
	l.instructions(pc, end, mark.Value, comment)
	l.described = 0
}

// instructions lists the code that serves a value, with a comment on its first line.
func (l *codeLister) instructions(pc, end int, v ssa.Value, comment string) {
	for pc < end {
		in := l.decode(l.code.Bytes[:end], pc, l.label)
		if len(l.calls) > 0 && int(l.calls[0].At) < pc+in.Size {
			callee := l.calls[0].Func
			in.Operands, l.calls = []string{cmp.Or(l.name(callee), fmt.Sprint("f", callee))}, l.calls[1:]
		}
		if in.Mnemonic == "nop" {
			l.add(pc, in.Mnemonic, "", "padding", 0)
		} else {
			l.add(pc, in.Mnemonic, strings.Join(in.Operands, ", "), comment, v)
			comment, l.described = "", v
		}
		pc += in.Size
	}
}
