//go:build !linux

package native

import "runtime"

// CanFenceAllThreads reports whether FenceAllThreads is cheap enough to rely on.
func CanFenceAllThreads() bool { return false }

// FenceAllThreads acts as a full memory barrier on every thread of the process.
func FenceAllThreads() { runtime.ReadMemStats(new(runtime.MemStats)) }
