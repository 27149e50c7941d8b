package main

import "testing"

func TestExplore(t *testing.T) {
	expect(t, []expectation{
		{"explore examples/fib.wat", 0, "== function 0 (fib): wasm...i32.lt_u...: translate...: egraph...lt_u.i32...: code...ret...", ""},
		{"explore trap.wat --func inner --stage wasm", 0, "== function 0 (inner): wasm...unreachable\n0025 )\n\n", ""},
		{"explore --stage promote --func _start trap.wat", 0, "== function 1 (outer): promote...", ""},
		{"explore lib.wat --func 3", 0, "== function 3 (...", ""},
		{"explore trap.wat --html", 0, "<!DOCTYPE html>...(inner)...(outer)...</html>\n", ""},
		{"explore trap.wat --help", 0, "...--func NAME...", ""},
		{"explore trap.wat --func 2", 1, "", "wrun: trap.wat: there is no function \"2\"..."},
		{"explore user.wat --func grow", 1, "", "wrun: user.wat: function \"grow\" is imported..."},
		{"explore invalid.wat", 1, "", "wrun: invalid.wat:3:..."},
		{"explore trap.wat --stage last", 2, "", "...want one of wasm, translate, ..."},
		{"explore trap.wat --html --stage code", 2, "", "...no --stage..."},
		{"explore trap.wat lib.wat", 2, "", "...one FILE..."},
		{"explore", 2, "", "...no FILE..."},
	})
}
