package wasi

import (
	"cmp"
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/wrun-project/wrun/jit"
)

// A System is one guest's view of the world: its arguments, descriptors, clocks and threads.
// It is safe for concurrent use, and instances that share one share their descriptors.
type System struct {
	arguments, environment []string
	limits                 jit.Limits
	files                  table
	clock                  clock
	trace                  *tracer
	family                 family

	// transfers makes each call on a regular file one step for the guest's other threads.
	// Only one that takes several system calls locks it for writing.
	transfers sync.RWMutex

	randomMu sync.Mutex
	random   io.Reader

	// stop ends life, to interrupt waits.
	life    context.Context
	endLife context.CancelFunc
}

// New opens what config grants.
func New(config Config) (*System, error) {
	s := &System{
		arguments:   slices.Clone(config.Args),
		environment: slices.Clone(config.Env),
		limits:      config.Limits,
		files:       table{limit: cmp.Or(config.MaxOpenFiles, DefaultMaxOpenFiles)},
		clock:       clock{start: time.Now(), virtual: config.Deterministic},
		family:      family{maxThreads: config.MaxThreads},
		random:      cryptorand.Reader,
	}
	s.life, s.endLife = context.WithCancel(context.Background())
	if config.Deterministic {
		var seed [32]byte
		le.PutUint64(seed[:], config.Seed)
		s.random = rand.NewChaCha8(seed)
	}
	var err error
	if config.Trace != nil {
		s.trace, err = newTracer(config.Trace)
	}
	if err := cmp.Or(err, config.checkStrings(), s.preopen(config)); err != nil {
		s.Close()
		return nil, fmt.Errorf("wasi: %w", err)
	}
	return s, nil
}

func (s *System) preopen(config Config) error {
	wrapOutput := outputsUnder(new(sync.Mutex))
	openers := []func() (*descriptor, error){
		func() (*descriptor, error) { return standardStream(config.Stdin, rightRead, newInput) },
		func() (*descriptor, error) { return standardStream(config.Stdout, rightWrite, wrapOutput) },
		func() (*descriptor, error) { return standardStream(config.Stderr, rightWrite, wrapOutput) },
	}
	for _, mount := range config.Mounts {
		openers = append(openers, mount.open)
	}
	for _, conn := range config.Listeners {
		openers = append(openers, func() (*descriptor, error) {
			o, err := borrowedListener(conn)
			if err != nil {
				return nil, fmt.Errorf("a listener cannot be used: %w", err)
			}
			return newDescriptor(o, typeSocket, listenerRights, socketRights), nil
		})
	}
	if len(openers) > s.files.limit {
		return fmt.Errorf("MaxOpenFiles is %d, but the guest starts with %d descriptors", s.files.limit, len(openers))
	}
	for _, open := range openers {
		if _, err := s.files.add(open); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the guest's files and the instances that [System.Instantiate] made,
// interrupts calls that are blocked in WASI, and waits for the guest's threads to stop.
// Called by a host function in one of those threads, it does not wait.
func (s *System) Close() error {
	s.stop(nil)
	s.family.awaitThreads()
	return s.files.closeAll()
}

// Instantiate links module with WASI and with imports, which may be nil and take precedence,
// and makes an instance that uses s. A wasi-threads command also gets its shared memory.
func (s *System) Instantiate(ctx context.Context, module *jit.Module, imports jit.Imports, options ...jit.Option) (*jit.Instance, error) {
	all := Imports()
	p := &program{system: s}
	p.options = slices.Concat([]jit.Option{jit.WithLimits(s.limits)}, options, []jit.Option{jit.WithState(s)})
	for name, namespace := range imports {
		if all[name] == nil {
			all[name] = jit.Namespace{}
		}
		maps.Copy(all[name], namespace)
	}
	err := p.addThreadImports(module, all)
	if err == nil {
		p.linked, err = module.Link(all)
	}
	if err != nil {
		// The module has imports, so without any this fails too, and runs the options' cleanups.
		_, _ = module.Instantiate(ctx, nil, options...)
		return nil, err
	}
	return p.instantiate(ctx)
}

// Call is instance.Call for a guest that may exit or have threads. An exit with status 0 is no error,
// and if a thread stopped the guest by exiting or trapping, the error is that thread's.
// A host function's panic in a thread is raised again here.
func (s *System) Call(ctx context.Context, instance *jit.Instance, name string, args ...jit.Value) ([]jit.Value, error) {
	results, err := instance.Call(ctx, name, args...)
	if err = cmp.Or(s.family.failure(), err); err != nil {
		if p, ok := err.(threadPanic); ok {
			panic(p.value)
		}
		return nil, unlessCleanExit(err)
	}
	return results, nil
}

func unlessCleanExit(err error) error {
	if exit, ok := errors.AsType[*jit.Exit](err); ok && exit.Code == 0 {
		return nil
	}
	return err
}

// Run runs a command's _start function and frees everything that it used.
// An exit with a status other than 0 is a *jit.Exit.
func Run(ctx context.Context, module *jit.Module, config Config) (err error) {
	s, err := New(config)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, s.Close()) }()
	instance, err := s.Instantiate(ctx, module, nil)
	if err == nil {
		_, err = s.Call(ctx, instance, "_start")
	}
	return unlessCleanExit(err)
}
