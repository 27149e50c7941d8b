package engine

import (
	"errors"

	"github.com/wrun-project/wrun/frontend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/internal/tier"
)

// loop names a loop by its function and its position in the module.
type loop struct{ function, pos uint32 }

// maxPrepared is the largest body that is compiled on a guess.
const maxPrepared = 16 << 10

// Resolve serves abi.Resolve.
func (m *Module) Resolve(index uint32) (abi.Address, error) {
	if !m.functions[index].called.Swap(true) {
		m.expectCallees(index)
	}
	code, err := m.prepare(index)
	if err == nil {
		m.adopt(index, code)
	}
	return code, err
}

func (m *Module) expectCallees(index uint32) {
	var unprepared []uint32
	for _, callee := range m.Wasm.Funcs[index].Callees {
		if callee >= m.Wasm.ImportedFuncs && m.functions[callee].first.Load() == 0 && len(m.Wasm.Funcs[callee].Body) <= maxPrepared {
			unprepared = append(unprepared, callee)
		}
	}
	if m.Options.HotAfter == 0 {
		m.scheduler.Expect(unprepared)
	}
}

// prepare gives a function its first code, and returns the address of that.
func (m *Module) prepare(index uint32) (abi.Address, error) {
	f := &m.functions[index]
	f.preparing.Lock()
	defer f.preparing.Unlock()
	if first := f.first.Load(); first != 0 {
		return first, nil
	}
	u := m.functionUnit(index, true)
	if err := m.compile(u, m.firstCode); err != nil {
		return 0, err
	}
	if err := m.install(u); err != nil {
		return 0, err
	}
	f.first.Store(u.start)
	return u.start, nil
}

// firstCode generates code that counts, unless there is final code to be had as quickly.
func (m *Module) firstCode(u *unit) (*abi.Code, error) {
	if u.kind != unitFunction || m.Options.Compiler.Quick {
		return m.unguided(u)
	}
	if code := m.cached(u.index); code != nil {
		return code, nil
	}
	code, profile, err := m.compiler.Counted(u.index, native.SliceAddress[uint32])
	if profile == nil {
		return code, err
	}
	profile.Allow(m.ticksPerReport(profile) - 1)
	m.functions[u.index].profile.Store(profile)
	u.final = false
	return code, err
}

func (m *Module) ticksPerReport(p *frontend.Profile) uint32 {
	if m.Options.HotAfter != 0 {
		return m.Options.HotAfter
	}
	return max(tier.Quantum/p.Stride, 1)
}

func (m *Module) profile(index uint32) *frontend.Profile { return m.functions[index].profile.Load() }

// Hot serves abi.Hot.
func (m *Module) Hot(index, pos uint32) (abi.Address, error) {
	p := m.profile(index)
	p.Allow(m.ticksPerReport(p))
	at := loop{index, pos}
	entry, tried := m.loopEntry(at)
	if m.Options.HotAfter != 0 {
		if m.functions[index].final.Load() == 0 {
			m.runTask(tier.Task{Kind: tier.Optimize, Func: index})
		}
		if pos != 0 && !tried {
			m.runTask(tier.Task{Kind: tier.EnterLoop, Func: index, Loop: pos})
			entry, _ = m.loopEntry(at)
		}
	} else if entry == 0 {
		if tried {
			pos = 0
		}
		m.scheduler.Report(tier.Report{Func: index, Size: len(m.Wasm.Funcs[index].Body), Calls: p.Calls(), Loop: pos})
	}
	if fault := m.fault.Load(); fault != nil {
		return 0, *fault
	}
	return entry, nil
}

func (m *Module) loopEntry(at loop) (entry abi.Address, tried bool) {
	if at.pos == 0 {
		return 0, false
	}
	m.loopsMu.Lock()
	defer m.loopsMu.Unlock()
	entry, tried = m.loopEntries[at]
	return entry, tried
}

// runTask does work that the guest can go on without. After a failure it does so.
func (m *Module) runTask(task tier.Task) {
	var err error
	switch task.Kind {
	case tier.Prepare:
		_, err = m.prepare(task.Func)
	case tier.Optimize:
		err = m.optimize(task.Func)
	case tier.EnterLoop:
		err = m.addLoopEntry(loop{task.Func, task.Loop})
	}
	if err != nil && m.Options.Compiler.Verify && !errors.Is(err, errFreed) {
		m.fault.CompareAndSwap(nil, &err)
	}
}

func (m *Module) guided(pos uint32) func(*unit) (*abi.Code, error) {
	return func(u *unit) (*abi.Code, error) {
		return m.compiler.Guided(u.index, frontend.Guide{Profile: m.profile, Loop: pos})
	}
}

func (m *Module) optimize(index uint32) error {
	u := m.functionUnit(index, true)
	if err := m.compile(u, m.guided(0)); err != nil {
		return err
	}
	m.remember(index, u.code)
	return m.install(u)
}

// addLoopEntry records a failure too, as a zero address.
func (m *Module) addLoopEntry(at loop) error {
	u, entry := m.functionUnit(at.function, false), abi.Address(0)
	err := m.compile(u, m.guided(at.pos))
	if err == nil && u.code != nil {
		m.mu.Lock()
		if err = m.place(lastingArea, []*unit{u}); err == nil {
			entry = u.start
		}
		m.mu.Unlock()
	}
	m.loopsMu.Lock()
	defer m.loopsMu.Unlock()
	if m.loopEntries == nil {
		m.loopEntries = map[loop]abi.Address{}
	}
	m.loopEntries[at] = entry
	return err
}
