package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/wasm"
)

// A load that does not trap bounds its index, and a compiler may drop the checks that the
// bound decides. It must then keep the load first, though its value is needed only later:
//
//	v = load offset=8 x      traps if x is -3
//	y = 100 / (x + 3)        so this needs no check
//	v + y                    where a machine would like to do the load

// proof is such a load. Its index is either low, or so high that the load traps.
type proof struct {
	memory
	index       string // an expression
	offset, end int64  // of the bytes that it reads, from the index
	room        int64  // from the high index up to 2^32; less than end
}

// dependent is an i32 that is safe to compute only because of a proof.
type dependent struct {
	setup string // follows the choice of the index
	guard string // a condition on both it and the proof, if any
	value *node
}

// lateUse is a load, and a user of its value <v> and of an i32 that could perform it.
type lateUse struct {
	needs  wasm.Features
	load   wasm.Opcode
	result valueType
	use    string
}

var lateUses = []lateUse{
	{0, wasm.I32Load, i32, "(i32.[xor|add|sub|mul|shl|lt_u|eq] [# <v>|<v> #])"},
	{0, wasm.I32Load16U, i32, "(select # (i32.const 1) (i32.[eq|lt_u|and] <v> (i32.const 3)))"},
	{0, wasm.I64Load, i64, "(i64.[add|sub|and] (i64.extend_i32_u #) <v>)"},
	{0, wasm.F32Load, f32, "(f32.[add|sub|mul] (f32.convert_i32_s #) <v>)"},
	{0, wasm.F64Load, f64, "(f64.[add|sub|mul] (f64.convert_i32_s #) <v>)"},
	{wasm.FeatureSIMD, wasm.I32Load, v128, "[(i32x4.shl (i32x4.splat <v>) #)|(i32x4.replace_lane 1 (i32x4.splat #) <v>)]"},
	{wasm.FeatureSIMD, wasm.V128Load, v128, "(i32x4.[add|sub] (i32x4.splat #) <v>)"},
}

// Conditions whose outcome a compiler cannot foresee.
const (
	alwaysTrue  = "(i32.ge_s (global.get $calls) (i32.const 0))"
	alwaysFalse = "(i32.lt_s (global.get $calls) (i32.const 0))"
)

// defineTraps defines an exported function that mostly traps, in another way at each call.
func (g *generator) defineTraps() {
	g.beginBody([]valueType{i64}, 0)
	params := g.declareParams([]valueType{i32, i32, i64})
	g.scratchLocal("$h", i64)
	cases := list()
	for call := range len(Module{}.Arguments) {
		g.budget = g.between(2, 12)
		var n *node
		for n == nil {
			n = pick(g, []func() *node{g.farReliance, g.farReliance, g.farReliance, g.lostByte, g.wrappingAccesses})()
		}
		cases.add(g.do(fmt.Sprintf("(if (i32.eq (global.get $turn) (i32.const %d)) (then #))", call+1), list(n)))
	}
	g.define("(global $turn (mut i32) (i32.const 0))")
	g.define(`(func $traps (export "traps")`+params+" (result i64) # (global.set $turn (i32.add (global.get $turn) (i32.const 1))) # (local.get $h))", g.declarations, cases)
}

// nearReliance has a small offset, and seldom traps.
func (g *generator) nearReliance() *node {
	isHigh := alwaysFalse
	if g.risky() {
		isHigh = "{cond}"
	}
	return g.reliance(pick(g, []int64{0, 4, 24, 4092}), isHigh)
}

// farReliance traps. Its offset is mostly so large that a dependent would miss every guard.
func (g *generator) farReliance() *node {
	const guard = abi.MemoryGuard
	return g.reliance(pick(g, []int64{8, guard - 128, guard - pageSize, guard - 128 - g.Int64N(guard/2)}), alwaysTrue)
}

func (g *generator) reliance(offset int64, isHigh string) *node {
	late, m := pick(g, lateUses), pick(g, []memory{g.memories[0], pick(g, g.memories)})
	if m.address != i32 || !g.has(late.needs) {
		return nil
	}
	load, x := refine(late.load.Info()), g.declareLocal(g.name("$x"), i32)
	p := proof{memory: m, index: "(local.get " + x + ")", offset: offset, end: offset + 1<<load.Align}
	p.room = pick(g, []int64{1, p.end - 1, 1 + g.Int64N(p.end-1)})
	d := g.dependent(p)

	t := load.result.declared()
	v := g.declareLocal(g.name("$x"), t)
	body := list(g.do("(local.set "+v+" #)", g.access(load, place{m, g.build(i32, p.index), uint64(offset)})))
	rest := func() *node {
		if g.oneIn(4) {
			body.add(g.statements())
		}
		body.add(g.observe(g.build(late.result, strings.ReplaceAll(late.use, "<v>", "(local.get "+v+")"), d.value)))
		return body
	}
	var code *node
	if g.oneIn(3) {
		code = g.crowdedLoop(t, func(*node) *node { return rest() })
	}
	if code == nil {
		code = rest()
	}
	if d.guard != "" {
		code = g.do("(if "+d.guard+" (then #))", list(code))
	}
	return g.do(fmt.Sprintf("(local.set %s (select (i32.const %d) (i32.and {leaf:i32} (i32.const 63)) %s)) %s #", x, -p.room, isHigh, d.setup), list(code))
}

func (g *generator) dependent(p proof) dependent {
	plus := func(n int64) string { return fmt.Sprintf("(i32.add %s (i32.const %d))", p.index, n) }
	switch choice := g.IntN(8); {
	case choice == 0:
		return dependent{value: g.build(i32, "(i32.[div_u|div_s|rem_u|rem_s] {leaf:i32} "+plus(p.room)+")")}
	case choice == 1 && p.room > 1:
		return dependent{value: g.build(i32, "(i32.div_s (i32.const 0x80000000) "+plus(p.room-1)+")")}
	case choice < 4:
		return g.dependentEntry(p)
	case choice < 6 && len(g.arrays) > 0: // whose length wraps to zero
		a := pick(g, g.arrays)
		array := g.declareLocal(g.name("$o"), refTo(a.name))
		element := member{a.element, "array", a.name, fmt.Sprintf("# (i32.const %d)", p.room-1)}
		return dependent{
			setup: fmt.Sprintf("(local.set %s (array.new_default %s %s))", array, a.name, plus(p.room)),
			value: g.build(i32, "(i32.wrap_i64 #)", g.bits(g.read(element, g.build(refTo(a.name), "(local.get "+array+")")))),
		}
	}
	// The sum wraps, unlike the offset that it may become.
	at := place{p.memory, g.build(i32, plus(pick(g, []int64{p.room, p.end - 1, p.end - 1}))), uint64(p.offset)}
	switch g.IntN(5) {
	case 0:
		return dependent{value: g.build(i32, "(block (result i32) # {leaf:i32})", g.access(refine(wasm.I32Store8.Info()), at))}
	case 1, 2:
		return dependent{value: g.build(i32, "(i32.reinterpret_f32 #)", g.access(refine(wasm.F32Load.Info()), at))}
	}
	return dependent{value: g.access(refine(wasm.I32Load8U.Info()), at)}
}

// dependentEntry picks from a table, by how far the index is above a limit. The proof
// leaves it two values.
func (g *generator) dependentEntry(p proof) dependent {
	limit := fmt.Sprintf("(i32.const %d)", -p.end-1)
	d, entry := dependent{guard: "(i32.ge_u " + p.index + " " + limit + ")"}, "(i32.sub "+p.index+" "+limit+")"
	if !g.has(wasm.FeatureReferenceTypes) || g.oneIn(4) {
		d.value = g.build(i32, "(block (result i32) (i32.eqz (block (result i32) (br_table 0 1 0 1 0 1 (i32.const 1) "+entry+"))))")
		return d
	}
	table := pick(g, g.tables)
	if table.index == i64 {
		entry = "(i64.extend_i32_u " + entry + ")"
	}
	d.value = g.build(i32, "(ref.is_null (table.get "+table.name+" "+entry+"))")
	return d
}

// crowdedLoop carries more values of a type than there are registers, so that only some of
// the body's invariants can leave it.
func (g *generator) crowdedLoop(t valueType, body func(counter *node) *node) *node {
	const crowd = 14
	add, updates := "<t>.add", list()
	if t == v128 {
		add = "i32x4.add"
	}
	loop := g.loopOver(i32, 0, 2, func(counter *node) *node { return list(body(counter), updates) })
	if loop == nil {
		return nil
	}
	previous := g.leaf(t).text
	for range crowd {
		name := g.declareLocal(g.name("$x"), t)
		get := "(local.get " + name + ")"
		updates.add(g.do(forType(t, "(local.set "+name+" ("+add+" "+get+" "+previous+"))")))
		previous = get
	}
	return list(loop, g.observe(g.build(t, previous)))
}

// wrappingAccesses reads from neighboring 32-bit sums, of which some have wrapped, where
// the memory's length is known.
func (g *generator) wrappingAccesses() *node {
	m, y := g.memories[0], g.declareLocal(g.name("$x"), i32)
	pages := m.size
	if pages == pageSize {
		pages = 1
	}
	distances := g.Perm(9)[:3]
	if g.oneIn(2) {
		slices.SortFunc(distances, func(a, b int) int { return b - a })
	}
	accesses := list()
	for _, distance := range distances {
		sum := fmt.Sprintf("(i32.add (local.get %s) (i32.const %d))", y, distance)
		if m.address == i64 { // whose check adds the size again
			sum = "(i64.sub (i64.extend_i32_u " + sum + ") (i64.const 1))"
		}
		accesses.add(g.observe(g.access(refine(wasm.I32Load8U.Info()), place{m, g.build(m.address, sum), 0})))
	}
	return g.do(forType(m.address, fmt.Sprintf("(local.set %s (select (i32.const -4) {leaf:i32} %s)) (if (<t>.eq (memory.size) (<t>.const %d)) (then #))", y, alwaysTrue, pages)), accesses)
}
