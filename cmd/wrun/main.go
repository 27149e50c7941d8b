package main

import (
	"errors"
	"flag"
	"io"
	"os"
)

// A command is a subcommand of wrun.
type command struct {
	name     string
	operands string // as they appear after the flags
	summary  string
	examples []string
	// setup declares the command's flags, and returns what runs once they are parsed.
	setup func(flags *flag.FlagSet) action
}

type action func(c console, operands []string) error

// A console is the standard streams, which tests replace.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// commands lists the default command first.
func commands() []command {
	return []command{
		{"run", "FILE [ARG...]", "Run a .wasm or .wat file", runExamples, setupRun},
		{"compile", "FILE...", "Optimize whole modules into the code cache", compileExamples, setupCompile},
		{"wast", "FILE...", "Run .wast test scripts", []string{"wrun wast testsuite/*.wast"}, setupScripts},
		{"validate", "FILE...", "Check modules without running them", []string{"wrun validate app.wasm"}, withoutFlags(validate)},
		{"inspect", "FILE", "List a module's imports, exports and features", []string{"wrun inspect app.wasm"}, withoutFlags(inspect)},
		{"explore", "FILE", "Show a function's SSA after each pass, and its machine code", exploreExamples, setupExplore},
		{"version", "", "Print wrun's version", nil, withoutFlags(version)},
		{"help", "[COMMAND]", "Explain a command and its flags", []string{"wrun help run"}, withoutFlags(help)},
	}
}

func withoutFlags(run action) func(*flag.FlagSet) action {
	return func(*flag.FlagSet) action { return run }
}

func findCommand(name string) (command, bool) {
	for _, cmd := range commands() {
		if cmd.name == name {
			return cmd, true
		}
	}
	return commands()[0], false
}

// Only --profile handles signals, and it raises them again, so Ctrl-C and a closed pipe
// end wrun as they end any program.
func main() {
	os.Exit(execute(console{os.Stdin, os.Stdout, os.Stderr}, os.Args[1:]))
}

// execute runs a command line and returns its exit status.
func execute(c console, args []string) int {
	if len(args) == 0 {
		printOverview(c.stderr)
		return statusUsage
	}
	name := args[0]
	switch name {
	case "-h", "-help", "--help":
		name = "help"
	case "-version", "--version":
		name = "version"
	}
	cmd, named := findCommand(name)
	if named {
		args = args[1:]
	}
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	run := cmd.setup(flags)
	operands, err := cmd.parse(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		err = cmd.printHelp(c.stdout)
	case err != nil:
		err = usageError{err}
	default:
		err = run(c, operands)
	}
	return report(c.stderr, cmd.name, err)
}

// parse takes flags from anywhere before "--", unless the words after FILE are a guest's.
func (cmd command) parse(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		parsed := args[:len(args)-len(rest)]
		if cmd.name == "run" || len(rest) == 0 || len(parsed) > 0 && parsed[len(parsed)-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}
