package backend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// Label names a place in the code. The first ones are the blocks.
type Label uint32

// Always is the condition of an unconditional jump. A Target defines the others.
const Always = 255

// Assembler collects a function's code. Jumps and padding take one byte each in Code,
// until link knows their sizes. Quick code has no padding, and only long jumps.
type Assembler struct {
	Func *mir.Func
	Code []byte
	// Far says that a label may be beyond Convention.Reach.
	Far bool

	target Target
	quick  bool
	// longest is the distance that the jumps of quick code must span.
	longest int32
	layout
	// origin is the block being written, and block is that or one being copied into it.
	origin, block, next ssa.BlockID
	copies              int
	inst                uint32
	// Entered is the length of Code when a label was last bound.
	Entered int

	head       []byte // what quick code starts with
	labels     []label
	gaps       []gap
	jumps      []jump
	references []reference
	asides     []aside
	tables     []table
	constants  []constant
	pool       map[[16]byte]Label
	out        abi.Code
	listing    *Listing // unless nil
}

type label struct {
	offset uint32
	gaps   uint32 // how many precede it
}

type reference struct {
	offset uint32
	to     Label
}

// aside is code for after the last block: a slow path, or a trap if back is zero.
type aside struct {
	inst        uint32
	entry, back Label
	exits       bool // it is the whole of a return or a tail call
}

type table struct {
	label Label
	block ssa.BlockID
}

type constant struct {
	label Label
	bytes [16]byte
}

// begin empties the assembler, for a function of about so many instructions.
func (a *Assembler) begin(quick bool, size int) {
	blocks := len(a.Func.Graph.Blocks)
	a.Code, a.gaps, a.references, a.asides, a.tables = a.Code[:0], a.gaps[:0], a.references[:0], a.asides[:0], a.tables[:0]
	if len(a.constants) > 0 || a.pool == nil {
		a.constants, a.pool = a.constants[:0], map[[16]byte]Label{}
	}
	a.labels = reuse.Resized(a.labels, blocks)
	a.out = abi.Code{Calls: a.out.Calls[:0], Sites: a.out.Sites[:0], Handlers: a.out.Handlers[:0], StackMaps: a.out.StackMaps[:0]}
	reuse.Reserve(&a.Code, 6*size)
	reuse.Reserve(&a.gaps, 2*blocks)
	reuse.Reserve(&a.out.Sites, size/4)
	a.quick, a.head, a.jumps = quick, a.head[:0], a.jumps[:0]
	a.target.Reset()
}

// run encodes a function whose registers are allocated.
func (a *Assembler) run() *abi.Code {
	f := a.Func
	a.begin(false, len(f.Insts))
	a.arrange(f)
	a.target.EncodePrologue()
	a.out.FrameSize, a.out.BodyStart = uint32(f.FrameSize), uint32(len(a.Code))
	for i, b := range a.order {
		if a.origin, a.next, a.copies = b, none, 0; i+1 < len(a.order) {
			a.next = a.order[i+1]
		}
		a.encodeBlock(b)
	}
	return a.finish()
}

// finish follows the last block.
func (a *Assembler) finish() *abi.Code {
	for i := 0; i < len(a.asides); i++ {
		aside := a.asides[i]
		in := &a.Func.Insts[aside.inst]
		a.Bind(aside.entry)
		a.mark(MarkAside, in.Source)
		switch a.inst = aside.inst; {
		case aside.exits:
			a.target.Encode(in)
		case aside.back == 0:
			a.EncodeTrap()
		default:
			a.target.EncodeAside(in, aside.back)
		}
	}
	return a.link()
}

func (a *Assembler) encodeBlock(b ssa.BlockID) {
	if a.placed[b].aligned {
		a.addGap().kind = forLoop
	}
	a.Bind(Label(b))
	a.markBlock(b)
	a.encodeInsts(b)
}

func (a *Assembler) encodeInsts(b ssa.BlockID) {
	f := a.Func
	a.block = b
	for a.inst = f.Blocks[b].First; a.inst < f.Blocks[b].End; a.inst++ {
		in := &f.Insts[a.inst]
		for e := in.Edits; e != 0; e = f.Edits[e].Next {
			if f.Edits[e].V != 0 {
				a.markEdit(&f.Edits[e])
				a.target.EncodeEdit(&f.Edits[e])
			}
		}
		a.mark(MarkInst, in.Source)
		switch ssa.Op(in.Op) {
		case ssa.Param:
		case ssa.Jump, ssa.Invoke:
			a.encodeJump()
		case ssa.Trap:
			a.EncodeTrap()
		default:
			a.target.Encode(in)
		}
	}
}

// NewLabel returns a label that is yet to be bound.
func (a *Assembler) NewLabel() Label {
	a.labels = append(a.labels, label{})
	return Label(len(a.labels) - 1)
}

// Bind places a label at the end of the code.
func (a *Assembler) Bind(l Label) {
	a.labels[l], a.Entered = label{uint32(len(a.Code)), uint32(len(a.gaps))}, len(a.Code)
}

// Jump adds a jump, of whatever size it turns out to need.
func (a *Assembler) Jump(cond uint8, to Label) {
	if a.quick {
		a.addLongJump(cond, to)
		return
	}
	g := a.addGap()
	g.cond, g.to = cond, to
}

func (a *Assembler) addGap() *gap {
	g := reuse.Extend(&a.gaps)
	g.offset, a.Code = uint32(len(a.Code)), append(a.Code, 0)
	return g
}

// Successor returns the label of one of the current block's successors.
func (a *Assembler) Successor(i uint32) Label {
	b := a.Func.Graph.Blocks[a.block].Succs[i].Block
	if a.quick {
		return Label(b)
	}
	return Label(a.placed[b].target)
}

// IsNext reports whether a block follows the current one.
func (a *Assembler) IsNext(l Label) bool { return l == Label(a.next) }

// BranchTargets says how to end a Branch: jump to taken if the condition holds, or if it
// fails when negate is set, and then Goto other.
func (a *Assembler) BranchTargets() (taken, other Label, negate bool) {
	yes, no := a.Successor(0), a.Successor(1)
	if a.IsNext(yes) || !a.IsNext(no) && likeliestSucc(&a.Func.Graph.Blocks[a.block]) == 1 {
		return no, yes, true
	}
	return yes, no, false
}

// Constant returns the label of 16 aligned bytes of data.
func (a *Assembler) Constant(bytes [16]byte) Label {
	l, ok := a.pool[bytes]
	if !ok {
		l = a.NewLabel()
		a.pool[bytes], a.constants = l, append(a.constants, constant{l, bytes})
	}
	return l
}

// Refer notes that the next bytes refer to a label, for Target.Patch to complete.
func (a *Assembler) Refer(to Label) {
	a.references = append(a.references, reference{uint32(len(a.Code)), to})
}

// Aside returns the label of a slow path for the current instruction, and the label to
// which that returns, for the caller to bind.
func (a *Assembler) Aside() (entry, back Label) {
	entry, back = a.NewLabel(), a.NewLabel()
	a.asides = append(a.asides, aside{inst: a.inst, entry: entry, back: back})
	return entry, back
}

// TrapLabel returns a label at which the current instruction's trap is raised.
func (a *Assembler) TrapLabel() Label {
	entry := a.NewLabel()
	a.asides = append(a.asides, aside{inst: a.inst, entry: entry})
	return entry
}

// exitLabel returns a label at which the current instruction, which leaves the function, is encoded.
func (a *Assembler) exitLabel() Label {
	entry := a.NewLabel()
	a.asides = append(a.asides, aside{inst: a.inst, entry: entry, exits: true})
	return entry
}

// EncodeTrap raises the current instruction's trap.
func (a *Assembler) EncodeTrap() {
	a.target.EncodeTrapCall()
	a.addSite(a.Func.Insts[a.inst].Source, false)
}

func (a *Assembler) addSite(v ssa.Value, faults bool) {
	in := &a.Func.Graph.Insts[v]
	site := reuse.Extend(&a.out.Sites)
	site.PC, site.Offset, site.Inline, site.Trap, site.Faults = uint32(len(a.Code)), in.Pos, in.Inline, in.Trap, faults
}

// Accesses notes that the next machine instruction performs a load or a store.
func (a *Assembler) Accesses(v ssa.Value) {
	if a.Func.Graph.Insts[v].Trap != abi.NoTrap {
		a.addSite(v, true)
	}
}

// AlignCall precedes a call made of one byte and a 4-byte displacement. In optimized code
// it keeps the displacement within an aligned word, where it can be changed while it runs.
func (a *Assembler) AlignCall() {
	if !a.quick {
		a.addGap().kind = forCall
	}
}

// DirectCall notes that the next bytes name a function of the module.
func (a *Assembler) DirectCall(function uint32) {
	a.out.Calls = append(a.out.Calls, abi.DirectCall{At: uint32(len(a.Code)), Func: function})
}

// Called notes that the code so far ends with the current instruction's call.
func (a *Assembler) Called() {
	f, pc := a.Func, uint32(len(a.Code))
	in := &f.Insts[a.inst]
	if a.addSite(in.Source, false); in.Flags&mir.Calls == 0 {
		return
	}
	if in.Cond&invoked != 0 {
		a.out.Handlers = append(a.out.Handlers, abi.Handler{PC: pc, Landing: uint32(a.Successor(1))})
	}
	if a.quick { // describe completes these
		reuse.Extend(&a.out.StackMaps).PC = pc
	} else if len(f.StackMaps) > 0 && f.StackMaps[a.inst].Count > 0 {
		a.out.StackMaps = append(a.out.StackMaps, abi.StackMap{PC: pc, First: f.StackMaps[a.inst].First, Count: f.StackMaps[a.inst].Count})
	}
}
