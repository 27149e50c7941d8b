package generate

import (
	"slices"

	"github.com/wrun-project/wrun/wasm"
)

const maxNesting = 5

// statementProductions return nil where they do not apply.
func statementProductions() []production[func(*generator) *node] {
	return []production[func(*generator) *node]{
		{12, 0, (*generator).assignment},
		{8, 0, (*generator).observation},
		{3, 0, (*generator).globalAssignment},
		{3, 0, (*generator).rotation},
		{2, wasm.FeatureWideArithmetic, (*generator).wideOperation},

		{6, 0, nested((*generator).conditional)},
		{3, 0, nested((*generator).block)},
		{2, 0, nested((*generator).sweep)},
		{2, 0, nested((*generator).checkedUse)},
		{1, 0, nested((*generator).nearReliance)},
		{1, wasm.FeatureSIMD, nested((*generator).onePayload)},
		{1, wasm.FeatureGC, nested((*generator).globalWidths)},
		{3, 0, nested((*generator).countedLoop)},
		{2, 0, nested((*generator).freeLoop)},
		{2, 0, nested((*generator).switchStatement)},
		{1, 0, nested((*generator).dispatch)},
		{5, 0, (*generator).branch},
		{1, 0, (*generator).tableBranch},
		{1, 0, (*generator).exit},

		{5, 0, (*generator).callStatement},
		{1, wasm.FeatureTailCall, (*generator).tailCall},
		{2, wasm.FeatureReferenceTypes, (*generator).tableWrite},

		{4, 0, (*generator).store},
		{4, 0, (*generator).neighboringAccesses},
		{2, 0, (*generator).readModifyWrite},
		{1, 0, (*generator).movePointer},
		{2, wasm.FeatureBulkMemory, (*generator).bulkMemory},

		{4, wasm.FeatureExceptions, nested((*generator).tryTable)},
		{4, wasm.FeatureLegacyExceptions, nested((*generator).legacyTry)},
		{6, 0, (*generator).throw},

		{8, wasm.FeatureGC, (*generator).objectWrite},
		{4, wasm.FeatureGC, nested((*generator).aliasedObjects)},
		{2, wasm.FeatureGC, (*generator).bulkArray},
		{2, wasm.FeatureGC, nested((*generator).typeSwitch)},
	}
}

// nested makes a production that holds statements rarer with depth.
func nested(produce func(*generator) *node) func(*generator) *node {
	return func(g *generator) *node {
		if g.budget <= 0 || g.IntN(maxNesting) < g.nesting {
			return nil
		}
		return produce(g)
	}
}

func (g *generator) statement() *node {
	g.spend()
	g.barriers++
	depth := g.depth
	g.depth = g.IntN(3)
	var n *node
	for n == nil {
		n = pick(g, g.statementUrn)(g)
	}
	g.depth = depth
	return n
}

func (g *generator) statements() *node {
	n := list()
	g.barriers++
	g.nesting++
	for range pick(g, []int{0, 1, 1, 1, 2, 2, 3, 5}) {
		if g.budget > 0 || len(n.children) == 0 && g.nesting < maxNesting {
			n.add(g.statement())
		}
	}
	g.nesting--
	return n
}

// assignment often keeps the old value in play, so that it is not computed in vain.
func (g *generator) assignment() *node {
	t := g.anyType()
	if len(g.locals.writable[t]) == 0 {
		return g.observation()
	}
	return g.assign("local", pick(g, g.locals.writable[t]), t)
}

func (g *generator) globalAssignment() *node {
	t := g.anyType()
	if len(g.globals.writable[t]) == 0 {
		return nil
	}
	return g.assign("global", pick(g, g.globals.writable[t]), t)
}

func (g *generator) assign(kind, name string, t valueType) *node {
	value, old := "{<t>}", "("+kind+".get "+name+")"
	switch {
	case t.isRef() || g.oneIn(3):
	case t == v128:
		value = "([v128.xor|i32x4.add|i8x16.sub] " + old + " {v128})"
	case t.isFloat():
		value = "(<t>.[add|sub] " + old + " {<t>})"
	default:
		value = "(<t>.[add|sub|xor] " + old + " [{<t>}|{<t>}|{const:<t>}])"
	}
	return g.do("("+kind+".set "+name+" #)", g.typed(t, value))
}

func (g *generator) observation() *node { return g.observe(g.expression(g.anyType())) }

// rotation permutes locals at once, which in a loop makes cycles of moves.
func (g *generator) rotation() *node {
	names := slices.Clone(g.locals.writable[g.anyType()])
	if len(names) < 2 {
		return nil
	}
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	names = names[:g.between(2, len(names))]
	var gets, sets string
	for i, name := range names {
		gets += "(local.get " + name + ") "
		sets = " (local.set " + names[(i+1)%len(names)] + ")" + sets
	}
	return g.do(gets + sets[1:])
}

func (g *generator) wideOperation() *node {
	return g.do("[(i64.[add|sub]128 {i64} [{i64}|(i64.const 0)] {i64} [{i64}|(i64.const 0)])|(i64.mul_wide_[s|u] {i64} {i64})] #",
		g.popAll([]valueType{i64, i64}))
}

// popAll moves values from the stack to locals.
func (g *generator) popAll(types []valueType) *node {
	var text string
	for _, t := range slices.Backward(types) {
		if len(g.locals.writable[t]) == 0 {
			return g.observeStack(types)
		}
		text += " (local.set " + pick(g, g.locals.writable[t]) + ")"
	}
	return &node{text: text + " "}
}

// observeStack pops values into the hash.
func (g *generator) observeStack(types []valueType) *node {
	var pops string
	observations := list()
	for _, t := range slices.Backward(types) {
		name := g.declareLocal(g.name("$r"), t)
		pops += "(local.set " + name + ") "
		observations.add(g.observe(g.build(t, "(local.get "+name+")")))
	}
	return g.do(pops+hole, observations)
}
