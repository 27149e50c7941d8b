package wasi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/wasm"
)

const (
	threadEntry = "wasi_thread_start"
	maxThreadID = 1<<29 - 1 // guests' locks keep flags above it
)

// A family is what lives and ends with a System: instances, shared memories and threads.
type family struct {
	mu         sync.Mutex
	members    map[io.Closer]struct{}
	stopped    bool
	cause      error // the exit or trap of the thread that stopped the rest
	maxThreads int
	running    int
	lastID     int32
	threads    sync.WaitGroup
	goroutines sync.Map // the set of the threads' goroutineIDs
}

// join closes member when the family stops, which may be now.
func (f *family) join(member io.Closer) error {
	f.mu.Lock()
	stopped := f.stopped
	if !stopped {
		if f.members == nil {
			f.members = map[io.Closer]struct{}{}
		}
		f.members[member] = struct{}{}
	}
	f.mu.Unlock()
	if stopped {
		member.Close()
		return errClosed
	}
	return nil
}

func (f *family) leave(member io.Closer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.members, member)
}

func (f *family) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.cause
}

// stop ends every call of the guest's, whether it is computing or waiting. The first cause wins.
func (s *System) stop(cause error) {
	f := &s.family
	f.mu.Lock()
	members := f.members
	if !f.stopped {
		f.stopped, f.cause, f.members = true, cause, nil
		s.endLife()
	}
	f.mu.Unlock()
	for member := range members {
		member.Close()
	}
}

// beginThread returns a new thread's id, or 0 if there is no room for one.
func (f *family) beginThread() int32 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stopped || f.running >= f.maxThreads || f.lastID == maxThreadID {
		return 0
	}
	f.threads.Add(1)
	f.running++
	f.lastID++
	return f.lastID
}

func (f *family) endThread() {
	f.mu.Lock()
	f.running--
	f.mu.Unlock()
	f.threads.Done()
}

// awaitThreads returns at once in a thread, which would wait for itself, or for another that waits for it.
func (f *family) awaitThreads() {
	f.mu.Lock()
	running := f.running
	f.mu.Unlock()
	if running == 0 {
		return
	}
	if _, inThread := f.goroutines.Load(goroutineID()); !inThread {
		f.threads.Wait()
	}
}

// goroutineID is all that tells Close who calls it: a stack trace begins "goroutine 7 [running]:".
func goroutineID() string {
	var trace [32]byte
	return strings.Fields(string(trace[:runtime.Stack(trace[:], false)]))[1]
}

// A program is a module that is linked for one System. Each of its threads is an instance.
type program struct {
	system  *System
	linked  *jit.Linked
	options []jit.Option
	grouped bool // its imports put all its instances in one group, which runs one call at a time
}

func (p *program) instantiate(ctx context.Context) (*jit.Instance, error) {
	var instance *jit.Instance
	leave := jit.WithCleanup(func() { p.system.family.leave(instance) })
	instance, err := p.linked.Instantiate(ctx, jit.WithOptions(p.options...), leave)
	if err == nil {
		err = p.system.family.join(instance)
	}
	if err != nil {
		return nil, err
	}
	return instance, nil
}

// addThreadImports supplies thread-spawn and one shared memory, unless the host has.
func (p *program) addThreadImports(module *jit.Module, imports jit.Imports) error {
	hasMemory := false
	for _, in := range module.Imports() {
		var extern jit.Extern
		switch {
		case imports[in.Module][in.Name] != nil:
			p.grouped = p.grouped || formsGroup(imports[in.Module][in.Name])
			continue
		case in.Module == "wasi" && in.Name == "thread-spawn":
			extern = jit.Host1(p.spawn)
		case in.Type.Kind == wasm.ExternMemory && in.Type.Memory.Shared && !hasMemory:
			memory, err := p.system.sharedMemory(in.Type.Memory)
			if err != nil {
				return err
			}
			extern, hasMemory = memory, true
		default:
			continue
		}
		if imports[in.Module] == nil {
			imports[in.Module] = jit.Namespace{}
		}
		imports[in.Module][in.Name] = extern
	}
	return nil
}

func formsGroup(extern jit.Extern) bool {
	switch x := extern.(type) {
	case *jit.HostFunc, *jit.Tag:
		return false
	case *jit.Memory:
		return !x.Type().Shared
	case *jit.Global:
		return x != nil && (x.Type().Mutable || x.Type().Type.IsRef())
	}
	return true
}

func (s *System) sharedMemory(t wasm.MemoryType) (*jit.Memory, error) {
	if limit := s.limits.Memory; limit != 0 {
		if t.Max = min(t.Max, limit/t.PageSize()); t.Min > t.Max {
			return nil, &jit.LimitError{Resource: "memory bytes", Limit: limit}
		}
	}
	memory, err := jit.NewMemory(t)
	if err != nil {
		return nil, err
	}
	return memory, s.family.join(memory)
}

// spawn starts a thread under the context of the call that asked for it, and returns its id or a negated errno.
func (p *program) spawn(caller *jit.Caller, startArg int32) (int32, error) {
	s, ctx := p.system, caller.Context()
	if p.grouped || s.limits.Fuel != 0 || hasFuelLimit(caller.Instance()) || !canRunThreads(caller.Instance().Module()) {
		return -int32(errUnsupported), nil
	}
	id := s.family.beginThread()
	if id == 0 {
		return -int32(errAgain), nil
	}
	instance, err := p.instantiate(ctx)
	if err != nil {
		s.family.endThread()
		return -int32(errAgain), nil
	}
	go s.runThread(ctx, instance, id, startArg)
	return id, nil
}

var errThreadLost = errors.New("wasi: a host function ended a thread's goroutine")

// A threadPanic carries a panic off a thread's goroutine, where the host could not recover from it.
type threadPanic struct{ value any }

func (p threadPanic) Error() string { return fmt.Sprint("panic in a thread: ", p.value) }

// runThread stops the guest unless the thread returns: the others might wait for it for ever.
func (s *System) runThread(ctx context.Context, instance *jit.Instance, id, startArg int32) {
	defer s.family.endThread()
	self := goroutineID()
	s.family.goroutines.Store(self, nil)
	defer s.family.goroutines.Delete(self)
	defer instance.Close()
	err := errThreadLost
	defer func() {
		if value := recover(); value != nil {
			err = threadPanic{value}
		}
		if err != nil {
			s.stop(err)
		}
	}()
	_, err = instance.Call(ctx, threadEntry, jit.I32(id), jit.I32(startArg))
}

// hasFuelLimit also sees a limit from jit.WithLimits or SetFuel. An endless supply starts
// at the largest int64, and would take centuries to halve.
func hasFuelLimit(instance *jit.Instance) bool {
	left, _ := instance.Fuel() // none, once it is closed
	return left < math.MaxInt64/2
}

// canRunThreads excludes reactors: each new instance would initialize the shared memory again.
func canRunThreads(module *jit.Module) bool {
	exports := module.Exports()
	has := func(name string) bool {
		return slices.ContainsFunc(exports, func(e jit.Export) bool { return e.Name == name })
	}
	return has(threadEntry) && !has("_initialize")
}
