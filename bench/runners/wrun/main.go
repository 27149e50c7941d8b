// The wrun runner is wrun as a library user gets it, under a context that can be cancelled.
// It has no code cache, and takes its tier from WRUN_TIER.
package main

import (
	"context"
	"os"

	"github.com/wrun-project/wrun/bench/internal/runner"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
)

func main() { runner.Main(compile) }

func compile(job runner.Job) (func() error, error) {
	module, err := jit.Compile(job.Binary)
	return func() error {
		config := wasi.Config{Args: job.Args, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
		for _, m := range job.Mounts {
			config.Mounts = append(config.Mounts, wasi.Dir(m.Guest, m.Host))
		}
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		return wasi.Run(ctx, module, config)
	}, err
}
