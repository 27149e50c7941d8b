package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The command gives back the pages of active data that it has copied, and must keep all others.
func TestLargeDataSurvivesInstantiation(t *testing.T) {
	const size = 5 << 20
	data := func(letter string) string { return `"` + strings.Repeat(letter, size) + `"` }
	source := func(imports, start string) string {
		return fmt.Sprintf(`(module %s (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32))) (memory 256)
			(data (i32.const 0) %s) (data $passive %s) (data (i32.const %[4]d) %s)
			(func $want (param $at i32) (param $letter i32) (local $i i32)
				(loop
					(if (i32.ne (i32.load8_u (i32.add (local.get $at) (local.get $i))) (local.get $letter)) (then unreachable))
					(br_if 0 (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1024))) (i32.const %[4]d)))))
			(func $check
				(call $want (i32.const 0) (i32.const 0x61))
				(call $want (i32.const %[4]d) (i32.const 0x63))
				(memory.init $passive (i32.const 0) (i32.const 0) (i32.const %[4]d))
				(call $want (i32.const 0) (i32.const 0x62)))
			%[6]s)`, imports, data("a"), data("b"), size, data("c"), start)
	}
	var cases []expectation
	for name, content := range map[string]string{
		"single.wat": source("", `(func (export "_start") (call $check) (call $exit (i32.const 7)))`),
		"thread.wat": source(`(import "wasi" "thread-spawn" (func $spawn (param i32) (result i32)))`,
			`(func (export "wasi_thread_start") (param i32 i32) (call $check) (call $exit (i32.const 7)))
			(func (export "_start") (if (i32.gt_s (call $spawn (i32.const 0)) (i32.const 0)) (then (loop (br 0)))))`),
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, expectation{path, 7, "", ""})
	}
	expect(t, cases)
}
