package generate

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/wrun-project/wrun/wasm"
)

// operator is a simple instruction, with the refined types of its operands and result.
type operator struct {
	*wasm.OpInfo
	operands []valueType
	result   valueType
}

func (o *operator) is(fragment string) bool { return strings.Contains(o.Name, fragment) }

func (o *operator) isAccess() bool { return o.Imm == wasm.ImmMemArg || o.Imm == wasm.ImmMemArgLane }

// allOperators lists the instructions on numbers and vectors that have operands and
// at most one result.
var allOperators = sync.OnceValue(func() (all []*operator) {
	for op := wasm.InvalidOpcode + 1; op < wasm.NumOpcodes; op++ {
		info := op.Info()
		if info.Simple && len(info.Params) > 0 && len(info.Results) < 2 && !info.Feature.Has(wasm.FeatureGC) {
			all = append(all, refine(info))
		}
	}
	return all
})

// refine works out from an instruction's name where it shows or blurs the bits of NaNs.
func refine(info *wasm.OpInfo) *operator {
	o := &operator{OpInfo: info}
	prefix, rest, _ := strings.Cut(o.Name, ".")
	movesBits := o.isAccess() || o.is("reinterpret") || o.is("splat") || o.is("replace_lane")
	isExact := movesBits || o.is("convert")
	lanes := v128
	for _, shape := range []valueType{f32x4, f64x2} {
		if strings.Contains(rest, string(shape)) || lanes == v128 && prefix == string(shape) && !isExact {
			lanes = shape
		}
	}
	for i, param := range o.Params {
		t := valueType(param.String())
		if t == v128 {
			t = lanes
		} else if movesBits || i == 1 && o.is("copysign") {
			t = t.exact()
		}
		o.operands = append(o.operands, t)
	}
	if len(o.Results) > 0 {
		o.result = valueType(o.Results[0].String())
	}
	isComparison := len(rest) == 2
	if isExact {
		o.result = o.result.exact()
	} else if o.result == v128 && prefix[0] == 'f' && !isComparison {
		o.result = valueType(prefix)
	}
	return o
}

// chooseOperators picks the module's instructions, and a few to use all the time.
func (g *generator) chooseOperators() {
	g.operators, g.accesses = map[valueType][]*operator{}, map[valueType][]*operator{}
	atomicShare := g.between(1, 8)
	for _, o := range allOperators() {
		if !g.has(o.Feature) || o.is("atomic") && !g.oneIn(atomicShare) {
			continue
		}
		byResult := g.operators
		if o.isAccess() {
			byResult = g.accesses
		}
		copies := 1
		if g.oneIn(10) {
			copies = 8
		}
		for range copies {
			byResult[o.result] = append(byResult[o.result], o)
		}
	}
}

func (g *generator) operation(t valueType) *node {
	if t.isRef() {
		return g.references[t].produce()
	}
	if t == v128 && g.oneIn(4) {
		return g.canonical(g.operation(pick(g, []valueType{f32x4, f64x2})))
	}
	o := pick(g, g.operators[t])
	return g.build(t, "("+o.Name+g.laneImmediates(o)+g.operands(o)+")")
}

func (g *generator) laneImmediates(o *operator) string {
	switch o.Imm {
	case wasm.ImmLane, wasm.ImmMemArgLane:
		return " " + strconv.Itoa(g.IntN(int(o.Lanes)))
	case wasm.ImmShuffle:
		return g.shuffle()
	}
	return ""
}

// shuffle favors the regular patterns for which machines have instructions.
func (g *generator) shuffle() (text string) {
	width := 1 << g.IntN(4)
	count := 16 / width
	start, pattern := pick(g, []int{0, count / 2, g.IntN(count)}), g.IntN(8)
	for i := range count {
		lane := [...]int{
			g.IntN(2 * count), g.IntN(count), start, start + i, start + i/2 + i%2*count,
			i + g.IntN(2)*count, 2*i + start%2, count - 1 - i,
		}[pattern]
		for b := range width {
			text += " " + strconv.Itoa((lane*width+b)%32)
		}
	}
	return text
}

const (
	smallF32x4 = " (f32x4.convert_i32x4_s (i32x4.shr_s {v128} (i32.const 22)))"
	smallF64x2 = " (f64x2.convert_low_i32x4_s (i32x4.shr_s {v128} (i32.const 8)))"
)

// relaxedOperands gives, by part of its name, operands that determine the result of
// a relaxed instruction. The first match applies; <t> is the instruction's shape.
var relaxedOperands = [...]struct{ fragment, operands string }{
	{"swizzle", " {v128} (v128.and {v128} (i8x16.splat (i32.const 0x8f)))"},
	{"trunc_f32x4_s", smallF32x4},
	{"trunc_f32x4_u", " (f32x4.abs" + smallF32x4 + ")"},
	{"trunc_f64x2_s", smallF64x2},
	{"trunc_f64x2_u", " (f64x2.abs" + smallF64x2 + ")"},
	{"laneselect", " {v128} {v128} (<t>.lt_s {v128} (v128.const i64x2 0 0))"},
	{"q15mulr", " {v128} (v128.or {v128} (i16x8.splat (i32.const 1)))"},
	{"i7x16_s", " {v128} (i8x16.shr_u {v128} (i32.const 1))"},
	{"i7x16_add", " {v128} (i8x16.shr_u {v128} (i32.const 1)) {v128}"},
}

// operands returns the template of an instruction's operands, with the guards that
// keep it from trapping.
func (g *generator) operands(o *operator) string {
	first := o.operands[0]
	switch {
	case o.is("relaxed"):
		return determinedOperands(o)
	case o.is(".div_") || o.is(".rem_"):
		return forType(first, " {<t>} {divisor:<t>}")
	case o.is(".shl") || o.is(".shr") || o.is(".rot"):
		return fmt.Sprintf(" {%s} {count:%s}", first, o.operands[1])
	case o.is(".trunc_f") && !g.risky():
		return g.truncatable(o)
	case len(o.operands) == 2 && first.isInteger() && g.oneIn(3):
		return forType(first, " {<t>} {const:<t>}")
	}
	return holes(o.operands)
}

func determinedOperands(o *operator) string {
	for _, r := range relaxedOperands {
		if o.is(r.fragment) {
			return strings.ReplaceAll(r.operands, "<t>", o.Name[:5])
		}
	}
	// Arithmetic on small integers is exact, fused or not.
	if o.result == f32x4 {
		return strings.Repeat(smallF32x4, len(o.operands))
	}
	return strings.Repeat(smallF64x2, len(o.operands))
}

// truncatable replaces an operand with zero unless it is in the range of the result.
func (g *generator) truncatable(o *operator) string {
	t := o.operands[0]
	v := g.scratchLocal("$"+string(t), t)
	bits, _ := strconv.Atoi(o.Name[1:3])
	operand := "(<t>.abs {<t>})"
	if strings.HasSuffix(o.Name, "_s") {
		bits, operand = bits-1, "{<t>}"
	}
	return forType(t, fmt.Sprintf(" (select (local.tee %s %s) (<t>.const 0) (<t>.lt (<t>.abs (local.get %[1]s)) (<t>.const 0x1p%[3]d)))", v, operand, bits))
}
