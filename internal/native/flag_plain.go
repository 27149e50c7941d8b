//go:build amd64 && !race

package native

const plainFlags = true

// Flag is a bit that one goroutine writes and others read. Set may take effect after
// later loads, unless a reader calls FenceAllThreads; Release follows every earlier
// access. On amd64 plain moves give both.
type Flag struct{ set bool }

// Set raises the flag.
func (f *Flag) Set() { f.set = true }

// Release lowers the flag.
func (f *Flag) Release() { f.set = false }

// IsSet reads the flag.
func (f *Flag) IsSet() bool { return f.set }
