// The wazero runner is wazero at its best: no cancellation, no debug info, every core compiling.
package main

import (
	"context"
	"crypto/rand"
	"os"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wrun-project/wrun/bench/internal/runner"
)

func main() { runner.Main(compile) }

func compile(job runner.Job) (func() error, error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().
		WithDebugInfoEnabled(false).
		WithCoreFeatures(api.CoreFeaturesV2|experimental.CoreFeaturesExceptionHandling|experimental.CoreFeaturesThreads))
	module, err := engine.CompileModule(ctx, job.Binary)
	return func() error {
		wasi_snapshot_preview1.MustInstantiate(ctx, engine)
		mounts := wazero.NewFSConfig()
		for _, m := range job.Mounts {
			mounts = mounts.WithDirMount(m.Host, m.Guest)
		}
		_, err := engine.InstantiateModule(ctx, module, wazero.NewModuleConfig().
			WithArgs(job.Args...).WithFSConfig(mounts).
			WithStdin(os.Stdin).WithStdout(os.Stdout).WithStderr(os.Stderr).
			WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader))
		return err
	}, err
}
