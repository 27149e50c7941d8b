package wasm

import "slices"

// The codes that introduce the parts of a type definition.
const (
	codeRec      = 0x4e
	codeSubFinal = 0x4f
	codeSub      = 0x50
	codeArray    = 0x5e
	codeStruct   = 0x5f
	codeFunc     = 0x60
)

func (d *decoder) typeSection() {
	groups := d.count(MaxTypes, "types")
	d.m.Types = make([]DefType, 0, groups)
	for ; groups > 0 && d.err == nil; groups-- {
		pos, first, size := d.pos, len(d.m.Types), 1
		if d.accept(codeRec) {
			d.need(pos, FeatureGC, "a recursion group")
			size = d.countMore(first, MaxTypes, "types")
		} else if first == MaxTypes {
			d.fail(TooLarge, pos, "too many types: the limit is %d", MaxTypes)
		}
		d.m.Types = appendVector(&d.Reader, d.m.Types, size, d.defType)
		if size > 1 {
			d.m.RecGroups = append(d.m.RecGroups, RecGroup{uint32(first), uint32(size)})
		}
		if size > 0 && d.validating(pos) {
			d.check.recursionGroup(first)
		}
	}
}

// need records that the encoding at pos belongs to a feature.
func (d *decoder) need(pos int, feature Features, what string) {
	if d.validating(pos) {
		d.check.need(feature, what)
	}
}

func (d *decoder) defType() DefType {
	def := DefType{Final: d.peek() != codeSub}
	if pos := d.pos; d.accept(codeSub) || d.accept(codeSubFinal) {
		d.need(pos, FeatureGC, "a sub type")
		supers := appendVector(&d.Reader, nil, d.count(MaxTypes, "supertypes"), d.u32)
		if len(supers) > 1 && d.validating(pos) {
			d.check.invalid("sub type has more than one supertype")
		} else if len(supers) == 1 {
			def.Super = HeapIndex(supers[0])
		}
	}
	switch pos, code := d.pos, d.peek(); {
	case d.accept(codeFunc):
		def.Kind = HeapFunc
		def.Params = slices.Clip(appendVector(&d.Reader, nil, d.count(MaxParams, "parameters"), d.valType))
		def.Results = slices.Clip(appendVector(&d.Reader, nil, d.count(MaxResults, "results"), d.valType))
	case d.accept(codeStruct):
		def.Kind = HeapStruct
		def.Fields = appendVector(&d.Reader, nil, d.count(MaxFields, "fields"), d.field)
	case d.accept(codeArray):
		def.Kind = HeapArray
		def.Fields = []Field{d.field()}
	default:
		d.signed(7) // reports a cut-off or overlong code as such
		d.fail(Malformed, pos, "malformed definition type: %#02x", code)
	}
	return def
}

func (d *decoder) field() Field {
	t := ValType(d.peek())
	if t.IsPacked() {
		d.pos++
	} else {
		t = d.valType()
	}
	return Field{t, d.mutability()}
}

func (d *decoder) mutability() bool { return d.byteUpTo(1, "mutability") == 1 }

// The flags that precede limits.
const (
	limitsHasMax = 1 << iota
	limitsShared
	limitsIs64
	limitsHasPageSize
)

func (d *decoder) limits(allowed byte) (l Limits, flags byte) {
	if flags = d.byte(); flags&^allowed != 0 {
		d.fail(Malformed, d.pos-1, "malformed limits flags: %#02x", flags)
	}
	bits := uint(64)
	if flags&limitsIs64 == 0 && !d.check.enabled.Has(FeatureMemory64) {
		bits = 32 // it was memory64 that widened every limit
	}
	l = Limits{Min: d.leb(bits, false), HasMax: flags&limitsHasMax != 0, Is64: flags&limitsIs64 != 0}
	if l.HasMax {
		l.Max = d.leb(bits, false)
	}
	return l, flags
}

func (d *decoder) tableType() (t TableType) {
	pos := d.pos
	t.Elem = d.refType()
	t.Limits, _ = d.limits(limitsHasMax | limitsIs64)
	if len(d.m.Tables) > 0 {
		d.need(pos, FeatureReferenceTypes, "multiple tables: a second table")
	}
	if d.validating(pos) {
		d.check.tableType(t)
	}
	return t
}

func (d *decoder) memoryType() MemoryType {
	pos := d.pos
	limits, flags := d.limits(limitsHasMax | limitsShared | limitsIs64 | limitsHasPageSize)
	t := MemoryType{Limits: limits, Shared: flags&limitsShared != 0, PageSizeLog2: DefaultPageSizeLog2}
	if flags&limitsHasPageSize != 0 {
		log2 := d.u32()
		if log2 >= 64 {
			d.fail(Malformed, pos, "invalid custom page size: 2^%d", log2)
		}
		d.need(pos, FeatureCustomPageSizes, "a custom page size")
		t.PageSizeLog2 = uint8(log2)
	}
	if len(d.m.Memories) > 0 {
		d.need(pos, FeatureMultiMemory, "multiple memories: a second memory")
	}
	if d.validating(pos) {
		d.check.memoryType(t)
	}
	return t
}

func (d *decoder) globalType() GlobalType {
	pos := d.pos
	t := GlobalType{d.valType(), d.mutability()}
	if d.validating(pos) {
		d.check.valType(t.Type)
	}
	return t
}

// function reads the type index that declares a function.
func (d *decoder) function() Func {
	pos, index := d.pos, d.u32()
	if d.validating(pos) {
		d.check.defType(index, HeapFunc)
	}
	return Func{Type: index}
}

func (d *decoder) tag() Tag {
	pos := d.pos
	d.byteUpTo(0, "tag attribute")
	tag := Tag{d.u32()}
	if d.validating(pos) {
		d.check.tagType(tag.Type)
	}
	return tag
}
