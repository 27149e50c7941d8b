package text

import "github.com/wrun-project/wrun/wasm"

// The bytes that introduce the forms of the type section.
const (
	codeRec      = 0x4e
	codeSubFinal = 0x4f
	codeSub      = 0x50
	codeArray    = 0x5e
	codeStruct   = 0x5f
	codeFunc     = 0x60
)

// typeKeywords and heapKeywords invert the names that package wasm prints.
var typeKeywords, heapKeywords = func() (map[string]wasm.ValType, map[string]wasm.HeapType) {
	types, heaps := map[string]wasm.ValType{}, map[string]wasm.HeapType{}
	for _, t := range []wasm.ValType{wasm.I32, wasm.I64, wasm.F32, wasm.F64, wasm.V128, wasm.I8, wasm.I16} {
		types[t.String()] = t
	}
	for heap := wasm.HeapExn; heap.IsAbstract(); heap++ {
		t := wasm.RefType(heap, true)
		types[t.String()], heaps[heap.String()] = t, heap
	}
	return types, heaps
}()

// A typeTable holds the types that are defined, then those that inline signatures imply.
type typeTable struct {
	section    vector
	fieldNames vector
	defs       []typeDef
	// plain finds, by signature, the first function type that an inline
	// signature can stand for: one that is final and alone in its group.
	plain map[string]uint32

	usedEarly bool // an index was used before its type existed
	complete  bool // no more types will be added

	// The signature that was read last.
	params, results []wasm.ValType
	encoded         vector
}

// A typeDef is what the rest of the text needs to know about a type.
type typeDef struct {
	signature string // a function type's encoding
	params    uint32
	fields    map[string]uint32
}

func (p *parser) heapType() wasm.HeapType {
	if p.atIndex() {
		return wasm.HeapIndex(p.index(typeSpace))
	}
	return p.abstractHeapType()
}

func (c *cursor) abstractHeapType() wasm.HeapType {
	heap, ok := heapKeywords[string(c.atom())]
	if !ok {
		c.unexpected("a heap type")
	}
	c.advance()
	return heap
}

// typeWhere reads a type that passes a test. The test must accept references.
func (p *parser) typeWhere(allowed func(wasm.ValType) bool, want string) wasm.ValType {
	if p.acceptGroup("ref") {
		nullable := p.acceptKeyword("null")
		t := wasm.RefType(p.heapType(), nullable)
		p.expectClose()
		return t
	}
	t, ok := typeKeywords[string(p.atom())]
	if !ok || !allowed(t) {
		p.unexpected(want)
	}
	p.advance()
	return t
}

func (p *parser) refType() wasm.ValType { return p.typeWhere(wasm.ValType.IsRef, "a reference type") }

func (p *parser) valType() wasm.ValType {
	return p.typeWhere(func(t wasm.ValType) bool { return !t.IsPacked() }, "a value type")
}

func (p *parser) storageType() wasm.ValType {
	return p.typeWhere(func(wasm.ValType) bool { return true }, "a field type")
}

// mutableType encodes the type of a global or a field.
func (p *parser) mutableType(out *vector, read func() wasm.ValType) {
	if !p.acceptGroup("mut") {
		out.valType(read())
		out.byte(0)
		return
	}
	out.valType(read())
	out.byte(1)
	p.expectClose()
}

// members reads groups such as (param $x i32) and (param i32 i64), calling item
// to read each type. It declares them in ns, without which they can have no names.
func (p *parser) members(keyword string, ns *namespace, item func()) {
	for p.acceptGroup(keyword) {
		if ns != nil && p.atBinding() {
			p.declare(ns)
			item()
		} else {
			for !p.atClose() {
				item()
				if ns != nil {
					ns.count++
				}
			}
		}
		p.expectClose()
	}
}

func (p *parser) valTypes(dst []wasm.ValType, keyword string, ns *namespace) []wasm.ValType {
	p.members(keyword, ns, func() { dst = append(dst, p.valType()) })
	return dst
}

// signature reads parameters and results into p.types.
func (p *parser) signature(params *namespace) {
	t := &p.types
	t.params = p.valTypes(t.params[:0], "param", params)
	t.results = p.valTypes(t.results[:0], "result", nil)
	if p.atGroup("param") || p.atGroup("type") {
		p.unexpected("the order type, param, result")
	}
	t.encoded.reset()
	t.encoded.byte(codeFunc)
	for _, list := range [...][]wasm.ValType{t.params, t.results} {
		t.encoded.index(uint32(len(list)))
		for _, valType := range list {
			t.encoded.valType(valType)
		}
	}
}

// addSignature adds the signature that was read last as a new type.
func (t *typeTable) addSignature(plain bool) uint32 {
	index, signature := uint32(len(t.defs)), string(t.encoded.bytes)
	t.defs = append(t.defs, typeDef{signature: signature, params: uint32(len(t.params))})
	if _, known := t.plain[signature]; plain && !known {
		t.plain[signature] = index
	}
	t.section.splice(&t.encoded)
	return index
}

// typeField encodes a (type ...) or a (rec ...).
func (p *parser) typeField() {
	out := p.types.section.begin(p.token.start)
	if !p.acceptGroup("rec") {
		p.typeDefinition(true)
		return
	}
	size := uint32(0)
	for ahead := p.cursor; ahead.atGroup("type"); ahead.skip() {
		size++
	}
	out.byte(codeRec)
	out.index(size)
	for range size {
		out.mark(p.token.start)
		p.typeDefinition(size == 1)
	}
	p.expectClose()
}

func (p *parser) typeDefinition(alone bool) {
	p.enterGroup()
	p.skipBinding()
	if p.acceptGroup("sub") {
		p.subtype(alone)
	} else {
		p.compositeType(alone)
	}
	p.expectClose()
}

func (p *parser) subtype(alone bool) {
	code := byte(codeSub)
	if p.acceptKeyword("final") {
		code = codeSubFinal
	}
	var supers vector
	for ; p.atIndex(); supers.count++ {
		supers.index(p.index(typeSpace))
	}
	implied := code == codeSubFinal && supers.count == 0
	if !implied {
		p.types.section.byte(code)
		p.types.section.counted(&supers)
	}
	p.compositeType(alone && implied)
	p.expectClose()
}

func (p *parser) compositeType(plain bool) {
	t := &p.types
	switch {
	case p.acceptGroup("func"):
		p.signature(&namespace{noun: "parameter"})
		t.addSignature(plain)
	case p.acceptGroup("struct"):
		var encoded vector
		fields := namespace{noun: "field"}
		p.members("field", &fields, func() { p.mutableType(&encoded, p.storageType) })
		encoded.count = fields.count
		t.section.byte(codeStruct)
		t.section.counted(&encoded)
		t.fieldNames.nest(uint32(len(t.defs)), &fields.names)
		t.defs = append(t.defs, typeDef{fields: fields.byID})
	case p.acceptGroup("array"):
		t.section.byte(codeArray)
		p.mutableType(&t.section, p.storageType)
		t.defs = append(t.defs, typeDef{})
	default:
		p.unexpected("(func ...), (struct ...) or (array ...)")
	}
	p.expectClose()
}

// typeUse reads a type index, a signature or both, and returns the index. It
// declares the parameters in params, which is nil where they can have no names.
func (p *parser) typeUse(params *namespace) uint32 {
	start := p.token.start
	index, explicit := p.indexGroup("type", typeSpace)
	p.signature(params)
	if !explicit {
		return p.types.implied(start)
	}
	t := &p.types
	inline := len(t.params)+len(t.results) > 0
	switch {
	case uint64(index) >= uint64(len(t.defs)):
		if t.usedEarly = true; t.complete && inline {
			p.fail(start, "unknown type %d", index)
		}
	case inline && t.defs[index].signature != string(t.encoded.bytes):
		p.fail(start, "inline function type does not match type %d", index)
	case params != nil:
		params.count = t.defs[index].params
	}
	return index
}

// implied finds or adds the type for the signature that was read last.
func (t *typeTable) implied(offset int) uint32 {
	if index, ok := t.plain[string(t.encoded.bytes)]; ok {
		return index
	}
	t.section.begin(offset)
	return t.addSignature(true)
}

func (p *parser) blockType() wasm.BlockType {
	if p.atGroup("type") {
		return wasm.BlockIndex(p.typeUse(nil))
	}
	t, start := &p.types, p.token.start
	p.signature(nil)
	switch {
	case len(t.params) > 0 || len(t.results) > 1:
		return wasm.BlockIndex(t.implied(start))
	case len(t.results) == 1:
		return wasm.BlockResult(t.results[0])
	}
	return wasm.BlockEmpty
}
