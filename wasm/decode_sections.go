package wasm

import "slices"

// each reads a vector whose items are appended to an index space one at a time, so
// that every item is validated against those before it.
func each[T any](d *decoder, space *[]T, limit int, what string, item func() T) {
	n := d.countMore(len(*space), limit, what)
	*space = slices.Grow(*space, n)
	for ; n > 0 && d.err == nil; n-- {
		next := item()
		*space = append(*space, next)
	}
}

// add appends one item to an index space, and returns its index.
func add[T any](d *decoder, space *[]T, limit int, what string, item T) uint32 {
	if len(*space) >= limit {
		d.fail(TooLarge, d.pos, "too many %s: the limit is %d", what, limit)
	}
	*space = append(*space, item)
	return uint32(len(*space) - 1)
}

func (d *decoder) customSection() {
	name := d.name()
	add(d, &d.m.Customs, MaxCustomSections, "custom sections", Custom{name, slices.Clip(d.code[d.pos:])})
	d.pos = len(d.code)
}

func (d *decoder) importSection() {
	m := d.m
	each(d, &m.Imports, MaxImports, "imports", d.importEntry)
	m.ImportedFuncs = uint32(len(m.Funcs))
	m.ImportedTables = uint32(len(m.Tables))
	m.ImportedMemories = uint32(len(m.Memories))
	m.ImportedGlobals = uint32(len(m.Globals))
	m.ImportedTags = uint32(len(m.Tags))
}

func (d *decoder) importEntry() Import {
	imp := Import{Module: d.name(), Name: d.name(), Kind: ExternKind(d.byteUpTo(byte(ExternTag), "import kind"))}
	switch m := d.m; imp.Kind {
	case ExternFunc:
		imp.Index = add(d, &m.Funcs, MaxFuncs, "functions", d.function())
	case ExternTable:
		imp.Index = add(d, &m.Tables, MaxTables, "tables", Table{TableType: d.tableType()})
	case ExternMemory:
		imp.Index = add(d, &m.Memories, MaxMemories, "memories", d.memoryType())
	case ExternGlobal:
		imp.Index = add(d, &m.Globals, MaxGlobals, "globals", Global{GlobalType: d.globalType()})
	case ExternTag:
		imp.Index = add(d, &m.Tags, MaxTags, "tags", d.tag())
	}
	return imp
}

func (d *decoder) functionSection() { each(d, &d.m.Funcs, MaxFuncs, "functions", d.function) }
func (d *decoder) tableSection()    { each(d, &d.m.Tables, MaxTables, "tables", d.table) }
func (d *decoder) memorySection()   { each(d, &d.m.Memories, MaxMemories, "memories", d.memoryType) }
func (d *decoder) tagSection()      { each(d, &d.m.Tags, MaxTags, "tags", d.tag) }
func (d *decoder) globalSection()   { each(d, &d.m.Globals, MaxGlobals, "globals", d.global) }
func (d *decoder) elementSection() {
	each(d, &d.m.Elements, MaxSegments, "element segments", d.element)
}
func (d *decoder) dataSection() { each(d, &d.m.Datas, MaxSegments, "data segments", d.data) }

func (d *decoder) table() Table {
	const hasInitializer = 0x40
	pos := d.pos
	if d.accept(hasInitializer) {
		d.byteUpTo(0, "table, zero byte expected")
		d.need(pos, FeatureFunctionReferences, "a table initializer")
		t := d.tableType()
		return Table{TableType: t, Init: d.constExpr(t.Elem)}
	}
	t := d.tableType()
	if !t.Elem.Defaultable() && d.validating(pos) {
		d.check.invalid("type mismatch: a table of %v needs an initializer", t.Elem)
	}
	return Table{TableType: t}
}

func (d *decoder) global() Global {
	t := d.globalType()
	return Global{t, d.constExpr(t.Type)}
}

func (d *decoder) constExpr(want ValType) ConstExpr {
	start := d.pos
	if d.Next(&d.check.in) && d.accept(byte(End.Info().Code)) && d.check.plainlyValid(want) {
		return d.code[start:d.pos:d.pos]
	}
	if d.err == nil {
		d.pos = start
	}
	if d.validating(start) {
		d.check.constExpr(d.Reader, want)
	}
	if d.validating(start) {
		d.pos = d.check.r.pos
	} else {
		d.skipExpr(&d.check.in)
	}
	return d.code[start:d.pos:d.pos]
}

func (d *decoder) exportSection() {
	taken := map[string]bool{}
	each(d, &d.m.Exports, MaxExports, "exports", func() Export {
		pos := d.pos
		e := Export{d.name(), ExternKind(d.byteUpTo(byte(ExternTag), "export kind")), d.u32()}
		if d.validating(pos) {
			if taken[e.Name] {
				d.check.invalid("duplicate export name %q", e.Name)
			}
			taken[e.Name] = true
			d.check.export(e)
		}
		return e
	})
}

func (d *decoder) startSection() {
	pos := d.pos
	d.m.Start, d.m.HasStart = d.u32(), true
	if d.validating(pos) {
		if t := d.check.funcType(d.m.Start); len(t.Params)+len(t.Results) > 0 {
			d.check.invalid("start function must be func(), found %v", t)
		}
	}
}

// The flags that start a segment.
const (
	segmentInactive = 1 << iota
	segmentExplicit // an active segment names its target; an inactive one is declarative
	segmentHasExprs // element segments only
)

// segmentHead reads a segment's flags, and an active segment's table or memory index.
func (d *decoder) segmentHead(lastFlags uint32, what string) (flags uint32, mode SegmentMode, target uint32) {
	pos := d.pos
	if flags = d.u32(); flags > lastFlags {
		d.fail(Malformed, pos, "malformed %s segment kind: %d", what, flags)
	}
	switch flags &^ segmentHasExprs {
	case segmentExplicit:
		target = d.u32()
	case segmentInactive:
		mode = Passive
	case segmentInactive | segmentExplicit:
		mode = Declarative
	}
	if mode != Active {
		d.need(pos, FeatureBulkMemory, "a passive or declarative segment")
	}
	return flags, mode, target
}

func (d *decoder) element() Element {
	pos := d.pos
	flags, mode, target := d.segmentHead(segmentInactive|segmentExplicit|segmentHasExprs, "elements")
	e := Element{Mode: mode, Table: target}
	var table TableType
	if mode == Active {
		if d.validating(pos) {
			table = d.check.table(target)
		}
		e.Offset = d.constExpr(table.AddressType())
	}
	if e.Type = d.elementType(flags); mode == Active && d.validating(pos) {
		d.check.storable(e.Type, table.Elem)
	}
	n := d.countMore(d.elements, MaxElements, "elements")
	d.elements += n
	if flags&segmentHasExprs != 0 {
		e.Exprs = appendVector(&d.Reader, nil, n, func() ConstExpr { return d.constExpr(e.Type) })
	} else {
		e.Funcs = appendVector(&d.Reader, nil, n, d.funcReference)
	}
	return e
}

func (d *decoder) elementType(flags uint32) ValType {
	switch pos := d.pos; {
	case flags == segmentHasExprs:
		return FuncRef
	case flags&segmentHasExprs != 0:
		t := d.refType()
		if d.validating(pos) {
			d.check.elemType(t)
		}
		return t
	case flags != 0:
		d.byteUpTo(0, "element kind")
	}
	return FuncRef.NonNull()
}

func (d *decoder) funcReference() uint32 {
	pos, index := d.pos, d.u32()
	if d.validating(pos) {
		d.check.reference(index)
	}
	return index
}

func (d *decoder) dataCountSection() {
	d.need(d.pos, FeatureBulkMemory, "a data count section")
	d.check.dataCount = int64(d.u32())
}

func (d *decoder) data() Data {
	pos := d.pos
	_, mode, target := d.segmentHead(segmentExplicit, "data")
	data := Data{Mode: mode, Memory: target}
	if mode == Active {
		address := I32
		if d.validating(pos) {
			address = d.check.memoryAddress(target)
		}
		data.Offset = d.justRead(d.constExpr(address))
	}
	data.Contents = d.justRead(d.bytes())
	return data
}

func (d *decoder) justRead(bytes []byte) Span { return Span{uint32(d.pos - len(bytes)), uint32(d.pos)} }

// codeSection only locates the bodies. They are validated once everything is read.
func (d *decoder) codeSection() {
	d.m.CodeOffset = uint32(d.pos)
	d.bodies = d.count(MaxFuncs, "functions")
	defined := d.m.Funcs[d.m.ImportedFuncs:]
	for i := range d.bodies {
		body := d.bytes()
		if len(body) > MaxBodySize {
			d.fail(TooLarge, d.pos-len(body), "a function body has %d bytes, and the limit is %d", len(body), MaxBodySize)
		}
		if i < len(defined) {
			defined[i].Offset, defined[i].Body = uint32(d.pos-len(body)), body
		}
	}
}
