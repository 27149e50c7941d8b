package vm

import (
	"errors"
	"fmt"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/native"
)

// Errors that package jit publishes.
var (
	ErrClosed      = errors.New("already closed")
	ErrBusy        = errors.New("the instance is in use by another goroutine")
	ErrOutOfBounds = errors.New("out of bounds")
)

var errForeignRef = errors.New("the reference belongs to an instance that is closed or not linked to this one")

// Trap ends a call.
type Trap struct {
	Kind   abi.Trap
	Frames []engine.SourceFrame
}

func (t *Trap) Error() string { return t.Kind.String() }

// Exception is a Wasm exception while Go holds it.
type Exception struct {
	Tag    *Tag
	Values []Value
}

func (e *Exception) Error() string { return "uncaught exception" }

// LimitError reports a limit that would be exceeded.
type LimitError struct {
	Resource string
	Limit    uint64
}

// mappings is the Resource of whatever the system refuses to map. It does not say why.
const mappings = "memory mappings in the process"

func (e *LimitError) Error() string {
	if e.Resource == mappings {
		return fmt.Sprintf("limit exceeded: the process is out of memory or address space, or has %d memory mappings", e.Limit)
	}
	return fmt.Sprintf("limit exceeded: at most %d %s", e.Limit, e.Resource)
}

// asLimit reports a lack of address space as the limit that it is.
func asLimit(err error) error {
	if errors.Is(err, native.ErrAddressSpace) {
		return &LimitError{mappings, native.MaxMappings}
	}
	return err
}
