package abi_test

import (
	"slices"
	"testing"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

func TestConstantTablesAndFuncRefs(t *testing.T) {
	for extra, want := range map[string]struct{ constant, funcRef bool }{
		``:                                          {true, false},
		`(func (call_indirect (table.size 0)))`:     {true, false},
		`(func (drop (ref.func $f)))`:               {true, true},
		`(elem func $f)`:                            {true, true},
		`(global funcref (ref.func $f))`:            {true, true},
		`(export "t" (table 0))`:                    {false, true},
		`(func (drop (table.get 0 (i32.const 0))))`: {false, true},
		`(func (table.set 0 (i32.const 0) (ref.null func)))`:                                  {false, true},
		`(elem (i32.const 3) $f)`:                                                             {false, true},
		`(global i32 (i32.const 0)) (elem (global.get 0) $f)`:                                 {false, true},
		`(type $a (sub (func (param i64)))) (type (sub $a (func (param i64))))`:               {false, true},
		`(table 1 funcref) (func (table.copy 1 0 (i32.const 0) (i32.const 0) (i32.const 0)))`: {false, true},
	} {
		binary, _, err := text.Compile("test.wat", []byte(`(module (func $f) (table 3 funcref) (elem (i32.const 1) $f)`+extra+`)`))
		if err != nil {
			t.Fatal(err)
		}
		module, err := wasm.Decode(binary, wasm.AllFeatures)
		if err != nil {
			t.Fatal(err)
		}
		layout := abi.NewLayout(module)
		table := layout.ConstantTables[0]
		if table != nil != want.constant || layout.Funcs[0] != 0 != want.funcRef {
			t.Errorf("%s: table %v, FuncRef at %d, want %+v", extra, table, layout.Funcs[0], want)
		}
		if table != nil && !slices.Equal(table.Funcs, []uint32{abi.NullFunc, 0, abi.NullFunc}) {
			t.Errorf("%s: entries %v", extra, table.Funcs)
		}
	}
}

func TestStructLayout(t *testing.T) {
	offsets, size := abi.StructLayout([]wasm.Field{{Type: wasm.I8}, {Type: wasm.I16}, {Type: wasm.V128}, {Type: wasm.I32}, {Type: wasm.AnyRef}, {Type: wasm.I8}})
	if !slices.Equal(offsets, []int32{8, 10, 16, 32, 40, 48}) || size != 56 {
		t.Errorf("offsets %v, size %d", offsets, size)
	}
}
