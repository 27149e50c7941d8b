// Package compiler runs the pipeline that turns one Wasm function into machine code.
package compiler

import (
	"errors"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/wasm"
)

// Options select what is compiled and how.
type Options struct {
	// BaselineCPU ignores optional CPU features (x86-64-v2 only).
	BaselineCPU bool
	// Disable names mechanisms to switch off, for measurement.
	Disable []string
	// Verify checks the IR after every pass, and the register allocation.
	Verify bool
	// Fuel meters execution through abi.Thread.Fuel.
	Fuel bool
	// CanonicalNaNs makes NaN results deterministic.
	CanonicalNaNs bool
}

// Compiler holds what all functions of a module share. It is safe for concurrent use.
type Compiler struct{}

// New prepares to compile a validated module.
func New(module *wasm.Module, layout *abi.Layout, options Options) (*Compiler, error) {
	return &Compiler{}, nil
}

var errPending = errors.New("the compiler is being written")

// Function compiles a function. An import becomes a forwarder that calls through its FuncRef.
func (c *Compiler) Function(index uint32) (*abi.Code, error) { return nil, errPending }

// Entry compiles the trampoline through which Go calls functions of a type.
func (c *Compiler) Entry(typeIndex uint32) (*abi.Code, error) { return nil, errPending }

// HostThunk compiles the code that hands a call of an imported function to Go.
func (c *Compiler) HostThunk(index uint32) (*abi.Code, error) { return nil, errPending }
