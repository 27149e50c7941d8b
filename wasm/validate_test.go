package wasm_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/wrun-project/wrun/wasm"
)

func TestInvalid(t *testing.T) {
	for _, test := range []struct{ source, want string }{
		{`(func $sum (result i32) i32.const 0 i64.const 0 i32.add)`, "function 0 (sum) at 0x1c: type mismatch: i32.add wants i32, found i64"},
		{`(func $"a\1b[2J" drop)`, `(a\x1b[2J)`},
		{`(func i32.const 0 block drop end drop)`, "drop wants a value, found nothing"},
		{`(func block i32.const 0 end)`, "leaves 1 more"},
		{`(func (result i32) i32.const 0 if (result i32) i32.const 0 end)`, "wants i32, found nothing"},
		{`(func unreachable ref.as_non_null i32.eqz drop)`, "type mismatch"},
		{`(func local.get 0)`, "unknown local 0"},
		{`(func br 1)`, "unknown label 1"},
		{`(func (param (ref func)) (local (ref func)) (block (local.set 1 (local.get 0))) (drop (local.get 1)))`, "uninitialized local"},
		{`(global i32 (i32.const 0)) (func (global.set 0 (i32.const 0)))`, "immutable global"},
		{`(global i32 (i32.eqz (i32.const 0)))`, "constant expression required"},
		{`(memory i64 1) (func (drop (i32.load (i32.const 0))))`, "wants i64, found i32"},
		{`(memory 1) (func (drop (i32.load align=8 (i32.const 0))))`, "alignment must not be larger"},
		{`(memory 1) (func (drop (i32.atomic.load align=1 (i32.const 0))))`, "atomic alignment"},
		{`(memory 1) (func (drop (i32.load offset=0x100000000 (i32.const 0))))`, "offset out of range"},
		{`(memory 65537)`, "memory size"},
		{`(func (param v128) (drop (i32x4.extract_lane 4 (local.get 0))))`, "invalid lane index"},
		{`(func (drop (ref.func 0)))`, "undeclared function reference"},
		{`(func (export "a") (export "a"))`, "duplicate export name"},
		{`(func (result i64) return_call 1) (func (result i32) unreachable)`, "wants [i64], found [i32]"},
		{`(tag (param i32)) (func (block (try_table (catch 0 0))))`, "wants [], found [i32]"},
		{`(func try rethrow 0 end)`, "invalid rethrow label"},
		{`(type (struct)) (type (sub 0 (struct)))`, "final"},
		{`(type (sub (array (mut anyref)))) (type (sub 0 (array (mut eqref))))`, "does not match its supertype"},
		{`(type (struct (field i8))) (func (param (ref 0)) (drop (struct.get 0 0 (local.get 0))))`, "field is packed"},
	} {
		t.Run(test.want, func(t *testing.T) { refused(t, compile(t, test.source), wasm.AllFeatures, wasm.Invalid, test.want) })
	}
}

func TestEachFeatureCanBeSwitchedOff(t *testing.T) {
	data := everything(t)
	if used := decode(t, data).Used; used != wasm.AllFeatures {
		t.Fatalf("the module does not use %v", wasm.AllFeatures&^used)
	}
	for feature := wasm.Features(1); feature < wasm.AllFeatures; feature <<= 1 {
		e := refused(t, data, wasm.AllFeatures&^feature, wasm.Disabled, feature.String())
		if named, _ := wasm.FeatureByName(feature.String()); e.Feature != feature || named != feature {
			t.Errorf("%v: the error has %v, and the name gives %v", feature, e.Feature, named)
		}
	}
	if _, err := wasm.Decode(compile(t, `(table 1 funcref) (elem (i32.const 0) 0) (memory 1) (global (mut i32) (i32.const 0))`+commonFunction), 0); err != nil {
		t.Errorf("WebAssembly 1.0: %v", err)
	}
	refused(t, compile(t, `(memory 0x100000000)`), wasm.AllFeatures&^wasm.FeatureMemory64, wasm.Malformed, "integer too large")
	if _, err := wasm.Decode(compile(t, `(tag) (func try throw 0 catch 0 end)`), wasm.FeatureLegacyExceptions); err != nil {
		t.Errorf("legacy exceptions alone: %v", err)
	}
}

func TestTypeIdentityAcrossModules(t *testing.T) {
	const group = `(rec (type $a (sub (struct (field (ref null $b))))) (type $b (sub $a (struct (field (ref null $b)) (field i8)))))`
	first := decode(t, compile(t, group+`(type (func (param (ref $a))))`))
	second := decode(t, compile(t, `(type (func))`+group+`(rec (type (func)) (type (func)))`))
	a, b := first.Types[0].ID, second.Types[2].ID
	if a != second.Types[1].ID || !slices.Equal(b.Chain(), []wasm.TypeID{a, b}) || a.Matches(b) {
		t.Errorf("a is %v and %v, and b's chain is %v", a, second.Types[1].ID, b.Chain())
	}
	if second.Types[0].ID == second.Types[3].ID || second.Types[3].ID == second.Types[4].ID {
		t.Error("types at different places of recursion groups are equal")
	}

	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			host := wasm.InternFuncType(wasm.FuncType{Params: []wasm.ValType{wasm.RefType(a.Heap(), false)}})
			if host != first.Types[2].ID {
				t.Errorf("the host's type is %v, and the module's %v", host, first.Types[2].ID)
			}
		})
	}
	running.Wait()

	ascending := []wasm.HeapType{wasm.HeapNone, b.Heap(), a.Heap(), wasm.HeapStruct, wasm.HeapEq, wasm.HeapAny}
	for i, sub := range ascending {
		for j, super := range ascending {
			if got := wasm.RefType(sub, false).Matches(wasm.RefType(super, true)); got != (i <= j) {
				t.Errorf("%v matches %v: %v", sub, super, got)
			}
		}
		if sub.Matches(wasm.HeapFunc) || wasm.RefType(sub, true).Matches(wasm.RefType(sub, false)) {
			t.Errorf("%v matches too much", sub)
		}
	}
}

func TestImportMatching(t *testing.T) {
	limits := wasm.Limits{Min: 2, Max: 4, HasMax: true}
	for want, ok := range map[wasm.Limits]bool{
		limits: true, {Min: 1}: true, {Min: 3}: false, {Max: 3, HasMax: true}: false, {Is64: true}: false,
	} {
		if limits.Matches(want) != ok {
			t.Errorf("%+v: want %v", want, ok)
		}
	}
	for _, mutable := range []bool{false, true} {
		have, want := wasm.GlobalType{Type: wasm.EqRef, Mutable: mutable}, wasm.GlobalType{Type: wasm.AnyRef, Mutable: mutable}
		if have.Matches(want) == mutable {
			t.Errorf("%+v matches %+v: %v", have, want, mutable)
		}
	}
}
