package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
)

var compileExamples = []string{"wrun compile app.wasm", "WRUN_CACHE_DIR=/var/cache/wrun wrun compile --fuel plugin.wasm"}

// declareTier adds the --tier flag, which appends to options.
func declareTier(flags *flag.FlagSet, options *[]jit.CompileOption) {
	usage := fmt.Sprintf("choose how to compile: `%s` (default auto)", strings.Join(engine.TierNames, "|"))
	flags.Func("tier", usage, func(name string) error {
		tier, err := engine.ParseTier(name)
		*options = append(*options, jit.WithTier(tier))
		return err
	})
}

func cacheFolder() (string, error) {
	if folder := os.Getenv("WRUN_CACHE_DIR"); folder != "" {
		return filepath.Abs(folder) // it is written in the background
	}
	folder, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the code cache: %w: set WRUN_CACHE_DIR", err)
	}
	return filepath.Join(folder, "wrun"), nil
}

// codeOptions returns the options that select a module's entry in the cache.
func codeOptions(fuel, deterministic bool) (options []jit.CompileOption) {
	if fuel {
		options = append(options, jit.WithFuel())
	}
	if deterministic {
		options = append(options, jit.WithCanonicalNaNs())
	}
	return options
}

func setupCompile(flags *flag.FlagSet) action {
	fuel := flags.Bool("fuel", false, "compile for runs that have --fuel")
	deterministic := flags.Bool("deterministic", false, "compile for runs that have --deterministic")
	return func(_ console, paths []string) error {
		if len(paths) == 0 {
			return usagef("there is no FILE to compile")
		}
		folder, err := cacheFolder()
		options := append(codeOptions(*fuel, *deterministic), jit.WithTier(jit.TierOptimized), jit.WithCache(folder))
		for i := 0; i < len(paths) && err == nil; i++ {
			err = fillCache(paths[i], options)
		}
		return err
	}
}

func fillCache(path string, options []jit.CompileOption) error {
	source, err := load(path)
	if err != nil {
		return err
	}
	module, err := source.compile(options...)
	if err != nil {
		return err
	}
	defer module.Close()
	return source.locate(module.SaveCache())
}
