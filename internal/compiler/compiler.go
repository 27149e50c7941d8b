// Package compiler runs the pipeline that turns one Wasm function into machine code.
package compiler

import (
	"fmt"
	"sync"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/backend/amd64"
	"github.com/wrun-project/wrun/egraph"
	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Options select what is compiled and how.
type Options struct {
	// BaselineCPU ignores optional CPU features (x86-64-v2 only).
	BaselineCPU bool
	// Disable names mechanisms to switch off, for measurement.
	Disable []string
	// Verify checks the IR after every pass, and the register allocation.
	Verify bool
	// Fuel meters execution through abi.Thread.Fuel.
	Fuel bool
	// CanonicalNaNs makes NaN results deterministic.
	CanonicalNaNs bool
	// Quick skips the optimizer and keeps locals in the frame.
	Quick bool
	// Observe, if set, sees each function after each pass.
	Observe func(pass string, f *ssa.Func)
}

// Compiler holds what all functions of a module share. It is safe for concurrent use.
type Compiler struct {
	options  Options
	off      mechanism.Set
	features amd64.Features
	module   *frontend.Module
}

// New prepares to compile a validated module.
func New(module *wasm.Module, layout *abi.Layout, options Options) (*Compiler, error) {
	off, err := mechanism.Parse(options.Disable)
	if err != nil {
		return nil, err
	}
	c := &Compiler{options: options, off: off}
	if !options.BaselineCPU {
		c.features = amd64.HostFeatures()
	}
	c.module = frontend.NewModule(module, layout, frontend.Options{Fuel: options.Fuel, CanonicalNaNs: options.CanonicalNaNs, Off: off})
	return c, nil
}

// Function compiles a function. An import becomes a forwarder that calls through its FuncRef.
func (c *Compiler) Function(index uint32) (*abi.Code, error) {
	w := c.newJob()
	w.translator.Function(c.module, &w.f, index, !c.options.Quick)
	return w.finish(!c.options.Quick)
}

// Entry compiles the trampoline through which Go calls functions of a type.
func (c *Compiler) Entry(typeIndex uint32) (*abi.Code, error) {
	w := c.newJob()
	w.translator.Entry(c.module, &w.f, typeIndex)
	return w.finish(false)
}

// HostThunk compiles the code that hands a call of an imported function to Go.
func (c *Compiler) HostThunk(index uint32) (*abi.Code, error) {
	w := c.newJob()
	w.translator.HostThunk(c.module, &w.f, index)
	return w.finish(false)
}

// job holds every pass's working arrays. One that panics is not reused.
type job struct {
	*Compiler
	f          ssa.Func
	translator frontend.Translator
	promoter   ssa.Promoter
	optimizer  egraph.Optimizer
	generator  *backend.Generator
	target     amd64.Features
	err        error
}

var idleJobs = sync.Pool{New: func() any { return new(job) }}

func (c *Compiler) newJob() *job {
	w := idleJobs.Get().(*job)
	if w.generator == nil || w.target != c.features {
		w.generator, w.target = backend.NewGenerator(amd64.New(c.features)), c.features
	}
	w.Compiler, w.err = c, nil
	return w
}

// finish runs the passes that follow translation.
func (w *job) finish(optimize bool) (code *abi.Code, err error) {
	f := &w.f
	if w.after("translate"); optimize && w.err == nil {
		w.promoter.Run(f)
		w.after("promote")
		if w.options.Verify || w.options.Observe != nil {
			w.optimizer.Run(f, w.off, w.after)
		} else {
			w.optimizer.Run(f, w.off, nil)
		}
	}
	frontend.ExpandAllocations(f, optimize)
	if w.after("expand"); w.err != nil {
		return nil, w.err
	}
	code, err = w.generator.Run(f, backend.Options{Quick: !optimize, Check: w.options.Verify, Off: w.off})
	w.Compiler = nil
	idleJobs.Put(w)
	return code, err
}

func (w *job) after(pass string) {
	if w.options.Observe != nil {
		w.options.Observe(pass, &w.f)
	}
	if w.options.Verify && w.err == nil {
		if err := w.f.Verify(); err != nil {
			w.err = fmt.Errorf("after %s: %w", pass, err)
		}
	}
}
