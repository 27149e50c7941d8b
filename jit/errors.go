package jit

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/vm"
	"github.com/wrun-project/wrun/wasm"
)

// Errors to test for with [errors.Is].
var (
	// ErrClosed reports the use of something that has been closed.
	ErrClosed = vm.ErrClosed
	// ErrBusy reports that another goroutine is using the instance or its group.
	ErrBusy = vm.ErrBusy
	// ErrOutOfBounds reports that the host asked for a range outside a memory or table.
	ErrOutOfBounds = vm.ErrOutOfBounds
	// ErrNoExport reports that no export has the name and kind asked for.
	ErrNoExport = errors.New("no such export")
)

// TrapKind is the reason for a [Trap].
type TrapKind uint8

// The kinds of trap.
const (
	TrapUnreachable          = TrapKind(abi.TrapUnreachable)
	TrapMemoryBounds         = TrapKind(abi.TrapMemoryBounds)
	TrapTableBounds          = TrapKind(abi.TrapTableBounds)
	TrapUndefinedElement     = TrapKind(abi.TrapUndefinedElement)
	TrapUninitializedElement = TrapKind(abi.TrapUninitializedElement)
	TrapSignature            = TrapKind(abi.TrapSignature)
	TrapDivideByZero         = TrapKind(abi.TrapDivideByZero)
	TrapIntegerOverflow      = TrapKind(abi.TrapIntegerOverflow)
	TrapInvalidConversion    = TrapKind(abi.TrapInvalidConversion)
	TrapStackOverflow        = TrapKind(abi.TrapStackOverflow)
	TrapNullReference        = TrapKind(abi.TrapNullReference)
	TrapNullFunction         = TrapKind(abi.TrapNullFunction)
	TrapNullStruct           = TrapKind(abi.TrapNullStruct)
	TrapNullArray            = TrapKind(abi.TrapNullArray)
	TrapNullI31              = TrapKind(abi.TrapNullI31)
	TrapNullException        = TrapKind(abi.TrapNullException)
	TrapCast                 = TrapKind(abi.TrapCast)
	TrapArrayBounds          = TrapKind(abi.TrapArrayBounds)
	TrapUnalignedAtomic      = TrapKind(abi.TrapUnalignedAtomic)
	TrapUnsharedWait         = TrapKind(abi.TrapUnsharedWait)
	TrapOutOfFuel            = TrapKind(abi.TrapOutOfFuel)
)

// String returns the specification's words for the trap.
func (k TrapKind) String() string {
	if k > TrapOutOfFuel {
		return fmt.Sprintf("TrapKind(%d)", k)
	}
	return abi.Trap(k).String()
}

// Trap reports that guest code did something that Wasm forbids, or ran out of
// stack or fuel. The instance remains usable.
type Trap struct {
	Kind TrapKind
	// Frames lists the innermost calls, up to 100, innermost first and inlined ones
	// included. It is empty for a segment that does not fit at instantiation.
	Frames []Frame
}

// Error gives the kind of trap on one line; see [Trap.Frames] for the stack.
func (t *Trap) Error() string { return "trap: " + t.Kind.String() }

// Frame is one call in a stack trace. Its strings come from the module, unescaped.
type Frame struct {
	Module string // from the name section, or ""
	Func   uint32 // the function's index
	Name   string // from the name section, or ""
	Offset uint32 // of the instruction in the binary
	File   string // from DWARF, or ""
	Line   int    // from DWARF, or 0
}

// String returns a line such as "parse (function 212) at 0x4f1c, src/parse.c:40",
// with unprintable characters escaped.
func (f Frame) String() string {
	text := fmt.Sprintf("function %d", f.Func)
	if f.Name != "" {
		text = fmt.Sprintf("%s (%s)", f.Name, text)
	}
	text += fmt.Sprintf(" at %#x", f.Offset)
	if f.File != "" {
		text += ", " + f.File
	}
	if f.Line != 0 {
		text += fmt.Sprintf(":%d", f.Line)
	}
	return wasm.Printable(text)
}

// Exit reports that the guest asked to end, as through WASI's proc_exit. A host
// function returns one to that effect.
type Exit struct {
	Code uint32
}

func (e *Exit) Error() string { return fmt.Sprintf("exit status %d", e.Code) }

// Exception is a Wasm exception that no guest caught. A host function throws one
// by returning it.
type Exception struct {
	Tag    *Tag
	Values []Value
}

func (e *Exception) Error() string { return fmt.Sprint("uncaught exception ", e.Values) }

// LimitError reports that something would exceed a limit: one of [Limits], the
// maximum of its own type, or the process's address space.
type LimitError struct {
	// Resource names the limit and its unit, such as "memory bytes".
	Resource string
	Limit    uint64
}

func (e *LimitError) Error() string { return (*vm.LimitError)(e).Error() }

// LinkError lists every import that could not be satisfied.
type LinkError struct {
	Problems []ImportProblem
}

// Error gives one line for each problem, up to 100.
func (e *LinkError) Error() string {
	lines := make([]string, min(len(e.Problems), 100))
	for i := range lines {
		lines[i] = e.Problems[i].String()
	}
	if more := len(e.Problems) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// publicError gives the runtime's errors their exported types.
func publicError(err error) error {
	switch e := err.(type) {
	case *vm.Trap:
		return &Trap{TrapKind(e.Kind), publicFrames(e.Frames)}
	case *vm.Exception:
		return &Exception{(*Tag)(e.Tag), convertValues[Value](e.Values)}
	case *vm.LimitError:
		return (*LimitError)(e)
	}
	return err
}

func publicFrames(frames []engine.SourceFrame) []Frame {
	public := make([]Frame, len(frames))
	for i, f := range frames {
		public[i] = Frame(f)
	}
	return public
}

// internalError lets the runtime recognize an exception that a host function throws.
func internalError(err error) error {
	if e, ok := errors.AsType[*Exception](err); ok {
		if e == nil {
			return errors.New("a host function returned a nil *jit.Exception as its error")
		}
		return &vm.Exception{Tag: e.Tag.vm(), Values: convertValues[vm.Value](e.Values)}
	}
	return err
}
