package generate

import (
	"fmt"
	"strings"

	"github.com/wrun-project/wrun/wasm"
)

const (
	pageSize = 1 << 16
	// Most accesses fall in a memory's first bytes, so that they often overlap.
	busyBytes = 96
	// passiveBytes is the length of the segment $data.
	passiveBytes = 64
)

type memory struct {
	name    string
	address valueType
	size    int // in bytes, before it grows
	shared  bool
}

func (g *generator) declareMemories() {
	count := 1
	if g.has(wasm.FeatureMultiMemory) {
		count = g.between(2, 3)
	}
	for i := range count {
		m := memory{name: fmt.Sprint("$m", i), address: i32, size: pageSize}
		if g.linked && i < 2 {
			g.imports.add(g.do(fmt.Sprintf(`(memory %s (export "m%d") (import "provider" "memory") 1 3)`, m.name, i)))
		} else {
			m.address = g.addressType()
			limits := "1 [1|3|3]"
			if g.has(wasm.FeatureThreads) && g.oneIn(2) {
				m.shared, limits = true, limits+" shared"
			} else if g.has(wasm.FeatureCustomPageSizes) && g.oneIn(2) {
				m.size = g.between(9000, 9100)
				limits = fmt.Sprintf("%d %d (pagesize 1)", m.size, m.size+5)
			}
			g.define(fmt.Sprintf(`(memory %s (export "m%d") %s %s)`, m.name, i, m.address, limits))
		}
		g.memories = append(g.memories, m)
		target := ""
		if i > 0 {
			target = " (memory " + m.name + ")"
		}
		g.define(fmt.Sprintf("(data%s (%s.const 0) %s)", target, m.address, g.dataString(busyBytes)))
	}
	if g.has(wasm.FeatureBulkMemory) {
		g.define("(data $data " + g.dataString(passiveBytes) + ")")
	}
}

// declarePointers adds locals that always hold a low address.
func (g *generator) declarePointers() *node {
	prologue := list()
	for range g.between(1, 3) {
		t := pick(g, g.memories).address
		name := g.declareLocal(g.name("$p"), t)
		prologue.add(g.setPointer(name, t))
		g.pointers[t] = append(g.pointers[t], g.locals.declareReadOnly(name, t))
	}
	return prologue
}

func (g *generator) setPointer(name string, t valueType) *node {
	return g.do(forType(t, "(local.set "+name+" (<t>.and [{<t>}|(<t>.add (local.get "+name+") (<t>.const [1|4|8]))] (<t>.const [7|12|31|56])))"))
}

func (g *generator) movePointer() *node {
	t := pick(g, g.memories).address
	if len(g.pointers[t]) == 0 {
		return nil
	}
	return g.setPointer(pick(g, g.pointers[t]), t)
}

// place is where an access goes. Unless it is meant to trap, 64 bytes after it are
// in bounds.
type place struct {
	memory
	base   *node
	offset uint64
}

func (g *generator) place() place {
	m := pick(g, g.memories)
	low := "(<t>.and {<t>} (<t>.const [3|15|60]))"
	if pointers := g.pointers[m.address]; len(pointers) > 0 && !g.oneIn(4) {
		low = "(local.get " + pick(g, pointers) + ")"
	}
	if g.risky() {
		return g.riskyPlace(m, low)
	}
	base, offset := low, pick(g, []int{0, 0, 0, 4, 8, g.IntN(24)})
	switch g.IntN(12) {
	case 0, 1:
		base = fmt.Sprintf("(<t>.const %d)", g.IntN(busyBytes/2))
	case 2, 3:
		base = "(<t>.[add|add|or] " + low + " (<t>.const [1|2|4|8|16]))"
	case 4:
		base = "(<t>.add " + low + " (<t>.shl (<t>.and {<t>} (<t>.const 3)) (<t>.const [0|1|2|3])))"
	case 5: // wraps around
		base = fmt.Sprintf("(<t>.add (<t>.or [%s|{leaf:<t>}] (<t>.const -16)) (<t>.const [16|20|24]))", low)
	case 6:
		base = "(<t>.add (<t>.sub " + low + " (<t>.const 64)) [(<t>.const 68)|(<t>.or {leaf:<t>} (<t>.const 64)) (<t>.const 127) (<t>.and)])"
	case 7:
		if m.address == i32 { // the upper half must not leak into the address
			base = "(i32.wrap_i64 (i64.and {i64} (i64.const 0xffffffff0000001f)))"
		} else {
			base = "(i64.extend_i32_u (i32.and {i32} (i32.const 31)))"
		}
	case 8:
		offset = pick(g, []int{124, 4092, m.size - 192})
	}
	return place{m, g.typed(m.address, base), uint64(offset)}
}

// riskyPlace is near the end of the memory or of the address space.
func (g *generator) riskyPlace(m memory, low string) place {
	base := pick(g, []string{
		low, "{<t>}", "(<t>.const [-1|-4|-8|0x7fffffff|0x80000000|0xfffffffc])",
		"(<t>.sub " + low + " (<t>.const [4|8|16]))",
		fmt.Sprintf("(<t>.sub (<t>.const %d) %s)", m.size, low),
		fmt.Sprintf("(<t>.const %d)", m.size-g.IntN(17)),
	})
	offsets := []uint64{0, 0, 0, 0, 8, 16, uint64(m.size - 16), 1<<31 - 16, 1 << 31, 1<<32 - 64}
	if m.address == i64 {
		offsets = append(offsets, 1<<32, 1<<63, 1<<64-64)
	}
	return place{m, g.typed(m.address, base), pick(g, offsets)}
}

// nearby moves a place by a few bytes, in its offset or in its address.
func (g *generator) nearby(p place) place {
	distance := pick(g, []int{0, 0, 0, 1, 2, 3, 4, 4, 7, 8, 8, 16})
	if g.oneIn(4) {
		p.base = g.typed(p.address, fmt.Sprintf("(<t>.add # (<t>.const %d))", distance), p.base)
	} else {
		p.offset += uint64(distance)
	}
	return p
}

// access applies a memory instruction to a place. The other operands are given, or new.
func (g *generator) access(o *operator, p place, operands ...*node) *node {
	address, rest := hole, strings.Repeat(" "+hole, len(operands))
	if len(operands) == 0 {
		rest = holes(o.operands[1:])
	}
	if o.is("atomic") {
		// Engines differ in which trap wins, so only an access in bounds is misaligned.
		p.offset &^= 7
		address = "(<t>.and # (<t>.const -8))"
		if g.risky() {
			p.offset, address = 0, "(<t>.and # (<t>.const 31))"
		}
	}
	if o.is("wait") {
		if !p.shared {
			return nil
		}
		rest = holes(o.operands[1:2]) + " (i64.const 0)"
	}
	text := "(" + o.Name
	if p.name != g.memories[0].name {
		text += " " + p.name
	}
	if p.offset != 0 {
		text += fmt.Sprint(" offset=", p.offset)
	}
	text += g.laneImmediates(o) + " " + forType(p.address, address) + rest + ")"
	return g.build(o.result, text, append([]*node{p.base.clone()}, operands...)...)
}

func (g *generator) load(t valueType) *node {
	if len(g.accesses[t.exact()]) == 0 {
		return nil
	}
	return g.loadFrom(t, g.place())
}

func (g *generator) loadFrom(t valueType, p place) *node {
	var n *node
	for n == nil {
		n = g.access(pick(g, g.accesses[t.exact()]), p)
	}
	if n.typ != t {
		return g.build(t, hole, n)
	}
	return n
}

func (g *generator) store() *node {
	if g.has(wasm.FeatureThreads) && g.oneIn(20) {
		return g.do("(atomic.fence)")
	}
	return g.access(pick(g, g.accesses[void]), g.place())
}

// neighboringAccesses mixes loads and stores of all widths around one address.
func (g *generator) neighboringAccesses() *node {
	p, accesses := g.place(), list()
	if g.safety > 0 && g.oneIn(g.safety/2) { // so that some are in bounds and some are not
		p.offset = uint64(p.size - 24)
		p.base = g.typed(p.address, "(<t>.and {leaf:<t>} (<t>.const [15|23]))")
	}
	g.depth = maxDepth - 1
	for range g.between(2, 6) {
		switch t := g.anyType(); {
		case g.oneIn(6) && g.budget > 0 && g.nesting < maxNesting:
			accesses.add(g.statements())
		case t.isRef() || g.oneIn(2):
			store := g.access(pick(g, g.accesses[void]), g.nearby(p))
			if g.oneIn(4) {
				store = g.do("(if {cond} (then #))", list(store))
			}
			accesses.add(store)
		case g.oneIn(4):
			accesses.add(g.do("(drop #)", g.loadFrom(t, g.nearby(p))))
		default:
			accesses.add(g.observe(g.loadFrom(t, g.nearby(p))))
		}
	}
	return accesses
}

var modifications = [...]struct{ load, store wasm.Opcode }{
	{wasm.I32Load, wasm.I32Store}, {wasm.I64Load, wasm.I64Store},
	{wasm.I32Load8U, wasm.I32Store8}, {wasm.I32Load16S, wasm.I32Store16},
	{wasm.I64Load32U, wasm.I64Store32}, {wasm.I32Load8S, wasm.I32Store}, {wasm.I64Load, wasm.I64Store16},
}

// readModifyWrite has the shape that some machines do in one instruction. The old
// or the new value may have other uses, and the operand may write memory.
func (g *generator) readModifyWrite() *node {
	p, pair := g.place(), pick(g, modifications[:])
	old := g.access(refine(pair.load.Info()), p)
	t := old.typ
	maybeKeep := func(value *node) *node {
		if names := g.locals.writable[t]; len(names) > 0 && g.oneIn(5) {
			return g.build(t, "(local.tee "+pick(g, names)+" #)", value)
		}
		return value
	}
	value := g.typed(t, "(<t>.[add|add|sub|and|or|xor|shl|mul] [# {<t>}|# {const:<t>}|{<t>} #])", maybeKeep(old))
	return g.access(refine(pair.store.Info()), p, maybeKeep(value))
}

func (g *generator) memoryQuery(t valueType) *node {
	m := pick(g, g.memories)
	if t != m.address || !g.oneIn(3) {
		return nil
	}
	return g.typed(t, "[(memory.size "+m.name+")|(memory.grow "+m.name+" (<t>.const [0|1|1|4]))]")
}

// length favors the sizes at which copying changes its method.
func (g *generator) length(t valueType) string {
	if g.risky() {
		return forType(t, "[{<t>}|(<t>.const [0|-1|65536])]")
	}
	return forType(t, fmt.Sprintf("[(<t>.const [0|1|2|3|4|7|8|9|15|16|17|31|32|33|63|64|65|128|129|257|%d|4099])|(<t>.and {<t>} (<t>.const [7|31|127|511]))]", g.IntN(64)))
}

func (g *generator) bulkMemory() *node {
	to, from := g.place(), g.place()
	narrower := to.address
	if from.address == i32 {
		narrower = i32
	}
	switch {
	case g.risky() && g.oneIn(4):
		return g.do("(data.drop $data)")
	case g.oneIn(6):
		return g.do("(memory.init "+to.name+" $data # (i32.and {i32} (i32.const 31)) [(i32.const 8)|(i32.and {i32} (i32.const 31))])", to.base)
	case g.oneIn(3):
		return g.do("(memory.fill "+to.name+" # [{i32}|{const:i32}] "+g.length(to.address)+")", to.base)
	}
	return g.do("(memory.copy "+to.name+" "+from.name+" # # "+g.length(narrower)+")", to.base, from.base)
}
