package backend

import (
	"fmt"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/regalloc"
	"github.com/wrun-project/wrun/ssa"
)

// Target is an ISA. It serves one Generator.
type Target interface {
	// Attach is called once, before anything else.
	Attach(*Selector, *Assembler) *Convention

	Direct
	// Reset forgets what the last instructions left in the flags and the registers.
	Reset()

	// Select emits the instructions for one that is not a call, a return or a jump.
	Select(ssa.Value)
	// IsCostly reports whether making a constant takes enough to hold it round a loop.
	IsCostly(*ssa.Inst) bool

	EncodePrologue()
	// Encode also receives the ops of calls.go, and Trap.
	Encode(*mir.Inst)
	EncodeEdit(*mir.Edit)
	// EncodeAside writes the slow path that Assembler.Aside asked for.
	EncodeAside(in *mir.Inst, back Label)
	// EncodeTrapCall calls abi.Context.Trap.
	EncodeTrapCall()

	// JumpSize returns the bytes of a jump over a distance from its first byte.
	JumpSize(cond uint8, distance int32) int32
	AppendJump(code []byte, cond uint8, size, distance int32) []byte
	AppendPadding(code []byte, n int) []byte
	// Patch completes the reference that Assembler.Refer noted at the start of code.
	Patch(code []byte, distance int32)
}

// Convention says how an ISA's registers are used.
type Convention struct {
	mir.Machine
	// Values holds the argument and result registers of each class.
	Values [2][abi.RegisterValues]mir.Reg
	// Code and CalleeContext carry the first operands of indirect calls.
	Code, CalleeContext mir.Reg
	// Context is pinned to ssa.TheContext.
	Context mir.Reg
	// StoresImmediates says that Direct.EncodeStore takes them.
	StoresImmediates bool

	// Prepare, if set, adapts an analyzed graph to the ISA. The quick tier does without.
	Prepare func(*ssa.Func)
	// Reach, if set, is how far a short reference spans. See Assembler.Far.
	Reach int
	// MaxSize, if set, bounds a function's bytes, with a veneer for each direct call.
	MaxSize int
}

// Options say how to generate code.
type Options struct {
	// Quick takes one walk over a function straight from the front end. See quick.go.
	Quick bool
	// Check proves the register allocation, and that no load is performed twice, unless Quick is set.
	Check bool
	Off   mechanism.Set
	// Listing, if set, is filled in.
	Listing *Listing
}

// Generator holds working arrays, for one goroutine.
type Generator struct {
	selector  Selector
	allocator regalloc.Allocator
	assembler Assembler
	quick     quick
	machine   mir.Func
}

// NewGenerator returns a generator of code for a target.
func NewGenerator(target Target) *Generator {
	g := &Generator{}
	g.selector.target, g.selector.Machine = target, &g.machine
	g.assembler.target, g.assembler.Func = target, &g.machine
	g.selector.convention = target.Attach(&g.selector, &g.assembler)
	g.quick.Assembler, g.quick.selector, g.quick.convention = &g.assembler, &g.selector, g.selector.convention
	g.quick.setMachine(&g.selector.convention.Machine)
	return g
}

// Run compiles a function that has no Alloc, Copy or Union. It changes the graph.
func (g *Generator) Run(f *ssa.Func, options Options) (*abi.Code, error) {
	if g.selector.options, g.assembler.listing = options, options.Listing; options.Quick {
		return g.assemble(func() *abi.Code { return g.quick.run(f) })
	}
	if prepare(f); g.selector.convention.Prepare != nil {
		g.selector.convention.Prepare(f)
	}
	g.selector.run(f)
	allocation := regalloc.Options{Machine: &g.selector.convention.Machine, Off: options.Off}
	if !options.Check {
		g.allocator.Run(&g.machine, allocation)
	} else if err := g.allocator.RunChecked(&g.machine, allocation); err != nil {
		return nil, err
	}
	slots := g.machine.FrameSize
	return g.assemble(func() *abi.Code {
		g.machine.FrameSize = slots
		return g.assembler.run()
	})
}

// assemble assumes that short references reach, and starts again if they may not.
func (g *Generator) assemble(run func() *abi.Code) (*abi.Code, error) {
	a, limits := &g.assembler, g.selector.convention
	a.Far = false
	code := run()
	if limits.Reach != 0 && len(code.Bytes) >= limits.Reach {
		if a.Far = true; a.listing != nil {
			a.listing.Marks = nil
		}
		code = run()
	}
	const veneerSize = 16
	if size := len(code.Bytes) + veneerSize*len(code.Calls); limits.MaxSize != 0 && size > limits.MaxSize {
		return nil, fmt.Errorf("it needs %d bytes of machine code, and the limit is %d", size, limits.MaxSize)
	}
	return code, nil
}

// prepare gives each edge into a join a block that can hold moves, and analyzes the graph.
func prepare(f *ssa.Func) {
	for b := range len(f.Blocks) {
		if len(f.Blocks[b].Succs) < 2 {
			continue
		}
		for i, edge := range f.Blocks[b].Succs {
			if len(f.Blocks[edge.Block].Preds) > 1 {
				f.SplitEdge(ssa.BlockID(b), uint32(i))
			}
		}
	}
	f.Analyze()
}
