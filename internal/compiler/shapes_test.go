package compiler

import (
	"strconv"
	"strings"
)

// A shape is a valid function that is cheap to write and may be dear to compile. Its
// body is about n bytes long, in a function with two i32 parameters.
type shape struct {
	name string
	body func(n int) string
}

// declarations are what the shapes refer to.
var declarations = `(type $box (struct (field (mut i32)) (field (mut anyref)))) (type $list (array (mut anyref)))
	(type $huge (struct` + times(10_000, "(field (mut i32))") + `))
	(type $make (func (result` + wide + `))) (type $take (func (param` + wide + `))) (type $pass (func (param` + wide + `) (result` + wide + `)))
	(type $void (func))
	(import "" "" (func $void)) (import "" "" (func $ref (result anyref))) (import "" "" (func $number (result i32)))
	(import "" "" (func $make (type $make))) (import "" "" (func $take (type $take))) (import "" "" (func $pass (type $pass)))
	(import "" "" (func $use (param i32))) (import "" "" (func $keep (param anyref)))
	(memory 1) (table 1 funcref) (tag $e) (tag $wide (type $take)) (global $g (mut i32) (i32.const 0))
	(func $small (param i32) (result i32) (local.get 0)` + times(10, "i32.load") + `)
	(func $roomy (local` + times(40_000, "i32") + `))
	(func $builder (drop (struct.new_default $huge)))`

var wide = times(1000, "i32")

func (s shape) module(n int) string {
	return "(module " + declarations + " (func (param i32 i32) " + s.body(n) + "))"
}

// times repeats text, with <i> counting from zero and <v> naming one local after another.
func times(n int, text string) string {
	if !strings.Contains(text, "<") {
		return strings.Repeat(" "+text+" ", n)
	}
	var b strings.Builder
	for i := range n {
		b.WriteString(" " + strings.ReplaceAll(strings.ReplaceAll(text, "<i>", strconv.Itoa(i)), "<v>", strconv.Itoa(2+i%mostLocals)) + " ")
	}
	return b.String()
}

const mostLocals = 49_990

// repeated is a shape in which an instruction of some bytes repeats.
func repeated(name, before string, bytes int, text, after string) shape {
	return shape{name, func(n int) string { return before + times(n/bytes, text) + after }}
}

// live is a shape in which many locals stay live across many repeats of some code.
func live(name, valType, maker, before string, bytes int, text, after string) shape {
	return shape{name, func(n int) string {
		k := min(n/24, mostLocals)
		use := "(call $use (local.get <v>))"
		if valType != "i32" {
			use = "(call $keep (local.get <v>))"
		}
		return "(local" + times(k, valType) + ")" + times(k, "(local.set <v> "+maker+")") + before + times(n/2/bytes, text) + after + times(k, use)
	}}
}

// nested is a shape with code on the way into and out of many constructs.
func nested(name string, bytes int, in, middle, out string) shape {
	return shape{name, func(n int) string {
		k := min(n/bytes, 240_000)
		return "(local" + times(min(k, mostLocals), "i32") + ")" + times(k, in) + times(k, middle) + times(k, out)
	}}
}

var shapes = []shape{
	repeated("unary", "local.get 0", 1, "i32.clz", "global.set $g"),
	repeated("conversions", "local.get 0", 3, "f32.convert_i32_u i32.trunc_sat_f32_u", "global.set $g"),
	repeated("loads", "local.get 0", 3, "i32.load", "drop"),
	repeated("stores", "", 9, "(i32.store offset=<i> (local.get 0) (local.get 1))", ""),
	repeated("divisions", "local.get 0", 3, "local.get 1 i32.div_s", "drop"),
	repeated("negations", "local.get 0", 10, "i32.eqz local.tee 0 (global.set $g (select (local.get 1) (global.get $g) (local.get 0)))", "drop"),
	repeated("extensions", "local.get 0", 8, "i64.extend_i32_u i32.wrap_i64 local.tee 0 (call $use (local.get 0))", "drop"),
	repeated("reinterpretations", "local.get 0", 8, "f32.reinterpret_i32 i32.reinterpret_f32 local.tee 0 (call $use (local.get 0))", "drop"),
	repeated("sums", "local.get 0", 12, "i32.const 1 i32.add local.tee 0 (drop (i32.load (local.get 0)))", "drop"),
	repeated("comparisons", "", 10, "(br_if 0 (i32.eq (local.get 0) (i32.const <i>)))", ""),
	repeated("jumps", "", 5, "block br 0 end", ""),
	repeated("long-branches", "block", 7, "(br_if 0 (i32.load (local.get 0))) call $void", "end call $void"),
	repeated("vector-constants", "(local v128)", 24, "(v128.store (local.get 0) (v128.const i32x4 <i> 1 2 3))", ""),
	repeated("calls", "", 2, "call $void", ""),
	repeated("indirect-calls", "", 5, "(call_indirect (type $void) (local.get 0))", ""),
	repeated("copies", "", 9, "(memory.fill (local.get 0) (local.get 1) (local.get 0))", ""),
	repeated("casts", "", 6, "(drop (ref.cast (ref $box) (call $ref)))", ""),
	repeated("allocations", "", 4, "(drop (struct.new_default $box))", ""),
	repeated("empty-loops", "", 3, "loop end", ""),
	repeated("exits", "", 4, "(br_if 0 (call $number))", ""),
	repeated("diamonds", "local.get 0", 6, "if (result i32) call $number else call $number end", "drop"),
	repeated("table-targets", "block block (br_table", 2, "0 1", "(local.get 0)) end call $void end"),
	repeated("inlining", "loop local.get 0", 2, "call $small", "br_if 0 end"),
	repeated("inlined-locals", "loop", 2, "call $roomy", "(br_if 0 (local.get 0)) end"),
	repeated("inlined-structs", "loop", 2, "call $builder", "(br_if 0 (local.get 0)) end"),
	repeated("huge-structs", "", 4, "(drop (struct.new_default $huge))", ""),
	repeated("wide-calls", "call $make", 130, "call $pass"+times(128, "nop"), "call $take"),
	repeated("wide-blocks", "call $make", 400, "block (type $pass) (br_if 0 (local.get 0)) end"+times(393, "nop"), "call $take"),
	repeated("wide-loops", "call $make", 400, "loop (type $pass) (br_if 0 (local.get 0)) end"+times(393, "nop"), "call $take"),
	repeated("wide-exits", "block (type $make) call $make", 130, "(br_if 0 (call $number))"+times(126, "nop"), "end call $take"),
	repeated("wide-table", "block (type $make) block (type $make) call $make (br_table", 2, "0 1", "(local.get 0)) end call $pass end call $take"),
	repeated("wide-catches", "block (type $make)", 130, "try_table (catch $wide 0) call $void end"+times(121, "nop"), "return end call $take"),
	repeated("wide-legacy-catches", "", 130, "try call $void catch $wide call $take end"+times(121, "nop"), ""),
	repeated("tries", "block", 9, "try_table (catch $e 0) call $void end", "end"),
	{"catch-clauses", func(n int) string {
		return "block try_table" + times(min(n/6, 10_000), "(catch $e 0)") + times(n/4, "call $void") + "end end"
	}},
	{"deep-stack", func(n int) string {
		return times(min(n/4, 900_000), "call $number") + times(min(n/4, 900_000), "call $use")
	}},
	{"deep-stack-branches", func(n int) string {
		return times(min(n/8, 900_000), "call $number") + times(n/16, "(if (call $number) (then call $void))") + times(min(n/8, 900_000), "call $use")
	}},
	{"deep-stack-references", func(n int) string {
		return times(min(n/5, 900_000), "call $ref") + times(min(n/5, 900_000), "call $keep")
	}},
	live("live-branches", "i32", "(call $number)", "", 7, "(if (call $number) (then call $void))", ""),
	live("live-loops", "i32", "(call $number)", "", 7, "loop (br_if 0 (call $number)) end", ""),
	live("live-references", "anyref", "(call $ref)", "", 2, "call $void", ""),
	live("live-references-branches", "anyref", "(call $ref)", "", 7, "(if (call $number) (then call $void))", ""),
	live("live-tries", "i32", "(call $number)", "block try_table (catch $e 0)", 2, "call $void", "end end"),
	{"set-between-exits", func(n int) string {
		k := min(n/16, mostLocals)
		return "(local" + times(k, "i32") + ") block" + times(k, "(local.set <v> (call $number)) (br_if 0 (call $number))") + "end" + times(k, "(call $use (local.get <v>))")
	}},
	{"set-under-ifs", func(n int) string {
		k := min(n/16, mostLocals)
		return "(local" + times(k, "i32") + ")" + times(k, "(if (call $number) (then (local.set <v> (call $number))))") + times(k, "(call $use (local.get <v>))")
	}},
	nested("nested-loops", 20, "loop (call $use (local.get <v>))", "(local.set <v> (call $number))", "(br_if 0 (call $number)) end"),
	nested("nested-ifs", 20, "call $number if", "(local.set <v> (call $number))", "end (call $use (local.get <v>))"),
	nested("nested-tries", 10, "try_table (catch $e 0)", "call $void", "end"),
	nested("nested-legacy-tries", 8, "try call $void", "", "catch $e end"),
	nested("nested-delegates", 6, "try call $void", "", "delegate 0"),
	{"dispatch", func(n int) string {
		k := min(n/28, 240_000)
		return "(local" + times(min(k, mostLocals), "i32") + ") loop $top" + times(k+1, "block") + "(br_table" + times(k+1, "<i>") + "(local.get 0))" +
			times(k, "end (if (local.tee <v> (i32.eqz (local.get <v>))) (then (local.set 0 (i32.const <i>)) br $top))") + "end end"
	}},
}
