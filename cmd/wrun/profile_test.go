package main

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
)

// sampledStacks profiles a guest that never ends, and returns stacks such as "inner<outer".
func sampledStacks(t *testing.T, source string) map[string]int64 {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("guest.wat", []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	if status := execute(console{nil, nil, &stderr}, strings.Fields("--profile out --timeout 500ms guest.wat")); status != statusTimeout {
		t.Fatalf("status %d: %s", status, &stderr)
	}
	content, _ := os.ReadFile("out")
	parsed, err := profile.Parse(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	stacks := map[string]int64{}
	for _, sample := range parsed.Sample {
		var names []string
		for _, location := range sample.Location {
			names = append(names, location.Line[0].Function.Name)
		}
		stacks[strings.Join(names, "<")] += sample.Value[0]
	}
	return stacks
}

func TestProfile(t *testing.T) {
	// The table can change, which keeps the calls from being bound or inlined.
	const calls = `(table (export "table") funcref (elem $leaf))
		(func $main (export "_start") (call $middle) (call $middle))
		(func $middle (call_indirect (i32.const 0)) (call_indirect (i32.const 0)))`
	for source, want := range map[string]string{
		`(func $leaf (loop (br 0)))`: "leaf<middle<main",
		`(memory 256) (func $leaf (loop (memory.fill (i32.const 0) (i32.const 1) (i32.const 0x1000000)) (br 0)))`: "leaf<middle<main",
		`(import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32))) (memory 1)
		 (func $leaf (loop (drop (call $random (i32.const 0) (i32.const 65536))) (br 0)))`: "wasi_snapshot_preview1.random_get<leaf<middle<main",
	} {
		if stacks := sampledStacks(t, "(module "+source+calls+")"); stacks[want] == 0 {
			t.Errorf("no sample is %s: %v", want, stacks)
		}
	}
}

func TestAModuleTakenForTheProfileSurvives(t *testing.T) {
	expect(t, []expectation{
		{"--profile exit.wat argument", 1, "", "wrun: open argument: ..."},
		{"--profile exit.wat trap.wat", 2, "", "...would overwrite the module exit.wat..."},
		{"--profile exit.wat exit.wat", 2, "", "...would overwrite..."},
		{"--profile cut.wasm exit.wat", 2, "", "...would overwrite..."},
		{"--profile gzip.wasm exit.wat", 42, "", ""},
		{"exit.wat", 42, "", ""},
	})
}
