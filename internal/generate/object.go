package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/wasm"
)

const (
	structPrefix, arrayPrefix = "$struct", "$array"
	functionArray             = "$functions"
	minArrayLength            = 4
)

// reference says how to make and observe the values of a reference type. Those of a
// concrete type are null only in fields and elements, or in order to trap.
type reference struct {
	constant string // a template
	produce  func() *node
	inspect  func(*node) *node // returns a value that is nearer to a number
}

func (g *generator) isNull(value *node) *node { return g.build(i32, "(ref.is_null #)", value) }

type field struct {
	typ     valueType // on the stack
	packed  string    // i8, i16 or empty
	mutable bool
}

func (f field) String() string {
	storage := f.packed
	if storage == "" {
		storage = string(f.typ)
	}
	if f.mutable {
		return "(mut " + storage + ")"
	}
	return storage
}

// getter returns the template of the instruction that reads the field.
func (f field) getter() string {
	if f.packed != "" {
		return "get_[s|u]"
	}
	return "get"
}

type structType struct {
	name   string
	parent *structType
	fields []field // the first is a mutable i32
}

type arrayType struct {
	name    string
	element field
}

func (g *generator) declareObjectTypes() {
	if !g.has(wasm.FeatureGC) {
		return
	}
	g.declareAbstractReferences()
	for range pick(g, []int{2, 2, 3, 3, 4, 4, 9}) {
		s := &structType{name: g.name(structPrefix)}
		if len(g.structs) > 0 && !g.oneIn(4) {
			s.parent = latest(g, g.structs)
		}
		g.structs = append(g.structs, s)
		g.declareConcreteReference(s.name, func() *node { return g.newStruct(s) }, func(value *node) *node {
			return g.build(i32, "(struct.get "+s.name+" 0 #)", value)
		})
	}
	for range g.between(1, 2) {
		a := &arrayType{name: g.name(arrayPrefix)}
		g.arrays = append(g.arrays, a)
		g.declareConcreteReference(a.name, func() *node { return g.newArray(a) }, func(value *node) *node {
			if a.element.typ.isRef() {
				return g.build(i32, "(array.len #)", value)
			}
			return g.build(a.element.typ, "(array."+a.element.getter()+" "+a.name+" # (i32.const [0|1|3]))", value)
		})
	}
	var group string
	for _, s := range g.structs {
		group += g.layOut(s)
	}
	for _, a := range g.arrays {
		a.element = g.field()
		a.element.mutable = true
		group += fmt.Sprintf("\n    (type %s (array %s))", a.name, a.element)
	}
	g.types.add(g.do("(rec"+group+")"), g.do("(type "+functionArray+" (array (mut funcref)))"))
}

func (g *generator) field() field {
	if g.oneIn(5) {
		return field{i32, g.choose("[i8|i16]"), true}
	}
	return field{typ: g.anyType(), mutable: !g.oneIn(4)}
}

// layOut chooses a struct's fields, and returns its definition.
func (g *generator) layOut(s *structType) string {
	text := "\n    (type " + s.name + " (sub"
	s.fields = []field{{typ: i32, mutable: true}}
	if s.parent != nil {
		text += " " + s.parent.name
		s.fields = slices.Clone(s.parent.fields)
	} else if !slices.ContainsFunc(g.structs, func(other *structType) bool { return other.parent == s }) {
		text += " final"
	}
	count := g.IntN(4)
	if g.oneIn(40) { // too many to keep apart
		count = 70
	}
	for range count {
		s.fields = append(s.fields, g.field())
	}
	text += " (struct"
	for _, f := range s.fields {
		text += " (field " + f.String() + ")"
	}
	return text + ")))"
}

func (g *generator) declareAbstractReferences() {
	g.references[eqRef] = reference{
		constant: "[(ref.null eq)|(ref.i31 (i32.const [0|-1|5]))]",
		produce: func() *node {
			return g.build(eqRef, forType(g.objectType(), "[(ref.i31 {i32})|(ref.cast eqref (any.convert_extern {externref}))|{<t>}|{<t>}]"))
		},
		inspect: func(value *node) *node {
			v := g.scratchLocal("$eq", eqRef)
			return g.build(i32, "(if (result i32) (ref.test (ref i31) (local.tee "+v+" #)) (then (i31.get_[s|u] (ref.cast i31ref (local.get "+v+
				")))) (else (ref.test "+g.castType()+" (local.get "+v+"))))", value)
		},
	}
	g.references[externRef] = reference{
		constant: "(ref.null extern)",
		produce:  func() *node { return g.build(externRef, "(extern.convert_any {eqref})") },
		inspect:  g.isNull,
	}
	g.variableTypes = append(g.variableTypes, eqRef)
	if g.oneIn(3) {
		g.variableTypes = append(g.variableTypes, externRef)
	}
}

func (g *generator) declareConcreteReference(name string, allocate func() *node, inspect func(*node) *node) {
	t := refTo(name)
	g.variableTypes = append(g.variableTypes, t)
	g.references[t] = reference{constant: simplest(t).text, inspect: inspect, produce: func() *node {
		switch {
		case g.risky():
			return g.typed(t, "[(ref.null "+name+")|(ref.cast <t> {eqref})|(ref.cast (ref "+name+") {eqref})|(ref.as_non_null (ref.null none))]")
		case g.oneIn(5):
			return g.typed(t, "(block $cast (result <t>) (drop (br_on_cast $cast eqref (ref "+name+") {eqref})) {leaf:<t>})")
		case g.oneIn(8):
			return g.typed(t, "[(ref.as_non_null {<t>})|(ref.cast <t> (block (result anyref) {<t>}))]")
		}
		for _, s := range g.structs {
			if s.parent != nil && s.parent.name == name && g.oneIn(3) {
				return g.build(t, hole, g.expression(refTo(s.name)))
			}
		}
		return allocate()
	}}
}

func (g *generator) objectType() valueType {
	if g.oneIn(4) {
		return refTo(pick(g, g.arrays).name)
	}
	return refTo(pick(g, g.structs).name)
}

func (g *generator) castType() string {
	return "(ref [|null] [i31|struct|array|eq|any|none|" + pick(g, g.arrays).name + strings.Repeat("|"+pick(g, g.structs).name, 4) + "])"
}

func (g *generator) newStruct(s *structType) *node {
	types := make([]valueType, len(s.fields))
	for i, f := range s.fields {
		types[i] = f.typ
	}
	if g.oneIn(8) {
		return simplest(refTo(s.name))
	}
	return g.build(refTo(s.name), "(struct.new "+s.name+"#)", g.values(types))
}

func (g *generator) newArray(a *arrayType) *node {
	element := []valueType{a.element.typ}
	length := fmt.Sprintf(" [(i32.const [4|5|8|33])|(i32.add (i32.and {i32} (i32.const 7)) (i32.const %d))]", minArrayLength)
	forms := []string{
		"(array.new " + a.name + holes(element) + length + ")",
		"(array.new_default " + a.name + length + ")",
		fmt.Sprintf("(array.new_fixed %s %d%s)", a.name, minArrayLength, holes(slices.Repeat(element, minArrayLength))),
	}
	if !a.element.typ.isRef() {
		forms = append(forms, fmt.Sprintf("(array.new_data %s $data (i32.const 0) (i32.const %d))", a.name, minArrayLength))
	}
	return g.build(refTo(a.name), pick(g, forms))
}
