package vm

import (
	"fmt"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/internal/native"
)

// Serve implements native.Server.
func (s *store) Serve(event native.Event) bool {
	t, caller, host := s.thread, s.callee, uint64(event-native.Event(abi.HostCall))
	if t.Context != caller.context || host >= uint64(len(caller.hosts)) {
		return s.serveOther(event)
	}
	// This, the commonest event, is a call of the host from the instance that was entered.
	if err := caller.hosts[host](caller, &t.Values); err != nil || s.thread.Attention() {
		return s.settleHostCall(s.callee, err)
	}
	return true
}

func (s *store) serveOther(event native.Event) bool {
	if event < 0 {
		return s.settle(s.serveSignal(event))
	}
	caller, values := s.instanceAt(s.thread.Context), &s.thread.Values
	if event < native.Event(abi.HostCall) {
		return s.settle(requests[event](s, caller, values))
	}
	return s.settleHostCall(caller, caller.hosts[event-native.Event(abi.HostCall)](caller, values))
}

func (s *store) settleHostCall(caller *Instance, err error) bool {
	if exception, ok := err.(*Exception); ok {
		err = s.throwFromHost(caller, exception)
	}
	return s.settle(err)
}

// settle reports whether the call goes on, and records why not.
func (s *store) settle(err error) bool {
	if err == nil && s.thread.Attention() {
		err = s.check()
	}
	s.failure = err
	return err == nil
}

func (s *store) serveSignal(event native.Event) error {
	t := s.thread
	switch event {
	case native.Interrupted:
		return s.check()
	case native.Trapped:
		frame := engine.SuspendedFrame(t)
		if site, ok := frame.Site(); ok && site.Trap != abi.NoTrap {
			return &Trap{site.Trap, frame.Trace()}
		}
		return fmt.Errorf("a fault in wrun: a trap of no known kind in %v", frame.Trace())
	}
	frame := engine.FaultedFrame(t)
	if t.Overflowed() {
		return &Trap{abi.TrapStackOverflow, frame.Trace()}
	}
	if site, ok := frame.Site(); ok && s.reserves(t.FaultAddress) {
		return &Trap{site.Trap, frame.Trace()}
	}
	return fmt.Errorf("a fault in wrun: the code at %#x touched %#x in %v", t.FaultPC, t.FaultAddress, frame.Trace())
}

// reserves reports whether an address belongs to one of the group's memories or their guards.
func (s *store) reserves(address abi.Address) bool {
	for _, i := range s.instances {
		for _, m := range i.memories {
			if address-m.base.Load() < capacity(m.typ)+abi.MemoryGuard+abi.ContextGuard {
				return true
			}
		}
	}
	return false
}

// trap returns a trap that the runtime raises, with the guest's stack if it has one.
func (s *store) trap(kind abi.Trap) error {
	if s.thread == nil {
		return &Trap{Kind: kind}
	}
	return &Trap{kind, engine.SuspendedFrame(s.thread).Trace()}
}
