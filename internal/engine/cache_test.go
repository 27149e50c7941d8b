package engine_test

import (
	"testing"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
)

func TestNextRunStartsHot(t *testing.T) {
	cache := jit.WithCache(t.TempDir())
	first := compile(t, workload, cache, hotAfter(50))
	instance := first.start(t, nil)
	want := call(instance, "main", 300)
	instance.Close()
	first.Close()

	for name, c := range map[string]struct {
		option jit.CompileOption
		hot    bool
	}{"the same settings": {func(*engine.Options) {}, true}, "fuel": {jit.WithFuel(), false}, "other mechanisms": {without("gvn"), false}} {
		s := compile(t, workload, cache, hotAfter(1<<30), c.option)
		if got := call(s.start(t, nil), "main", 300); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
		for index := range uint32(len(s.code.Wasm.Funcs)) {
			if s.code.IsPrepared(index) && s.code.IsFinal(index) != c.hot {
				t.Errorf("%s: function %d: optimized is %t", name, index, !c.hot)
			}
		}
	}
}
