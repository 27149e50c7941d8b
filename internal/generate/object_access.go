package generate

import "fmt"

// member is a struct's field or some element of an array.
type member struct {
	field
	kind, owner string // "struct" or "array", and the type's name
	operands    string // a template, with a hole for the object
}

func (g *generator) member() member {
	if g.oneIn(3) {
		a := pick(g, g.arrays)
		index := "[(i32.const [0|1|3])|(i32.and {i32} (i32.const 3))]"
		if g.risky() {
			index = "[{leaf:i32}|(i32.const [4|5|-1|0x40000000])]"
		}
		return member{a.element, "array", a.name, "# " + index}
	}
	s := pick(g, g.structs)
	i := g.IntN(len(s.fields))
	return member{s.fields[i], "struct", s.name, fmt.Sprint(i, " #")}
}

// read gets a member, with another object in place of a null.
func (g *generator) read(m member, object *node) *node {
	value := g.build(m.typ, fmt.Sprintf("(%s.%s %s %s)", m.kind, m.getter(), m.owner, m.operands), object)
	if !m.typ.isRef() || m.typ == eqRef || m.typ == externRef {
		return value
	}
	return g.typed(m.typ, "(block $found (result <t>) [(br_on_non_null $found #)|(block $null (br $found (br_on_null $null #)))] {leaf:<t>})", value)
}

func (g *generator) write(m member, object *node) *node {
	return g.do(fmt.Sprintf("(%s.set %s %s {%s})", m.kind, m.owner, m.operands, m.typ), object)
}

func (g *generator) objectRead(t valueType) *node {
	for range 3 {
		if m := g.member(); m.typ == t {
			return g.read(m, g.expression(refTo(m.owner)))
		}
	}
	return nil
}

func (g *generator) objectWrite() *node {
	m := g.member()
	if !m.mutable {
		return nil
	}
	return g.write(m, g.expression(refTo(m.owner)))
}

func (g *generator) objectQuery(t valueType) *node {
	if t != i32 {
		return nil
	}
	return g.build(t, forType(g.objectType(), "[(ref.eq {<t>} [{<t>}|{eqref}])|(ref.test "+g.castType()+" [{<t>}|{eqref}])|"+
		"(ref.is_null {eqref})|(ref.test (ref [|null] [extern|noextern]) {externref})|(array.len {"+string(refTo(pick(g, g.arrays).name))+"})|(i31.get_[s|u] (ref.i31 {i32}))]"))
}

// aliasedObjects reads and writes one member through a new object, which may escape,
// and through a second reference, which may be the same.
func (g *generator) aliasedObjects() *node {
	m := g.member()
	t := refTo(m.owner)
	nonNull := valueType("(ref " + m.owner + ")")
	first, second := g.declareLocal(g.name("$o"), nonNull), g.declareLocal(g.name("$o"), t)
	get := func() *node { return g.build(t, "(local.get ["+first+"|"+second+"])") }
	statements := list(
		g.do("(local.set "+first+" (ref.as_non_null #))", g.references[t].produce()),
		g.do("(local.set "+second+" #)", g.typed(t, "[{<t>}|(local.get "+first+")|[(select (result <t>) (local.get "+first+") {<t>} {cond})|"+
			"(select (result <t>) {<t>} (local.get "+first+") "+rarely+")]]")))
	for range g.between(4, 10) {
		switch choice := g.IntN(9); {
		case choice > 5 && m.mutable:
			statements.add(g.write(m, get()))
		case choice == 2:
			statements.add(g.statements())
		case choice == 3:
			statements.add(g.escape(get()))
		default:
			statements.add(g.observe(g.read(m, get())))
		}
	}
	return statements
}

// escape puts an object where other code can find it.
func (g *generator) escape(object *node) *node {
	t := pick(g, []valueType{object.typ, eqRef})
	if m := g.member(); m.typ == t && m.mutable {
		return g.do(fmt.Sprintf("(%s.set %s %s #)", m.kind, m.owner, m.operands), g.leaf(refTo(m.owner)), object)
	}
	if names := g.globals.writable[t]; len(names) > 0 && g.oneIn(2) {
		return g.do("(global.set "+pick(g, names)+" #)", object)
	}
	if names := g.locals.writable[t]; len(names) > 0 {
		return g.do("(local.set "+pick(g, names)+" #)", object)
	}
	return g.observe(object)
}

func (g *generator) bulkArray() *node {
	a := pick(g, g.arrays)
	const index = " [(i32.const 0)|(i32.and {i32} (i32.const 1))]"
	array := holes([]valueType{refTo(a.name)})
	start := array + index
	length := " [(i32.const [0|1|3])|(i32.and {i32} (i32.const 3))])"
	if g.risky() {
		length = " [{leaf:i32}|(i32.const [4|5|-1])])"
	}
	switch {
	case g.oneIn(2):
		// Engines differ in whether a null source or a bad length traps first.
		return g.do("(array.copy " + a.name + " " + a.name + start + " (ref.as_non_null" + array + ")" + index + length)
	case g.oneIn(2) && !a.element.typ.isRef():
		return g.do("(array.init_data " + a.name + " $data" + start + " (i32.const 3) (i32.const [0|1|3]))")
	}
	return g.do("(array.fill " + a.name + start + holes([]valueType{a.element.typ}) + length)
}

// typeSwitch tests a reference and then relies on the answer.
func (g *generator) typeSwitch() *node {
	s := pick(g, g.structs)
	v := g.declareLocal(g.name("$o"), eqRef)
	value := g.build(eqRef, forType(g.objectType(), "[{eqref}|{<t>}]"))
	target := "(ref " + s.name + ")"
	use := list(
		g.observe(g.build(i32, "(struct.get "+s.name+" 0 (ref.cast "+target+" (local.get "+v+")))")),
		g.observe(g.build(i32, "(ref.test "+g.castType()+" (local.get "+v+"))")))
	subject := " (local.tee " + v + " #))"
	return g.do("[(if (ref.test "+target+subject+" (then # {stmts}) (else {stmts}))|"+
		"(drop (block $other (result eqref) (br_on_cast_fail $other eqref "+target+subject+" # {stmts}))]", value, use)
}
