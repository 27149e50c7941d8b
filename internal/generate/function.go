package generate

import (
	"fmt"
	"slices"

	"github.com/wrun-project/wrun/wasm"
)

// body is what is known of the function being generated.
type body struct {
	results      []valueType
	declarations *node
	locals       variables
	scratch      []string // the locals that only templates write
	pointers     map[valueType][]string
	labels       []*label
	handlers     int // how many try blocks are open

	budget  int // how many more nodes to make
	depth   int // of expressions within the current statement
	nesting int // of statement lists
	repeats int // how often the current code may run in one call
	cost    int // an estimate of the instructions that one call executes

	// barriers counts the nodes that depend on their place or may take long, which
	// keeps the expressions around them from being repeated elsewhere.
	barriers    int
	recent      map[valueType][]*node
	comparisons []comparison
}

func (g *generator) beginBody(results []valueType, budget int) {
	g.body = &body{
		results: results, declarations: list(), budget: budget, repeats: 1,
		pointers: map[valueType][]string{}, recent: map[valueType][]*node{},
	}
}

// declareLocal returns the name of a new local that random code does not know.
func (g *generator) declareLocal(name string, t valueType) string {
	g.declarations.add(&node{text: "(local " + name + " " + string(t.declared()) + ")"})
	return name
}

// scratchLocal declares a local with a fixed name at its first use.
func (g *generator) scratchLocal(name string, t valueType) string {
	if !slices.Contains(g.scratch, name) {
		g.scratch = append(g.scratch, g.declareLocal(name, t))
	}
	return name
}

func (g *generator) declareParams(types []valueType) (text string) {
	for _, t := range types {
		text += fmt.Sprintf(" (param %s %s)", g.locals.declare(g.name("$x"), t), t)
	}
	return text
}

// declareLocals adds few locals, or more than there are registers, and returns the
// statements that give them values which the compiler cannot foresee.
func (g *generator) declareLocals() *node {
	prologue := list()
	g.depth = maxDepth - 1
	budget := g.budget
	for range min(pick(g, []int{1, 2, 3, 4, 6, 10, 18, 36}), 1+budget/2) {
		t := g.anyType()
		g.budget = budget
		value := g.expression(t)
		if len(g.memories) > 0 && !t.isRef() && g.oneIn(3) {
			value = g.load(t)
		}
		name := g.locals.declare(g.declareLocal(g.name("$x"), t), t)
		if t.isRef() || !g.oneIn(10) {
			prologue.add(g.do("(local.set "+name+" #)", value))
		}
	}
	prologue.add(g.declarePointers())
	g.budget, g.depth = budget, 0
	return prologue
}

// publishHash mixes the function's hash into the module's.
const publishHash = "(global.set $hash (i64.add (i64.rotl (global.get $hash) (i64.const 7)) (local.get $h)))"

// observe mixes a value into the function's hash.
func (g *generator) observe(value *node) *node {
	hash := g.scratchLocal("$h", i64)
	return g.do("(local.set "+hash+" (i64.add (i64.mul (local.get "+hash+") (i64.const 31)) #))", g.bits(value))
}

// bits returns an i64 that depends on all that is specified of a value.
func (g *generator) bits(value *node) *node {
	switch t := value.typ; t {
	case i64:
		return value
	case i32:
		return g.build(i64, "(i64.extend_i32_[s|u] #)", value)
	case f32, f64, f32x4, f64x2:
		return g.bits(g.canonical(value))
	case exactF32:
		return g.bits(g.build(i32, "(i32.reinterpret_f32 #)", value))
	case exactF64:
		return g.build(i64, "(i64.reinterpret_f64 #)", value)
	case v128:
		v := g.scratchLocal("$v128", v128)
		return g.build(i64, "(i64.add (i64.mul (i64x2.extract_lane 0 (local.tee "+v+" #)) (i64.const 33)) (i64x2.extract_lane 1 (local.get "+v+")))", value)
	default:
		return g.bits(g.references[t].inspect(value))
	}
}

// canonical replaces a value's NaNs with zero, which makes all its bits specified.
func (g *generator) canonical(value *node) *node {
	t := value.typ
	v := g.scratchLocal("$"+string(t.declared()), t.declared())
	isNumber := fmt.Sprintf("(%s.eq (local.get %s) (local.get %[2]s))", t, v)
	if t.isFloat() {
		return g.typed(t.exact(), "(select (local.tee "+v+" #) (<t>.const 0) "+isNumber+")", value)
	}
	return g.build(v128, "(v128.and (local.tee "+v+" #) "+isNumber+")", value)
}

// observeAll observes variables, in some functions only half of them so that live
// ranges end early too.
func (g *generator) observeAll(get string, all []variable, half bool) *node {
	epilogue := list()
	for _, v := range all {
		if !half || g.oneIn(2) {
			epilogue.add(g.observe(g.build(v.typ, "("+get+" "+v.name+")")))
		}
	}
	return epilogue
}

// work returns statements that use up the budget, and then observe the locals.
func (g *generator) work() *node {
	exit := g.openLabel(nil)
	statements := list()
	for g.budget > 0 {
		statements.add(g.statement())
	}
	g.closeLabel()
	if exit.used {
		statements = g.do("(block "+exit.name+" #)", statements)
	}
	return list(statements, g.observeAll("local.get", g.locals.all, g.oneIn(4)))
}

func (g *generator) defineFunctions(size int) {
	share := size / (len(g.families) + 1)
	for _, f := range g.families {
		for _, name := range f.members {
			if !f.imported {
				g.defineFunction(f, name, share)
				f.cost = max(f.cost, g.cost)
			}
		}
		f.complete = true
	}
	g.defineEntry("$main", share, g.families)
	g.defineEntry("$other", share/4, nil)
	if g.oneIn(3) {
		g.defineTraps()
	}

	g.beginBody(nil, 0)
	state := list(g.observeAll("global.get", g.globals.all, false), g.observe(g.build(i64, "(global.get $hash)")))
	g.define(`(func $globals (export "globals") (param i32 i32 i64) (result i64) # # (local.get $h))`, g.declarations, state)
}

func (g *generator) defineFunction(f *family, name string, budget int) {
	g.beginBody(f.results, budget)
	var params string
	code := list()
	switch {
	case f.sample != nil:
		params, code = g.transplant(f)
	case f.resumable:
		params = " (param " + g.locals.declareReadOnly("$pc", i32) + " i32)" + g.declareParams(f.params[1:])
		// Go's prologue caches the stack pointer, which is global 0.
		code.add(g.do("(local.set " + g.locals.declare(g.declareLocal("$sp", i32), i32) + " (global.get 0))"))
		for _, t := range g.someTypes() {
			if !t.isRef() {
				g.locals.declare(g.declareLocal(g.name("$x"), t), t)
			}
		}
		code.add(g.dispatchOn("$pc"), g.observeAll("local.get", g.locals.all, false))
	case g.oneIn(3): // small enough to inline
		g.budget = g.between(2, 12)
		params = g.declareParams(f.params)
		if len(f.results) == 0 || g.oneIn(2) {
			code.add(g.statement())
		}
	default:
		params = g.declareParams(f.params)
		code.add(g.declareLocals(), g.work())
	}
	g.budget = max(g.budget, 4)
	results := g.do(holes(f.results) + " ")
	if slices.Contains(g.scratch, "$h") {
		if n := len(f.results); n > 0 && f.results[n-1] == i64 {
			results = g.do("# (local.get $h) (i64.add)", results)
		} else {
			code.add(g.do(publishHash))
		}
	}
	g.define(fmt.Sprintf("(func %s (type %s)%s%s # # #)", name, f.typeName, params, clause("result", f.results...)),
		g.declarations, code, results)
}

// defineEntry defines an exported function that is sure to call the given ones.
func (g *generator) defineEntry(name string, budget int, callees []*family) {
	g.beginBody([]valueType{i64}, budget)
	params := g.declareParams([]valueType{i32, i32, i64})
	g.scratchLocal("$h", i64)
	code := list(g.do(fmt.Sprintf("(global.set $calls (i32.const %d))", recursionBudget)), g.declareLocals())
	for _, f := range callees {
		for _, callee := range f.members {
			g.budget, g.depth = len(f.params), maxDepth-1
			call := g.do("(call "+callee+g.arguments(f)+") #", g.observeStack(f.results))
			switch {
			case g.has(wasm.FeatureExceptions):
				call = g.do("(block $caught (try_table (catch_all $caught) #))", list(call))
			case g.has(wasm.FeatureLegacyExceptions):
				call = g.do("(try (do #) (catch_all))", list(call))
			}
			code.add(call)
		}
	}
	g.budget, g.depth = budget, 0
	code.add(g.work())
	g.define(fmt.Sprintf(`(func %s (export "%s")%s (result i64) # # (local.get $h))`, name, name[1:], params), g.declarations, code)
}
