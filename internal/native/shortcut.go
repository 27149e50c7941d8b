package native

import "sync/atomic"

// Callee is a function as Go enters it.
type Callee struct {
	Code, Context Address
	// Final is where better code may appear. It points to zero until then.
	Final *atomic.Uint64
	// Detour is the entry trampoline, if a float must be put in its register. Otherwise it is zero.
	Detour Address
	// Shortcut may be set if the function has only numbers for arguments and results.
	Shortcut atomic.Pointer[Gate]
}

// Best returns the function's best code so far.
func (callee *Callee) Best() Address {
	if final := callee.Final.Load(); final != 0 {
		return final
	}
	return callee.Code
}

// The outcomes of TryShortcut. After any other event the gate is still held, and the call
// is suspended, for Thread.Adopt.
const (
	// Finished says that the function has returned.
	Finished = returned
	// Refused says that nothing has happened.
	Refused = Interrupted - 1
	// FinishedLate and Overtaken are those two for a gate that was revoked while it was held.
	FinishedLate = Interrupted - 2
	Overtaken    = Interrupted - 3
)

// HasShortcut reports whether TryShortcut may succeed.
func (callee *Callee) HasShortcut() bool { return callee.Shortcut.Load() != nil }

// TryShortcut makes a call through the callee's Shortcut. It is quick because it prepares
// for no event: there is no Server, and so no clean-up for a panic in one. Only amd64 has it.
func (callee *Callee) TryShortcut(a, b, c, d, e, f uint64) (event Event, result uint64) {
	return shortcut(a, b, callee, d, c, e, f)
}

// shortcut has its parameters in the order that puts each in the guest's register.
var shortcut = func(a, b uint64, callee *Callee, d, c, e, f uint64) (Event, uint64) { return Refused, 0 }

// closure is what the func value points to, once shortcut is a stub.
type closure struct {
	//lint:ignore U1000 only amd64 has the stub.
	code Address
	// guesses is indexed by the low 16 bits of a goroutine's address.
	guesses [1 << 16 / 8]guess
}

// guess is the gate that a goroutine probably has, and its thread. Where the processor lets
// no load pass a store to an unknown address, a call takes as long as its chain of loads that
// lead to such addresses. A right guess and a predicted branch shorten that from nine to three.
// A guess keeps no gate alive: it is used only once confirmed.
type guess struct{ gate, thread atomic.Uint64 }

var shortcutClosure closure

// Adopt is Enter for a call that TryShortcut has left suspended.
func (t *Thread) Adopt(server Server, event Event) bool { return enter(t, server, 0, Address(event)) }
