package native

import "sync/atomic"

// Gate lets one goroutine take a lock with plain loads and stores. The two atomic
// instructions that it saves would be half the cost of a short call.
//
//	its goroutine                  any other
//	Held = true                    Revoked = true
//	                               FenceAllThreads()
//	if Revoked { Held = false }    if !Held { take the lock }
//
// The fence serves both sides, so at least one sees the other's write. A revoked gate is
// never used again, so a late write to Held harms nobody.
type Gate struct {
	Goroutine Goroutine
	// Thread is idle whenever the gate is neither held nor revoked.
	Thread  *Thread
	Revoked atomic.Bool
	Held    Flag
}

// Open gives a new gate to a goroutine.
func (g *Gate) Open(owner Goroutine, t *Thread) {
	g.Goroutine, g.Thread = owner, t
	guess := &shortcutClosure.guesses[uint16(owner)/8]
	guess.gate.Store(AddressOf(g))
	guess.thread.Store(t.Top())
}
