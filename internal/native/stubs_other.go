//go:build !amd64 && !arm64

package native

import (
	"errors"

	"github.com/wrun-project/wrun/internal/abi"
)

// No back end targets this processor, so Abilities.Executes is false, and nothing here
// but CurrentGoroutine has any effect.

const hasStubs = false

var stubs struct{ exit Address }

// CurrentGoroutine identifies the caller's goroutine.
func CurrentGoroutine() Goroutine

func installStubs() error { return errors.ErrUnsupported }

func enter(*Thread, Server, Address, Address) bool { panic(errors.ErrUnsupported) }

// CodePadding is the byte that fills gaps between functions.
const CodePadding = 0

// BindStubs fills in the stubs of a context, of which the interpreter needs none.
func BindStubs(*abi.Context, bool) {}

func isStubReturn(Address) bool { return false }

// The sizes of calls in machine code.
const (
	CallReach                       = 0
	StubSize, StubSlot, FarJumpSize = 0, 0, 1
)

// AppendStub appends nothing.
func AppendStub(code []byte, _, _ Address, _ uint32) []byte { return code }

// AppendFarJump appends nothing.
func AppendFarJump(code []byte, _ Address) []byte { return code }

// BindCall has no call to bind.
func BindCall([]byte, uint32, int64) {}

// RebindCall has no call to change.
func RebindCall(_, _ Address) {}
