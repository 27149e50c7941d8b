package generate

import "fmt"

// loopOver runs a body a few times, with a new counter that goes up from start.
func (g *generator) loopOver(t valueType, start int64, times int, body func(counter *node) *node) *node {
	return g.repeating(times, func() *node {
		name := g.declareLocal(g.name("$i"), t)
		return g.do(forType(t, fmt.Sprintf("(local.set %s %s) (loop # (br_if 0 (<t>.ne (local.tee %[1]s (<t>.add (local.get %[1]s) (<t>.const 1))) %[3]s)))",
			name, integerConstant(t, start).text, integerConstant(t, start+int64(times)).text)), body(g.build(t, "(local.get "+name+")")))
	})
}

// sweep takes a value across a constant, through a tree of comparisons between the
// two. A bound that is off by one shows at once.
func (g *generator) sweep() *node {
	t, c := pick(g, []valueType{i32, i32, i64}), comparison{constant: g.integer()}
	if g.oneIn(4) {
		c.right = g.typed(t, "(<t>.add (<t>.and {leaf:<t>} (<t>.const 1)) "+integerConstant(t, c.constant).text+")")
	}
	var tree func(depth int) *node
	tree = func(depth int) *node {
		g.spend()
		if depth == 0 {
			return list(g.observe(g.compare(c)), g.observe(g.compare(c)))
		}
		return list(g.do("(if # (then #) (else #))", g.compare(c), tree(depth-1), tree(g.IntN(depth))))
	}
	return g.loopOver(t, c.constant-2, 5, func(counter *node) *node {
		c.left = counter
		return tree(g.between(1, 2))
	})
}

// checkedUse does something in a loop that would trap but for a check. The operand
// does not change in the loop, which tempts a compiler to move its use out.
func (g *generator) checkedUse() *node {
	if len(g.arrays) > 0 && g.oneIn(2) {
		return g.checkedObjectUse()
	}
	m := pick(g, g.memories)
	t := m.address
	v := g.declareLocal(g.name("$x"), t)
	get := "(local.get " + v + ")"
	value := g.typed(t, "[{<t>}|{leaf:<t>}|(<t>.and {leaf:<t>} (<t>.const [1|0x10007]))]")
	check, use := "(<t>.ne "+get+" (<t>.const 0))", g.typed(t, "(<t>.[div_u|rem_u|rem_s] {const:<t>} "+get+")")
	if !g.oneIn(4) {
		check = fmt.Sprintf("(<t>.lt_u %s (<t>.const %d))", get, m.size-64)
		use = g.loadFrom(pick(g, []valueType{i32, i64, f64}), g.nearby(place{m, g.build(t, get), 0}))
	}
	return g.useInLoop(g.do("(local.set "+v+" #)", value), forType(t, check), use)
}

func (g *generator) checkedObjectUse() *node {
	m := g.member()
	t := refTo(m.owner)
	v := g.declareLocal(g.name("$o"), t)
	get := "(local.get " + v + ")"
	if m.kind == "struct" {
		value := g.typed(t, "(select (result <t>) {<t>} (ref.null none) {cond})")
		return g.useInLoop(g.do("(local.set "+v+" #)", value), "(i32.eqz (ref.is_null "+get+"))", g.read(m, g.build(t, get)))
	}
	i := g.declareLocal(g.name("$x"), i32)
	index := "(local.get " + i + ")"
	m.operands = hole + " " + index
	setup := g.do(forType(t, "(local.set "+v+" {<t>}) (local.set "+i+" {leaf:i32})"))
	return g.useInLoop(setup, "(i32.lt_u "+index+" (array.len "+get+"))", g.read(m, g.build(t, get)))
}

func (g *generator) useInLoop(setup *node, check string, use *node) *node {
	loop := g.loopOver(i32, 0, 2, func(*node) *node { return list(g.do("(if "+check+" (then #))", list(g.observe(use)))) })
	if loop == nil {
		return nil
	}
	return list(setup, loop)
}
