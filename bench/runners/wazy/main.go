// The wazy runner is wazy with every Wasm 3.0 feature and threads on, no debug info, and every core compiling.
package main

import (
	"context"
	"crypto/rand"
	"os"
	"runtime"

	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
	"github.com/samyfodil/wazy/experimental"
	"github.com/samyfodil/wazy/imports/wasi_snapshot_preview1"

	"github.com/wrun-project/wrun/bench/internal/runner"
)

func main() { runner.Main(compile) }

func compile(job runner.Job) (func() error, error) {
	ctx := api.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	engine := wazy.NewRuntimeWithConfig(ctx, wazy.NewRuntimeConfigCompiler().
		WithDebugInfoEnabled(false).
		WithCoreFeatures(api.CoreFeaturesV3|experimental.CoreFeaturesThreads))
	module, err := engine.CompileModule(ctx, job.Binary)
	return func() error {
		wasi_snapshot_preview1.MustInstantiate(ctx, engine)
		mounts := wazy.NewFSConfig()
		for _, m := range job.Mounts {
			mounts = mounts.WithDirMount(m.Host, m.Guest)
		}
		_, err := engine.InstantiateModule(ctx, module, wazy.NewModuleConfig().
			WithArgs(job.Args...).WithFSConfig(mounts).
			WithStdin(os.Stdin).WithStdout(os.Stdout).WithStderr(os.Stderr).
			WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader))
		return err
	}, err
}
