package generate

import (
	"slices"

	"github.com/wrun-project/wrun/wasm"
)

type tag struct {
	name    string
	payload []valueType
}

func (g *generator) declareTags() {
	if g.features&(wasm.FeatureExceptions|wasm.FeatureLegacyExceptions) == 0 {
		return
	}
	for range g.between(1, 3) {
		t := tag{g.name("$tag"), g.someTypes()}
		g.tags = append(g.tags, t)
		g.define("(tag " + t.name + clause("param", t.payload...) + ")")
	}
}

// throw is common where a handler is near, and rare elsewhere.
func (g *generator) throw() *node {
	if len(g.tags) == 0 || g.handlers == 0 && !g.oneIn(6) {
		return nil
	}
	condition := rarely
	if g.handlers > 0 {
		condition = "{cond}"
	}
	if i := slices.IndexFunc(g.labels, func(l *label) bool { return l.isCatch }); i >= 0 && g.oneIn(2) {
		return g.do("(if " + condition + " (then (rethrow " + g.labels[i].name + ")))")
	}
	if slices.Contains(g.scratch, "$exn") && g.oneIn(2) {
		if g.risky() {
			return g.do("(if " + condition + " (then (throw_ref (local.get $exn))))")
		}
		return g.do("(if (select (i32.const 0) " + condition + " (ref.is_null (local.get $exn))) (then (throw_ref (local.get $exn))))")
	}
	t := pick(g, g.tags)
	return g.do("(if "+condition+" (then #(throw "+t.name+")))", g.values(t.payload))
}

// protected returns the body of a try, which is likely to throw or to call.
func (g *generator) protected() *node {
	g.handlers++
	g.nesting++
	statements := list(g.statements())
	for _, produce := range []func() *node{g.callStatement, g.throw} {
		if n := produce(); n != nil {
			statements.add(n, g.assignment())
		}
	}
	g.nesting--
	g.handlers--
	return statements
}

// tryTable wraps a try_table in one block for each clause, followed by its handler.
func (g *generator) tryTable() *node {
	type handler struct {
		label, results string
		pop            *node
	}
	done := g.openLabel(nil)
	defer g.closeLabel()
	var clauses string
	handlers := make([]handler, g.between(1, 3))
	for i := range handlers {
		h := handler{label: g.name("$l")}
		keyword, caught := "catch_all", tag{}
		if !g.oneIn(3) {
			keyword, caught = "catch", pick(g, g.tags)
		}
		h.results, h.pop = clause("result", caught.payload...), g.popAll(caught.payload)
		if g.oneIn(3) {
			keyword += "_ref"
			h.results += " (result exnref)"
			h.pop = g.do("(local.set "+g.scratchLocal("$exn", "exnref")+") #", h.pop)
		}
		clauses += " (" + keyword + " " + caught.name + " " + h.label + ")"
		handlers[i] = h
	}
	n := g.do("(try_table"+clauses+" #)", g.protected())
	for _, h := range handlers {
		n = g.do("(block "+h.label+h.results+" # (br "+done.name+")) # {stmts}", n, h.pop)
	}
	return g.do("(block "+done.name+" #)", n)
}

func (g *generator) legacyTry() *node {
	results := g.blockType().results
	var delegate *label
	// No specification says how delegate meets try_table, and V8 passes over it.
	if len(g.labels) > 0 && !g.has(wasm.FeatureExceptions) && g.oneIn(3) {
		delegate = g.target()
	}
	l := g.openLabel(results)
	defer g.closeLabel()
	n := g.do("(do # #)", g.protected(), g.values(results))
	if delegate != nil {
		n = g.do("# (delegate "+delegate.name+")", n)
	} else {
		l.isCatch = true
		for range g.IntN(3) {
			t := pick(g, g.tags)
			n = g.do("# (catch "+t.name+" #)", n, g.arm(blockType{t.payload, results}))
		}
		if g.oneIn(2) {
			n = g.do("# (catch_all #)", n, g.arm(blockType{results: results}))
		}
	}
	return g.do("(try "+l.name+clause("result", results...)+" #)#", n, g.popAll(results))
}
