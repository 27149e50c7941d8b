package generate

import (
	"fmt"
	"slices"

	"github.com/wrun-project/wrun/wasm"
)

// Sample is a function that a real toolchain produced. A module can take in a mutated
// copy of one, whose shapes the grammar would not think of.
type Sample struct {
	module *wasm.Module
	index  uint32
}

const minSampleBytes, maxSampleBytes = 40, 3000

// Samples lists a module's small functions that use only numbers, vectors and plain
// control flow.
func Samples(m *wasm.Module) (samples []Sample) {
	if m.Used&^(basicFeatures|wasm.FeatureSIMD|wasm.FeatureLegacyExceptions|wasm.FeatureExceptions) != 0 {
		return nil
	}
	for index := m.ImportedFuncs; index < uint32(len(m.Funcs)); index++ {
		s := Sample{m, index}
		if size := len(m.Funcs[index].Body); minSampleBytes <= size && size <= maxSampleBytes && s.isPlain() {
			samples = append(samples, s)
		}
	}
	return samples
}

var plainInstructions = []wasm.Opcode{
	wasm.Unreachable, wasm.Block, wasm.Loop, wasm.If, wasm.Else, wasm.End, wasm.Br, wasm.BrIf, wasm.BrTable, wasm.Return,
	wasm.Call, wasm.CallIndirect, wasm.Drop, wasm.Select, wasm.LocalGet, wasm.LocalSet, wasm.LocalTee,
	wasm.GlobalGet, wasm.GlobalSet, wasm.MemoryCopy, wasm.MemoryFill,
}

func (s Sample) open() (reader wasm.Reader, locals []valueType) {
	reader = s.module.Body(s.index)
	locals = typesOf(reader.Locals(slices.Clone(s.module.FuncType(s.index).Params)))
	return reader, locals
}

func (s Sample) isPlain() bool {
	reader, locals := s.open()
	for in := new(wasm.Instr); reader.Next(in); {
		_, isMultiValue := in.Block.TypeIndex()
		if isMultiValue || !in.Op.Info().Simple && !slices.Contains(plainInstructions, in.Op) {
			return false
		}
	}
	return !slices.ContainsFunc(locals, valueType.isRef)
}

func typesOf(types []wasm.ValType) (converted []valueType) {
	for _, t := range types {
		converted = append(converted, valueType(t.String()))
	}
	return converted
}

// chooseSample picks a sample, and turns on the features that it needs.
func (g *generator) chooseSample(config Config) {
	if len(config.Samples) == 0 {
		return
	}
	s := pick(g, config.Samples)
	if needs := s.module.Used & (basicFeatures | wasm.FeatureSIMD); config.Features.Has(needs) {
		g.sample, g.features = &s, (g.features|needs)&^wasm.FeatureMemory64
	}
}

func (g *generator) declareSampleFamily() {
	signature := g.sample.module.FuncType(g.sample.index)
	g.declareFamily(typesOf(signature.Params), typesOf(signature.Results), 1).sample = g.sample
}

// transplant copies a sample into the current body, and returns its parameters and code.
// Locals are left out of the hash, so that they live no longer than they did.
func (g *generator) transplant(f *family) (params string, code *node) {
	reader, locals := f.sample.open()
	params = g.declareParams(f.params)
	for _, t := range locals[len(f.params):] {
		g.locals.declare(g.declareLocal(g.name("$x"), t), t)
	}
	code = list()
	for in := new(wasm.Instr); reader.Next(in); {
		g.budget, g.cost = 2, g.cost+2
		code.add(g.adapt(f.sample.module, in))
	}
	return params, g.do("block"+clause("result", f.results...)+" # #", code, g.observeStack(f.results))
}

// adapt makes an instruction independent of its module, and keeps the package's promises.
func (g *generator) adapt(m *wasm.Module, in *wasm.Instr) *node {
	const mutationRarity = 30
	switch in.Op {
	case wasm.LocalGet, wasm.LocalSet, wasm.LocalTee:
		local := g.locals.all[in.Index]
		if g.oneIn(mutationRarity) {
			local.name = pick(g, g.locals.writable[local.typ])
		}
		return g.do(in.Op.String() + " " + local.name)
	case wasm.GlobalGet:
		return g.do(hole, g.leaf(valueType(m.Globals[in.Index].Type.String())))
	case wasm.GlobalSet:
		return g.observeStack(typesOf([]wasm.ValType{m.Globals[in.Index].Type}))
	case wasm.Call:
		return g.standIn(m.FuncType(in.Index).Params, m.FuncType(in.Index).Results)
	case wasm.CallIndirect:
		return g.standIn(append(slices.Clone(m.Types[in.Index].Params), wasm.I32), m.Types[in.Index].Results)
	case wasm.Loop:
		return g.do(in.String()+" (if (i32.eqz "+g.mayRepeat()+") (then #))", g.leave())
	case wasm.Return:
		return g.do("# #", g.observeStack(g.results), g.leave())
	}
	all := allOperators()
	i := slices.IndexFunc(all, func(o *operator) bool { return o.OpInfo == in.Op.Info() })
	if i < 0 {
		return g.do(in.String())
	}
	o, neighbor := all[i], all[min(max(i+g.between(-4, 4), 0), len(all)-1)]
	in.Offset %= busyBytes
	if g.oneIn(mutationRarity/3) && neighbor.Imm == wasm.ImmNone && neighbor.Feature == o.Feature &&
		slices.Equal(neighbor.Params, o.Params) && slices.Equal(neighbor.Results, o.Results) {
		return g.confine(neighbor, neighbor.Name)
	}
	return g.confine(o, in.String())
}

// standIn replaces a call: it observes the arguments, may call something else, and
// makes up results.
func (g *generator) standIn(params, results []wasm.ValType) *node {
	call := list()
	if n := g.callStatement(); n != nil && g.oneIn(2) {
		call.add(n)
	}
	return g.do("# # #", g.observeStack(typesOf(params)), call, g.values(typesOf(results)))
}

// leave returns from a sample, by way of the hash.
func (g *generator) leave() *node {
	g.scratchLocal("$h", i64)
	return g.do(publishHash+" #(return)", g.values(g.results))
}

// confine applies an operator to what is on the stack. It canonicalizes the operands
// whose bits matter, and masks an address, which is seldom a pointer here.
func (g *generator) confine(o *operator, text string) *node {
	var pops, pushes string
	for i, t := range o.operands {
		v := g.scratchLocal(fmt.Sprint("$", t.declared(), "_", i), t.declared())
		operand := g.build(t.declared(), "(local.get "+v+")")
		if i == 0 && o.isAccess() {
			operand = g.do("(i32.and # (i32.const 255))", operand)
		} else if t == exactF32 || t == exactF64 {
			operand = g.canonical(operand)
		}
		pops, pushes = "(local.set "+v+") "+pops, pushes+" "+string(operand.appendText(nil, 0))
	}
	n := g.build(o.result, "("+text+pushes+")")
	if o.result == f32x4 || o.result == f64x2 {
		n = g.canonical(n)
	}
	return g.do(pops + string(n.appendText(nil, 0)))
}
