package generate

import (
	"fmt"

	"github.com/wrun-project/wrun/wasm"
)

// table has two slots for each family, then one with a function of a type that
// nothing calls, then a null one. Only the first table never changes.
type table struct {
	name  string
	index valueType
}

func (g *generator) addressType() valueType {
	if g.has(wasm.FeatureMemory64) && !g.oneIn(3) {
		return i64
	}
	return i32
}

func (g *generator) declareTables() {
	g.tables = []table{{g.name("$table"), g.addressType()}}
	if g.has(wasm.FeatureReferenceTypes) {
		g.tables = append(g.tables, table{g.name("$table"), g.addressType()})
	}
	end := 2 * len(g.families)
	g.define("(func $stranger (param f32 i64 f64 i32 f32 i64 f64))")
	for _, t := range g.tables {
		g.define(fmt.Sprintf("(table %s %s %d %d funcref)", t.name, t.index, end+2, end+8))
		segment := "(elem (table " + t.name + ") (" + string(t.index) + ".const %d) func %s)"
		if !g.has(wasm.FeatureReferenceTypes) {
			segment = "(elem (" + string(t.index) + ".const %d) %s)"
		}
		for _, f := range g.families {
			g.define(fmt.Sprintf(segment, f.slot, f.members[0]+" "+f.members[len(f.members)-1]))
		}
		g.define(fmt.Sprintf(segment, end, "$stranger"))
	}
	if g.has(wasm.FeatureReferenceTypes) {
		for _, f := range g.families {
			g.define(fmt.Sprintf("(elem $e%d func %s %s)", f.slot, f.members[len(f.members)-1], f.members[0]))
		}
	}
}

// slotOf returns the template of one of a family's slots.
func (g *generator) slotOf(f *family, t table) string {
	return forType(t.index, fmt.Sprintf("[(<t>.const %d)|(<t>.add (<t>.const %d) (<t>.and {<t>} (<t>.const 1)))]", f.slot+g.IntN(2), f.slot))
}

// calleeSlot is slotOf, or at times a slot through which a call traps.
func (g *generator) calleeSlot(f *family, t table) string {
	if !g.risky() {
		return g.slotOf(f, t)
	}
	end := 2 * len(g.families)
	return forType(t.index, fmt.Sprintf("[(<t>.const [%d|%d|%d|-1])|(<t>.add (<t>.const %[1]d) (<t>.and {<t>} (<t>.const 3)))]", end, end+1, end+2))
}

func (g *generator) tableQuery(t valueType) *node {
	table := pick(g, g.tables)
	switch {
	case t == i32 && g.oneIn(2):
		f := pick(g, g.families)
		element := "(table.get " + table.name + " " + g.calleeSlot(f, table) + ")"
		if g.has(wasm.FeatureGC) {
			return g.build(t, "(ref.test (ref [|null] [func|nofunc|"+f.typeName+"|"+pick(g, g.families).typeName+"]) "+element+")")
		}
		return g.build(t, "(ref.is_null "+element+")")
	case t != table.index:
		return nil
	case table != g.tables[0] && g.oneIn(2):
		return g.typed(t, "(table.grow "+table.name+" (ref.null func) (<t>.const [0|1|3]))")
	}
	return g.build(t, "(table.size "+table.name+")")
}

func (g *generator) tableWrite() *node {
	f, to, from := pick(g, g.families), g.tables[1], pick(g, g.tables)
	length := to.index
	if from.index == i32 {
		length = i32
	}
	first := integerConstant(to.index, int64(f.slot)).text
	if g.risky() {
		return g.do(fmt.Sprintf("[(elem.drop $e%d)|(table.set %s %s (ref.null func))]", f.slot, to.name, g.calleeSlot(f, to)))
	}
	return g.do(pick(g, []string{
		fmt.Sprintf("(table.set %s %s %s)", to.name, g.slotOf(f, to), f.anyMember()),
		fmt.Sprintf("(table.set %s %s (table.get %s %s))", to.name, g.slotOf(f, to), from.name, g.slotOf(f, from)),
		fmt.Sprintf("(table.fill %s %s %s (%s.const [0|1|2]))", to.name, first, f.anyMember(), to.index),
		fmt.Sprintf("(table.copy %s %s %s %s (%s.const 1))", to.name, from.name, g.slotOf(f, to), g.slotOf(f, from), length),
		fmt.Sprintf("(table.init %s $e%d %s (i32.const 0) (i32.const [1|2]))", to.name, f.slot, first),
	}))
}
