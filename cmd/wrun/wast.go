package main

import (
	"context"
	"flag"
	"fmt"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/spectests"
	"github.com/wrun-project/wrun/wasm"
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
		report, err := runner.RunFile(context.Background(), path)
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
