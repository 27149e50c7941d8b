package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

const (
	statusFailure = 1
	statusUsage   = 2
	statusTimeout = 124 // as timeout(1) has it
	statusTrap    = 134 // as for SIGABRT
)

// A usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A statusError has an exit status of its own.
type statusError struct {
	error
	status int
}

// reported is the exit status of a command that has already explained itself.
type reported int

func (r reported) Error() string { return fmt.Sprint("exit status ", int(r)) }

const errReported = reported(statusFailure)

// report explains err and returns the exit status for it.
func report(w io.Writer, command string, err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[*jit.Exit](err); ok {
		return int(exit.Code)
	}
	if status, ok := errors.AsType[reported](err); ok {
		return int(status)
	}
	printError(w, err)
	if _, ok := errors.AsType[usageError](err); ok {
		fmt.Fprintf(w, "See \"wrun help %s\".\n", command)
		return statusUsage
	}
	if failure, ok := errors.AsType[statusError](err); ok {
		return failure.status
	}
	return statusFailure
}

func printError(w io.Writer, err error) {
	prefix := "wrun: "
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(w, prefix+wasm.Printable(line))
		prefix = "  "
	}
}

// describeTrap adds the stack to a trap's message, with one line for a run of equal frames.
// The place function may know where a frame is in a text file.
func describeTrap(trap *jit.Trap, place func(jit.Frame) string) string {
	lines := []string{trap.Error()}
	for frames := trap.Frames; len(frames) > 0; {
		run := 1
		for run < len(frames) && frames[run] == frames[0] {
			run++
		}
		line := "in " + frames[0].String() + place(frames[0])
		if run > 1 {
			line += fmt.Sprintf(" (%d times)", run)
		}
		lines, frames = append(lines, line), frames[run:]
	}
	return strings.Join(lines, "\n")
}
