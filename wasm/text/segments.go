package text

import "github.com/wrun-project/wrun/wasm"

// The flags that start a segment.
const (
	segmentPassive     = 1
	segmentHasTarget   = 2
	segmentDeclarative = 3
	segmentHasExprs    = 4
)

// A destination says when and where a segment is copied.
type destination struct {
	mode   wasm.SegmentMode
	target uint32 // the table or memory
	offset vector
}

// elementList holds a segment's items: function indices, or expressions of a type.
type elementList struct {
	exprType wasm.ValType // zero for function indices
	items    vector
}

// startOf is the destination of an inline segment.
func startOf(target uint32, is64 bool) *destination {
	d, zero := &destination{target: target}, wasm.Instr{Op: wasm.I32Const}
	if is64 {
		zero.Op = wasm.I64Const
	}
	d.offset.instr(&zero)
	d.offset.opcode(wasm.End)
	return d
}

// destination reads a segment's target and offset, if it has them. The target
// may be a bare number, as it was in WebAssembly 1.0.
func (p *parser) destination(s space) (d *destination, targetGroup bool) {
	d = &destination{}
	d.target, targetGroup = p.indexGroup(externKeywords[s], s)
	switch {
	case targetGroup:
	case p.atNumber():
		d.target = p.uint32()
	case p.token.kind != tokenOpen || p.atGroup("ref"):
		d.mode = wasm.Passive
		return d, false
	}
	p.wrappedExpression(&d.offset, "offset")
	return d, targetGroup
}

// wrappedExpression reads "(keyword instructions)", or one folded instruction.
func (p *parser) wrappedExpression(out *vector, keyword string) {
	switch {
	case p.acceptGroup(keyword):
		p.expression(out)
		p.expectClose()
	case p.token.kind == tokenOpen:
		p.foldedExpression(out)
	default:
		p.unexpected("(" + keyword + " ...) or an instruction in parentheses")
	}
}

// segmentHead encodes a segment's flags and destination.
func (v *vector) segmentHead(flags byte, d *destination) {
	switch {
	case d.mode == wasm.Passive:
		v.byte(flags | segmentPassive)
	case d.mode == wasm.Declarative:
		v.byte(flags | segmentDeclarative)
	case d.target != 0 || flags&segmentHasTarget != 0:
		v.byte(flags | segmentHasTarget)
		v.index(d.target)
	default:
		v.byte(flags)
	}
	v.splice(&d.offset)
}

func (p *parser) dataField() {
	p.skipBinding()
	d, _ := p.destination(memorySpace)
	p.dataSegment(d, p.strings())
}

func (p *parser) dataSegment(d *destination, data []byte) {
	out := p.entry(dataSection)
	out.segmentHead(0, d)
	out.sized(data)
}

// inlineData reads the data of a memory, and returns the type that just holds it.
func (p *parser) inlineData(memory uint32, is64 bool) wasm.MemoryType {
	t := wasm.MemoryType{PageSizeLog2: p.pageSizeLog2()}
	p.expectGroup("data")
	data := p.strings()
	p.expectClose()
	p.dataSegment(startOf(memory, is64), data)
	pages := (uint64(len(data)) + t.PageSize() - 1) / t.PageSize()
	t.Limits = wasm.Limits{Min: pages, Max: pages, HasMax: true, Is64: is64}
	return t
}

func (p *parser) elemField() {
	p.skipBinding()
	d, targetGroup := &destination{mode: wasm.Declarative}, false
	if !p.acceptKeyword("declare") {
		d, targetGroup = p.destination(tableSpace)
	}
	var list elementList
	bareIndices := d.mode == wasm.Active && !targetGroup && (p.atIndex() || p.atClose())
	if bareIndices || p.acceptKeyword("func") {
		p.functionItems(&list)
	} else {
		list.exprType = p.refType()
		p.expressionItems(&list)
	}
	p.elemSegment(d, &list)
}

// functionItems reads function indices, as ref.func expressions if the list has a type.
func (p *parser) functionItems(list *elementList) {
	for !p.atClose() {
		out := list.items.begin(p.token.start)
		if index := p.index(funcSpace); list.exprType == 0 {
			out.index(index)
		} else {
			out.instr(&wasm.Instr{Op: wasm.RefFunc, Index: index})
			out.opcode(wasm.End)
		}
	}
}

func (p *parser) expressionItems(list *elementList) {
	for !p.atClose() {
		p.wrappedExpression(list.items.begin(p.token.start), "item")
	}
}

// inlineElements reads a table's element type and elements, and returns the
// type that just holds them.
func (p *parser) inlineElements(table uint32, is64 bool) wasm.TableType {
	elem := p.refType()
	p.expectGroup("elem")
	list := elementList{exprType: elem}
	if p.token.kind == tokenOpen {
		p.expressionItems(&list)
	} else {
		if elem == wasm.FuncRef {
			list.exprType = 0 // the encoding that WebAssembly 1.0 has
		}
		p.functionItems(&list)
	}
	p.expectClose()
	p.elemSegment(startOf(table, is64), &list)
	size := uint64(list.items.count)
	return wasm.TableType{Limits: wasm.Limits{Min: size, Max: size, HasMax: true, Is64: is64}, Elem: elem}
}

func (p *parser) elemSegment(d *destination, list *elementList) {
	const funcElements = 0
	var flags byte
	if list.exprType != 0 {
		flags = segmentHasExprs
	}
	// The shortest encodings imply both table 0 and a type.
	short := d.mode == wasm.Active && d.target == 0 && (list.exprType == 0 || list.exprType == wasm.FuncRef)
	if d.mode == wasm.Active && !short {
		flags |= segmentHasTarget
	}
	out := p.entry(elemSection)
	out.segmentHead(flags, d)
	out.mark(p.fieldStart)
	switch {
	case short:
	case list.exprType == 0:
		out.byte(funcElements)
	default:
		out.valType(list.exprType)
	}
	out.counted(&list.items)
}
