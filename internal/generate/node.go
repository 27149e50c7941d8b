package generate

import "strings"

// valueType is a type in the text format, or one of the refinements below.
type valueType string

const (
	void valueType = ""
	i32  valueType = "i32"
	i64  valueType = "i64"
	f32  valueType = "f32" // a NaN's sign and payload are unspecified
	f64  valueType = "f64"
	v128 valueType = "v128" // every bit is specified

	exactF32 valueType = "f32!" // every bit is specified
	exactF64 valueType = "f64!"
	f32x4    valueType = "f32x4" // a v128 whose NaN lanes are unspecified
	f64x2    valueType = "f64x2"

	eqRef     valueType = "eqref"
	externRef valueType = "externref"
)

// declared returns the type without its refinement.
func (t valueType) declared() valueType {
	switch t {
	case exactF32, exactF64:
		return t[:3]
	case f32x4, f64x2:
		return v128
	}
	return t
}

func (t valueType) isInteger() bool { return t == i32 || t == i64 }
func (t valueType) isFloat() bool   { return t == f32 || t == f64 }
func (t valueType) isRef() bool     { return strings.Contains(string(t), "ref") }

// exact returns the refinement of t in which every bit is specified.
func (t valueType) exact() valueType {
	if t.isFloat() {
		return t + "!"
	}
	return t
}

func refTo(name string) valueType { return valueType("(ref null " + name + ")") }

// clause returns a clause such as (param i32 i64), or nothing for no types.
func clause(keyword string, types ...valueType) string {
	if len(types) == 0 {
		return ""
	}
	text := " (" + keyword
	for _, t := range types {
		text += " " + string(t.declared())
	}
	return text + ")"
}

const hole = "#"

// node is text with one hole for each child or, if it has no text, a list of
// statements or declarations, any of which may be left out.
type node struct {
	typ      valueType // void unless it leaves exactly one value on the stack
	text     string
	children []*node
}

func list(items ...*node) *node { return &node{children: items} }

func (n *node) isList() bool { return n.text == "" }

func (n *node) add(items ...*node) { n.children = append(n.children, items...) }

func (n *node) clone() *node {
	copied := &node{typ: n.typ, text: n.text}
	for _, child := range n.children {
		copied.add(child.clone())
	}
	return copied
}

// appendText puts each item of a list on a line of its own.
func (n *node) appendText(out []byte, indent int) []byte {
	rest := n.text
	for _, child := range n.children {
		switch {
		case !n.isList():
			var before string
			before, rest, _ = strings.Cut(rest, hole)
			if child.isList() {
				before = strings.TrimRight(before, " ")
			}
			out = child.appendText(append(out, before...), indent)
		case child.isList():
			out = child.appendText(out, indent)
		default:
			out = append(out, '\n')
			for range indent + 1 {
				out = append(out, "  "...)
			}
			out = child.appendText(out, indent+1)
		}
	}
	return append(out, rest...)
}
