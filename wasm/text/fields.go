package text

import "github.com/wrun-project/wrun/wasm"

// Each field's function starts after the field's keyword, and stops at its
// closing parenthesis.

// entry starts the current field's entry in a section.
func (p *parser) entry(s section) *vector { return p.sections[s].begin(p.fieldStart) }

// define skips a field's identifier and returns its index.
func (p *parser) define(s space) uint32 {
	p.skipBinding()
	p.next[s]++
	return p.next[s] - 1
}

func (p *parser) importField() {
	module, name := p.name(), p.name()
	kind := p.externKind()
	p.define(space(kind))
	p.importDescription(module, name, kind)
	p.expectClose()
}

func (p *parser) importDescription(module, name string, kind wasm.ExternKind) {
	if p.hasDefinitions {
		p.fail(p.fieldStart, "import after a function, table, memory, global or tag: imports must come first")
	}
	out := p.entry(importSection)
	out.sized([]byte(module))
	out.sized([]byte(name))
	out.byte(byte(kind))
	switch kind {
	case wasm.ExternFunc:
		out.index(p.typeUse(&namespace{noun: "parameter"}))
	case wasm.ExternTable:
		out.tableType(p.tableType(p.is64()))
	case wasm.ExternMemory:
		out.memoryType(p.memoryType(p.is64()))
	case wasm.ExternGlobal:
		p.mutableType(out, p.valType)
	case wasm.ExternTag:
		p.tagType(out)
	}
}

func (p *parser) tagType(out *vector) {
	const exceptionAttribute = 0
	out.byte(exceptionAttribute)
	out.index(p.typeUse(&namespace{noun: "parameter"}))
}

func (p *parser) exportField() {
	name, kind := p.name(), p.externKind()
	p.export(p.fieldStart, name, kind, p.index(space(kind)))
	p.expectClose()
}

func (p *parser) export(offset int, name string, kind wasm.ExternKind, index uint32) {
	out := p.sections[exportSection].begin(offset)
	out.sized([]byte(name))
	out.byte(byte(kind))
	out.index(index)
}

// header reads a field's identifier and inline exports. If an inline import
// follows, it reads the rest of the field too, which then defines nothing.
func (p *parser) header(kind wasm.ExternKind) (index uint32, defines bool) {
	index = p.define(space(kind))
	for start := p.token.start; p.acceptGroup("export"); start = p.token.start {
		p.export(start, p.name(), kind, index)
		p.expectClose()
	}
	if p.acceptGroup("import") {
		module, name := p.name(), p.name()
		p.expectClose()
		p.importDescription(module, name, kind)
		return index, false
	}
	p.hasDefinitions = true
	return index, true
}

func (p *parser) funcField() {
	index, defines := p.header(wasm.ExternFunc)
	if !defines {
		return
	}
	p.entry(funcSection).index(p.typeUse(&p.locals))
	p.body.reset()
	p.hints.reset()
	p.localDeclarations(&p.body)
	p.expression(&p.body)

	out := p.entry(codeSection)
	out.index(uint32(len(p.body.bytes)))
	out.splice(&p.body)
	p.branchHints.nest(index, &p.hints)
	p.localNames.nest(index, &p.locals.names)
	p.locals = namespace{noun: p.locals.noun}
}

// localDeclarations encodes a function's locals as runs of one type.
func (p *parser) localDeclarations(out *vector) {
	var runs vector
	for types := p.valTypes(nil, "local", &p.locals); len(types) > 0; runs.count++ {
		n := 1
		for n < len(types) && types[n] == types[0] {
			n++
		}
		runs.index(uint32(n))
		runs.valType(types[0])
		types = types[n:]
	}
	out.counted(&runs)
}

func (p *parser) tableField() {
	index, defines := p.header(wasm.ExternTable)
	if !defines {
		return
	}
	out, is64 := p.entry(tableSection), p.is64()
	if !p.atNumber() {
		out.tableType(p.inlineElements(index, is64))
		return
	}
	tableType := p.tableType(is64)
	if p.atClose() {
		out.tableType(tableType)
		return
	}
	const withInitializer = "\x40\x00"
	out.bytes = append(out.bytes, withInitializer...)
	out.tableType(tableType)
	p.expression(out)
}

func (p *parser) memoryField() {
	index, defines := p.header(wasm.ExternMemory)
	if !defines {
		return
	}
	if out, is64 := p.entry(memorySection), p.is64(); p.token.kind == tokenOpen {
		out.memoryType(p.inlineData(index, is64))
	} else {
		out.memoryType(p.memoryType(is64))
	}
}

func (p *parser) globalField() {
	if _, defines := p.header(wasm.ExternGlobal); defines {
		out := p.entry(globalSection)
		p.mutableType(out, p.valType)
		p.expression(out)
	}
}

func (p *parser) tagField() {
	if _, defines := p.header(wasm.ExternTag); defines {
		p.tagType(p.entry(tagSection))
	}
}

func (p *parser) startField() {
	if p.sections[startSection].count > 0 {
		p.fail(p.fieldStart, "multiple start functions")
	}
	p.entry(startSection).index(p.index(funcSpace))
}
