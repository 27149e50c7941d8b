//go:build !linux || !(amd64 || arm64) || go1.28 || wrun_untested_go

package native

// knowsGoRuntime is false, so no guest is ever interrupted by a signal: it polls.
const knowsGoRuntime = false

func wakeWatchdog() {}

func (t *Thread) signal() {}
