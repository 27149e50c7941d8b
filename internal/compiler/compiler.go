package compiler

import (
	"errors"
	"fmt"
	"sync"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/egraph"
	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/interp"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Options select what is compiled and how.
type Options struct {
	// Target is amd64 or arm64, for code that is only to be read. Empty means the host.
	Target string
	// BaselineCPU ignores optional CPU features (x86-64-v2 or ARMv8.0 only).
	BaselineCPU bool
	// NoAVX512 ignores only AVX-512, which most x86-64 machines lack.
	NoAVX512 bool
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
	// Portable relies on no signal: code checks bounds and the stack, and polls.
	Portable bool
	// MovingMemory, which requires Portable, lets a memory move when it grows.
	MovingMemory bool
	// Interpreted, which requires Quick, generates code for package interp.
	Interpreted bool
	// Observe, if set, sees each function after each pass.
	Observe func(pass string, f *ssa.Func)
	// ObserveCode, if set, sees each function's code, and the SSA that it was selected from.
	ObserveCode func(*ssa.Func, *abi.Code, *backend.Listing)
}

// Identity describes all that generated code depends on, besides the module and the build.
func (o Options) Identity() string {
	o.Verify, o.Observe = false, nil
	return fmt.Sprintf("%+v %v", o, o.target())
}

// Compiler holds what all functions of a module share. It is safe for concurrent use.
type Compiler struct {
	options Options
	off     mechanism.Set
	target  target
	module  *frontend.Module
	limits  limits
}

// New prepares to compile a validated module.
func New(module *wasm.Module, layout *abi.Layout, options Options) (*Compiler, error) {
	off, err := mechanism.Parse(options.Disable)
	if err = errors.Join(err, options.checkTarget()); err != nil {
		return nil, err
	}
	c := &Compiler{options: options, off: off, target: options.target(), limits: defaultLimits}
	c.module = frontend.NewModule(module, layout, frontend.Options{
		Fuel: options.Fuel, CanonicalNaNs: options.CanonicalNaNs, Off: off, MovingMemory: options.MovingMemory,
		ChecksBounds: options.Portable || options.Interpreted, Polls: options.Portable && !options.Interpreted,
	})
	return c, nil
}

// Function compiles a function. An import becomes a forwarder that calls through its FuncRef.
func (c *Compiler) Function(index uint32) (*abi.Code, error) {
	w := c.newJob()
	if c.options.Quick {
		return w.quick(index)
	}
	w.translator.Limit = c.limits.optimized
	if w.translator.Function(c.module, &w.f, index, true); w.translator.Overflowed() {
		return w.quick(index)
	}
	return w.finish(true)
}

func (w *job) quick(index uint32) (*abi.Code, error) {
	w.translator.Limit = w.limits.quick
	if w.translator.Function(w.module, &w.f, index, false); w.translator.Overflowed() {
		return nil, w.limits.refusal()
	}
	return w.finish(false)
}

// Counted compiles a defined function quickly, with code that fills a profile. It finds
// the address of the counters with locate, and must not outlive the profile. A function
// that is too large to optimize gets its final code, and no profile.
func (c *Compiler) Counted(index uint32, locate func([]uint32) abi.Address) (*abi.Code, *frontend.Profile, error) {
	w := c.newJob()
	w.translator.Limit = c.limits.counted
	profile := w.translator.Counted(c.module, &w.f, index, locate)
	if w.translator.Overflowed() {
		code, err := w.quick(index)
		return code, nil, err
	}
	code, err := w.finish(false)
	return code, profile, err
}

// Guided optimizes a defined function that has run. There is no code if the guide names
// a loop that cannot be entered.
func (c *Compiler) Guided(index uint32, guide frontend.Guide) (*abi.Code, error) {
	w := c.newJob()
	w.translator.Limit = c.limits.optimized
	switch entered := w.translator.Guided(c.module, &w.f, index, guide); {
	case entered && !w.translator.Overflowed():
		return w.finish(true)
	case guide.Loop != 0:
		return nil, nil
	}
	return w.quick(index)
}

// Resolver compiles the code that asks Go for a function on behalf of its stub.
func (c *Compiler) Resolver() (*abi.Code, error) {
	w := c.newJob()
	w.translator.Resolver(c.module, &w.f)
	return w.finish(false)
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
	bytecode   interp.Generator
	generates  target
	err        error
}

var idleJobs = sync.Pool{New: func() any { return new(job) }}

func (c *Compiler) newJob() *job {
	w := idleJobs.Get().(*job)
	if w.generator == nil || w.generates != c.target {
		w.generator, w.generates = c.target.newGenerator(), c.target
	}
	w.Compiler, w.err, w.translator.Limit = c, nil, 0
	return w
}

// finish runs the passes that follow translation.
func (w *job) finish(optimize bool) (code *abi.Code, err error) {
	f := &w.f
	if w.after("translate"); w.options.Interpreted && w.err == nil {
		code = w.bytecode.Run(f)
		w.retire()
		return code, nil
	}
	if optimize && w.err == nil {
		if w.translator.Size() > largeSize {
			optimizingLarge.Lock()
			defer optimizingLarge.Unlock()
		}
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
	options := backend.Options{Quick: !optimize, Check: w.options.Verify, Off: w.off}
	if w.options.ObserveCode != nil {
		options.Listing = new(backend.Listing)
	}
	if code, err = w.generator.Run(f, options); err == nil && options.Listing != nil {
		w.options.ObserveCode(f, code, options.Listing)
	}
	if err == nil && w.options.Portable && code.FrameSize > abi.MaxCheckedFrame {
		code, err = nil, fmt.Errorf("its frame takes %d bytes, and the limit without signals is %d", code.FrameSize, abi.MaxCheckedFrame)
	}
	w.retire()
	return code, err
}

func (w *job) retire() {
	if w.Compiler = nil; cap(w.f.Insts) <= 2*largeSize && w.translator.Size() <= largeSize {
		idleJobs.Put(w)
	}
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
