package backend

import (
	"encoding/binary"
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
)

// gap is a jump or padding, whose size depends on the rest of the code.
type gap struct {
	offset uint32
	to     Label
	shift  int32 // how far this and earlier gaps move the code after it
	size   int32
	cond   uint8
	kind   gapKind
}

// jump is one of quick code, which takes its full size from the start.
type jump struct {
	offset uint32
	to     Label
	size   int32
	cond   uint8
}

type gapKind uint8

const (
	forJump gapKind = iota
	forLoop         // padding
	forCall         // the padding of AlignCall
)

const (
	loopAlignment = 32
	// maxRelaxations bounds the rounds in which one jump's growth can push out another.
	maxRelaxations = 8
)

// addLongJump leaves room for a jump that reaches any label.
func (a *Assembler) addLongJump(cond uint8, to Label) {
	size := a.target.JumpSize(cond, a.longest)
	a.jumps = append(a.jumps, jump{uint32(len(a.Code)), to, size, cond})
	a.Code = binary.LittleEndian.AppendUint64(a.Code, 0)
	a.Code = a.Code[:len(a.Code)-8+int(size)]
}

// sizeGaps starts from short jumps and grows those that do not reach.
func (a *Assembler) sizeGaps() {
	for round := 0; ; round++ {
		shift, giveUp := int32(0), round == maxRelaxations
		for i := range a.gaps {
			switch g := &a.gaps[i]; {
			case g.kind == forCall:
				if g.size = -(int32(g.offset) + shift + 1) & 7; g.size > 3 {
					g.size = 0
				}
			case g.kind == forLoop:
				g.size = -(int32(g.offset) + shift) & (loopAlignment - 1)
			case giveUp:
				g.size = a.target.JumpSize(g.cond, int32(len(a.Code)+loopAlignment*len(a.gaps)))
			case round == 0:
				g.size = a.target.JumpSize(g.cond, 0)
			}
			shift += a.gaps[i].size - 1
			a.gaps[i].shift = shift
		}
		if giveUp || !a.growJumps() {
			return
		}
	}
}

func (a *Assembler) growJumps() (grown bool) {
	for i := range a.gaps {
		if g := &a.gaps[i]; g.kind == forJump {
			if size := a.target.JumpSize(g.cond, a.address(g.to)-int32(g.offset)-a.shiftBefore(uint32(i))); size > g.size {
				g.size, grown = size, true
			}
		}
	}
	return grown
}

func (a *Assembler) shiftBefore(gaps uint32) int32 {
	if gaps == 0 {
		return int32(len(a.head))
	}
	return a.gaps[gaps-1].shift
}

func (a *Assembler) address(l Label) int32 {
	return int32(a.labels[l].offset) + a.shiftBefore(a.labels[l].gaps)
}

// mover turns rising offsets in Assembler.Code into final ones.
type mover struct {
	gaps  []gap
	shift int32
}

func (a *Assembler) newMover() mover { return mover{a.gaps, int32(len(a.head))} }

func (m *mover) move(offset *uint32) {
	for ; len(m.gaps) > 0 && m.gaps[0].offset < *offset; m.gaps = m.gaps[1:] {
		m.shift = m.gaps[0].shift
	}
	*offset += uint32(m.shift)
}

// link writes out the code, then its constants and tables.
func (a *Assembler) link() *abi.Code {
	a.sizeGaps()
	for _, g := range a.jumps {
		a.target.AppendJump(a.Code[:g.offset], g.cond, g.size, int32(a.labels[g.to].offset-g.offset))
	}
	code := append(make([]byte, 0, len(a.Code)+int(a.shiftBefore(uint32(len(a.gaps))))+a.dataSize()), a.head...)
	copied := uint32(0)
	for _, g := range a.gaps {
		if code, copied = append(code, a.Code[copied:g.offset]...), g.offset+1; g.kind == forJump {
			code = a.target.AppendJump(code, g.cond, g.size, a.address(g.to)-int32(len(code)))
		} else {
			code = a.target.AppendPadding(code, int(g.size))
		}
	}
	code = a.appendData(append(code, a.Code[copied:]...))
	m := a.newMover()
	for _, r := range a.references {
		m.move(&r.offset)
		a.target.Patch(code[r.offset:], a.address(r.to)-int32(r.offset))
	}
	a.finishListing()
	return a.describe(code)
}

func (a *Assembler) dataSize() int {
	if len(a.constants)+len(a.tables) == 0 {
		return 0
	}
	size, graph := 16+16*len(a.constants), a.Func.Graph
	for _, t := range a.tables {
		size += 4 * len(graph.Cases(&graph.Insts[graph.Blocks[t.block].Last()]))
	}
	return size
}

func (a *Assembler) appendData(code []byte) []byte {
	if len(a.constants)+len(a.tables) == 0 {
		return code
	}
	code = a.target.AppendPadding(code, -len(code)&15)
	for _, c := range a.constants {
		a.labels[c.label] = label{offset: uint32(len(code) - len(a.head))}
		code = append(code, c.bytes[:]...)
	}
	for _, t := range a.tables {
		start := int32(len(code))
		a.labels[t.label], a.block = label{offset: uint32(int(start) - len(a.head))}, t.block
		for _, succ := range a.cases() {
			code = binary.LittleEndian.AppendUint32(code, uint32(a.address(a.Successor(succ))-start))
		}
	}
	return code
}

// describe copies the metadata out of the working arrays, with final offsets.
func (a *Assembler) describe(code []byte) *abi.Code {
	if a.quick { // any slot for references holds one, or null, at every call
		if len(a.Func.RefSlots) == 0 {
			a.out.StackMaps = a.out.StackMaps[:0]
		}
		for i := range a.out.StackMaps {
			a.out.StackMaps[i].Count = uint32(len(a.Func.RefSlots))
		}
	}
	out := &abi.Code{
		Bytes: code, FrameSize: a.out.FrameSize, BodyStart: a.out.BodyStart,
		Calls: owned(a.out.Calls), Sites: owned(a.out.Sites), Handlers: owned(a.out.Handlers),
		StackMaps: owned(a.out.StackMaps), RefSlots: owned(a.Func.RefSlots), Inlined: owned(a.Func.Graph.Inlined),
	}
	for i, m := 0, a.newMover(); i < len(out.Calls); i++ {
		m.move(&out.Calls[i].At)
	}
	for i, m := 0, a.newMover(); i < len(out.Sites); i++ {
		m.move(&out.Sites[i].PC)
	}
	for i, m := 0, a.newMover(); i < len(out.StackMaps); i++ {
		m.move(&out.StackMaps[i].PC)
	}
	for i, m := 0, a.newMover(); i < len(out.Handlers); i++ {
		m.move(&out.Handlers[i].PC)
		out.Handlers[i].Landing = uint32(a.address(Label(out.Handlers[i].Landing)))
	}
	return out
}

// owned returns a copy that holds on to nothing of s, even if s is empty.
func owned[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return slices.Clone(s)
}
