package jit

import "github.com/wrun-project/wrun/internal/vm"

// Limits bounds what one instance may use. A zero field means its default. Growth
// past a limit fails as Wasm specifies; anything else gives a *[LimitError].
type Limits struct {
	// Memory bounds the bytes of linear memories, tables, passive element segments
	// and collected heap together. What is imported counts against its maker. The
	// default is 8 GiB.
	Memory uint64
	// Heap bounds the bytes of the collected heap, of which half can be live. The
	// default is 2 GiB.
	Heap uint64
	// TableElements bounds the length of each table. The default is 10 million.
	TableElements uint64
	// Stack bounds the bytes of call stack. The default is 8 MiB, and the most 60 MiB.
	Stack uint64
	// Fuel is what a module compiled [WithFuel] starts with. The default is endless.
	Fuel uint64
}

// Option configures one instance.
type Option func(*vm.Config)

// WithLimits replaces the default limits.
func WithLimits(limits Limits) Option {
	return func(c *vm.Config) { c.Limits = vm.Limits(limits) }
}

// WithState attaches a value for host functions to find with [State]. An instance
// holds one value of each type; the last one given wins.
func WithState[T any](state T) Option {
	return func(c *vm.Config) { c.State = append(c.State, state) }
}

// WithCleanup calls cleanup once, when the instance has been closed or has failed
// to instantiate, and no call is running in it. An instance that is dropped
// unclosed does not call it.
func WithCleanup(cleanup func()) Option {
	return func(c *vm.Config) { c.Cleanups = append(c.Cleanups, cleanup) }
}

// WithOptions combines several options into one.
func WithOptions(options ...Option) Option {
	return func(c *vm.Config) {
		for _, option := range options {
			option(c)
		}
	}
}

func configure(options []Option) vm.Config {
	if len(options) == 0 {
		return vm.Config{}
	}
	var config vm.Config
	WithOptions(options...)(&config)
	return config
}
