package spectests

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

// A Runner runs scripts, each with instances of its own. The zero value is ready
// to use, also from several goroutines.
type Runner struct {
	// CompileOptions apply to every module, and InstanceOptions to every instance.
	CompileOptions  []jit.CompileOption
	InstanceOptions []jit.Option
	// Output receives what scripts print through the spectest module. Nil discards it.
	Output io.Writer
}

// A Report counts a script's commands. A command is skipped if it needs a feature
// that the [Runner] switched off, or a module that could not be loaded.
type Report struct {
	Passed, Skipped int
	Failures        []Failure
}

// Add merges another script's report into r.
func (r *Report) Add(other Report) {
	r.Passed += other.Passed
	r.Skipped += other.Skipped
	r.Failures = append(r.Failures, other.Failures...)
}

// String returns "N passed, N failed, N skipped".
func (r Report) String() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", r.Passed, len(r.Failures), r.Skipped)
}

// A Failure is a command that did not do what the script says.
type Failure struct {
	Position text.Position
	Command  text.CommandKind
	Err      error
}

// String returns "file:line:column: command: reason".
func (f Failure) String() string { return fmt.Sprintf("%v: %s: %v", f.Position, f.Command, f.Err) }

// RunFile reads a script and gives it to [Runner.Run].
func (r Runner) RunFile(ctx context.Context, path string) (Report, error) {
	src, err := os.ReadFile(path)
	if err != nil {
		return Report{}, err
	}
	return r.Run(ctx, path, src)
}

// Run runs a script to its end, whatever fails on the way. The error says that
// it could not be parsed, or that ctx ended; the report then covers what ran.
//
// A script whose path is in a directory proposals/threads runs without
// multi-memory, reference types and memory64, which that proposal predates.
func (r Runner) Run(ctx context.Context, path string, src []byte) (report Report, err error) {
	commands, err := text.ParseScript(path, src)
	if err != nil {
		return report, err
	}
	s, err := r.newScript(ctx, path)
	if err != nil {
		return report, err
	}
	defer func() { err = errors.Join(err, s.close()) }()
	for i := range commands {
		command := &commands[i]
		switch err := s.execute(command); {
		case ctx.Err() != nil:
			return report, fmt.Errorf("%v: %w", command.Position(), context.Cause(ctx))
		case err == nil:
			report.Passed++
		case errors.Is(err, errSkipped):
			report.Skipped++
		default:
			report.Failures = append(report.Failures, Failure{command.Position(), command.Kind, err})
		}
	}
	return report, nil
}

var errSkipped = errors.New("skipped")

// A script is the state of one run.
type script struct {
	Runner
	ctx      context.Context
	predated wasm.Features
	imports  jit.Imports

	// Both hold their latest entry under "" too, and nil for one that did not load.
	definitions map[string]*jit.Module
	instances   map[string]*jit.Instance

	// Nothing is closed before the end, since a table may hold any module's functions.
	opened []io.Closer
}

func (r Runner) newScript(ctx context.Context, path string) (*script, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	s := &script{
		Runner:      r,
		ctx:         ctx,
		predated:    predatedFeatures(absolute),
		definitions: map[string]*jit.Module{},
		instances:   map[string]*jit.Instance{},
	}
	s.CompileOptions = append(slices.Clip(r.CompileOptions), jit.WithoutFeatures(s.predated))
	host, err := s.hostModule()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("making the spectest module: %w", err), s.close())
	}
	s.imports = jit.Imports{"spectest": host}
	return s, nil
}

func (s *script) close() (err error) {
	for _, closer := range slices.Backward(s.opened) {
		err = errors.Join(err, closer.Close())
	}
	return err
}
