package generate

import (
	"fmt"
	"slices"

	"github.com/wrun-project/wrun/wasm"
)

const (
	// maxRepeats bounds how often nested loops may run their innermost body.
	maxRepeats = 40
	// backEdgeBudget is how many uncounted back edges one call may take.
	backEdgeBudget = 10
)

// label is a target for random branches.
type label struct {
	name       string
	types      []valueType
	isLoop     bool
	isCatch    bool // a legacy handler is open, and so may rethrow
	used       bool
	dispatcher *dispatcher
}

func (g *generator) openLabel(types []valueType) *label {
	l := &label{name: g.name("$l"), types: types}
	g.labels = append(g.labels, l)
	g.barriers++
	return l
}

func (g *generator) closeLabel() { g.labels = g.labels[:len(g.labels)-1] }

// target picks a label, most often an inner one.
func (g *generator) target() *label {
	l := g.labels[max(g.IntN(len(g.labels)), g.IntN(len(g.labels)))]
	l.used = true
	return l
}

// mayRepeat returns a condition that is true only a few times in one call.
func (g *generator) mayRepeat() string {
	steps := g.scratchLocal("$steps", i32)
	return fmt.Sprintf("(i32.le_u (local.tee %s (i32.add (local.get %[1]s) (i32.const 1))) (i32.const %d))", steps, backEdgeBudget)
}

// hinted returns an instruction's opening, at times with a branch hint, right or wrong.
func (g *generator) hinted(instruction string) string {
	if g.oneIn(6) {
		return `(@metadata.code.branch_hint "\0[0|1]") (` + instruction
	}
	return "(" + instruction
}

// rarely is a condition that is more often false than true.
const rarely = "(select (i32.eq (i32.and {leaf:i32} (i32.const [3|7])) (i32.const [1|2|3])) (i32.const 0) {cond})"

// blockType is the signature of a block, an if or a loop.
type blockType struct{ params, results []valueType }

func (b blockType) String() string {
	return clause("param", b.params...) + clause("result", b.results...)
}

func (g *generator) blockType() blockType {
	switch {
	case g.oneIn(2):
		return blockType{}
	case !g.has(wasm.FeatureMultiValue) || g.oneIn(2):
		return blockType{results: g.resultTypes()}
	case g.oneIn(2):
		types := g.someTypes()
		return blockType{types, types}
	}
	return blockType{g.someTypes(), g.someTypes()}
}

// values pushes expressions, which are small when they are many.
func (g *generator) values(types []valueType) *node {
	depth := g.depth
	g.depth = max(depth, min(len(types), maxDepth-1))
	n := g.do(holes(types) + " ")
	g.depth = depth
	return n
}

// arm returns a block's contents, which may leave its parameters on the stack.
func (g *generator) arm(b blockType) *node {
	if slices.Equal(b.params, b.results) && g.oneIn(3) {
		return g.statements()
	}
	return g.do("# # #", g.popAll(b.params), g.statements(), g.values(b.results))
}

func (g *generator) block() *node {
	b := g.blockType()
	params := g.values(b.params)
	l := g.openLabel(b.results)
	defer g.closeLabel()
	return g.do("#(block "+l.name+b.String()+" #)#", params, g.arm(b), g.popAll(b.results))
}

func (g *generator) conditional() *node {
	b := g.blockType()
	params, condition := g.values(b.params), g.condition()
	l := g.openLabel(b.results)
	defer g.closeLabel()
	arms := g.do("(then #)", g.arm(b))
	if !slices.Equal(b.params, b.results) || g.oneIn(2) {
		arms = g.do("# (else #)", arms, g.arm(b))
	}
	return g.do("#"+g.hinted("if ")+l.name+b.String()+" # #)#", params, condition, arms, g.popAll(b.results))
}

func (g *generator) blockExpression(t valueType) *node {
	if g.nesting >= maxNesting {
		return nil
	}
	condition := g.condition()
	l := g.openLabel([]valueType{t})
	defer g.closeLabel()
	head, value := l.name+clause("result", t), holes(l.types)
	if g.oneIn(3) {
		return g.build(t, "(block "+head+" (drop (br_if "+l.name+value+" #)) {stmts}"+value+")", condition)
	}
	return g.build(t, "(if "+head+" # (then [|{stmts}]"+value+") (else [|{stmts}]"+value+"))", condition)
}

// repeating generates code that may run several times in a row, unless it would then
// run too often.
func (g *generator) repeating(times int, produce func() *node) *node {
	if g.repeats*times > maxRepeats {
		return nil
	}
	g.repeats *= times
	defer func() { g.repeats /= times }()
	return produce()
}

// countedLoop has an induction variable, which random code reads but does not write.
// It may cross the point at which it wraps.
func (g *generator) countedLoop() *node {
	times := pick(g, []int{1, 2, 3, 3, 4, 5, 9, 17})
	return g.repeating(times, func() *node {
		t := pick(g, []valueType{i32, i32, i64})
		start, step := pick(g, []int64{0, 0, g.integer()}), pick(g, []int64{1, 1, -1, 4, -8})
		relation := "ne"
		if start == 0 && step > 0 {
			relation = "[ne|lt_u|lt_s]"
		}
		counter := g.locals.declareReadOnly(g.declareLocal(g.name("$i"), t), t)
		limit := integerConstant(t, start+step*int64(times)).text
		if relation != "ne" && g.oneIn(2) {
			bound := g.declareLocal(g.name("$n"), t)
			limit = fmt.Sprintf("(local.tee %s (<t>.rem_u {leaf:<t>} %s))", bound, limit)
			relation = "[lt_u|lt_s]"
		}
		g.comparisons = append(g.comparisons, comparison{left: g.build(t, "(local.get "+counter+")"), constant: start + step})
		top, exit := g.name("$l"), g.openLabel(nil)
		defer g.closeLabel()
		next := fmt.Sprintf("(<t>.add (local.get %s) %s)", counter, integerConstant(t, step).text)
		loop := fmt.Sprintf("{stmts} {stmts} (br_if %s (<t>.%s (local.tee %s %s) %s))", top, relation, counter, next, limit)
		if g.oneIn(3) {
			loop = fmt.Sprintf("(br_if %s (i32.eqz (<t>.%s (local.get %s) %s))) {stmts} {stmts} (local.set %[3]s %[5]s) (br %s)",
				exit.name, relation, counter, limit, next, top)
		}
		return g.do(forType(t, fmt.Sprintf("(local.set %s %s) (block %s (loop %s %s))", counter, integerConstant(t, start).text, exit.name, top, loop)))
	})
}

// freeLoop is continued by any branch that picks it, and carries values on the stack.
func (g *generator) freeLoop() *node {
	b := g.blockType()
	params := g.values(b.params)
	return g.repeating(4, func() *node {
		l := g.openLabel(b.params)
		l.isLoop = true
		defer g.closeLabel()
		return g.do("#(loop "+l.name+b.String()+" # {stmts} {stmts} # #)#",
			params, g.popAll(b.params), list(g.branchTo(l)), g.values(b.results), g.popAll(b.results))
	})
}

func (g *generator) branch() *node {
	if len(g.labels) == 0 {
		return nil
	}
	return g.branchTo(g.target())
}

func (g *generator) branchTo(l *label) *node {
	if l.dispatcher != nil {
		return g.jump(l)
	}
	condition := "[{cond}|" + rarely + "]"
	if l == g.labels[0] { // most of the function would be skipped
		condition = rarely
	}
	if l.isLoop {
		condition = "[(select " + g.mayRepeat() + " (i32.const 0) {cond})|" + g.mayRepeat() + "]"
	}
	if g.oneIn(2) {
		return g.do("#"+g.hinted("br_if ")+l.name+" "+condition+")#", g.values(l.types), g.popAll(l.types))
	}
	return g.do(g.hinted("if ")+condition+" (then [|{stmts}] #(br "+l.name+") [||||{stmts}]))", g.values(l.types))
}

// selector returns an index for a table of n cases, which is not always within it.
func selector(n int) string {
	return fmt.Sprintf("[{leaf:i32}|(i32.and {i32} (i32.const [1|3|7]))|(i32.rem_u {i32} (i32.const %d))|(i32.sub {leaf:i32} {const:i32})]", n+1)
}

// tableBranch leaves through any labels that take the same values, loops included.
func (g *generator) tableBranch() *node {
	if len(g.labels) == 0 {
		return nil
	}
	types := g.target().types
	var targets string
	count, condition := g.between(1, 8), "[{cond}|"+rarely+"]"
	for n := 0; n < count; {
		if l := g.target(); slices.Equal(l.types, types) {
			if l.isLoop {
				condition = g.mayRepeat()
			}
			targets += l.name + " "
			n++
		}
	}
	return g.do("(if "+condition+" (then #(br_table "+targets+selector(count)+")))", g.values(types))
}

// switchStatement has cases that fall through, or branch as they like.
func (g *generator) switchStatement() *node {
	types := g.blockType().results
	cases := make([]string, g.between(2, 6))
	values, index := g.values(types), g.build(i32, selector(len(cases)))
	exit := g.openLabel(types)
	for i := range cases {
		cases[i] = g.openLabel(types).name
	}
	var targets string
	for range g.between(len(cases), 2*len(cases)) {
		targets += pick(g, cases) + " "
	}
	n := g.do("#(br_table "+targets+"#)", values, index)
	for _, name := range slices.Backward(cases) {
		g.closeLabel()
		n = g.do("(block "+name+clause("result", types...)+" #) # [|(br "+exit.name+")]", n, g.arm(blockType{types, types}))
	}
	g.closeLabel()
	return g.do("(block "+exit.name+clause("result", types...)+" #)#", n, g.popAll(types))
}

// exit leaves the function early.
func (g *generator) exit() *node {
	if g.risky() {
		return g.do("(if " + rarely + " (then (unreachable)))")
	}
	results := g.values(g.results)
	if n := len(g.results); n > 0 && g.results[n-1] == i64 {
		results = g.do("#(local.get "+g.scratchLocal("$h", i64)+") (i64.add) ", results)
	}
	return g.do("(if "+rarely+" (then #(return)))", results)
}
