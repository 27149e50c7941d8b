package generate

import (
	"fmt"

	"github.com/wrun-project/wrun/wasm"
)

var byteLoads = map[valueType]wasm.Opcode{i32: wasm.I32Load8U, i64: wasm.I64Load8U}

// assembledWord puts an integer together byte by byte, from a value or from memory, as
// producers spell byte swaps and big-endian loads.
func (g *generator) assembledWord(t valueType) *node {
	if !t.isInteger() {
		return nil
	}
	var source *node
	var byteAt func(i int) *node
	name := g.name("$x")
	get := "(local.get " + name + ")"
	if g.oneIn(3) {
		source, byteAt = g.expression(t), func(i int) *node {
			return g.typed(t, fmt.Sprintf("(<t>.and (<t>.shr_u %s (<t>.const %d)) (<t>.const 255))", get, 8*i))
		}
	} else {
		p := g.place()
		source, byteAt = p.base, func(i int) *node {
			return g.loadByte(t, place{p.memory, g.build(p.address, get), p.offset + uint64(i)})
		}
	}
	g.declareLocal(name, source.typ)
	var lost *node
	if g.oneIn(4) {
		lost = byteAt(g.IntN(12))
	}
	return g.typed(t, "(block (result <t>) (local.set "+name+" #) #)", source, g.joinBytes(t, byteAt, lost))
}

// lostByte traps on a byte that does not end up in its word.
func (g *generator) lostByte() *node {
	m, t := g.memories[0], pick(g, []valueType{i32, i64})
	at := func(address int64) *node { return g.loadByte(t, place{m, integerConstant(m.address, address), 0}) }
	start := pick(g, []int64{0, 0, 1, int64(m.size) - 8})
	far := pick(g, []int64{int64(m.size), 1<<31 - 1, 1<<31 - 1, 1 << 31, 1<<32 - 1})
	return g.observe(g.joinBytes(t, func(i int) *node { return at(start + int64(i)) }, at(far)))
}

func (g *generator) loadByte(t valueType, p place) *node {
	return g.access(refine(byteLoads[t].Info()), p)
}

// joinBytes takes bytes in either order, at times with a wrong one among them. If lost is
// not nil, it joins a byte and is shifted out again.
func (g *generator) joinBytes(t valueType, byteAt func(i int) *node, lost *node) (word *node) {
	size := 4
	if t == i64 {
		size = 8
	}
	count, swapped, wrong := min(2<<g.IntN(3), size), g.oneIn(2), g.IntN(4*size)
	for _, position := range g.Perm(count) {
		i := position
		if swapped {
			i = count - 1 - i
		}
		if position == wrong {
			i = g.IntN(size)
		}
		part := byteAt(i)
		if position == 1 && lost != nil {
			part = g.typed(t, fmt.Sprintf("(<t>.or # (<t>.shl # (<t>.const %d)))", 8*size-8), part, lost)
		}
		if part = g.typed(t, fmt.Sprintf("(<t>.shl # (<t>.const %d))", 8*position), part); word != nil {
			part = g.typed(t, "(<t>.or # #)", word, part)
		}
		word = part
	}
	return word
}
