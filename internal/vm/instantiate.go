package vm

import (
	"context"
	"fmt"
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/heap"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Linked is a module with its imports.
type Linked struct {
	module    *Module
	imports   [wasm.ExternTag + 1][]Extern // by kind and index
	hosts     []HostCall                   // by function index
	providers []provider                   // whose group an instance joins
}

// Link binds externs that the module accepts, one for each import.
func (m *Module) Link(externs []Extern) *Linked {
	l := &Linked{module: m, hosts: make([]HostCall, m.wasm.ImportedFuncs)}
	for n, in := range m.wasm.Imports {
		l.imports[in.Kind] = append(l.imports[in.Kind], externs[n])
		if host, ok := externs[n].(*HostFunc); ok {
			l.hosts[in.Index] = host.call
		}
		if p := externs[n].provider(); p.store != nil {
			l.providers = append(l.providers, p)
		}
	}
	return l
}

// Instantiate makes and initializes an instance.
func (l *Linked) Instantiate(ctx context.Context, config Config) (*Instance, error) {
	return l.instantiate(ctx, config, nil)
}

// instantiate makes an instance, afresh or as a copy of a snapshot that is in use.
func (l *Linked) instantiate(ctx context.Context, config Config, from *Snapshot) (*Instance, error) {
	i := &Instance{module: l.module, linked: l, hosts: l.hosts, state: config.State}
	i.budget.Limits = config.Limits.withDefaults()
	s, nested, err := i.enroll(ctx, from)
	if err != nil {
		return nil, config.Abandon(err)
	}
	i.cleanups = config.Cleanups
	if config.Sampler != nil {
		i.startSampling(config.Sampler)
	}
	if i.budget.Fuel != 0 {
		s.setFuel(clampFuel(i.budget.Fuel))
	}

	// From here on the instance is a member of its group, and a failed one stays for
	// as long as a table may hold its functions.
	succeeded := false
	defer func() {
		if !succeeded {
			i.Close()
		}
		s.unlock(nested)
	}()
	if err := i.bind(ctx, from); err != nil {
		return nil, err
	}
	if from != nil {
		err = from.restore(s, i)
	} else if err = s.initialize(ctx, i, config.Only); err == nil {
		err = i.start(ctx)
	}
	if err != nil {
		return nil, err
	}
	succeeded = true
	return i, nil
}

// Abandon runs the cleanups of an instance that never came to be, and returns err.
func (c Config) Abandon(err error) error {
	for _, cleanup := range c.Cleanups {
		cleanup()
	}
	return err
}

// enroll gives the instance its native memory and a place in a store, which it locks.
func (i *Instance) enroll(ctx context.Context, from *Snapshot) (s *store, nested bool, err error) {
	if err := ctx.Err(); err != nil {
		return nil, false, stopped(err)
	}
	providers := i.linked.providers
	if s, nested, err = join(providers); err != nil {
		return nil, false, err
	}
	i.store, i.holdings = s, hold(i)
	if slices.ContainsFunc(providers, provider.closed) {
		err = fmt.Errorf("an imported instance is %w", ErrClosed)
	} else if s.mixes(i.module.code.Interpreted()) {
		err = errMixedTiers
	} else {
		err = i.acquire(from)
	}
	if err != nil {
		i.holdings.close()
		s.unlock(nested)
		return nil, false, err
	}
	i.tables = make([]*Table, len(i.module.wasm.Tables))
	for _, p := range providers {
		if p.instance != nil {
			p.instance.importers++
		}
	}
	s.add(i)
	return s, nested, nil
}

// acquire takes the code, the memories and the context.
func (i *Instance) acquire(from *Snapshot) (err error) {
	m, held := i.module, i.holdings
	if from == nil && m.holdings.released.Load() || !m.resource.acquire() {
		return fmt.Errorf("the module is %w", ErrClosed)
	}
	held.resources = append(make([]*resource, 0, 2+len(m.wasm.Memories)), m.resource)
	i.memories = make([]*Memory, len(m.wasm.Memories))
	fields := uint64(m.layout.Size)
	for n, t := range m.wasm.Memories {
		if n < int(m.wasm.ImportedMemories) {
			if i.memories[n] = i.linked.imports[wasm.ExternMemory][n].(*Memory); !i.memories[n].resource.acquire() {
				return fmt.Errorf("an imported memory is %w", ErrClosed)
			}
		} else if n == 0 {
			image := from.memory(0)
			if from == nil {
				image = m.data.image.Load()
				i.hasData = image != nil
			}
			if i.memories[0], err = newMemory(t, i.provider(), &i.budget, fields, image); err != nil {
				return err
			}
			i.context, i.contextResource = i.memories[0].base.Load(), i.memories[0].resource
		} else if i.memories[n], err = newMemory(t, i.provider(), &i.budget, 0, from.memory(n)); err != nil {
			return err
		}
		held.resources = append(held.resources, i.memories[n].resource)
	}
	if i.context == 0 {
		region, resource, err := newRegion(fields, 0, 0, nil)
		if err != nil {
			return err
		}
		i.context, i.contextResource = region.Base, resource
		held.resources = append(held.resources, resource)
	}
	return nil
}

// bind fills in the context, except for the globals that the module defines.
func (i *Instance) bind(ctx context.Context, from *Snapshot) error {
	m, fields := i.module, i.fields()
	native.BindStubs(fields, m.code.Options.Compiler.BaselineCPU)
	if len(m.typeIDs) > 0 {
		fields.TypeIDs, fields.TypeTable = native.SliceAddress(m.typeIDs), heap.TypeTable()
	}
	for n, memory := range i.memories {
		*i.word(m.layout.Memories[n]) = native.AddressOf(memory.descriptor)
	}
	i.bindFuncs()
	i.bindTags(from)
	for n, extern := range i.linked.imports[wasm.ExternGlobal] {
		g := extern.(*Global)
		if g.typ.Mutable {
			*i.word(m.layout.Globals[n]) = native.AddressOf(g.cell)
			continue
		}
		value, err := g.read()
		if err != nil {
			return fmt.Errorf("an imported global is %w", err)
		}
		*i.cell(uint32(n)) = value
	}
	return i.bindTables(ctx, from)
}

func (i *Instance) bindFuncs() {
	m := i.module
	i.refreshed = len(m.code.Optimized())
	set := func(index uint32, code abi.Address) {
		*native.At[abi.FuncRef](i.funcRef(index)) = abi.FuncRef{
			Code: code, Context: i.context, Type: m.typeIDs[m.wasm.Funcs[index].Type], Index: index,
		}
	}
	for n, extern := range i.linked.imports[wasm.ExternFunc] {
		if f, ok := extern.(*Func); ok {
			*native.At[abi.FuncRef](i.funcRef(uint32(n))) = *native.At[abi.FuncRef](f.ref())
		} else {
			set(uint32(n), m.code.HostThunk(uint32(n)))
		}
	}
	for _, index := range m.funcRefs {
		set(index, m.code.FuncCode(index))
	}
}

func (i *Instance) bindTags(from *Snapshot) {
	m := i.module
	i.tags = make([]*Tag, len(m.wasm.Tags))
	for n := range i.tags {
		switch {
		case n < int(m.wasm.ImportedTags):
			i.tags[n] = i.linked.imports[wasm.ExternTag][n].(*Tag)
		case from != nil:
			i.tags[n] = from.tags[n]
		default:
			i.tags[n] = newTag(m.wasm.TagType(uint32(n)).ID, m.wasm)
		}
		*i.word(m.layout.Tags[n]) = i.tags[n].identity
	}
}

func (i *Instance) bindTables(ctx context.Context, from *Snapshot) (err error) {
	m := i.module
	for n := range uint32(len(i.tables)) {
		length := m.wasm.Tables[n].Min
		switch {
		case n < m.wasm.ImportedTables:
			i.tables[n] = i.linked.imports[wasm.ExternTable][n].(*Table)
		case length > i.budget.TableElements:
			return &LimitError{"table elements", i.budget.TableElements}
		case m.layout.ConstantTables[n] != nil:
			*i.word(m.layout.Tables[n]) = m.code.ConstantTable(n)
			continue
		case n > 0 && ctx.Err() != nil: // Go may have had to clear the last one
			return stopped(ctx.Err())
		default:
			if from != nil {
				length = uint64(len(from.tables[n]))
			}
			if i.tables[n], err = newTable(m.wasm.CanonicalTable(n), length, i.provider(), &i.budget); err != nil {
				return err
			}
		}
		*i.word(m.layout.Tables[n]) = native.AddressOf(&i.tables[n].descriptor)
	}
	return nil
}
