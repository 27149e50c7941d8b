package engine

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// bytesPerWorker is how much Wasm code repays starting a goroutine.
const bytesPerWorker = 2 << 10

// Compile decodes, validates, compiles and places a module.
func Compile(binary []byte, options Options) (*Module, error) {
	decoded, err := wasm.Decode(binary, options.Features)
	if err != nil {
		return nil, err
	}
	if err := native.Init(); err != nil {
		return nil, err
	}
	m := &Module{Wasm: decoded, Layout: abi.NewLayout(decoded), Options: options}
	m.listUnits()
	if err := m.compileUnits(); err != nil {
		return nil, err
	}
	if err := m.place(); err != nil {
		return nil, err
	}
	m.register()
	if options.PerfMap {
		if err := m.writePerfMap(); err != nil {
			m.Free()
			return nil, err
		}
	}
	return m, nil
}

func (m *Module) listUnits() {
	w := m.Wasm
	m.units = make([]unit, len(w.Funcs), len(w.Funcs)+int(w.ImportedFuncs))
	for i := range m.units {
		m.units[i].index = uint32(i)
	}
	for i := range w.ImportedFuncs {
		m.units[i].kind = unitForwarder
		m.units = append(m.units, unit{kind: unitThunk, index: i})
	}
	m.entries = make([]uint32, len(w.Types)+1)
	for i := range w.Funcs {
		t := w.Funcs[i].Type
		if entry := &m.entries[m.Layout.Signatures[t]]; m.Layout.Funcs[i] != 0 && *entry == 0 {
			*entry = uint32(len(m.units))
			m.units = append(m.units, unit{kind: unitEntry, index: t})
		}
	}
}

func (m *Module) bodySize(u *unit) int {
	if u.kind != unitFunction {
		return 0
	}
	return len(m.Wasm.Funcs[u.index].Body)
}

// compileUnits works from the largest function down, so that the workers end together.
func (m *Module) compileUnits() error {
	c, err := compiler.New(m.Wasm, m.Layout, m.Options.Compiler)
	if err != nil {
		return err
	}
	queue, total := make([]*unit, len(m.units)), 0
	for i := range queue {
		queue[i] = &m.units[i]
		total += m.bodySize(queue[i])
	}
	slices.SortStableFunc(queue, func(a, b *unit) int { return cmp.Compare(m.bodySize(b), m.bodySize(a)) })

	var next atomic.Int64
	var failure atomic.Pointer[error]
	work := func() {
		for failure.Load() == nil {
			i := int(next.Add(1)) - 1
			if i >= len(queue) {
				return
			}
			if err := queue[i].compile(c); err != nil {
				described := fmt.Errorf("cannot compile %s: %w", m.describe(queue[i]), err)
				failure.CompareAndSwap(nil, &described)
			}
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, total/bytesPerWorker) {
		workers.Go(work)
	}
	work()
	workers.Wait()
	if err := failure.Load(); err != nil {
		return *err
	}
	return nil
}

func (u *unit) compile(c *compiler.Compiler) (err error) {
	// The host cannot recover from a panic on a worker.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("a fault in wrun: %v\n%s", r, debug.Stack())
		}
	}()
	switch u.kind {
	case unitThunk:
		u.code, err = c.HostThunk(u.index)
	case unitEntry:
		u.code, err = c.Entry(u.index)
	default:
		u.code, err = c.Function(u.index)
	}
	return err
}

func (m *Module) describe(u *unit) string {
	switch u.kind {
	case unitEntry:
		return fmt.Sprintf("entry for type %d", u.index)
	case unitThunk:
		return fmt.Sprintf("host thunk %d", u.index)
	}
	if name := m.Wasm.FuncName(u.index); name != "" {
		return fmt.Sprintf("function %d (%s)", u.index, wasm.Printable(name))
	}
	return fmt.Sprintf("function %d", u.index)
}
