package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
	"github.com/wrun-project/wrun/wasm/text"
)

const samplePeriod = time.Millisecond

// A profiler gathers the samples of every thread into a profile for "go tool pprof".
type profiler struct {
	file   *os.File
	finish func() error // writes the file, once
	hurry  func()       // keeps finish from waiting for a stalled pipe

	mu        sync.Mutex
	profile   profile.Profile
	locations map[engine.Function]*profile.Location
	samples   map[string]*profile.Sample // by the ids of their locations
}

// openProfile comes before the guest runs, so that a bad path does not cost a whole run.
// What the file holds stays until there is a profile to replace it.
func openProfile(path string) (*os.File, error) {
	if holdsModule(path) {
		return nil, usagef("--profile would overwrite the module %s: name another file", path)
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
}

func holdsModule(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // reading a pipe would take its data
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headSize))
	return bytes.HasPrefix(head, []byte("\x00asm")) || text.IsText(head)
}

func newProfiler(ctx context.Context, file *os.File) *profiler {
	wall := &profile.ValueType{Type: "wall", Unit: "nanoseconds"}
	p := &profiler{
		file: file,
		profile: profile.Profile{
			SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, wall},
			PeriodType: wall, Period: int64(samplePeriod), TimeNanos: time.Now().UnixNano(),
		},
		locations: map[engine.Function]*profile.Location{},
		samples:   map[string]*profile.Sample{},
	}
	ctx, p.hurry = context.WithCancel(ctx)
	p.finish = sync.OnceValue(func() error { return cmp.Or(p.write(ctx), file.Close()) })
	return p
}

// attach is a jit.Option.
func (p *profiler) attach(config *vm.Config) {
	config.Sampler = &vm.Sampler{Period: samplePeriod, Record: p.record}
}

func (p *profiler) record(stack []engine.Function, elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := make([]byte, 0, 512)
	for _, f := range stack {
		key = binary.AppendUvarint(key, p.locate(f).ID)
	}
	sample := p.samples[string(key)]
	if sample == nil {
		sample = &profile.Sample{Value: make([]int64, 2)}
		for _, f := range stack {
			sample.Location = append(sample.Location, p.locate(f))
		}
		p.samples[string(key)], p.profile.Sample = sample, append(p.profile.Sample, sample)
	}
	sample.Value[0]++
	sample.Value[1] += int64(elapsed)
}

func (p *profiler) locate(f engine.Function) *profile.Location {
	location := p.locations[f]
	if location == nil {
		id := uint64(len(p.locations) + 1)
		function := &profile.Function{ID: id, Name: wasm.Printable(functionName(f))}
		location = &profile.Location{ID: id, Line: []profile.Line{{Function: function}}}
		p.locations[f] = location
		p.profile.Function, p.profile.Location = append(p.profile.Function, function), append(p.profile.Location, location)
	}
	return location
}

func functionName(f engine.Function) string {
	for _, in := range f.Module.Imports {
		if in.Kind == wasm.ExternFunc && in.Index == f.Index {
			return in.Module + "." + in.Name
		}
	}
	return cmp.Or(f.Module.FuncName(f.Index), fmt.Sprintf("function %d", f.Index))
}

// finishBeforeDying is finish for when no caller is left to report to.
func (p *profiler) finishBeforeDying() {
	if err := p.finish(); err != nil {
		ended, end := context.WithCancel(context.Background())
		end()
		printError(impatient(ended, os.Stderr), err)
	}
}

// finishOnSignal saves the profile before a signal ends the process in the usual way.
func (p *profiler) finishOnSignal() (stop func()) {
	signals, stopped := make(chan os.Signal, 1), make(chan struct{})
	for _, ending := range endingSignals {
		if !signal.Ignored(ending) {
			signal.Notify(signals, ending)
		}
	}
	go func() {
		received, ok := <-signals
		if !ok {
			close(stopped)
			return
		}
		p.hurry()
		p.finishBeforeDying()
		signal.Stop(signals)
		if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(received) != nil {
			os.Exit(statusFailure) // Windows cannot send it
		}
		time.Sleep(patience) // for the signal to arrive; a container's first process is immune
		os.Exit(statusFailure)
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
		<-stopped
	}
}

func (p *profiler) write(ctx context.Context) error {
	var encoded bytes.Buffer
	p.mu.Lock()
	p.profile.DurationNanos = time.Now().UnixNano() - p.profile.TimeNanos
	err := p.profile.Write(&encoded)
	p.mu.Unlock()
	if err != nil {
		return err
	}
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	out := impatient(ctx, p.file)
	if info.Mode().IsRegular() {
		if out, err = p.file, p.file.Truncate(0); err != nil {
			return err
		}
	}
	if _, err := encoded.WriteTo(out); err != nil {
		return fmt.Errorf("writing the profile: %w", err)
	}
	return nil
}
