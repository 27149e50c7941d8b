//go:build !amd64 || race

package native

import "sync/atomic"

//lint:ignore U1000 only amd64 asks.
const plainFlags = false

// Flag is a bit that one goroutine writes and others read.
type Flag struct{ set atomic.Bool }

// Set raises the flag.
func (f *Flag) Set() { f.set.Store(true) }

// Release lowers the flag.
func (f *Flag) Release() { f.set.Store(false) }

// IsSet reads the flag.
func (f *Flag) IsSet() bool { return f.set.Load() }
