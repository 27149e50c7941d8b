package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"
	"text/tabwriter"
)

func help(c console, operands []string) error {
	if len(operands) == 0 {
		return printOverview(c.stdout)
	}
	cmd, found := findCommand(operands[0])
	if !found || len(operands) > 1 {
		return usagef("there is no command %q", strings.Join(operands, " "))
	}
	return cmd.printHelp(c.stdout)
}

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func printOverview(out io.Writer) error {
	w := bufio.NewWriter(out)
	fmt.Fprint(w, "wrun runs WebAssembly programs in a sandbox.\n\nUsage:\n  wrun [FLAGS] FILE [ARG...]\n  wrun COMMAND ...\n\nCommands:\n")
	table := newTable(w)
	for _, cmd := range commands() {
		fmt.Fprintf(table, "  %s\t%s\n", cmd.name, cmd.summary)
	}
	table.Flush()
	printExamples(w, runExamples)
	fmt.Fprint(w, "\nFor the flags, see \"wrun help run\".\n")
	return w.Flush()
}

func (cmd command) printHelp(out io.Writer) error {
	w := bufio.NewWriter(out)
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	cmd.setup(flags)
	var described strings.Builder
	table := newTable(&described)
	flags.VisitAll(func(f *flag.Flag) {
		value, meaning := flag.UnquoteUsage(f)
		fmt.Fprintf(table, "  --%s %s\t%s\n", f.Name, value, meaning)
	})
	table.Flush()
	if described.Len() == 0 {
		fmt.Fprintf(w, "%s.\n\nUsage:\n  %s\n", cmd.summary, strings.TrimSpace("wrun "+cmd.name+" "+cmd.operands))
	} else {
		fmt.Fprintf(w, "%s.\n\nUsage:\n  wrun %s [FLAGS] %s\n\nFlags:\n%s", cmd.summary, cmd.name, cmd.operands, &described)
	}
	printExamples(w, cmd.examples)
	return w.Flush()
}

func printExamples(w io.Writer, examples []string) {
	if len(examples) > 0 {
		fmt.Fprintf(w, "\nExamples:\n  %s\n", strings.Join(examples, "\n  "))
	}
}

func version(c console, operands []string) error {
	if len(operands) > 0 {
		return usagef("version takes no arguments")
	}
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	_, err := fmt.Fprintf(c.stdout, "wrun %s %s %s/%s\n", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}
