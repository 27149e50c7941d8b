package jit_test

import (
	"testing"

	"github.com/wrun-project/wrun/jit"
)

const crossings = `(module (import "env" "next" (func $next (param i32) (result i32)))
	(memory 17) (data (i32.const 1024) "data")
	(func (export "add") (param i32 i32) (result i32) (i32.add (local.get 0) (local.get 1)))
	(func (export "scale") (param f64 i32) (result f64) (f64.mul (local.get 0) (f64.convert_i32_s (local.get 1))))
	(func (export "touch") (i32.store (i32.const 0x100000) (i32.const 1)))
	(func (export "host") (param $n i32) (local $i i32)
		(loop (br_if 0 (i32.lt_u (local.tee $i (call $next (local.get $i))) (local.get $n))))))`

func linkCrossings(b *testing.B) *jit.Linked {
	next := jit.Host1(func(_ *jit.Caller, i uint32) (uint32, error) { return i + 1, nil })
	return must(compile(b, crossings).Link(jit.Imports{"env": {"next": next}}))
}

func BenchmarkCall(b *testing.B) {
	ctx := b.Context()
	instance := must(linkCrossings(b).Instantiate(ctx))
	defer instance.Close()
	add := must(jit.Export2[int32, int32, int32](instance, "add"))
	for b.Loop() {
		if _, err := add(ctx, 1, 2); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCallWithFloats(b *testing.B) {
	ctx := b.Context()
	instance := must(linkCrossings(b).Instantiate(ctx))
	defer instance.Close()
	scale := must(jit.Export2[float64, int32, float64](instance, "scale"))
	for b.Loop() {
		if _, err := scale(ctx, 1.5, 2); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkFirstCalls leaves each instance before a goroutine's calls get a reservation.
func BenchmarkFirstCalls(b *testing.B) {
	const streak = 990
	ctx, linked := b.Context(), linkCrossings(b)
	for left := b.N; left > 0; left -= streak {
		instance := must(linked.Instantiate(ctx))
		add := must(jit.Export2[int32, int32, int32](instance, "add"))
		for range min(left, streak) {
			must(add(ctx, 1, 2))
		}
		instance.Close()
	}
}

func BenchmarkHostCall(b *testing.B) {
	instance := must(linkCrossings(b).Instantiate(b.Context()))
	defer instance.Close()
	b.ResetTimer()
	call(b, instance, "host", jit.I32(int32(b.N)))
}

func BenchmarkInstantiate(b *testing.B) {
	ctx, linked := b.Context(), linkCrossings(b)
	snapshot := must(must(linked.Instantiate(ctx)).Snapshot())
	defer snapshot.Close()
	for name, instantiate := range map[string]func() (*jit.Instance, error){
		"fresh":    func() (*jit.Instance, error) { return linked.Instantiate(ctx) },
		"snapshot": func() (*jit.Instance, error) { return snapshot.Instantiate(ctx) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				instance := must(instantiate())
				must(must(jit.Export0[jit.Void](instance, "touch"))(ctx))
				instance.Close()
			}
		})
	}
}

func BenchmarkShortLivedTrees(b *testing.B) {
	instance := run(b, trees, nil)
	for b.Loop() {
		wantI32(b, 1<<14-1, instance, "churn", jit.I32(14), jit.I32(10))
	}
}
