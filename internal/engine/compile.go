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
	"github.com/wrun-project/wrun/internal/cache"
	"github.com/wrun-project/wrun/internal/compiler"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/internal/tier"
	"github.com/wrun-project/wrun/wasm"
)

// bytesPerWorker is how much Wasm code repays starting a goroutine.
const bytesPerWorker = 2 << 10

// Compile decodes and validates a module, and readies it to run.
func Compile(binary []byte, options Options) (*Module, error) {
	if int(options.Tier) >= len(TierNames) {
		return nil, fmt.Errorf("there is no %v", options.Tier)
	}
	options.fit(native.Host())
	decoded, err := wasm.Decode(binary, options.Features)
	if err != nil {
		return nil, err
	}
	if err := native.Init(); err != nil {
		return nil, err
	}
	m := &Module{Wasm: decoded, Layout: abi.NewLayout(decoded), Options: options, functions: make([]function, len(decoded.Funcs))}
	if m.compiler, err = compiler.New(decoded, m.Layout, options.Compiler); err != nil {
		return nil, err
	}
	m.source.fill = options.ReadDWARF
	m.optimized.Store(new([]uint32))
	m.openCache()
	if err := m.prepareModule(); err != nil {
		m.Free()
		return nil, err
	}
	return m, nil
}

func (m *Module) openCache() {
	o := &m.Options
	if o.Cache.Path == "" || o.Compiler.Quick {
		return
	}
	if key, err := cache.NewKey(m.Wasm.Bytes, fmt.Sprintf("%d %s", o.Features, o.Compiler.Identity())); err == nil {
		m.cache = o.Cache.Open(key)
	}
}

func (m *Module) prepareModule() error {
	var units []*unit
	lazy := m.Options.Tier != TierOptimized
	if lazy {
		units, m.scheduler = append(units, &unit{kind: unitResolver}), tier.NewScheduler(m.runTask)
	} else {
		for i := range uint32(len(m.functions)) {
			units = append(units, m.functionUnit(i, true))
		}
	}
	units = m.appendCrossings(units)
	if err := m.compileUnits(units); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.place(lastingArea, units); err != nil {
		return err
	}
	if lazy {
		if err := m.placeStubs(units[0].start); err != nil {
			return err
		}
	} else {
		for i := range m.functions {
			m.functions[i].final.Store(units[i].start)
		}
	}
	return m.placeTables()
}

func (m *Module) functionUnit(index uint32, final bool) *unit {
	if index < m.Wasm.ImportedFuncs {
		return &unit{kind: unitForwarder, index: index, final: final}
	}
	return &unit{kind: unitFunction, index: index, final: final}
}

// appendCrossings lists the code that leads to Go and from it.
func (m *Module) appendCrossings(units []*unit) []*unit {
	w := m.Wasm
	for i := range w.ImportedFuncs {
		m.thunks = append(m.thunks, &unit{kind: unitThunk, index: i})
	}
	units, m.entries = append(units, m.thunks...), make([]*unit, len(w.Types)+1)
	for i := range w.Funcs {
		t := w.Funcs[i].Type
		if entry := &m.entries[m.Layout.Signatures[t]]; m.Layout.Funcs[i] != 0 && *entry == nil {
			*entry = &unit{kind: unitEntry, index: t}
			units = append(units, *entry)
		}
	}
	return units
}

func (m *Module) bodySize(u *unit) int {
	if u.kind != unitFunction {
		return 0
	}
	return len(m.Wasm.Funcs[u.index].Body)
}

// compileUnits works from the largest function down, so that the workers end together.
func (m *Module) compileUnits(units []*unit) error {
	queue, total := slices.Clone(units), 0
	for _, u := range queue {
		total += m.bodySize(u)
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
			if err := m.compile(queue[i], m.unguided); err != nil {
				failure.CompareAndSwap(nil, &err)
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

// compile gives a unit the code that generate returns.
func (m *Module) compile(u *unit, generate func(*unit) (*abi.Code, error)) (err error) {
	// The host cannot recover from a panic on a worker.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("a fault in wrun: %v\n%s", r, debug.Stack())
		}
		if err != nil {
			err = fmt.Errorf("cannot compile %s: %w", m.describe(u), err)
		}
	}()
	u.code, err = generate(u)
	return err
}

// unguided generates the code that needs no profile, and fills none.
func (m *Module) unguided(u *unit) (*abi.Code, error) {
	switch u.kind {
	case unitThunk:
		return m.compiler.HostThunk(u.index)
	case unitEntry:
		return m.compiler.Entry(u.index)
	case unitResolver:
		return m.compiler.Resolver()
	case unitForwarder:
		return m.compiler.Function(u.index)
	}
	if code := m.cached(u.index); code != nil {
		return code, nil
	}
	code, err := m.compiler.Function(u.index)
	m.remember(u.index, code)
	return code, err
}

func (m *Module) cached(index uint32) *abi.Code {
	if m.cache == nil {
		return nil
	}
	return m.cache.Load(index)
}

// remember offers a function's final code to the cache, before its calls are bound.
func (m *Module) remember(index uint32, code *abi.Code) {
	if m.cache != nil && code != nil {
		m.cache.Add(index, code)
	}
}
