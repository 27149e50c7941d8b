package generate

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// integer favors the values at which arithmetic and instruction encodings change.
// Some recur throughout a module, so that comparisons with them come out both ways.
func (g *generator) integer() int64 {
	switch g.IntN(10) {
	case 0, 1:
		return int64(g.between(-1, 2))
	case 2, 3:
		return int64(g.between(-8, 40))
	case 4:
		return 1<<g.IntN(64) - int64(g.IntN(2))
	case 5:
		return pick(g, []int64{1, 1, -1})<<pick(g, []int{7, 8, 15, 16, 31, 31, 32, 63}) + int64(g.between(-1, 1))
	case 6:
		return g.Int64() << 1 >> g.IntN(64)
	case 7:
		return int64(g.Uint64())
	}
	return pick(g, g.favorites[:]) + int64(g.between(-1, 1))
}

func integerConstant(t valueType, value int64) *node {
	if t == i32 {
		value = int64(int32(value))
	}
	return &node{typ: t, text: "(" + string(t) + ".const " + strconv.FormatInt(value, 10) + ")"}
}

const edgeFloats = "[|-][0|0|1|1|2|0.5|1.5|2.5|inf|nan|nan:0x200001|0x1p-149|0x1p-126|0x1.fffffep127|" +
	"0x1p23|0x1p31|0x1.fffffep30|0x1p32|0x1p52|0x1p63|0x1.fffffep62|0x1p64|0.49999997|2147483647.5|2147483648.5|4294967295.5]"

func (g *generator) float() string {
	switch g.IntN(4) {
	case 0:
		return g.choose(edgeFloats)
	case 1:
		return strconv.Itoa(g.between(-9, 9))
	}
	return strconv.FormatFloat(math.Ldexp(g.NormFloat64(), g.between(-4, 12)), 'g', 9, 64)
}

func (g *generator) vector(shape string) string {
	element, count, _ := strings.Cut(shape, "x")
	lanes, _ := strconv.Atoi(count)
	splat := g.oneIn(4)
	var lane string
	for i := range lanes {
		switch {
		case splat && i > 0:
		case element[0] == 'f':
			lane = g.float()
		default:
			unused := 64 - 128/lanes
			lane = strconv.FormatInt(g.integer()<<unused>>unused, 10)
		}
		shape += " " + lane
	}
	return "(v128.const " + shape + ")"
}

// constant returns a constant expression, such as may initialize a global.
func (g *generator) constant(t valueType) *node {
	switch t {
	case i32, i64:
		return integerConstant(t, g.integer())
	case f32, f64, exactF32, exactF64:
		return g.typed(t, "(<t>.const "+g.float()+")")
	case f32x4, f64x2:
		return g.build(t, g.vector(string(t)))
	case v128:
		return g.build(t, g.vector(g.choose("[i8x16|i16x8|i32x4|i64x2|f32x4|f64x2]")))
	}
	return g.build(t, g.references[t].constant)
}

// simplest returns the expression of type t that a reader can most easily ignore.
func simplest(t valueType) *node {
	text := "(" + string(t.declared()) + ".const 0)"
	switch name := strings.TrimSuffix(strings.TrimPrefix(string(t), "(ref null "), ")"); {
	case t.declared() == v128:
		text = "(v128.const i64x2 0 0)"
	case strings.HasPrefix(name, structPrefix):
		text = "(struct.new_default " + name + ")"
	case strings.HasPrefix(name, arrayPrefix):
		text = fmt.Sprintf("(array.new_default %s (i32.const %d))", name, minArrayLength)
	case t.isRef():
		text = "(ref.null " + strings.TrimSuffix(name, "ref") + ")"
	}
	return &node{typ: t, text: text}
}

// dataString returns a string literal of random bytes.
func (g *generator) dataString(length int) string {
	const digits = "0123456789abcdef"
	text := []byte{'"'}
	for range length {
		b := byte(g.integer())
		text = append(text, '\\', digits[b>>4], digits[b&15])
	}
	return string(append(text, '"'))
}

func (g *generator) shiftCount(t valueType) *node {
	if g.oneIn(3) {
		return g.typed(t, "[{<t>}|(<t>.and {<t>} (<t>.const [7|15|31|63]))|(<t>.sub (<t>.const [0|32|64]) {<t>})]")
	}
	return g.typed(t, "(<t>.const [0|1|1|2|3|4|5|7|8|13|16|24|31|32|33|48|56|63|64|-1])")
}

func (g *generator) divisor(t valueType) *node {
	switch {
	case g.risky():
		return g.typed(t, "[{<t>}|{leaf:<t>}|(<t>.const -1)|(<t>.const 0)]")
	case g.oneIn(2):
		return g.typed(t, "[(<t>.or {<t>} (<t>.const 1))|(<t>.add (<t>.and {<t>} (<t>.const 255)) (<t>.const 1))]")
	}
	value := g.integer()
	if uint32(value+1) < 2 {
		value = pick(g, []int64{3, 7, 10, -2, 1000, math.MinInt32})
	}
	return integerConstant(t, value)
}
