package backend

import (
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// Listing says where each part of a function's code came from, for people to read.
type Listing struct {
	// Marks is sorted by PC. Each describes the code up to the next.
	Marks []Mark
}

// Mark opens a stretch of code.
type Mark struct {
	PC    uint32
	Kind  MarkKind
	Block ssa.BlockID // of a MarkBlock
	Value ssa.Value   // that the code computes or moves, if known
}

// MarkKind says what a stretch of code is.
type MarkKind uint8

// The kinds of marks.
const (
	MarkBlock MarkKind = iota
	MarkInst
	MarkMove
	MarkSpill
	MarkReload
	MarkRemake
	MarkAside    // a slow path or a trap, after the last block
	MarkEnd      // of the instructions; padding may follow
	MarkConstant // 16 bytes
	MarkTable    // a Switch's entries; see Assembler.Table
)

func (a *Assembler) mark(kind MarkKind, v ssa.Value) {
	if a.listing != nil {
		a.listing.Marks = append(a.listing.Marks, Mark{PC: uint32(len(a.Code)), Kind: kind, Value: v})
	}
}

func (a *Assembler) markBlock(b ssa.BlockID) {
	if a.listing != nil {
		a.listing.Marks = append(a.listing.Marks, Mark{PC: uint32(len(a.Code)), Kind: MarkBlock, Block: b})
	}
}

func (a *Assembler) markEdit(edit *mir.Edit) {
	if a.listing == nil {
		return
	}
	kind := MarkMove
	switch {
	case edit.From == mir.Remade:
		kind = MarkRemake
	case !edit.To.IsReg():
		kind = MarkSpill
	case !edit.From.IsReg():
		kind = MarkReload
	}
	a.mark(kind, a.Func.Values[edit.V].Source)
}

// finishListing gives the marks their final offsets, and adds the data. It follows link.
func (a *Assembler) finishListing() {
	if a.listing == nil {
		return
	}
	a.mark(MarkEnd, 0)
	marks := a.listing.Marks
	for i, m := 0, a.newMover(); i < len(marks); i++ {
		m.move(&marks[i].PC)
	}
	for _, c := range a.constants {
		marks = append(marks, Mark{PC: uint32(a.address(c.label)), Kind: MarkConstant})
	}
	for _, t := range a.tables {
		marks = append(marks, Mark{PC: uint32(a.address(t.label)), Kind: MarkTable, Value: a.Func.Graph.Blocks[t.block].Last()})
	}
	a.listing.Marks = marks
}
