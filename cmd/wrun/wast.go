package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/spectests"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

func setupScripts(flags *flag.FlagSet) action {
	var options []jit.CompileOption
	declareTier(flags, &options)
	return func(c console, paths []string) error { return runScripts(c, paths, options) }
}

// runScripts counts a script that cannot be read or parsed as one failed command.
func runScripts(c console, paths []string, options []jit.CompileOption) error {
	if len(paths) == 0 {
		return usagef("there is no FILE to run")
	}
	runner := spectests.Runner{Output: c.stdout, CompileOptions: options}
	var total spectests.Report
	for _, path := range paths {
		report, err := runScript(runner, path)
		for _, failure := range report.Failures {
			fmt.Fprintln(c.stderr, wasm.Printable(failure.String()))
		}
		if err != nil {
			printError(c.stderr, err)
			report.Failures = append(report.Failures, spectests.Failure{Err: err})
		}
		total.Add(report)
	}
	if _, err := fmt.Fprintln(c.stdout, total); err != nil || len(total.Failures) == 0 {
		return err
	}
	return errReported
}

// runScript reads no further than the start of a file that is not text, which may be an endless device.
func runScript(runner spectests.Runner, path string) (spectests.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return spectests.Report{}, err
	}
	defer file.Close()
	script, err := io.ReadAll(io.LimitReader(file, headSize))
	if err == nil && text.IsText(script) {
		script, err = readRest(file, script, 0)
	}
	if err != nil {
		return spectests.Report{}, err
	}
	return runner.Run(context.Background(), path, script)
}
