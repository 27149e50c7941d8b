package text_test

import (
	"fmt"
	"testing"

	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

const sampleScript = `(module $a (func (export "f")))
(module definition $d binary "\00asm" "\01\00\00\00")
(module instance $i $d)
(register "m" $i)
(assert_return (invoke $a "f" (i32.const -1) (ref.extern 7)) (either (ref.null) (either (ref.func))))
(assert_trap (get "g") "unreachable")
(assert_malformed (module quote "(func" " x)") "unknown operator")
(assert_invalid (module (func  y)) "type mismatch")`

func parseScript(t *testing.T, src string) []text.Command {
	t.Helper()
	commands, err := text.ParseScript("a.wast", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return commands
}

func describe(c *text.Command) string {
	s := fmt.Sprintf("%v %s %q", c.Position(), c.Kind, []string{c.Instance, c.Definition, c.Text})
	if c.Action != nil {
		s += fmt.Sprint(" ", *c.Action, c.Results)
	}
	if c.Module != nil {
		_, _, err := c.Module.Compile()
		s += fmt.Sprintf(" %q %v", c.Module.ID, err)
	}
	return s
}

func TestParseScript(t *testing.T) {
	want := []string{
		`a.wast:1:1 module ["" "" ""] "a" <nil>`,
		`a.wast:2:1 module definition ["" "" ""] "d" <nil>`,
		`a.wast:3:1 module instance ["i" "d" ""]`,
		`a.wast:4:1 register ["i" "" "m"]`,
		`a.wast:5:1 assert_return ["" "" ""] {invoke a f [(i32.const -1) (ref.extern 7)]} [(either (ref.null) (ref.func))]`,
		`a.wast:6:1 assert_trap ["" "" "unreachable"] {get  g []} []`,
		`a.wast:7:1 assert_malformed ["" "" "unknown operator"] "" quoted module:1:7: unknown operator x`,
		`a.wast:8:1 assert_invalid ["" "" "type mismatch"] "" a.wast:8:32: unknown operator y`,
	}
	commands := parseScript(t, sampleScript)
	if len(commands) != len(want) {
		t.Fatalf("got %d commands, want %d", len(commands), len(want))
	}
	for i := range commands {
		if got := describe(&commands[i]); got != want[i] {
			t.Errorf("got  %s\nwant %s", got, want[i])
		}
	}
}

func TestNumberPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern   string
		valType   wasm.ValType
		low, high uint64
		want      bool
	}{
		{"i32.const -1", wasm.I32, 0xffffffff, 0, true},
		{"f32.const 0", wasm.F32, 0x80000000, 0, false},
		{"f32.const nan", wasm.F32, 0xffc00000, 0, false},
		{"f32.const nan:canonical", wasm.F32, 0xffc00000, 0, true},
		{"f32.const nan:canonical", wasm.F32, 0x7fc00001, 0, false},
		{"f32.const nan:arithmetic", wasm.F32, 0x7fc00001, 0, true},
		{"f64.const nan:arithmetic", wasm.F64, 0x7ff0000000000001, 0, false},
		{"v128.const f32x4 1 0 0 nan:arithmetic", wasm.V128, 0x3f800000, 0xffffffff << 32, true},
		{"v128.const f32x4 1 0 0 nan:arithmetic", wasm.V128, 0x3f800000, 0xffffffff<<32 | 1, false},
	} {
		v := parseScript(t, `(assert_return (invoke "f") (`+c.pattern+`))`)[0].Results[0]
		if v.Type != c.valType || v.MatchesBits(c.low, c.high) != c.want {
			t.Errorf("%v of type %v matches %#x, %#x: want %v", v, v.Type, c.low, c.high, c.want)
		}
	}
}

func TestScriptErrors(t *testing.T) {
	for src, want := range map[string]string{
		`(assert_nothing)`:                         "1:1: unexpected token (assert_nothing: want a script command",
		`(invoke "f" (f32.const nan:canonical))`:   "1:24: unexpected token nan:canonical: want a number",
		`(invoke "f" (ref.func))`:                  "1:13: unexpected token (ref.func: want a constant",
		`(assert_return (invoke "f") (either (eit`: "1:37: unexpected token (eit: want a constant",
		"\n(module (func)":                         "2:1: unclosed parenthesis",
	} {
		if _, err := text.ParseScript("a.wast", []byte(src)); fmt.Sprint(err) != "a.wast:"+want {
			t.Errorf("%s\ngot  %v\nwant a.wast:%s", src, err, want)
		}
	}
}

func FuzzParseScript(f *testing.F) {
	f.Add([]byte(sampleScript))
	f.Fuzz(func(t *testing.T, src []byte) {
		commands, _ := text.ParseScript("a.wast", src)
		for i := range commands {
			if describe(&commands[i]); commands[i].Position().Line < 1 {
				t.Errorf("command %d is at %v", i, commands[i].Position())
			}
		}
	})
}
