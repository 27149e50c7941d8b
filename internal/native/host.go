package native

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
)

// Abilities is what this process can do for guests. Each one that it lacks has a slower substitute.
type Abilities struct {
	// Executes says that machine code can run. Otherwise code is interpreted.
	Executes bool
	// Reserves says that address space is plentiful. Otherwise a memory moves when it
	// outgrows its region, and nothing is mapped much larger than it is.
	Reserves bool
	// Signals says that faults and interrupts reach the handler, and implies the other two.
	// Otherwise code checks bounds and the stack, and polls.
	Signals bool
}

// plentiful is an amount of address space that no limit worth setting would allow.
const plentiful = 128 << 30

// modes gives the most that each value of the contributors' variable WRUN_MODE leaves a process.
var modes = map[string]Abilities{
	"":            {Executes: true, Reserves: true, Signals: true},
	"no-signals":  {Executes: true, Reserves: true},
	"portable":    {Executes: true},
	"interpreter": {},
}

// host is set by Init.
var host Abilities

// Init finds out what the process can do, and prepares it to run guest code. Everything
// that concerns code or threads requires that it has succeeded.
var Init = sync.OnceValue(func() error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("cannot run WebAssembly on a big-endian processor")
	}
	allowed, ok := modes[os.Getenv("WRUN_MODE")]
	if !ok {
		return fmt.Errorf("WRUN_MODE is %q: want portable, no-signals or interpreter", os.Getenv("WRUN_MODE"))
	}
	host.Reserves = allowed.Reserves && hasRoom(plentiful)
	host.Signals = allowed.Signals && host.Reserves && knowsGoRuntime
	if host.Executes = allowed.Executes && hasStubs; host.Executes && installStubs() != nil {
		host.Executes, host.Signals = false, false
	}
	host.Signals = host.Signals && host.Executes && installSignalHandlers() == nil
	return nil
})

// Host returns what the process can do.
func Host() Abilities {
	_ = Init() // compiling reports the error, and nothing is allowed meanwhile
	return host
}
