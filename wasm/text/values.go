package text

import (
	"strings"

	"github.com/wrun-project/wrun/wasm"
)

// A ValueKind says what a [Value] stands for.
type ValueKind uint8

// The kinds of value. The last two only occur in results.
const (
	Number     ValueKind = iota // a number or a vector of Type
	NullRef                     // ref.null: Type is a nullable reference, or zero for any null
	HostRef                     // ref.extern N or ref.host N: the host's object N, as the externref or anyref of Type
	NonNullRef                  // ref.func, ref.struct and so on: any reference of Type
	Either                      // any of the Alternatives
)

// A Value is an argument in a script, or a pattern for a result.
type Value struct {
	Kind ValueKind
	Type wasm.ValType

	// Bits holds the low and high halves of a Number. A result matches if it
	// agrees with them wherever Mask is set, which is how NaN patterns leave a
	// sign or a payload open.
	Bits, Mask [2]uint64

	Host         uint32
	Alternatives []Value

	written string
}

// MatchesBits reports whether a number's low and high halves fit the pattern.
func (v *Value) MatchesBits(low, high uint64) bool {
	return low&v.Mask[0] == v.Bits[0] && high&v.Mask[1] == v.Bits[1]
}

// String returns the value as the script wrote it, on one line.
func (v Value) String() string { return v.written }

var numberKinds = map[string]struct {
	valType wasm.ValType
	shape   shape // a vector gives its own
}{
	"i32.const":  {wasm.I32, shape{1, 32, false}},
	"i64.const":  {wasm.I64, shape{1, 64, false}},
	"f32.const":  {wasm.F32, shape{1, 32, true}},
	"f64.const":  {wasm.F64, shape{1, 64, true}},
	"v128.const": {valType: wasm.V128},
}

func (c *cursor) argument() Value { return c.value(false) }

// result reads a pattern. Nested choices are flattened, which means the same.
func (c *cursor) result() Value {
	if !c.acceptGroup("either") {
		return c.value(true)
	}
	either, written := Value{Kind: Either}, []string{"(either"}
	for depth := 1; depth > 0; {
		switch {
		case c.acceptGroup("either"):
			depth++
		case c.atClose():
			c.advance()
			depth--
		default:
			v := c.value(true)
			either.Alternatives, written = append(either.Alternatives, v), append(written, v.written)
		}
	}
	either.written = strings.Join(written, " ") + ")"
	return either
}

func (c *cursor) value(pattern bool) (v Value) {
	start, keyword := *c, string(c.groupKeyword())
	if kind, ok := numberKinds[keyword]; ok {
		c.enterGroup()
		v = c.numberValue(kind.valType, kind.shape, pattern)
	} else {
		v = c.referenceValue(keyword, pattern)
	}
	c.expectClose()
	var words []string
	for start.advance(); !start.atClose(); start.advance() {
		words = append(words, excerpt(start.spelling(start.token)))
	}
	v.written = "(" + strings.Join(words, " ") + ")"
	return v
}

func (c *cursor) numberValue(t wasm.ValType, s shape, pattern bool) Value {
	if t == wasm.V128 {
		s = c.vectorShape()
	}
	v, format := Value{Kind: Number, Type: t}, floatFormatOf(s.width)
	for lane := range s.lanes {
		bits, mask := format.exponent|format.quiet, lowBits(s.width)
		switch {
		case pattern && s.float && c.acceptKeyword("nan:canonical"):
			mask &^= format.sign
		case pattern && s.float && c.acceptKeyword("nan:arithmetic"):
			mask = bits
		default:
			bits = c.lane(s)
		}
		s.setLane(&v.Bits, lane, bits)
		s.setLane(&v.Mask, lane, mask)
	}
	return v
}

func (c *cursor) referenceValue(keyword string, pattern bool) Value {
	start := *c
	if name, ok := strings.CutPrefix(keyword, "ref."); ok {
		c.enterGroup()
		switch heap := heapKeywords[name]; {
		case name == "null" && pattern && c.atClose():
			return Value{Kind: NullRef}
		case name == "null":
			return Value{Kind: NullRef, Type: wasm.RefType(c.abstractHeapType(), true)}
		case name == "host":
			return Value{Kind: HostRef, Type: wasm.AnyRef, Host: c.uint32()}
		case name == "extern" && c.atNumber():
			return Value{Kind: HostRef, Type: wasm.ExternRef, Host: c.uint32()}
		case heap != 0 && pattern:
			return Value{Kind: NonNullRef, Type: wasm.RefType(heap, false)}
		}
	}
	start.unexpected("a constant")
	return Value{}
}
