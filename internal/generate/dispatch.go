package generate

import (
	"fmt"
	"slices"
)

// dispatcher is the loop through which Go's compiler routes jumps:
//
//	(loop $top
//	  (block $1 (block $0 (br_table $0 $1 (local.get $pc)))
//	    ... (local.set $pc (i32.const 1)) (br $top))
//	  ...)
type dispatcher struct {
	pc      string
	cases   []int // the case that each value of pc selects; the last is the default
	current int   // the case being generated
}

func (g *generator) dispatch() *node {
	pc := g.locals.declareReadOnly(g.declareLocal(g.name("$pc"), i32), i32)
	start := g.build(i32, "[(i32.const [0|1])|(i32.and {i32} (i32.const 3))|(i32.and {leaf:i32} (i32.const 7))]")
	if loop := g.dispatchOn(pc); loop != nil {
		return g.do("(local.set "+pc+" #) #", start, loop)
	}
	return nil
}

func (g *generator) dispatchOn(pc string) *node {
	return g.repeating(3, func() *node {
		exit, top := g.openLabel(nil), g.openLabel(nil)
		d := &dispatcher{pc: pc}
		top.isLoop, top.dispatcher = true, d
		names := make([]string, g.between(2, 7))
		for i := range slices.Backward(names) {
			names[i] = g.openLabel(nil).name
		}
		var targets string
		for i, name := range names {
			for range pick(g, []int{1, 1, 1, 2}) {
				d.cases = append(d.cases, i)
				targets += name + " "
			}
		}
		n := g.do("(br_table " + targets + "(local.get " + pc + "))")
		for i, name := range names {
			g.closeLabel()
			d.current = i
			n = g.do("(block "+name+" #) #", n, list(g.useStackPointer(), g.statements(), g.jump(top), g.statements()))
		}
		g.closeLabel()
		g.closeLabel()
		return g.do("(block "+exit.name+" (loop "+top.name+" #))", n)
	})
}

// useStackPointer reads or moves a global in some cases, so that its value depends on
// the way into a cycle of them.
func (g *generator) useStackPointer() *node {
	switch g.IntN(4) {
	case 0:
		return g.do("(global.set $sp (i32.add (global.get $sp) (i32.const [8|-16])))")
	case 1:
		return list()
	}
	return g.observe(g.build(i32, "(global.get $sp)"))
}

// jump goes to a case. Only a jump that is sure to go forwards is free.
func (g *generator) jump(top *label) *node {
	d := top.dispatcher
	next := g.IntN(len(d.cases) + 1)
	value := fmt.Sprintf("(i32.const %d)", next)
	forwards := d.cases[min(next, len(d.cases)-1)] > d.current
	if g.oneIn(10) {
		value, forwards = selector(len(d.cases)), false
	}
	jump := "(local.set " + d.pc + " " + value + ") (br " + top.name + ")"
	switch {
	case !forwards:
		return g.do("(if " + g.mayRepeat() + " (then " + jump + "))")
	case g.oneIn(4):
		return g.do(jump)
	}
	return g.do("(if {cond} (then " + jump + "))")
}
