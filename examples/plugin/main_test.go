package main

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/wrun-project/wrun/internal/goguest"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm/text"
)

func TestWordCount(t *testing.T) {
	binary, err := os.ReadFile(goguest.Build(t, "-buildmode=c-shared", "./wordcount"))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = filter(t.Context(), binary, strings.NewReader("one two\n\nthree"), &out, time.Minute)
	if want := "   2 one two\n   2 \n   3 three\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v, want %q", &out, err, want)
	}
}

func TestFaultyPlugins(t *testing.T) {
	for _, c := range []struct {
		handle   string
		patience time.Duration
		want     error
	}{
		{`(loop (br 0))`, 10 * time.Millisecond, context.DeadlineExceeded},
		{`(call $emit (i32.const 65535) (i32.const 2))`, time.Minute, jit.ErrOutOfBounds},
	} {
		binary, _, err := text.Compile("faulty.wat", []byte(`(module
			(import "host" "emit" (func $emit (param i32 i32))) (memory (export "memory") 1)
			(func (export "reserve") (param i32) (result i32) (i32.const 0))
			(func (export "handle") (param i32 i32) `+c.handle+`))`))
		if err == nil {
			err = filter(t.Context(), binary, strings.NewReader("line"), io.Discard, c.patience)
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.handle, err, c.want)
		}
	}
}
