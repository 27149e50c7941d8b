package main

import (
	"context"
	"os"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
)

type wrunEngine struct{ ctx context.Context }

func newWrun(ctx context.Context) engine { return wrunEngine{ctx} }

func (wrunEngine) link(binary []byte) *jit.Linked {
	imports := wasi.Imports()
	imports["env"] = jit.Namespace{"next": jit.Host1(func(_ *jit.Caller, n int32) (int32, error) { return n + 1, nil })}
	return must(must(jit.Compile(binary)).Link(imports))
}

func (e wrunEngine) call(binary []byte) operation {
	next := must(jit.Export1[int32, int32](must(e.link(binary).Instantiate(e.ctx)), "next"))
	return func(n int) {
		for i := range n {
			result, err := next(e.ctx, int32(i))
			check(err)
			expect(result, i+1)
		}
	}
}

func (e wrunEngine) hostCall(binary []byte) operation {
	count := must(jit.Export1[int32, int32](must(e.link(binary).Instantiate(e.ctx)), "count"))
	return func(n int) { expect(must(count(e.ctx, int32(n))), n) }
}

func (e wrunEngine) instantiate(binary []byte, reactor bool) operation {
	linked := e.link(binary)
	use := func(instance *jit.Instance) {
		expect(must(must(jit.Export1[int32, int32](instance, "next"))(e.ctx, 41)), 42)
		check(instance.Close())
	}
	if !reactor {
		return func(n int) {
			for range n {
				use(must(linked.Instantiate(e.ctx)))
			}
		}
	}
	snapshot := must(must(linked.Instantiate(e.ctx, jit.WithState(must(wasi.New(wasi.Config{}))))).Snapshot())
	return func(n int) {
		for range n {
			system := must(wasi.New(wasi.Config{}))
			use(must(snapshot.Instantiate(e.ctx, jit.WithState(system))))
			check(system.Close())
		}
	}
}

func (e wrunEngine) command(binary []byte, folder, stdout string) operation {
	module := must(jit.Compile(binary))
	return func(n int) {
		for range n {
			out := must(os.Create(stdout))
			check(wasi.Run(e.ctx, module, wasi.Config{Stdout: out, Mounts: []wasi.Mount{wasi.Dir("/", folder)}}))
			check(out.Close())
		}
	}
}
