package generate

import "strings"

// build makes a node of type t from a template, in which
//
//	[a|b|c]      is one of the alternatives, which may nest
//	#            is the next of the given children
//	{i32}        is a new expression of that type
//	{leaf:i32}   is a variable or a constant
//	{const:i32}  is a constant
//	{count:i32}  is a shift count
//	{cond}       is a condition
//	{stmts}      is a list of statements
func (g *generator) build(t valueType, template string, given ...*node) *node {
	rest := g.choose(template)
	n := &node{typ: t}
	for {
		i := strings.IndexAny(rest, "{"+hole)
		if i < 0 {
			n.text += rest
			return n
		}
		n.text += rest[:i] + hole
		if rest[i] != '{' {
			n.add(given[0])
			given, rest = given[1:], rest[i+1:]
			continue
		}
		var name string
		name, rest, _ = strings.Cut(rest[i+1:], "}")
		n.add(g.fill(name))
	}
}

// do builds a statement or a declaration.
func (g *generator) do(template string, given ...*node) *node {
	return g.build(void, template, given...)
}

// typed builds a node of type t from a template in which <t> stands for t.
func (g *generator) typed(t valueType, template string, given ...*node) *node {
	return g.build(t, forType(t, template), given...)
}

func forType(t valueType, template string) string {
	return strings.ReplaceAll(template, "<t>", string(t.declared()))
}

// choose resolves a template's alternatives, innermost first.
func (g *generator) choose(template string) string {
	for {
		end := strings.IndexByte(template, ']')
		if end < 0 {
			return template
		}
		start := strings.LastIndexByte(template[:end], '[')
		template = template[:start] + pick(g, strings.Split(template[start+1:end], "|")) + template[end+1:]
	}
}

func (g *generator) fill(name string) *node {
	kind, operand, _ := strings.Cut(name, ":")
	switch t := valueType(operand); kind {
	case "leaf":
		return g.leaf(t)
	case "const":
		return g.constant(t)
	case "count":
		return g.shiftCount(t)
	case "divisor":
		return g.divisor(t)
	case "cond":
		return g.condition()
	case "stmts":
		return g.statements()
	}
	return g.expression(valueType(name))
}

// holes returns the template for one expression of each type.
func holes(types []valueType) (template string) {
	for _, t := range types {
		template += " {" + string(t) + "}"
	}
	return template
}
