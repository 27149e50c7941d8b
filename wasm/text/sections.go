package text

import (
	"cmp"
	"slices"

	"github.com/wrun-project/wrun/wasm"
)

const binaryHeader = "\x00asm\x01\x00\x00\x00"

// A vector is a piece of the binary under construction: how many entries it
// has, their bytes, and where in the text those came from.
type vector struct {
	count uint32
	bytes []byte
	marks []mark
}

func (v *vector) reset() { *v = vector{0, v.bytes[:0], v.marks[:0]} }

// mark attributes the bytes that are written next to an offset in the text.
func (v *vector) mark(offset int) {
	v.marks = append(v.marks, mark{uint32(len(v.bytes)), uint32(offset)})
}

// begin starts an entry.
func (v *vector) begin(offset int) *vector {
	v.count++
	v.mark(offset)
	return v
}

func (v *vector) byte(b byte)            { v.bytes = append(v.bytes, b) }
func (v *vector) unsigned(n uint64)      { v.bytes = wasm.AppendUnsigned(v.bytes, n) }
func (v *vector) index(n uint32)         { v.unsigned(uint64(n)) }
func (v *vector) valType(t wasm.ValType) { v.bytes = wasm.AppendValType(v.bytes, t) }
func (v *vector) instr(in *wasm.Instr)   { v.bytes = wasm.AppendInstr(v.bytes, in) }
func (v *vector) sized(data []byte)      { v.bytes = appendSized(v.bytes, data) }

func appendSized(dst, data []byte) []byte {
	return append(wasm.AppendUnsigned(dst, uint64(len(data))), data...)
}

func (v *vector) opcode(op wasm.Opcode) { v.byte(byte(op.Info().Code)) }

// splice appends another vector's bytes and marks.
func (v *vector) splice(other *vector) {
	first, base := len(v.marks), uint32(len(v.bytes))
	v.marks = append(v.marks, other.marks...)
	for i := first; i < len(v.marks); i++ {
		v.marks[i].binary += base
	}
	v.bytes = append(v.bytes, other.bytes...)
}

// counted appends another vector, after the number of its entries.
func (v *vector) counted(other *vector) {
	v.index(other.count)
	v.splice(other)
}

// nest adds an entry that pairs an index with a list, unless the list is empty.
func (v *vector) nest(index uint32, list *vector) {
	if list.count > 0 {
		v.count++
		v.index(index)
		v.counted(list)
	}
}

// section appends a section whose contents are head and then body.
func (v *vector) section(id byte, head []byte, body *vector) {
	if len(body.marks) > 0 {
		v.mark(int(body.marks[0].text))
	}
	v.byte(id)
	v.unsigned(uint64(len(head) + len(body.bytes)))
	v.bytes = append(v.bytes, head...)
	v.splice(body)
}

// A section is a standard section's place in the binary.
type section uint8

const (
	typeSection section = iota
	importSection
	funcSection
	tableSection
	memorySection
	tagSection
	globalSection
	exportSection
	startSection
	elemSection
	dataCountSection
	codeSection
	dataSection
	sectionCount
)

var sectionInfo = [sectionCount]struct {
	keyword string // in a @custom placement
	id      byte
}{
	{"type", 1}, {"import", 2}, {"func", 3}, {"table", 4}, {"memory", 5}, {"tag", 13}, {"global", 6},
	{"export", 7}, {"start", 8}, {"elem", 9}, {"datacount", 12}, {"code", 10}, {"data", 11},
}

// A placement orders custom sections among the standard ones.
type placement int

func (s section) before() placement { return placement(2*s + 1) }
func (s section) after() placement  { return s.before() + 1 }

const (
	beforeFirst placement = 0
	afterLast             = placement(2*sectionCount + 1)
)

type customSection struct {
	name      string
	placement placement
	contents  vector
}

// generateCustom adds a custom section, unless the text spells that one out.
func (p *parser) generateCustom(name string, at placement, contents []byte) {
	if !slices.ContainsFunc(p.customs, func(c customSection) bool { return c.name == name }) {
		p.customs = append(p.customs, customSection{name, at, vector{bytes: contents}})
	}
}

// generateSections adds the sections that no field stands for.
func (p *parser) generateSections() {
	p.sections[typeSection] = p.types.section
	if p.usesDataIndex {
		p.sections[dataCountSection].count = 1
		p.sections[dataCountSection].index(p.sections[dataSection].count)
	}
	if p.branchHints.count > 0 {
		var hints vector
		hints.counted(&p.branchHints)
		p.generateCustom(branchHintSection, codeSection.before(), hints.bytes)
	}
	if names := p.nameSection(); len(names) > 0 {
		p.generateCustom("name", afterLast, names)
	}
}

// assemble joins the sections of the module whose text starts at an offset.
func (p *parser) assemble(start int) ([]byte, []mark) {
	p.generateSections()
	customs := p.customs
	slices.SortStableFunc(customs, func(a, b customSection) int { return cmp.Compare(a.placement, b.placement) })

	var out vector
	out.mark(start)
	out.bytes = append(out.bytes, binaryHeader...)
	writeCustoms := func(upTo placement) {
		for ; len(customs) > 0 && customs[0].placement <= upTo; customs = customs[1:] {
			out.section(0, appendSized(nil, []byte(customs[0].name)), &customs[0].contents)
		}
	}
	for s := range sectionCount {
		writeCustoms(s.before())
		switch body := &p.sections[s]; {
		case body.count == 0:
		case s == startSection || s == dataCountSection:
			out.section(sectionInfo[s].id, nil, body)
		default:
			out.section(sectionInfo[s].id, wasm.AppendUnsigned(nil, uint64(body.count)), body)
		}
	}
	writeCustoms(afterLast)
	return out.bytes, out.marks
}
