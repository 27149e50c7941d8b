package wasi

import (
	"io"
	"runtime"

	"github.com/wrun-project/wrun/jit"
)

func argsGet(c *call) error         { return c.copyStrings(c.arguments) }
func argsSizesGet(c *call) error    { return c.measureStrings(c.arguments) }
func environGet(c *call) error      { return c.copyStrings(c.environment) }
func environSizesGet(c *call) error { return c.measureStrings(c.environment) }

func terminatedSize(list []string) (size uint64) {
	for _, s := range list {
		size += uint64(len(s)) + 1
	}
	return size
}

func (c *call) measureStrings(list []string) error {
	c.put32(0, uint32(len(list)))
	c.put32(1, uint32(terminatedSize(list)))
	return nil
}

func (c *call) copyStrings(list []string) error {
	pointers, err := c.region(c.u32(0), 4*uint64(len(list)))
	if err != nil {
		return err
	}
	text, err := c.region(c.u32(1), terminatedSize(list))
	if err != nil {
		return err
	}
	at := 0
	for i, s := range list {
		le.PutUint32(pointers[4*i:], c.u32(1)+uint32(at))
		at += copy(text[at:], s)
		text[at] = 0
		at++
	}
	return nil
}

func randomGet(c *call) error {
	const chunk = 1 << 20 // bounds the time between looks at the context
	c.randomMu.Lock()
	defer c.randomMu.Unlock()
	for rest := c.bytes(0); len(rest) > 0; {
		n, err := io.ReadFull(c.random, rest[:min(chunk, len(rest))])
		if err != nil {
			return err
		}
		if err := c.waiter(0).interruption(); err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

func procExit(c *call) error { return halt{&jit.Exit{Code: c.u32(0)}} }

// Signals, by the action that WASI gives them. The rest end the guest.
const (
	lastSignal      = 30
	ignoredSignals  = 1<<0 | 1<<13 | 1<<16 | 1<<17 | 1<<22 | 1<<27 // none, pipe, chld, cont, urg, winch
	stoppingSignals = 1<<18 | 1<<19 | 1<<20 | 1<<21                // stop, tstp, ttin, ttou
)

// procRaise never signals the host's process. A fatal signal is an exit with a shell's status for it.
func procRaise(c *call) error {
	switch signal := c.u32(0); {
	case signal > lastSignal:
		return errInvalid
	case uint32(ignoredSignals)>>signal&1 != 0:
		return nil
	case uint32(stoppingSignals)>>signal&1 != 0:
		return errUnsupported
	default:
		return halt{&jit.Exit{Code: 128 + signal}}
	}
}

func schedYield(*call) error {
	runtime.Gosched()
	return nil
}
