package generate

import (
	"strings"

	"github.com/wrun-project/wrun/wasm"
)

const maxDepth = 5

// expressionProductions return nil where they do not apply.
func expressionProductions() []production[func(*generator, valueType) *node] {
	return []production[func(*generator, valueType) *node]{
		{20, 0, (*generator).operation},
		{8, 0, (*generator).idiom},
		{5, 0, (*generator).load},
		{1, 0, (*generator).assembledWord},
		{4, 0, (*generator).repeat},
		{3, 0, (*generator).selection},
		{3, 0, (*generator).refinement},
		{2, 0, (*generator).tee},
		{1, 0, (*generator).sharedValue},
		{2, 0, (*generator).blockExpression},
		{3, 0, (*generator).callExpression},
		{1, 0, (*generator).memoryQuery},
		{1, wasm.FeatureReferenceTypes, (*generator).tableQuery},
		{8, wasm.FeatureGC, (*generator).objectRead},
		{2, wasm.FeatureGC, (*generator).objectQuery},
	}
}

func (g *generator) spend() {
	g.budget--
	g.cost += g.repeats
}

func (g *generator) expression(t valueType) *node {
	g.spend()
	if g.budget <= 0 || g.depth >= maxDepth || g.IntN(maxDepth+1) <= g.depth {
		return g.leaf(t)
	}
	budget, barriers := g.budget, g.barriers
	g.depth++
	var n *node
	for n == nil {
		n = pick(g, g.expressionUrn)(g, t)
	}
	g.depth--
	if barriers == g.barriers && budget-g.budget < 8 {
		g.recent[t] = append(g.recent[t], n)
	}
	return n
}

func (g *generator) leaf(t valueType) *node {
	locals, globals := g.locals.readable[t], g.globals.readable[t]
	switch choice := g.IntN(10); {
	case t == f32x4 || t == f64x2:
		return g.build(t, "[{const:"+string(t)+"}|{leaf:v128}]")
	case choice < 7 && len(locals) > 0:
		return &node{typ: t, text: "(local.get " + pick(g, locals) + ")"}
	case choice < 8 && len(globals) > 0:
		return &node{typ: t, text: "(global.get " + pick(g, globals) + ")"}
	}
	return g.constant(t)
}

// latest picks one of the last few items.
func latest[T any](g *generator, items []T) T { return pick(g, items[max(0, len(items)-4):]) }

// repeat copies an earlier expression, whose inputs may or may not have changed since.
func (g *generator) repeat(t valueType) *node {
	if len(g.recent[t]) == 0 {
		return nil
	}
	return latest(g, g.recent[t]).clone()
}

func (g *generator) selection(t valueType) *node {
	operands := holes([]valueType{t, t}) + " {cond})"
	if t.isRef() {
		return g.build(t, "(select"+clause("result", t)+operands)
	}
	return g.build(t, "(select"+operands)
}

// refinement crosses between a type and its refinements.
func (g *generator) refinement(t valueType) *node {
	switch t {
	case f32, f64:
		return g.build(t, hole, g.expression(t.exact()))
	case f32x4, f64x2:
		return g.build(t, "{v128}")
	case exactF32, exactF64:
		return g.canonical(g.expression(t.declared()))
	case v128:
		return g.canonical(g.expression(pick(g, []valueType{f32x4, f64x2})))
	}
	return nil
}

func (g *generator) tee(t valueType) *node {
	if len(g.locals.writable[t]) == 0 {
		return nil
	}
	return g.typed(t, "(local.tee "+pick(g, g.locals.writable[t])+" {<t>})")
}

// comparison is a pair of operands that the function has compared.
type comparison struct {
	left, right *node // right is nil for the constant
	constant    int64
}

const (
	integerRelation = "[eq|ne|lt_s|lt_u|gt_s|gt_u|le_s|le_u|ge_s|ge_u]"
	floatRelation   = "[eq|ne|lt|gt|le|ge]"
)

// condition often compares what was compared before, in another way or with a
// neighboring constant, so that one branch nearly decides another.
func (g *generator) condition() *node {
	g.spend()
	switch choice := g.IntN(12); {
	case choice < 4 && len(g.comparisons) > 0:
		return g.compare(latest(g, g.comparisons))
	case choice < 8:
		t := pick(g, []valueType{i32, i32, i64, g.anyType()})
		if !t.isInteger() && !t.isFloat() {
			t = i32
		}
		c := comparison{left: g.leaf(t), constant: g.integer()}
		if t.isFloat() || g.oneIn(3) {
			c.right = g.leaf(t)
		}
		g.comparisons = append(g.comparisons, c)
		return g.compare(c)
	case choice < 9 && g.budget > 0:
		return g.build(i32, "[(i32.eqz {cond})|(i32.[and|or|xor] {cond} {cond})]")
	case choice < 10:
		return g.build(i32, "(i32.and {i32} (i32.const [1|1|2|3|128]))")
	}
	return g.build(i32, "[{i32}|(i32."+integerRelation+" {i32} {i32})|(i64."+integerRelation+" {i64} {i64})]")
}

func (g *generator) compare(c comparison) *node {
	t := c.left.typ
	left, right := c.left.clone(), c.right
	if right == nil {
		right = integerConstant(t, c.constant+int64(g.between(-1, 1)))
	}
	right = right.clone()
	if g.oneIn(4) {
		left, right = right, left
	}
	template := "(<t>." + integerRelation + " # #)"
	switch {
	case t.isFloat():
		template = "(<t>." + floatRelation + " # #)"
	case g.oneIn(5): // a range check
		template = "(<t>.[lt_u|ge_u|le_u] (<t>.sub # #) (<t>.const [1|2|10|256]))"
	case g.oneIn(6):
		template = strings.Replace(template, hole, "(<t>.[add|and|or|shr_u|shr_s|shl] # (<t>.const [1|1|3|-1|255]))", 1)
	}
	return g.build(i32, forType(t, template), left, right)
}
