package difftest

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/generate"
)

// Selection merges conditions, loads and byte shuffles into single instructions. These
// tests go through those shapes and their near misses. In an expression, A and B are
// addresses, and the result is an i64.

// edgeWords are what A and B point to. As floats they include a NaN and both zeros.
var edgeWords = []uint64{0, 1, 0x80, 1<<64 - 1, 0x8000_0000_8000_0000, 0xf1e2_d3c4_b5a6_9788}

func checkScalars(t *testing.T, expressions []string) {
	data, arguments := "", []*generate.Arguments{{A: 65535}, {A: 65532, B: 65534}}
	for i, word := range edgeWords {
		for _, b := range binary.LittleEndian.AppendUint64(nil, word) {
			data += fmt.Sprintf(`\%02x`, b)
		}
		for j := range edgeWords {
			arguments = append(arguments, &generate.Arguments{A: 8 * int32(i), B: 8 * int32(j), C: int64(edgeWords[j])})
		}
	}
	source, job := fmt.Appendf(nil, `(module (memory 1) (data $edges "%s")`, data), new(Job)
	operands := strings.NewReplacer("A", "(local.get $a)", "B", "(local.get $b)", "C", "(local.get $c)")
	for i, expression := range expressions {
		name := fmt.Sprintf("%d: %s", i, expression)
		source = fmt.Appendf(source, `(func (export %q) (param $a i32) (param $b i32) (param $c i64) (result i64) (call $reset) %s)`, name, operands.Replace(expression))
		for _, a := range arguments {
			job.Steps = append(job.Steps, Step{name, a})
		}
	}
	source = fmt.Appendf(source, `(func $reset (memory.init $edges (i32.const 0) (i32.const 0) (i32.const %d))))`, 8*len(edgeWords))
	checkJob(t, job, source, Default.Name, "quick", "no-rules", "interpreter")
}

func TestComparisons(t *testing.T) {
	const relation = "[eq|ne|lt_s|lt_u|gt_s|gt_u|le_s|le_u|ge_s|ge_u]"
	checkScalars(t, expand(
		"(i64.extend_i32_u (i64."+relation+" [(i64.load A) C|C (i64.load A)|(i64.load A) (i64.const 1)|(i64.const -1) (i64.load A)]))",
		"(i64.extend_i32_u (i32."+relation+" (i32.[load|load8_u|load8_s|load16_u] A) [(i32.const 0x80)|(i32.const -1)|(i32.wrap_i64 C)]))",
	))
}

func TestNegatedConditions(t *testing.T) {
	const not, is = " i32.eqz", " i32.const 0 i32.ne"
	var expressions []string
	for _, condition := range expand(
		"(f32.[eq|ne|lt|ge] (f32.load A) (f32.load B))", "(f64.[eq|ne|gt|le] (f64.load A) (f64.load B))",
		"(i64.[lt_s|le_u] (i64.load A) C)", "(i32.and (i32.load8_u A) [(i32.const 0x81)|(i32.shl (i32.const 1) B)])", "(i32.load A)",
	) {
		for _, negation := range []string{not, not + not, not + is + not, is + not + not + not + not + not} {
			expressions = append(expressions, expand(
				condition+negation+" [i64.extend_i32_u|if (result i64) C else i64.const 7 end]", "C i64.const 7 "+condition+negation+" select")...)
		}
	}
	checkScalars(t, expressions)
}

func TestLoadsStayBeforeWrites(t *testing.T) {
	const write = "[(i64.store B C)|(i64.store32 B C)|(i32.store16 B (i32.const 0x1234))|(i32.store8 B (i32.const 5))|" +
		"(f32.store B (f32.const 3))|(v128.store B (i64x2.splat (i64.const 9)))|(v128.store8_lane 0 B (i64x2.splat (i64.const 9)))|" +
		"(memory.fill B (i32.const 3) (i32.wrap_i64 (i64.and C (i64.const 7))))|(memory.copy B (i32.const 40) (i32.const 8))]"
	checkScalars(t, expand("(i64.load A) "+write+" [C i64.add|C i64.lt_u i64.extend_i32_u|i64.eqz if (result i64) C else i64.const 7 end]"))
}

// TestByteSwaps spoils one byte of a swap at a time: its source, its mask or its place.
func TestByteSwaps(t *testing.T) {
	const fromValue, fromMemory = "(i64.and (i64.shr_u %s (i64.const %d)) (i64.const %d))", "(i64.and (i64.load8_u offset=%[2]d %[1]s) (i64.const %[3]d))"
	var expressions []string
	for _, n := range []int{2, 4, 8} {
		for _, from := range []struct {
			format, source, other string
			step                  int
		}{{fromValue, "C", "(i64.extend_i32_u A)", 8}, {fromMemory, "A", "B", 1}} {
			part := func(source string, byteIndex, mask, place int) string {
				return fmt.Sprintf("(i64.shl "+fmt.Sprintf(from.format, source, from.step*byteIndex, mask)+" (i64.const %d))", 8*place)
			}
			join := func(parts []string) {
				expressions = append(expressions, strings.Join(parts, " ")+strings.Repeat(" i64.or", len(parts)-1))
			}
			var swap, shifted []string
			for i := range n {
				swap, shifted = append(swap, part(from.source, i, 0xff, n-1-i)), append(shifted, part(from.source, i+1, 0xff, n-1-i))
			}
			join(swap)
			join(shifted)
			for i := range n {
				for _, spoilt := range []string{
					part(from.other, i, 0xff, n-1-i), part(from.source, i+1, 0xff, n-1-i), part(from.source, i, 0x7f, n-1-i), part(from.source, i, 0xff, n-i),
				} {
					join(slices.Replace(slices.Clone(swap), i, i+1, spoilt))
				}
			}
		}
	}
	checkScalars(t, expressions)
}
