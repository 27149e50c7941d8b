package generate

import (
	"fmt"
	"slices"

	"github.com/wrun-project/wrun/wasm"
)

const (
	// recursionBudget is how many calls that may recurse one exported call can make.
	recursionBudget = 4
	// maxCost is the estimate of executed instructions past which a function makes no
	// more calls.
	maxCost = 4000
)

// family is one or two functions of one type, which stand in for each other in tables
// and references. Whoever may call one may call both.
type family struct {
	typeName        string
	params, results []valueType
	members         []string
	slot            int // the first of two in every table
	imported        bool
	resumable       bool // the first parameter drives a dispatch loop, as in Go
	complete        bool // all members are generated, so calling them cannot recurse
	cost            int
	sample          *Sample // from which the one member is made, if any
}

// HostLetters spells i32, i64, f32 and f64 in the names of host functions.
const HostLetters = "iIfF"

var hostTypes = []valueType{i32, i64, f32, f64}

func (g *generator) declareFamilies() {
	if g.oneIn(3) {
		g.declareHostFamily()
	}
	if g.linked {
		f := g.declareFamily([]valueType{i32, i32}, []valueType{i32}, 1)
		g.importFamily(f, `"provider" "poke"`)
	}
	var results []valueType
	for i := range g.between(1, 4) {
		params := g.someTypes()
		resumable := g.oneIn(8)
		if i == 0 || !g.has(wasm.FeatureTailCall) || g.oneIn(2) {
			results = g.resultTypes()
		}
		if resumable && g.oneIn(2) { // Go's own signature
			params, results = []valueType{i32}, []valueType{i32}
		} else if resumable {
			params = append([]valueType{i32}, params...)
		}
		g.declareFamily(params, results, pick(g, []int{1, 1, 2})).resumable = resumable
	}
	if g.sample != nil {
		g.declareSampleFamily()
	}
}

func (g *generator) declareHostFamily() {
	params, results := g.someTypes(), g.resultTypes()
	spell := func(types []valueType) (letters string) {
		for i, t := range types {
			if !slices.Contains(hostTypes, t) {
				types[i] = pick(g, hostTypes)
			}
			letters += string(HostLetters[slices.Index(hostTypes, types[i])])
		}
		return letters
	}
	name := fmt.Sprintf(`"host" "%s:%s"`, spell(params), spell(results))
	g.importFamily(g.declareFamily(params, results, 1), name)
}

func (g *generator) importFamily(f *family, name string) {
	f.imported, f.cost = true, 50
	g.imports.add(g.do(fmt.Sprintf("(import %s (func %s (type %s)))", name, f.members[0], f.typeName)))
}

func (g *generator) declareFamily(params, results []valueType, size int) *family {
	f := &family{typeName: g.name("$t"), params: params, results: results, slot: 2 * len(g.families)}
	g.families = append(g.families, f)
	g.types.add(g.do(fmt.Sprintf("(type %s (func%s%s))", f.typeName, clause("param", params...), clause("result", results...))))
	for range size {
		f.members = append(f.members, g.name("$f"))
	}
	if g.has(wasm.FeatureReferenceTypes) {
		for _, name := range f.members {
			g.define("(elem declare func " + name + ")")
		}
	}
	if g.has(wasm.FeatureFunctionReferences) {
		g.declareFunctionReference(f)
	}
	return f
}

// anyMember is the template of a reference to one of the family.
func (f *family) anyMember() string {
	return fmt.Sprintf("(ref.func [%s|%s])", f.members[0], f.members[len(f.members)-1])
}

func (g *generator) declareFunctionReference(f *family) {
	t := refTo(f.typeName)
	g.references[t] = reference{
		constant: f.anyMember(),
		inspect:  g.isNull,
		produce: func() *node {
			switch {
			case g.risky():
				return simplest(t)
			case g.has(wasm.FeatureGC) && g.oneIn(4):
				return g.fromFunctionArray(f)
			case g.has(wasm.FeatureGC) && g.oneIn(2):
				table := pick(g, g.tables)
				return g.typed(t, "(ref.cast <t> (table.get "+table.name+" "+g.slotOf(f, table)+"))")
			}
			return g.typed(t, "[(ref.as_non_null {<t>})|"+f.anyMember()+"]")
		},
	}
	if g.oneIn(3) {
		g.variableTypes = append(g.variableTypes, t)
	}
}

// fromFunctionArray takes a reference from the family's element segment, by way of an array.
func (g *generator) fromFunctionArray(f *family) *node {
	v := g.scratchLocal("$functions", refTo(functionArray))
	return g.typed(refTo(f.typeName), fmt.Sprintf("(ref.cast <t> (array.get %s (local.tee %s (array.new_elem %[1]s $e%[3]d (i32.const 0) (i32.const 2)))"+
		" [|(array.init_elem %[1]s $e%[3]d (local.get %[2]s) (i32.const 0) (i32.const 1) (i32.const 1))] (i32.and {i32} (i32.const 1))))", functionArray, v, f.slot))
}

func (g *generator) arguments(f *family) string {
	if f.resumable {
		return " [(i32.const 0)|(i32.and {leaf:i32} (i32.const 3))]" + holes(f.params[1:])
	}
	return holes(f.params)
}

// call calls a family in any way that the module may. The prefix is "return_" or empty.
func (g *generator) call(t valueType, prefix string, f *family) *node {
	g.barriers++
	if f.complete {
		g.cost += g.repeats * f.cost
	}
	template := "call " + pick(g, f.members) + g.arguments(f)
	switch choice := g.IntN(6); {
	case choice < 2:
		table := pick(g, g.tables)
		template = fmt.Sprintf("call_indirect %s (type %s)%s %s", table.name, f.typeName, g.arguments(f), g.calleeSlot(f, table))
	case choice < 3 && g.has(wasm.FeatureFunctionReferences):
		template = fmt.Sprintf("call_ref %s%s {%s}", f.typeName, g.arguments(f), refTo(f.typeName))
	}
	depth := g.depth
	g.depth = max(depth, min(len(f.params), maxDepth-1))
	defer func() { g.depth = depth }()
	return g.build(t, "("+prefix+template+")")
}

func (g *generator) affordable(f *family) bool {
	return f.complete && g.cost+g.repeats*f.cost < maxCost
}

// guardRecursion spends from the module's budget on a call that might not end.
func (g *generator) guardRecursion(f *family, call *node) *node {
	if f.complete {
		return call
	}
	return g.do("(if (global.get $calls) (then (global.set $calls (i32.sub (global.get $calls) (i32.const 1))) #))", call)
}

func (g *generator) callExpression(t valueType) *node {
	for _, i := range g.Perm(len(g.families)) {
		if f := g.families[i]; len(f.results) > 0 && f.results[0] == t && g.affordable(f) {
			if len(f.results) == 1 {
				return g.call(t, "", f)
			}
			return g.typed(t, "(block (result <t>) # #)", g.call(void, "", f), g.popAll(f.results[1:]))
		}
	}
	return nil
}

func (g *generator) callee() *family {
	if f := pick(g, g.families); g.affordable(f) || !f.complete && g.oneIn(4) {
		return f
	}
	return nil
}

func (g *generator) callStatement() *node {
	f := g.callee()
	if f == nil {
		return nil
	}
	return g.guardRecursion(f, g.do("# #", g.call(void, "", f), g.popAll(f.results)))
}

func (g *generator) tailCall() *node {
	for _, i := range g.Perm(len(g.families)) {
		if f := g.families[i]; slices.Equal(f.results, g.results) && (g.affordable(f) || !f.complete) {
			return g.do("(if {cond} (then #))", g.guardRecursion(f, g.call(void, "return_", f)))
		}
	}
	return nil
}
