package difftest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/generate"
	"github.com/wrun-project/wrun/wasm/text"
)

// The back ends have many special cases for SIMD, each too narrow for the generator to
// meet often. These tests go through them and their near misses. In an expression, X, Y
// and Z are vectors, $a and $b are addresses and $c is an i64.

// expand returns a template with each choice of its [a|b] alternatives.
func expand(templates ...string) (texts []string) {
	for _, template := range templates {
		before, rest, found := strings.Cut(template, "[")
		if !found {
			texts = append(texts, template)
			continue
		}
		choices, after, _ := strings.Cut(rest, "]")
		for choice := range strings.SplitSeq(choices, "|") {
			texts = append(texts, expand(before+choice+after)...)
		}
	}
	return texts
}

var shapes = []string{"i8x16", "i16x8", "i32x4", "i64x2"}

func TestShuffles(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	var expressions []string
	for width := 1; width <= 8; width *= 2 {
		count := 16 / width
		for start := range 2 * count {
			for _, source := range []func(i int) int{
				func(i int) int { return start },
				func(i int) int { return start + i },
				func(i int) int { return (start + i) % count },
				func(i int) int { return start + i/2 + i%2*count },
				func(i int) int { return start + i/2 },
				func(i int) int { return i + random.IntN(2)*count },
				func(i int) int { return random.IntN(count) + 2*i/count*count },
				func(i int) int { return random.IntN(2 * count) },
				func(i int) int { return i ^ random.IntN(max(1, count/2))*(2*i/count^start%2) },
			} {
				lanes := ""
				for i := range count {
					for lane, b := source(i), 0; b < width; b++ {
						lanes += fmt.Sprint(" ", (lane*width+b)%32)
					}
				}
				if !seen[lanes] {
					seen[lanes] = true
					expressions = append(expressions, expand("(i8x16.shuffle"+lanes+" [X Y|X X|X ZERO|ZERO Y])", "(i8x16.swizzle X (v128.const i8x16"+lanes+"))")...)
				}
			}
		}
	}
	checkVectors(t, expressions)
}

func TestVectorShifts(t *testing.T) {
	var expressions []string
	for i, shape := range shapes {
		bits := 8 << i
		expressions = append(expressions, expand("("+shape+".[shl|shr_s|shr_u] X (i32.wrap_i64 (local.get $c)))")...)
		for _, n := range []int{0, 1, 3, 7, 8, 16, 24, 32, 40, bits - 1, bits + 1} {
			expressions = append(expressions, expand(
				fmt.Sprintf("(%s.[shl|shr_s|shr_u] X (i32.const %d))", shape, n),
				fmt.Sprintf("(v128.[or|xor] (%s.shl X (i32.const %d)) (%[1]s.[shr_u X|shr_s X|shr_u Y] (i32.const %[3]d)))", shape, n, bits-n),
				fmt.Sprintf("(v128.xor Y (v128.or ([%s|i16x8].shr_u X (i32.const [%d|5])) (%[1]s.shl X (i32.const %[3]d))))", shape, bits-n, n),
			)...)
		}
	}
	checkVectors(t, expressions)
}

func TestVectorLogic(t *testing.T) {
	const op = "v128.[and|or|xor|andnot]"
	checkVectors(t, expand(
		"("+op+" [X|Z] ("+op+" [Y Z|X Y|(v128.not Y) Z]))",
		"("+op+" ("+op+" X Y) [Z|(v128.not Z)|(v128.and Y Z)|(v128.or Z (i8x16.neg X))|(v128.bitselect Z X Y)])",
		"(v128.not ([v128.not|v128.andnot Y|v128.bitselect Z Y] X))",
		"(v128.bitselect X Y (v128.const i32x4 [-1|0xffff|0xff00ff|0xf0] 0 [-1|0] 0))",
	))
}

func TestVectorMasks(t *testing.T) {
	var expressions []string
	for _, mask := range expand(
		"([i8x16|i16x8|i32x4].[eq|ne|lt_s|le_s|gt_s|ge_s|lt_u|le_u|gt_u|ge_u] X Y)",
		"(i64x2.[eq|ne|lt_s|le_s|gt_s|ge_s] X Y)",
		"([f32x4|f64x2].[eq|ne|lt|ge] X Y)",
		"(v128.[and|andnot] (i64x2.eq X Y) [(i8x16.le_u X Z)|(i32x4.gt_s X Z)|Z])",
		"[X|(v128.not (i16x8.eq X Y))]",
	) {
		expressions = append(expressions, expand(
			mask,
			"(v128.bitselect Z X "+mask+")",
			"(i32x4.splat ([v128.any_true|i8x16.all_true|i16x8.all_true|i32x4.all_true|i64x2.all_true] "+mask+"))",
			"(if (result v128) (i32.eqz ([v128.any_true|i16x8.all_true] "+mask+")) (then Z) (else ZERO))",
			"(select Z ZERO [(i32x4.extract_lane 2 |(i8x16.all_true ]"+mask+"))",
			"(f32x4.splat (select (f32.const 1) (f32x4.extract_lane 1 Z) (i32.and (i32x4.extract_lane 3 "+mask+") (i32.const 1))))",
		)...)
	}
	checkVectors(t, expressions)
}

func TestVectorWidening(t *testing.T) {
	const narrow = " [X|(v128.load32_zero (local.get $a))|(v128.load64_zero (local.get $a))]))"
	const half = " [X|(v128.and X (v128.const i64x2 0xffffffff 0xffffffff))|(v128.and X (v128.const i64x2 0xffff 0x1ffffffff))|" +
		"(i64x2.shr_u X (i32.const 31))|(i64x2.shr_u Y (i32.const 32))|(i64x2.extend_low_i32x4_u Y)|(v128.const i64x2 0x9e3779b1 7)]"
	checkVectors(t, expand(
		"(i32x4.extend_[low|high]_i16x8_[s|u] (i16x8.extend_[low|high]_i8x16_[s|u]"+narrow,
		"(i64x2.extend_[low|high]_i32x4_[s|u] (i32x4.extend_[low|high]_i16x8_[s|u]"+narrow,
		"([f32x4.convert_i32x4_u|f64x2.convert_low_i32x4_u] (i32x4.extend_low_i16x8_[s|u]"+narrow,
		"(i64x2.mul"+half+half+")",
	))
}

func TestVectorLanes(t *testing.T) {
	const word, double = " (i32.[load|load8_u|load8_s|load16_u|load16_s] (local.get $a)))", " (i64.[load|load32_s] (local.get $a)))"
	checkVectors(t, expand(
		"([i8x16|i16x8|i32x4].[splat|replace_lane 3 Y]"+word,
		"(i64x2.[splat|replace_lane 0 Y|replace_lane 1 Y]"+double,
		"([i8x16|i16x8|i32x4].splat [(i32.const -0x1234567)|(i32.wrap_i64 (local.get $c))])",
		"(f32x4.[splat|replace_lane 2 Y] [(f32.load (local.get $a))|(f32x4.extract_lane 0 X)|(f32x4.extract_lane 3 X)|(f32.const 2)])",
		"(f64x2.[splat|replace_lane 0 Y|replace_lane 1 Y] [(f64.load (local.get $a))|(f64x2.extract_lane 1 X)|(f64.const 2)])",
		"(i32.[store|store8|store16] (local.get $b) ([i8x16.extract_lane_s|i16x8.extract_lane_s|i16x8.extract_lane_u|i32x4.extract_lane] [0|3] X)) READ",
		"(i64.[store|store8|store16|store32] (local.get $b) (i64x2.extract_lane [0|1] X)) READ",
		"([f32.store (local.get $b) (f32x4|f64.store (local.get $b) (f64x2].extract_lane [0|1] X)) READ",
	))
}

// operandForms are the places that X, Y and Z may come from: memory, registers and,
// after a call, the frame. Each is a prelude and the text of an operand.
var operandForms = [...][2]string{
	{"", "(v128.load #)"},
	{loadOperands, "(local.get $#)"},
	{loadOperands + "(drop (memory.grow (i32.const 0)))", "(local.get $#)"},
}

const loadOperands = `(local.set $x (v128.load (local.get $a))) (local.set $y (v128.load (local.get $b))) (local.set $z (v128.load (i32.const 99)))`

func vectorFunction(name, expression string, form [2]string) string {
	replacements := []string{"ZERO", "(v128.const i64x2 0 0)", "READ", "(v128.load (i32.and (local.get $b) (i32.const -16)))"}
	for operand, address := range map[string]string{"X": "(local.get $a)", "Y": "(local.get $b)", "Z": "(i32.const 99)"} {
		replacements = append(replacements, operand, strings.NewReplacer("$#", "$"+strings.ToLower(operand), "#", address).Replace(form[1]))
	}
	return fmt.Sprintf(`(func (export %q) (param $a i32) (param $b i32) (param $c i64) (result i64) (local $x v128) (local $y v128) (local $z v128)
	  %s %s (local.set $x) (i64.add (i64x2.extract_lane 0 (local.get $x)) (i64.mul (i64x2.extract_lane 1 (local.get $x)) (i64.const 0x123456789))))`,
		name, form[0], strings.NewReplacer(replacements...).Replace(expression))
}

// vectorArguments point into vectorData, and at the last bytes of memory, where an
// access of the wrong width traps or fails to.
var vectorArguments = []generate.Arguments{
	{A: 1, B: 35, C: 3}, {A: 0, B: 0, C: -1}, {A: 64, B: 80, C: 8}, {A: 80, B: 64, C: 0x1_0000_0021}, {A: 1000, B: 64}, {A: 1000, B: 1016},
	{A: 65535, B: 7}, {A: 65534, B: 7}, {A: 65532, B: 7}, {A: 65528, B: 7}, {A: 7, B: 65534}, {A: 7, B: 65532},
}

// vectorData is random, but for two vectors that differ in one byte.
func vectorData() (escaped string) {
	var data [128]byte
	rand.NewChaCha8([32]byte{}).Read(data[:])
	copy(data[80:96], data[64:])
	data[85] ^= 0x80
	for _, b := range data {
		escaped += fmt.Sprintf(`\%02x`, b)
	}
	return escaped
}

func checkVectors(t *testing.T, expressions []string) {
	source := fmt.Appendf(nil, `(module (memory 1) (data (i32.const 0) "%s") (data (i32.const 65408) "%[1]s")`, vectorData())
	job := new(Job)
	for i, expression := range expressions {
		for j, form := range operandForms {
			name := fmt.Sprintf("%d.%d: %s", i, j, expression)
			source = append(source, vectorFunction(name, expression, form)...)
			for k := range vectorArguments {
				job.Steps = append(job.Steps, Step{name, &vectorArguments[k]})
			}
		}
	}
	checkJob(t, job, append(source, ')'), Default.Name, "avx2", "baseline")
}

// checkJob gives a job its module, and compares some configurations with wazero.
func checkJob(t *testing.T, job *Job, source []byte, configurations ...string) {
	var err error
	if job.Binary, _, err = text.Compile("test.wat", source); err != nil {
		t.Fatal(err)
	}
	want, err := wazeroInterpreter.Run(job)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range Configurations {
		if slices.Contains(configurations, c.Name) {
			if f := compare(c.Engine(), job, want); f != nil {
				t.Errorf("%s: %v", c.Name, f.err)
			}
		}
	}
}
