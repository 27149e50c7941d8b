package text

import (
	"bytes"
	"encoding/binary"

	"github.com/wrun-project/wrun/wasm"
)

// indexSpaces lists, for the immediates that are only indices, the space of each.
var indexSpaces = [...][]space{
	wasm.ImmFunc:     {funcSpace},
	wasm.ImmGlobal:   {globalSpace},
	wasm.ImmTag:      {tagSpace},
	wasm.ImmType:     {typeSpace},
	wasm.ImmData:     {dataSpace},
	wasm.ImmElem:     {elemSpace},
	wasm.ImmTypeData: {typeSpace, dataSpace},
	wasm.ImmTypeElem: {typeSpace, elemSpace},
	wasm.ImmTypeType: {typeSpace, typeSpace},
}

// immediates reads what follows an opcode. The result is valid until the next call.
func (p *parser) immediates(op wasm.Opcode) *wasm.Instr {
	in := &p.instr
	in.Op = op
	switch imm := op.Info().Imm; imm {
	case wasm.ImmNone, wasm.ImmZero:
		if op == wasm.Select && p.atGroup("result") {
			in.Op, in.Types = wasm.SelectTyped, p.valTypes(in.Types[:0], "result", nil)
		}
	case wasm.ImmLocal:
		in.Index = p.indexIn(&p.locals)
	case wasm.ImmI32:
		in.Value = p.integer(32)
	case wasm.ImmI64:
		in.Value = p.integer(64)
	case wasm.ImmF32:
		in.Value = p.float(32)
	case wasm.ImmF64:
		in.Value = p.float(64)
	case wasm.ImmV128:
		in.V128 = p.vectorConstant()
	case wasm.ImmShuffle:
		for i := range in.V128 {
			in.V128[i] = uint8(p.unsigned(8))
		}
	case wasm.ImmLane:
		in.Lane = uint8(p.unsigned(8))
	case wasm.ImmMemArg:
		in.Index = p.optionalIndex(memorySpace)
		p.memArg(in)
	case wasm.ImmMemArgLane:
		p.memArgAndLane(in)
	case wasm.ImmHeapType:
		in.Type = wasm.RefType(p.heapType(), true)
	case wasm.ImmRefType:
		in.Type = p.refType()
	case wasm.ImmBlock, wasm.ImmTryTable, wasm.ImmLabel, wasm.ImmBrTable, wasm.ImmBrOnCast:
		p.controlImmediates(in, imm)
	default:
		p.indexImmediates(in, imm)
	}
	return in
}

func (p *parser) controlImmediates(in *wasm.Instr, imm wasm.ImmKind) {
	switch imm {
	case wasm.ImmBlock:
		in.Block = p.blockType()
	case wasm.ImmTryTable:
		in.Block, in.Catches = p.blockType(), p.catchClauses(in.Catches[:0])
	case wasm.ImmLabel:
		in.Index = p.label()
	case wasm.ImmBrTable:
		in.Index, in.Targets = p.label(), in.Targets[:0]
		for p.atIndex() {
			in.Targets = append(in.Targets, in.Index)
			in.Index = p.label()
		}
	case wasm.ImmBrOnCast:
		in.Index, in.Type, in.Type2 = p.label(), p.refType(), p.refType()
	}
}

func (p *parser) indexImmediates(in *wasm.Instr, imm wasm.ImmKind) {
	if imm == wasm.ImmData || imm == wasm.ImmTypeData || imm == wasm.ImmDataMemory {
		p.usesDataIndex = true
	}
	switch imm {
	case wasm.ImmTable:
		in.Index = p.optionalIndex(tableSpace)
	case wasm.ImmMemory:
		in.Index = p.optionalIndex(memorySpace)
	case wasm.ImmCallIndirect:
		in.Index2, in.Index = p.optionalIndex(tableSpace), p.typeUse(nil)
	case wasm.ImmField:
		in.Index = p.index(typeSpace)
		in.Index2 = p.fieldIndex(in.Index)
	case wasm.ImmTypeCount:
		in.Index, in.Index2 = p.index(typeSpace), p.uint32()
	case wasm.ImmDataMemory:
		in.Index2, in.Index = p.initIndices(memorySpace, dataSpace)
	case wasm.ImmElemTable:
		in.Index2, in.Index = p.initIndices(tableSpace, elemSpace)
	case wasm.ImmMemoryMemory:
		in.Index, in.Index2 = p.copyIndices(memorySpace)
	case wasm.ImmTableTable:
		in.Index, in.Index2 = p.copyIndices(tableSpace)
	default:
		spaces := indexSpaces[imm]
		if in.Index = p.index(spaces[0]); len(spaces) > 1 {
			in.Index2 = p.index(spaces[1])
		}
	}
}

func (p *parser) fieldIndex(structType uint32) uint32 {
	fields := namespace{noun: "field"}
	if uint64(structType) < uint64(len(p.types.defs)) {
		fields.byID = p.types.defs[structType].fields
	}
	return p.indexIn(&fields)
}

// initIndices reads an optional table or memory, and then a segment.
func (p *parser) initIndices(targets, segments space) (target, segment uint32) {
	if p.atTwoIndices() {
		target = p.index(targets)
	}
	return target, p.index(segments)
}

// copyIndices reads two tables or memories, or none.
func (p *parser) copyIndices(s space) (to, from uint32) {
	if !p.atIndex() {
		return 0, 0
	}
	return p.index(s), p.index(s)
}

func (p *parser) catchClauses(clauses []wasm.CatchClause) []wasm.CatchClause {
	for {
		var clause wasm.CatchClause
		for !p.acceptGroup(clause.Kind.String()) {
			if clause.Kind++; clause.Kind > wasm.CatchAnyRef {
				return clauses
			}
		}
		if clause.Kind.HasTag() {
			clause.Tag = p.index(tagSpace)
		}
		clause.Label = p.label()
		p.expectClose()
		clauses = append(clauses, clause)
	}
}

const offsetKey, alignKey = "offset=", "align="

func (c *cursor) atKey(key string) bool { return bytes.HasPrefix(c.atom(), []byte(key)) }

func (c *cursor) keyValue(key string) uint64 { return c.number(parseUnsigned(c.atom()[len(key):], 64)) }

func (c *cursor) memArg(in *wasm.Instr) {
	in.Offset, in.Align = 0, in.Op.Info().Align
	if c.atKey(offsetKey) {
		in.Offset = c.keyValue(offsetKey)
	}
	if start := c.token.start; c.atKey(alignKey) {
		in.Align = c.log2(start, c.keyValue(alignKey), "alignment")
	}
}

// memArgAndLane tells a memory's number from the lane's by what follows it.
func (p *parser) memArgAndLane(in *wasm.Instr) {
	next := p.cursor
	next.advance()
	in.Index = 0
	if next.atNumber() || next.atKey(offsetKey) || next.atKey(alignKey) {
		in.Index = p.optionalIndex(memorySpace)
	}
	p.memArg(in)
	in.Lane = uint8(p.unsigned(8))
}

func (c *cursor) vectorConstant() (vector [16]byte) {
	var halves [2]uint64
	s := c.vectorShape()
	for lane := range s.lanes {
		s.setLane(&halves, lane, c.lane(s))
	}
	binary.LittleEndian.PutUint64(vector[:], halves[0])
	binary.LittleEndian.PutUint64(vector[8:], halves[1])
	return vector
}
