package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasi"
)

// An execution is one "wrun run". It frees nothing, since the process is about to end.
type execution struct {
	*runFlags
	console  // for wrun's own output
	guest    console
	source   *source
	instance *jit.Instance
	options  []jit.Option // for every instance
	profiler *profiler
	modules  []*jit.Module
	laps     []lap
	lapStart time.Time
}

type lap struct {
	name string
	took time.Duration
}

func (f *runFlags) run(c console, operands []string) error {
	if len(operands) == 0 {
		return usagef("there is no FILE to run")
	}
	ctx := context.Background()
	if f.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.timeout)
		defer cancel()
	}
	own := console{stdout: impatient(ctx, c.stdout), stderr: impatient(ctx, c.stderr)}
	e := &execution{runFlags: f, console: own, guest: c, lapStart: time.Now()}
	results, err := e.execute(ctx, operands[0], operands[1:])
	for i := 0; i < len(results) && err == nil; i++ {
		_, err = fmt.Fprintln(e.stdout, results[i])
	}
	if errors.Is(err, context.DeadlineExceeded) { // in a write of wrun's own
		err = e.explain(e.source, err)
	}
	for _, module := range e.modules {
		_ = module.SaveCache() // a cache that cannot be written is only slower
	}
	if f.stats && e.instance != nil {
		e.printStats(e.stderr)
	}
	return reported(report(e.stderr, "run", err))
}

func (e *execution) execute(ctx context.Context, path string, args []string) (results []jit.Value, err error) {
	if e.source, err = e.load(ctx, path); err != nil {
		return nil, err
	}
	e.lap("load")
	module, err := e.compile(ctx, e.source)
	if err != nil {
		return nil, err
	}
	e.lap("compile")
	entry, err := e.chooseEntry(module, args)
	if err != nil {
		return nil, e.source.locate(err)
	}
	system, err := e.newSystem(ctx, entry.commandLine)
	if err != nil {
		return nil, err
	}
	if e.profile != "" {
		file, problem := beforeTimeout(ctx, e, e.profile, func() (*os.File, error) { return openProfile(e.profile) })
		if problem != nil {
			return nil, problem
		}
		e.profiler = newProfiler(ctx, file)
		e.options = append(e.options, e.profiler.attach)
		defer e.profiler.finishOnSignal()()
		defer func() { err = cmp.Or(e.profiler.finish(), err) }()
	}
	imports, err := e.instantiatePreloads(ctx, system)
	if err != nil {
		return nil, err
	}
	if e.instance, err = e.instantiate(ctx, system, module, imports); err != nil {
		return nil, e.explain(e.source, err)
	}
	e.lap("instantiate")
	if !entry.initializer {
		results, err = system.Call(ctx, e.instance, entry.name, entry.args...)
	}
	e.lap("run")
	return results, e.explain(e.source, err)
}

// beforeTimeout abandons work on a file that is too slow, since wrun is then about to end.
func beforeTimeout[T any](ctx context.Context, e *execution, path string, work func() (*T, error)) (*T, error) {
	if ctx.Done() == nil {
		return work()
	}
	var result *T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, e.explain(&source{path: path}, ctx.Err())
	}
}

func (e *execution) load(ctx context.Context, path string) (*source, error) {
	return beforeTimeout(ctx, e, path, func() (*source, error) { return load(path) })
}

func (e *execution) compile(ctx context.Context, s *source) (*jit.Module, error) {
	options := e.compileOptions()
	module, err := beforeTimeout(ctx, e, s.path, func() (*jit.Module, error) { return s.compile(options...) })
	if err == nil {
		e.modules = append(e.modules, module)
	}
	return module, err
}

func (e *execution) compileOptions() []jit.CompileOption {
	options := append(codeOptions(e.config.Limits.Fuel != 0, e.config.Deterministic), e.tier...)
	if folder, err := cacheFolder(); err == nil && !e.noCache {
		options = append(options, jit.WithCache(folder))
	}
	if e.perfMap {
		options = append(options, func(o *engine.Options) { o.PerfMap = true })
	}
	return options
}

func (e *execution) newSystem(ctx context.Context, commandLine []string) (*wasi.System, error) {
	config := e.config
	config.Args = commandLine
	config.Stdin, config.Stdout, config.Stderr = e.guest.stdin, e.guest.stdout, e.guest.stderr
	if e.profile != "" {
		for _, stream := range []*io.Writer{&config.Stdout, &config.Stderr} {
			var err error
			if *stream, err = beforeSIGPIPE(ctx, *stream, func() { e.profiler.finishBeforeDying() }); err != nil {
				return nil, err
			}
		}
	}
	if e.trace {
		config.Trace = config.Stderr
	}
	for _, address := range e.addresses {
		listener, port, err := listen(address)
		if err != nil {
			return nil, fmt.Errorf("listening on %s: %w", address, err)
		}
		if address.Port() == 0 {
			fmt.Fprintf(e.stderr, "wrun: listening on port %d\n", port)
		}
		config.Listeners = append(config.Listeners, listener)
	}
	return wasi.New(config)
}

func (e *execution) instantiate(ctx context.Context, system *wasi.System, module *jit.Module, imports jit.Imports) (*jit.Instance, error) {
	// Each thread is another instance.
	spawns := slices.ContainsFunc(module.Imports(), func(in jit.Import) bool { return in.Name == "thread-spawn" })
	return system.Instantiate(ctx, module, imports, jit.WithOptions(e.options...), func(c *vm.Config) { c.Only = !spawns })
}

// instantiatePreloads lets each module import WASI and the modules before it.
func (e *execution) instantiatePreloads(ctx context.Context, system *wasi.System) (jit.Imports, error) {
	imports := jit.Imports{}
	for _, p := range e.preloads {
		source, err := e.load(ctx, p.path)
		if err != nil {
			return nil, err
		}
		module, err := e.compile(ctx, source)
		if err != nil {
			return nil, err
		}
		instance, err := e.instantiate(ctx, system, module, imports)
		if err != nil {
			return nil, e.explain(source, err)
		}
		imports[p.name] = instance.Exports()
	}
	return imports, nil
}

// explain gives an error from linking or running a module its message and exit status.
func (e *execution) explain(s *source, err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return statusError{s.locate(fmt.Errorf("timed out after %v", e.timeout)), statusTimeout}
	}
	if trap, ok := errors.AsType[*jit.Trap](err); ok {
		return statusError{s.locate(errors.New(describeTrap(trap, e.placeInText))), statusTrap}
	}
	if _, ok := errors.AsType[*jit.Exception](err); ok {
		return statusError{s.locate(err), statusTrap}
	}
	if unlinked, ok := errors.AsType[*jit.LinkError](err); ok {
		return s.locate(explainLinkError(unlinked))
	}
	return s.locate(err)
}

// placeInText says nothing when there are several modules, since a frame may belong to any.
func (e *execution) placeInText(frame jit.Frame) string {
	if e.source.positions == nil || len(e.preloads) > 0 {
		return ""
	}
	return ", " + e.source.positions.Position(int(frame.Offset)).String()
}

func (e *execution) lap(name string) {
	now := time.Now()
	e.laps, e.lapStart = append(e.laps, lap{name, now.Sub(e.lapStart)}), now
}

func (e *execution) printStats(w io.Writer) {
	table := newTable(w)
	defer table.Flush()
	fmt.Fprintf(table, "module\t%s\n", formatSize(uint64(len(e.source.binary))))
	for _, lap := range e.laps {
		fmt.Fprintf(table, "%s\t%.3f ms\n", lap.name, lap.took.Seconds()*1e3)
	}
	var memory uint64
	for _, export := range e.instance.Exports() {
		if m, ok := export.(*jit.Memory); ok {
			memory += m.Size()
		}
	}
	fmt.Fprintf(table, "exported memory\t%s\n", formatSize(memory))
	if left, err := e.instance.Fuel(); err == nil && e.config.Limits.Fuel != 0 {
		fmt.Fprintf(table, "fuel used\t%d\n", e.config.Limits.Fuel-left)
	}
}
