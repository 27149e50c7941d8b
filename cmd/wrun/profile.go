package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"time"

	"github.com/google/pprof/profile"

	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

const samplePeriod = time.Millisecond

// A profiler gathers the samples of every thread into a profile for "go tool pprof".
type profiler struct {
	file   *os.File
	finish func() error // writes the file, once

	mu        sync.Mutex
	profile   profile.Profile
	locations map[engine.Function]*profile.Location
	samples   map[string]*profile.Sample // by the ids of their locations
}

// newProfiler creates the file before the guest runs, so that a bad path does not cost a whole run.
func newProfiler(path string) (*profiler, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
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
	p.finish = sync.OnceValue(p.write)
	return p, nil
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

// finishOnInterrupt saves the profile before Ctrl-C ends the process in the usual way.
func (p *profiler) finishOnInterrupt() (stop func()) {
	interrupts := make(chan os.Signal, 1)
	if !signal.Ignored(os.Interrupt) {
		signal.Notify(interrupts, os.Interrupt)
	}
	go func() {
		if _, interrupted := <-interrupts; !interrupted {
			return
		}
		if err := p.finish(); err != nil {
			printError(os.Stderr, err)
		}
		signal.Stop(interrupts)
		if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(os.Interrupt) != nil {
			os.Exit(statusFailure) // Windows cannot send it
		}
	}()
	return func() {
		signal.Stop(interrupts)
		close(interrupts)
	}
}

func (p *profiler) write() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.profile.DurationNanos = time.Now().UnixNano() - p.profile.TimeNanos
	return cmp.Or(p.profile.Write(p.file), p.file.Close())
}
