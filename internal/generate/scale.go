package generate

import (
	"fmt"
	"strings"
)

// Shape is a kind of function that can be made at any size, to show whether compile
// time and memory stay linear.
type Shape struct {
	Name string
	// Limit is the size that the compiler is meant to take in its stride.
	Limit int
	body  func(n int) string
}

// Module returns a module with one function, of size n.
func (s Shape) Module(n int) *Module {
	text := `(module (memory (export "m0") 1) (func (export "main") (param $a i32) (param $b i32) (param $c i64) (result i64)` +
		"\n(local $pc i32)" + s.body(n) + "(i64.add (local.get $c) (i64.extend_i32_u (i32.xor (local.get $a) (local.get $b))))))"
	return &Module{
		Arguments: [...]Arguments{{0, 1, 2}, {int32(n / 2), -7, 1 << 40}, {-1, 0x12345678, -1}},
		root:      &node{text: text},
	}
}

// each repeats a line with <i> counting from zero, and <j> one ahead of it.
func each(n int, line string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(line, "<i>", fmt.Sprint(i)), "<j>", fmt.Sprint(i+1)))
		b.WriteByte('\n')
	}
	return b.String()
}

const (
	stir      = " (local.set $b (i32.add (i32.rotl (local.get $b) (i32.const 5)) (i32.const <i>))) "
	stirStore = " (i32.store (i32.and (local.get $b) (i32.const 252)) (i32.add (i32.load (i32.const 8)) (i32.const <i>))) "
	isMarked  = " (i32.eq (local.get $a) (i32.const <i>)) "
)

// Shapes lists the functions with which the compiler's scaling is measured.
var Shapes = []Shape{
	{"blocks", 100_000, func(n int) string {
		return each(n/3, "(if (i32.lt_u (i32.and (local.get $b) (i32.const 0xffff)) (i32.const <i>)) (then"+stirStore+") (else"+stir+"))")
	}},
	{"locals", 50_000, func(n int) string {
		n -= 5 // the limit counts the parameters and $pc
		return each(n+1, "(local $v<i> i32)") + "(local.set $v0 (local.get $a)) loop\n" +
			each(n, "(local.set $v<j> (i32.add (local.get $v<j>) (i32.rotl (local.get $v<i>) (local.get $b))))") +
			"(br_if 0 (i32.lt_u (local.tee $pc (i32.add (local.get $pc) (i32.const 1))) (i32.const 3))) end\n" +
			each(n, "(local.set $b (i32.add (local.get $b) (local.get $v<j>)))")
	}},
	{"locals-in-blocks", 50_000, func(n int) string {
		n -= 5
		return each(n, "(local $v<i> i32)") + each(n, "(if (i32.gt_u (local.get $a) (i32.const <i>)) (then"+stir+"(local.set $v<i> (local.get $b))))") +
			each(n, "(local.set $b (i32.add (local.get $b) (local.get $v<i>)))")
	}},
	{"nested-blocks", 10_000, func(n int) string {
		return each(n, "block"+stir+"(br_if 0"+isMarked+")") + each(n, stirStore+"end")
	}},
	{"nested-ifs", 10_000, func(n int) string {
		return each(n, "(i32.gt_u (local.get $a) (i32.const <i>)) if"+stir) + each(n, "else"+stirStore+"end")
	}},
	{"nested-loops", 10_000, func(n int) string {
		return each(n, "loop"+stir) +
			each(n, "(br_if 0 (i32.lt_u (local.tee $pc (i32.add (local.get $pc) (i32.const 1))) (i32.const 3))) end")
	}},
	{"br_table", 100_000, func(n int) string {
		return "block $done\n" + each(n, "block") + "(br_table " + each(n, "<i>") + "(local.get $a))" + each(n, "end"+stir+"br $done") + "end"
	}},
	{"dispatch", 100_000, func(n int) string {
		return "(local.set $pc (local.get $a)) loop $top\n" + each(n+1, "block") + "(br_table " + each(n+1, "<i>") + "(local.get $pc))" +
			each(n, "end"+stir+"(local.set $pc (i32.const <j>)) br $top") + "end end"
	}},
}
