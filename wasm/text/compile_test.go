package text_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

func compile(t testing.TB, src string) []byte {
	t.Helper()
	binary, _, err := text.Compile("a.wat", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return binary
}

func decode(t testing.TB, src string) *wasm.Module {
	t.Helper()
	m, err := wasm.Decode(compile(t, src), wasm.AllFeatures)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEncoding(t *testing.T) {
	got := compile(t, `(module $m (func $f (export "f") (param $x i32) (result i32) (i32.add (local.get $x) (i32.const -1))))`)
	want := "\x00asm\x01\x00\x00\x00" +
		"\x01\x06\x01\x60\x01\x7f\x01\x7f" +
		"\x03\x02\x01\x00" +
		"\x07\x05\x01\x01f\x00\x00" +
		"\x0a\x09\x01\x07\x00\x20\x00\x41\x7f\x6a\x0b" +
		"\x00\x17\x04name" + "\x00\x02\x01m" + "\x01\x04\x01\x00\x01f" + "\x02\x06\x01\x00\x01\x00\x01x"
	if string(got) != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// TestAbbreviations compares each text with a plainer one, apart from their names.
func TestAbbreviations(t *testing.T) {
	for _, c := range [][2]string{
		{"\ufeff(module\r\n  (func) ;; é\r\n)\r\n", `(func)`},
		{`(func (block $a (if $a (br_if $a (nop)) (then (br $a)) (else (br 1))) (br $a)))`,
			`(func block nop br_if 0 if br 0 else br 1 end br 0 end)`},
		{`(tag $e) (func (block $b (try_table $t (catch $e $b) (catch_all_ref $b) (br $b))))`,
			`(tag) (func block try_table (catch 0 0) (catch_all_ref 0) br 1 end end)`},
		{`(tag $e) (func (try $t (do (try (do) (delegate $t))) (catch $e (rethrow $t)) (catch_all)))`,
			`(tag) (func try try delegate 0 catch 0 rethrow 0 catch_all end)`},
		{`(tag $e) (func try $t catch $t $e catch_all $t end $t)`, `(tag) (func try catch 0 catch_all end)`},
		{`(func (type 0) (local $x i32) (local.get $x)) (func (param i64 i64))`,
			`(type (func (param i64 i64))) (func (type 0) (local i32) local.get 2) (func (type 0))`},
		{`(type (sub (func))) (rec (type (func)) (type (func))) (rec (type (func))) (func)`,
			`(type (sub (func))) (rec (type (func)) (type (func))) (rec (type (func))) (func (type 3))`},
		{`(memory i64 (pagesize 1) (data "a" "b")) (data $d) (func data.drop $d)`,
			`(memory i64 2 2 (pagesize 1)) (data (memory 0) (offset i64.const 0) "ab") (data "") (func data.drop 1)`},
		{`(table 0 funcref) (table (ref null 0) (elem $f)) (elem $e func) (func $f elem.drop $e)`,
			`(table 0 funcref) (table 1 1 (ref null 0)) (elem (table 1) (i32.const 0) (ref null 0) (item ref.func 0))
			 (elem func) (func elem.drop 1)`},
		{`(memory 1) (memory $m 1) (func v128.load8_lane 1 v128.load8_lane $m 2 memory.copy memory.init $m 0)`,
			`(memory 1) (memory 1)
			 (func v128.load8_lane 0 offset=0 1 v128.load8_lane 1 align=1 2 memory.copy 0 0 memory.init 1 0)`},
		{`(type $s (struct (field i8 i16) (field $z f32))) (func struct.get $s $z)`,
			`(type (struct (field i8) (field i16) (field f32))) (func struct.get 0 2)`},
		{`(func v128.const i16x8 -1 0 1 0 2 0 3 0x8000)`, `(func v128.const i64x2 0x1_0000_ffff 0x8000_0003_0000_0002)`},
	} {
		const noNames = `(@custom "name")`
		short := c[0]
		if !strings.Contains(short, "(module") {
			short, c[1] = short+noNames, c[1]+noNames
		}
		if got, want := compile(t, short), compile(t, c[1]); !bytes.Equal(got, want) {
			t.Errorf("%s\ngot  %x\nwant %x", c[0], got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for src, want := range map[string]string{
		"(module\n  (func i32.ad))":                 "2:9: unknown operator i32.ad",
		"\ufeff(func\r\n\r(;é;) call $g)":           "3:12: unknown function $g",
		"(module\n (func (nop)\n (func))":           `2:2: missing ")": either this field or the module is not closed`,
		"(func block)":                              "1:7: this block has no end",
		"(func (i32.const 4294967296))":             "1:18: constant out of range: 4294967296",
		"(func (i32.const))":                        "1:17: unexpected token ): want a number",
		"(func $café)":                              `1:11: illegal character in an identifier: one that is not ASCII is written $"name"`,
		"(func call $é)":                            "1:13: illegal character in an identifier: one that is not ASCII must be in quotes",
		`(func br $"\1b[2J")`:                       `1:10: unknown label $\u{1b}[2J`,
		`(data "\u{d800}")`:                         "1:8: illegal escape in a string",
		"(data \"a\n\")":                            "1:7: unclosed string",
		"(; a":                                      "1:1: unclosed comment",
		"\xff\xfe(\x00":                             "1:1: text is encoded as UTF-16: save it as UTF-8",
		"(component)":                               "1:1: this is a component: only core modules are supported",
		"(module) (module)":                         "1:10: unexpected token (module: want nothing after the module",
		"(func (type 7) (param i32))":               "1:7: unknown type 7",
		`(func (@custom "a"))`:                      "1:7: misplaced @custom annotation",
		"(memory 1) (func i32.load align=3)":        "1:27: alignment must be a power of two",
		`(func (@metadata.code.branch_hint "a")if)`: `1:7: a branch hint must be "\00" or "\01"`,
	} {
		_, _, err := text.Compile("a.wat", []byte(src))
		if _, ok := errors.AsType[*text.Error](err); !ok || err.Error() != "a.wat:"+want {
			t.Errorf("%q\ngot  %v\nwant a.wat:%s", src, err, want)
		}
	}
}

func TestSourceMapPlacesValidationErrors(t *testing.T) {
	for src, want := range map[string]string{
		"(func)\n(func\n  (drop (i32.add\n    (i32.const 1) (i64.const 2))))": "a.wat:3:10",
		"(func (result i32)\n  nop\n)":                                        "a.wat:3:1",
		"(func)\n(export \"a\" (func 0))\n (export \"b\" (func 9))":           "a.wat:3:2",
		"(memory 1)\n (memory 2 1)":                                           "a.wat:2:2",
		"(global i32 (i32.const 0))\n(global i32\n  (nop))":                   "a.wat:3:4",
	} {
		binary, sourceMap, err := text.Compile("a.wat", []byte(src))
		if err != nil {
			t.Fatal(err)
		}
		_, err = wasm.Decode(binary, wasm.AllFeatures)
		refusal, ok := errors.AsType[*wasm.Error](err)
		if !ok {
			t.Fatalf("%q: got %v, want a validation error", src, err)
		}
		if got := sourceMap.Position(refusal.Offset).String(); got != want {
			t.Errorf("%q: %v is placed at %s, want %s", src, err, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	m := decode(t, `(module $id (@name "modül") (func $"größe") (func) (func $f (@name "λ")))`)
	got := fmt.Sprintf("%q", []string{m.Name(), m.FuncName(0), m.FuncName(1), m.FuncName(2)})
	if want := `["modül" "größe" "" "λ"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCustomSectionPlacement(t *testing.T) {
	got := compile(t, `(@custom "e" "1" "2") (@custom "d" (before func)) (@custom "c" (after type))
		(@custom "b" (before type)) (@custom "a" (before first)) (type (func))`)
	want := "\x00asm\x01\x00\x00\x00" + "\x00\x02\x01a\x00\x02\x01b" + "\x01\x04\x01\x60\x00\x00" +
		"\x00\x02\x01c\x00\x02\x01d\x00\x04\x01e12"
	if string(got) != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestBranchHints(t *testing.T) {
	m := decode(t, `(func) (func (local i32)
		(@metadata.code.branch_hint "\01") (if (local.get 0) (then
			local.get 0 (@metadata.code.branch_hint "\00") br_if 0)))`)
	f := &m.Funcs[1]
	want := []wasm.BranchHint{{Pos: f.Offset + 5, Likely: true}, {Pos: f.Offset + 9}}
	if fmt.Sprint(f.Hints) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", f.Hints, want)
	}
}

// deepNesting has every way to nest. Time that is quadratic in it would never end.
func deepNesting(depth int) map[string]string {
	nest := func(open, middle, closing string) string {
		return strings.Repeat(open, depth) + middle + strings.Repeat(closing, depth)
	}
	return map[string]string{
		"flat":        "(func block $out " + nest("block $in br $out ", "", "end ") + "end)",
		"folded":      "(func " + nest("(loop ", "", ")") + ")",
		"operands":    "(func (result i32) " + nest("(i32.eqz ", "(i32.const 0)", ")") + ")",
		"conditions":  "(func (result i32) " + nest("(if (result i32) ", "(i32.const 0)", "(then i32.const 0)(else i32.const 1))") + ")",
		"comments":    nest("(;", "", ";)") + "(func)",
		"annotations": nest("(@a ", "", ")") + "(func)",
	}
}

func TestDeepNesting(t *testing.T) {
	for name, src := range deepNesting(200_000) {
		if m := decode(t, src); len(m.Funcs) != 1 {
			t.Errorf("%s: got %d functions, want 1", name, len(m.Funcs))
		}
	}
}

func TestNestingIsLimited(t *testing.T) {
	src := "(func" + strings.Repeat("(nop", text.MaxNesting+1) + strings.Repeat(")", text.MaxNesting+2)
	_, _, err := text.Compile("a.wat", []byte(src))
	if want := "a.wat:1:4000007: too many nested instructions: the limit is 1000000"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestIsText(t *testing.T) {
	for src, want := range map[string]bool{
		"(module)": true, "\ufeff\r\n ;; a": true, "(; a ;)": true, "\n\n": true,
		"": false, "\x00asm": false, "<html>": false, "version https://git-lfs": false,
	} {
		if got := text.IsText([]byte(src)); got != want {
			t.Errorf("IsText(%q) = %v", src, got)
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	src := []byte("(memory 1)" + strings.Repeat(`
  (func (param $p i32) (param $n i32) (result i64) (local $sum i64)
    (loop $next
      (local.set $sum (i64.add (local.get $sum) (i64.load offset=8 (local.get $p))))
      local.get $n
      i32.const 1
      i32.sub
      local.tee $n
      br_if $next)
    (local.get $sum))`, 1000))
	b.SetBytes(int64(len(src)))
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := text.Compile("a.wat", src); err != nil {
			b.Fatal(err)
		}
	}
}

func ExampleCompile() {
	binary, sourceMap, _ := text.Compile("add.wat", []byte("(func (result i32)\n  (i32.add (i32.const 1) (i64.const 2)))"))
	_, err := wasm.Decode(binary, wasm.AllFeatures)
	if refusal, ok := errors.AsType[*wasm.Error](err); ok {
		fmt.Println(sourceMap.Position(refusal.Offset), refusal.Kind)
	}
	// Output: add.wat:2:4 invalid
}
