package wasm_test

import (
	"bytes"
	"errors"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

const header = "\x00asm\x01\x00\x00\x00"

// commonFunction has each kind of instruction that validation has a fast path for.
const commonFunction = `(func (param i32 i64) (result i32) (local f64)
	(block (loop
		(br_if 1 (i32.eqz (local.tee 0 (i32.add (local.get 0) (i32.const -1)))))
		(i64.store offset=300 (local.get 0) (i64.mul (local.get 1) (i64.const 0x123456789a)))
		(if (i32.load8_u offset=0x10000000 (global.get 0)) (then (global.set 0 (i32.const 0x7fffffff))))
		(local.set 1 (select (local.get 1) (i64.const 2) (local.get 0)))
		(drop (call 0 (local.get 0) (local.get 1)))
		(br 0)))
	(local.get 0))`

func compile(t testing.TB, source string) []byte {
	t.Helper()
	data, _, err := text.Compile("test.wat", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode(t testing.TB, data []byte) *wasm.Module {
	t.Helper()
	m, err := wasm.Decode(data, wasm.AllFeatures)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func refused(t *testing.T, data []byte, features wasm.Features, kind wasm.ErrorKind, want string) *wasm.Error {
	t.Helper()
	_, err := wasm.Decode(data, features)
	e, ok := errors.AsType[*wasm.Error](err)
	if !ok || e.Kind != kind || !strings.Contains(e.Error(), want) {
		t.Fatalf("got %#v, want a %v error containing %q", err, kind, want)
	}
	return e
}

func everything(t testing.TB) []byte {
	source, err := os.ReadFile("testdata/everything.wat")
	if err != nil {
		t.Fatal(err)
	}
	return compile(t, string(source))
}

func leb(n int) string                    { return string(wasm.AppendUnsigned(nil, uint64(n))) }
func section(id byte, body string) string { return string([]byte{id}) + leb(len(body)) + body }
func repeated(n int, item string) string  { return leb(n) + strings.Repeat(item, n) }

// functions returns a module of n equal functions whose type is the first of types.
func functions(types string, n int, body string) []byte {
	return []byte(header + section(1, types) + section(3, repeated(n, "\x00")) + section(10, repeated(n, leb(len(body))+body)))
}

const voidType = "\x01\x60\x00\x00"

func TestMalformed(t *testing.T) {
	for want, data := range map[string]string{
		"the file is empty":               "",
		"gzip":                            "\x1f\x8b\x08\x00",
		"HTML":                            "\ufeff\r\n<!DOCTYPE html>",
		"Git LFS pointer":                 "version https://git-lfs.github.com/spec/v1\n",
		"a WebAssembly component":         "\x00asm\x0d\x00\x01\x00",
		"unknown binary version 2":        "\x00asm\x02\x00\x00\x00",
		"at 0x8: malformed section id":    header + "\x0e\x00",
		"out of order":                    header + section(3, "\x00") + section(1, "\x00"),
		"section size mismatch":           header + section(1, "\x00\x00"),
		"length out of bounds":            header + section(1, "\xff\xff\xff\xff\x0f"),
		"integer too large":               header + section(1, "\x80\x80\x80\x80\x10"),
		"integer representation too long": header + section(1, "\x80\x80\x80\x80\x80\x00"),
		"malformed UTF-8":                 header + section(0, "\x01\xff"),
		"inconsistent lengths":            header + section(3, "\x01\x00"),
		"data count section required":     string(functions(voidType, 1, "\x00\xfc\x09\x00\x0b")),
		"belongs to no if":                string(functions(voidType, 1, "\x00\x05\x0b")),
		"illegal opcode ff":               string(functions(voidType, 1, "\x00\x6a\xff\x0b")), // outranks the invalid i32.add
	} {
		t.Run(want, func(t *testing.T) { refused(t, []byte(data), wasm.AllFeatures, wasm.Malformed, want) })
	}
}

func TestLimits(t *testing.T) {
	wide := "\x02\x60\x00\x00\x60" + repeated(wasm.MaxParams, "\x7f") + repeated(wasm.MaxResults, "\x7f")
	for want, data := range map[string][]byte{
		"too many locals":                     functions(voidType, 1, "\x01"+leb(wasm.MaxLocals+1)+"\x7f\x0b"),
		"too many parameters":                 functions("\x01\x60"+repeated(wasm.MaxParams+1, "\x7f")+"\x00", 0, ""),
		"too many nested blocks":              functions(voidType, 1, "\x00"+strings.Repeat("\x02\x40", wasm.MaxNesting+1)),
		"operands on the stack":               functions(voidType, 1, "\x00"+strings.Repeat("\x41\x00", wasm.MaxStackHeight+1)+"\x00\x0b"),
		"too many operands passed":            functions(wide, 1, "\x00\x00"+strings.Repeat("\x02\x01\x0b", 1000)+"\x00\x0b"),
		"too many locals in all":              functions(voidType, 30, "\x01"+leb(wasm.MaxLocals)+"\x7f\x0b"),
		"the limit for a module of this size": []byte(header + section(1, wide) + section(2, repeated(600, "\x00\x00\x00\x01"))),
		"8 per byte of a function":            functions(wide, 1000, "\x00\x00"+strings.Repeat("\x02\x01\x0b", 5)+"\x00\x0b"),
		"500000 in all":                       functions(wide, 1, "\x00\x00"+strings.Repeat("\x02\x01\x0b", 300)+strings.Repeat("\x01", 100_000)+"\x00\x0b"),
		"too many memories":                   []byte(header + section(5, repeated(wasm.MaxMemories+1, "\x00\x00"))),
		"too many supertypes":                 subtypeChain(wasm.MaxSubtypeDepth + 1),
	} {
		t.Run(want, func(t *testing.T) { refused(t, data, wasm.AllFeatures, wasm.TooLarge, want) })
	}
	decode(t, subtypeChain(wasm.MaxSubtypeDepth))
	decode(t, functions(voidType, 1, "\x00"+strings.Repeat("\x41\x00", wasm.MaxStackHeight)+"\x00\x0b"))
	decode(t, functions(voidType, 1, "\x00"+strings.Repeat("\x02\x40", wasm.MaxNesting)+strings.Repeat("\x0b", wasm.MaxNesting+1)))
}

func subtypeChain(depth int) []byte {
	types := leb(depth+1) + "\x50\x00\x5f\x00"
	for i := range depth {
		types += "\x50\x01" + leb(i) + "\x5f\x00"
	}
	return []byte(header + section(1, types))
}

func TestHugeCountsAllocateLittle(t *testing.T) {
	modules := [][]byte{functions(voidType, 10, "\x01"+leb(wasm.MaxLocals)+"\x7f\x20"+leb(wasm.MaxLocals-1)+"\x1a\x0b")}
	for id := range byte(14) {
		modules = append(modules, []byte(header+section(id, leb(200_000))))
	}
	for i, data := range modules {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := wasm.Decode(data, wasm.AllFeatures)
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 64<<10 || (err == nil) != (i == 0) {
			t.Errorf("%q: allocated %d bytes, error %v", data, allocated, err)
		}
	}
}

func TestSummaries(t *testing.T) {
	m := decode(t, compile(t, `(import "env" "f" (func)) (memory 1) (table 1 funcref) (table 1 funcref)
		(global (mut i32) (i32.const 0)) (global (mut i32) (i32.const 0)) (elem declare func 2) (data "abc")
		(func $first call 2 call 0 call 2 (loop (i32.store (i32.const 0) (i32.const 0))) (global.set 1 (i32.const 0))
			(table.copy 1 0 (i32.const 0) (i32.const 0) (i32.const 0)))
		(func i32.const 0 (@metadata.code.branch_hint "\01") if return_call 0 end)`))
	want := []wasm.Summary{
		{},
		{Callees: []uint32{2, 0}},
		{Callees: []uint32{0}, Flags: wasm.HasTailCalls},
	}
	for i, f := range m.Funcs {
		if !reflect.DeepEqual(f.Summary, want[i]) || f.Referenced != (i == 2) {
			t.Errorf("function %d: %+v, referenced: %v", i, f.Summary, f.Referenced)
		}
	}
	if m.Tables[0].Mutated || !m.Tables[1].Mutated {
		t.Errorf("tables: %+v", m.Tables)
	}
	if want := wasm.FeatureBulkMemory | wasm.FeatureReferenceTypes | wasm.FeatureTailCall; m.Used != want {
		t.Errorf("uses %v, want %v", m.Used, want)
	}
	if likely, ok := m.Funcs[2].Hint(m.Funcs[2].Offset + 3); !likely || !ok {
		t.Errorf("hints: %v", m.Funcs[2].Hints)
	}
	if name := m.FuncName(1); name != "first" {
		t.Errorf("function 1 is named %q", name)
	}
	if &m.At(m.Datas[0].Contents)[0] != &m.Bytes[bytes.Index(m.Bytes, []byte("abc"))] {
		t.Error("the data segment was copied")
	}
}

func TestMalformedCustomSectionsAreIgnored(t *testing.T) {
	data := string(functions(voidType, 1, "\x00\x0b")) +
		section(0, "\x04name"+section(1, "\x02\x00\x01a")) +
		section(0, "\x19metadata.code.branch_hint\x01\x00\x01\x01\x01\x01")
	if m := decode(t, []byte(data)); m.FuncName(0) != "" || m.Funcs[0].Hints != nil {
		t.Errorf("name %q, hints %v", m.FuncName(0), m.Funcs[0].Hints)
	}
}

func TestFirstErrorWinsInParallel(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	data := functions(voidType, 400, "\x00"+strings.Repeat("\x01", 2000)+"\x0b")
	m := decode(t, data)
	for _, f := range m.Funcs[130:] {
		data[f.Offset+1] = 0x1a // drop
	}
	for range 10 {
		refused(t, data, wasm.AllFeatures, wasm.Invalid, "function 130 at")
	}
}

// survive checks what must hold for any input.
func survive(t *testing.T, data []byte) {
	m, err := wasm.Decode(data, wasm.AllFeatures)
	if err != nil {
		e, ok := errors.AsType[*wasm.Error](err)
		if !ok || e.Offset < 0 || e.Offset > len(data) || e.Message == "" {
			t.Fatalf("%q: %#v", data, err)
		}
	}
	if problem := wasm.CompareFastPath(data); problem != nil {
		t.Fatalf("%q: %v", data, problem)
	}
	if m == nil {
		return
	}
	var in wasm.Instr
	for i := m.ImportedFuncs; i < uint32(len(m.Funcs)); i++ {
		r := m.Body(i)
		for r.Locals(nil); r.Next(&in); {
		}
		if r.Err() != nil || in.Op != wasm.End {
			t.Fatalf("%q: function %d (%s) ends in %v: %v", data, i, m.FuncName(i), &in, r.Err())
		}
	}
}

func damageSeeds(t testing.TB) [][]byte {
	return [][]byte{everything(t), compile(t, `(memory 1) (global (mut i32) (i32.const 0)) (data "room to look ahead")`+commonFunction)}
}

func TestTruncationAndCorruption(t *testing.T) {
	for _, valid := range damageSeeds(t) {
		decode(t, valid)
		for i, b := range valid {
			survive(t, valid[:i:i])
			for _, wrong := range []byte{0, 0x0b, 0x40, 0x7f, 0xff, b + 1, b - 1, b ^ 0x80, b ^ 0x10} {
				data := slices.Clone(valid)
				data[i] = wrong
				survive(t, data)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range damageSeeds(f) {
		f.Add(seed)
	}
	f.Fuzz(survive)
}
