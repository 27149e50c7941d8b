package ssa

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/wasm"
)

// String returns the reachable blocks as text. See Printer.
func (f *Func) String() string { return NewPrinter(f).String() }

// Printer writes a function as text. It numbers blocks and values in the order in
// which they appear and shows constants in place, so the text does not depend on
// how the function was built.
type Printer struct {
	// Blocks lists the reachable blocks in the order of the text, which is by Rank.
	Blocks []BlockID

	f      *Func
	blocks []int // one more than each block's number
	values []int
	named  int
}

// NewPrinter numbers a function's blocks and values as they stand.
func NewPrinter(f *Func) *Printer {
	p := &Printer{f: f, Blocks: []BlockID{0}, blocks: make([]int, len(f.Blocks)), values: make([]int, len(f.Insts))}
	p.blocks[0] = 1
	for i := 0; i < len(p.Blocks); i++ {
		for _, succ := range f.Blocks[p.Blocks[i]].Succs {
			if p.blocks[succ.Block] == 0 {
				p.blocks[succ.Block], p.Blocks = 1, append(p.Blocks, succ.Block)
			}
		}
	}
	slices.SortStableFunc(p.Blocks[1:], func(a, b BlockID) int { return cmp.Compare(f.Blocks[a].Rank, f.Blocks[b].Rank) })
	for i, b := range p.Blocks {
		p.blocks[b] = i + 1
		for _, v := range slices.Concat(f.Blocks[b].Phis, f.Blocks[b].Insts) {
			if f.Insts[v].Type != Void {
				p.Value(v)
			}
		}
	}
	return p
}

func (p *Printer) String() string {
	var text strings.Builder
	for _, b := range p.Blocks {
		block := &p.f.Blocks[b]
		text.WriteString(p.Header(b) + "\n")
		for _, v := range slices.Concat(block.Phis, block.Insts) {
			text.WriteString("  " + p.Inst(v))
			if v == block.Last() {
				text.WriteString(p.Succs(b))
			}
			text.WriteByte('\n')
		}
	}
	return text.String()
}

// Block returns a block's name.
func (p *Printer) Block(b BlockID) string {
	if p.blocks[b] == 0 {
		return "unreachable"
	}
	return fmt.Sprint("b", p.blocks[b]-1)
}

// Header returns the line that opens a block. It lists predecessors where phis need them.
func (p *Printer) Header(b BlockID) string {
	block, text := &p.f.Blocks[b], p.Block(b)+":"
	if block.Cold {
		text += " cold"
	}
	if len(block.Phis) > 0 {
		text += " <- " + join(block.Preds, func(e Edge) string { return p.Block(e.Block) })
	}
	return text
}

// Succs returns what follows a block's terminator: its successors, with any weights.
func (p *Printer) Succs(b BlockID) string {
	succs := p.f.Blocks[b].Succs
	if len(succs) == 0 {
		return ""
	}
	return " -> " + join(succs, func(e Edge) string {
		if e.Weight == 0 {
			return p.Block(e.Block)
		}
		return fmt.Sprintf("%s (%.3g)", p.Block(e.Block), e.Weight)
	})
}

// Value returns an operand's name, or the constant that it is.
func (p *Printer) Value(v Value) string {
	if v == 0 || int(v) >= len(p.values) {
		return "_"
	}
	switch in := &p.f.Insts[v]; in.Op {
	case Const:
		return constantText(in)
	case VConst:
		return fmt.Sprintf("<%x>", p.f.Vectors[in.Imm])
	case Context, Thread:
		return in.Op.String()
	}
	if p.values[v] == 0 {
		p.named++
		p.values[v] = p.named
	}
	return fmt.Sprint("v", p.values[v])
}

func constantText(in *Inst) string {
	switch {
	case in.Type == Ref && in.Imm == 0:
		return "null"
	case in.Type == Ref:
		return fmt.Sprintf("i31(%d)", int32(in.Imm)>>1)
	case in.Type == F32:
		return floatText(math.Float32frombits(uint32(in.Imm)), in.Imm)
	case in.Type == F64:
		return floatText(math.Float64frombits(in.Imm), in.Imm)
	}
	return fmt.Sprint(in.Signed())
}

func floatText[F float32 | float64](x F, bits uint64) string {
	if math.IsNaN(float64(x)) {
		return fmt.Sprintf("nan(%#x)", bits)
	}
	return fmt.Sprint(x)
}

// Inst returns an instruction on one line.
func (p *Printer) Inst(v Value) string {
	in := &p.f.Insts[v]
	text := in.Op.String()
	if in.Op == Vector {
		text = wasm.Opcode(in.Class).String()
	} else if in.Type != Void {
		text += "." + in.Type.String()
	}
	if in.Type != Void {
		text = p.Value(v) + " = " + text
	}
	for _, part := range [...]string{p.immediate(in), p.operands(v)} {
		if part != "" {
			text += " " + part
		}
	}
	if in.Op.Is(Loads|Stores|Atomic) && in.Op != Fence || in.Op == Move || in.Op == Fill || in.Op == Request {
		text += " {" + in.Class.String() + "}"
	}
	if in.Trap != abi.NoTrap {
		text += " !" + strings.ReplaceAll(in.Trap.String(), " ", "_")
	}
	if in.Inline != 0 && int(in.Inline) <= len(p.f.Inlined) {
		text += fmt.Sprintf(" (in f%d)", p.f.Inlined[in.Inline-1].Func)
	}
	return text
}

func (p *Printer) operands(v Value) string {
	in, args := &p.f.Insts[v], p.f.Args(v)
	switch {
	case in.Op == Fixed || in.Op.Is(Loads|Stores):
		address := p.Value(in.Args[0])
		if in.Args[1] != 0 {
			address += "+" + p.Value(in.Args[1])
		}
		if in.Offset() != 0 {
			address += fmt.Sprintf("%+d", in.Offset())
		}
		if in.Op.Is(Stores) {
			return "[" + address + "], " + p.Value(in.Args[2])
		}
		return "[" + address + "]"
	case in.Op == Result:
		return ""
	case in.Op == Vector:
		args = slices.DeleteFunc(slices.Clone(args), func(v Value) bool { return v == 0 })
	}
	return join(args, p.Value)
}

func (p *Printer) immediate(in *Inst) string {
	switch in.Op {
	case Param, Result, Request, Count:
		return fmt.Sprint("#", in.Imm)
	case GetVar, SetVar:
		return fmt.Sprint("$", in.Imm)
	case Call, TailCall:
		return fmt.Sprint("f", in.Imm)
	case Switch:
		return fmt.Sprint(p.f.Cases(in))
	case Vector:
		if op := wasm.Opcode(in.Class); op == wasm.I8x16Shuffle {
			return fmt.Sprint(p.f.Vectors[in.Imm])
		} else if op.Info().Lanes != 0 {
			return fmt.Sprint("#", in.Imm)
		}
	}
	if in.Op.Is(Atomic) && in.Op != Fence {
		return fmt.Sprint("#", in.Imm)
	}
	return ""
}

func (c Class) String() string {
	name := [8]string{"immutable", "volatile", "memory", "global", "table", "extent", "field"}[c.Kind()]
	if c.Kind() <= Volatile {
		return name
	}
	return fmt.Sprint(name, c.Index())
}

func join[T any](items []T, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, ", ")
}
