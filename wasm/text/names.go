package text

import "github.com/wrun-project/wrun/wasm"

// A space is one of a module's index spaces. Those that can be imported have
// the values of their wasm.ExternKind.
type space uint8

const (
	funcSpace space = iota
	tableSpace
	memorySpace
	globalSpace
	tagSpace
	typeSpace
	elemSpace
	dataSpace
	spaceCount

	noSpace = spaceCount
)

// The subsections of the name section that do not stand for a space.
const (
	moduleNameID = 0
	localNamesID = 2
	fieldNamesID = 10
	nameIDCount  = 12
)

var spaceInfo = [spaceCount]struct {
	noun    string
	namesID byte
}{
	funcSpace:   {"function", 1},
	typeSpace:   {"type", 4},
	tableSpace:  {"table", 5},
	memorySpace: {"memory", 6},
	globalSpace: {"global", 7},
	elemSpace:   {"element segment", 8},
	dataSpace:   {"data segment", 9},
	tagSpace:    {"tag", 11},
}

// A namespace numbers the entries of a space, a function's locals or a struct's fields.
type namespace struct {
	noun  string
	count uint32
	byID  map[string]uint32
	names vector // as the name section lists them
}

func (c *cursor) atBinding() bool { return c.token.kind == tokenID || c.token.kind == tokenName }

// declare adds an entry to ns, under the identifier and @name that may come next.
func (c *cursor) declare(ns *namespace) {
	id := c.optionalID()
	if id.name != nil {
		if _, taken := ns.byID[string(id.name)]; taken {
			c.fail(id.offset, "duplicate %s %v", ns.noun, id)
		}
		if ns.byID == nil {
			ns.byID = map[string]uint32{}
		}
		ns.byID[string(id.name)] = ns.count
	}
	if name := c.nameAnnotation(id.name); name != nil {
		ns.names.count++
		ns.names.index(ns.count)
		ns.names.sized(name)
	}
	ns.count++
}

// skipBinding steps over what declare has read in the first pass.
func (c *cursor) skipBinding() { c.nameAnnotation(c.optionalID().name) }

// indexIn reads a reference to an entry of ns. A number is left to validation.
func (c *cursor) indexIn(ns *namespace) uint32 {
	if c.atNumber() {
		return c.uint32()
	}
	id := c.optionalID()
	if id.name == nil {
		c.unexpected("the " + ns.noun + "'s index or identifier")
	}
	index, ok := ns.byID[string(id.name)]
	if !ok {
		c.fail(id.offset, "unknown %s %v", ns.noun, id)
	}
	return index
}

func (p *parser) index(s space) uint32 { return p.indexIn(&p.spaces[s]) }

// optionalIndex reads a table or memory index, which is 0 when left out.
func (p *parser) optionalIndex(s space) uint32 {
	if !p.atIndex() {
		return 0
	}
	return p.index(s)
}

// indexGroup reads "(keyword index)" if that comes next.
func (p *parser) indexGroup(keyword string, s space) (index uint32, found bool) {
	if found = p.acceptGroup(keyword); found {
		index = p.index(s)
		p.expectClose()
	}
	return index, found
}

// nameSection returns the contents of the name section, which may be empty.
func (p *parser) nameSection() []byte {
	subsections := [nameIDCount]*vector{localNamesID: &p.localNames, fieldNamesID: &p.types.fieldNames}
	for s := range p.spaces {
		subsections[spaceInfo[s].namesID] = &p.spaces[s].names
	}
	var section vector
	if len(p.moduleName) > 0 {
		section.byte(moduleNameID)
		section.sized(appendSized(nil, p.moduleName))
	}
	for id, names := range subsections {
		if names != nil && names.count > 0 {
			section.section(byte(id), wasm.AppendUnsigned(nil, uint64(names.count)), names)
		}
	}
	return section.bytes
}
