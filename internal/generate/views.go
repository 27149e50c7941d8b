package generate

// These look at one value in two ways, which must agree.

// onePayload compares a sum of two NaNs with itself. Its payload is unspecified, but it has
// only one, though one of its users can leave the loop and the other cannot.
func (g *generator) onePayload() *node {
	var names [3]string
	for i := range names {
		names[i] = g.declareLocal(g.name("$x"), v128)
	}
	a, b, sum := "(local.get "+names[0]+")", "(local.get "+names[1]+")", "(local.get "+names[2]+")"
	loop := g.crowdedLoop(v128, func(counter *node) *node {
		mixed := func(vector string) string {
			return "(i32x4.extract_lane 1 (v128.xor " + vector + " (i32x4.splat " + counter.text + ")))"
		}
		// The comparison is fixed text, since half of it would show the payload.
		difference := g.build(i32, "(block (result i32) (local.set "+names[2]+" (f32x4.[add|mul] "+a+" "+b+")) "+
			"(i32.xor "+mixed(sum)+" (i32x4.extract_lane 1 "+sum+")))")
		operand := mixed(pick(g, []string{a, b})) // which keeps one of the two in a register
		return list(g.observe(g.build(i32, operand)), g.observe(difference), g.observe(g.build(i32, operand)))
	})
	if loop == nil {
		return nil
	}
	const nan = " (i32x4.splat (i32.or {leaf:i32} (i32.const 0x7fc00000))))"
	return list(g.do("(local.set "+names[0]+nan), g.do("(local.set "+names[1]+nan), loop)
}

var globalViews = map[valueType]string{
	i32: "[(i64.extend_i32_[s|u] #)|(i64.extend_i32_u (i32.popcnt #))]",
	i64: "[#|(i64.extend_i32_[s|u] (i32.wrap_i64 #))]",
}

// globalWidths reads a global at two widths in a loop, which looks different once a dead
// call has gone. An object that does not escape earns the function a second look.
func (g *generator) globalWidths() *node {
	t := pick(g, []valueType{i32, i64})
	if len(g.globals.writable[t]) == 0 {
		return nil
	}
	global, object := pick(g, g.globals.writable[t]), refTo(pick(g, g.structs).name)
	view := func() *node {
		return list(g.observe(g.build(i64, globalViews[t], g.build(t, "(global.get "+global+")"))))
	}
	return g.loopOver(i32, 0, 3, func(counter *node) *node {
		body := list(g.observe(simplest(object)))
		if call := g.callStatement(); call != nil {
			body.add(g.do("(if (i32.const 0) (then #))", list(call)))
		}
		body.add(g.do("(if (i32.and # (i32.const 1)) (then #) (else #))", counter, view(), view()), g.assign("global", global, t))
		return body
	})
}
