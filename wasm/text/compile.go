package text

import "github.com/wrun-project/wrun/wasm"

// Compile translates a module from text to binary, with a name section if the
// text names anything. It does not validate. The filename is only used in
// positions. An error is an [*Error].
func Compile(filename string, src []byte) (binary []byte, sourceMap *SourceMap, err error) {
	file, err := newSource(filename, src)
	if err != nil {
		return nil, nil, err
	}
	defer catch(&err)
	c := cursor{source: file}
	c.seek(0)
	if c.atGroup("component") {
		c.fail(c.token.start, "this is a component: only core modules are supported")
	}
	end, id := tokenEOF, identifier{}
	if c.acceptGroup("module") {
		end, id = tokenClose, c.optionalID()
	}
	binary, sourceMap = compileFields(&c, id.name, end)
	if end == tokenClose {
		c.advance()
	}
	if c.token.kind != tokenEOF {
		c.unexpected("nothing after the module")
	}
	return binary, sourceMap, nil
}

// A parser compiles one module.
type parser struct {
	cursor
	fieldStart int // the offset of the field being encoded
	moduleName []byte
	spaces     [spaceCount]namespace
	types      typeTable
	output
	code
}

// output is what encoding the fields other than types produces.
type output struct {
	sections       [sectionCount]vector
	customs        []customSection
	localNames     vector
	branchHints    vector
	next           [spaceCount]uint32 // the index of the next definition
	hasDefinitions bool               // so imports may no longer follow
	usesDataIndex  bool
}

// A fieldKind says how the two passes treat one kind of module field.
type fieldKind struct {
	space  space // where it defines an index, or noSpace
	encode func(*parser)
}

// Types have no encode function, because they are all defined between the passes.
var fieldKinds = map[string]fieldKind{
	"type":   {typeSpace, nil},
	"rec":    {noSpace, nil},
	"import": {noSpace, (*parser).importField},
	"func":   {funcSpace, (*parser).funcField},
	"table":  {tableSpace, (*parser).tableField},
	"memory": {memorySpace, (*parser).memoryField},
	"global": {globalSpace, (*parser).globalField},
	"tag":    {tagSpace, (*parser).tagField},
	"export": {noSpace, (*parser).exportField},
	"start":  {noSpace, (*parser).startField},
	"elem":   {elemSpace, (*parser).elemField},
	"data":   {dataSpace, (*parser).dataField},
}

func (c *cursor) atField() bool {
	_, ok := fieldKinds[string(c.groupKeyword())]
	return ok || c.token.kind == tokenCustom
}

// compileFields compiles the fields of a module, and leaves c at the token that
// ends them, which must be of the given kind.
func compileFields(c *cursor, id []byte, end tokenKind) ([]byte, *SourceMap) {
	p := &parser{cursor: *c}
	p.types.plain, p.labelLevels, p.locals.noun = map[string]uint32{}, map[string]int{}, "local"
	start := p.token.start
	p.moduleName = p.nameAnnotation(id)
	for s := range p.spaces {
		p.spaces[s].noun = spaceInfo[s].noun
	}
	typeFields, otherFields := p.declareFields(end)
	*c = p.cursor
	for _, offset := range typeFields {
		p.seek(offset)
		p.typeField()
	}
	p.encodeFields(otherFields)
	if p.types.usedEarly {
		// An index referred to a type that only an inline signature further on
		// would create. Now that all types exist, do it over.
		p.types.complete, p.output = true, output{}
		p.encodeFields(otherFields)
	}
	binary, marks := p.assemble(start)
	return binary, &SourceMap{p.source, marks}
}

// declareFields is the first pass. It binds the module's identifiers, and
// returns where the fields start.
func (p *parser) declareFields(end tokenKind) (types, others []int) {
	last := -1
	for p.atField() {
		last = p.token.start
		if p.atGroup("type") || p.atGroup("rec") {
			types = append(types, last)
		} else {
			others = append(others, last)
		}
		p.declareField()
	}
	if p.token.kind == tokenEOF && end == tokenClose && last >= 0 {
		// A field that lacks a parenthesis swallows the rest, and so is the last.
		p.fail(last, `missing ")": either this field or the module is not closed`)
	}
	if p.token.kind != end {
		p.unexpected("a module field")
	}
	return types, others
}

func (p *parser) declareField() {
	if p.token.kind == tokenCustom {
		p.skip()
		return
	}
	open, keyword := p.token.start, p.groupKeyword()
	p.enterGroup()
	if s := fieldKinds[string(keyword)].space; s != noSpace {
		p.declare(&p.spaces[s])
	}
	switch string(keyword) {
	case "rec":
		for p.atGroup("type") {
			p.declareField()
		}
	case "import":
		p.name()
		p.name()
		description := p.token.start
		p.declare(&p.spaces[p.externKind()])
		p.leaveGroup(description)
	case "table":
		p.declareInlineSegment("elem", elemSpace)
	case "memory":
		p.declareInlineSegment("data", dataSpace)
	}
	p.leaveGroup(open)
}

// declareInlineSegment counts the segment that a table or a memory may hold.
func (p *parser) declareInlineSegment(keyword string, s space) {
	for !p.atClose() && p.token.kind != tokenEOF {
		if p.atGroup(keyword) {
			p.spaces[s].count++
		}
		if p.token.opens() {
			p.skip()
		} else {
			p.advance()
		}
	}
}

// encodeFields is the second pass.
func (p *parser) encodeFields(offsets []int) {
	for _, offset := range offsets {
		if p.seek(offset); p.token.kind == tokenCustom {
			p.customAnnotation()
		} else {
			encode := fieldKinds[string(p.groupKeyword())].encode
			p.fieldStart = offset
			p.enterGroup()
			encode(p)
		}
		p.expectClose()
	}
}

// externKeywords spells each wasm.ExternKind.
var externKeywords = [...]string{"func", "table", "memory", "global", "tag"}

// externKind enters a group that starts with the kind of an import or export.
func (p *parser) externKind() wasm.ExternKind {
	for kind, keyword := range externKeywords {
		if p.acceptGroup(keyword) {
			return wasm.ExternKind(kind)
		}
	}
	p.unexpected("(func ...), (table ...), (memory ...), (global ...) or (tag ...)")
	return 0
}
