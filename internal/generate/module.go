package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/wrun-project/wrun/wasm"
)

// Config says what to generate.
type Config struct {
	// Features are those that a module may use. Each module picks some of them.
	Features wasm.Features
	// Size is roughly the most instructions that a module's random part has.
	Size int
	// Samples, if there are any, give each module one more function.
	Samples []Sample
}

// Module is a generated module.
type Module struct {
	// Arguments are worth passing to each exported function.
	Arguments [3]Arguments
	root      *node
}

// Arguments are the parameters of an exported function.
type Arguments struct {
	A, B int32
	C    int64 `json:",string"`
}

// Text returns the module in the text format.
func (m *Module) Text() []byte { return append(m.root.appendText(nil, 0), '\n') }

// Provider is the module that generated ones import as "provider". They import its
// memory and its global twice, to catch a compiler that takes the two to be distinct.
const Provider = `(module
  (memory (export "memory") 1 3)
  (global (export "global") (mut i32) (i32.const 7))
  (func (export "poke") (param i32 i32) (result i32)
    (i32.store (i32.and (local.get 0) (i32.const 63)) (local.get 1))
    (global.set 0 (i32.add (global.get 0) (local.get 1)))
    (i32.load (i32.const 8))))`

// generator holds what is known of the module so far.
type generator struct {
	*rand.Rand
	features  wasm.Features
	safety    int // one guard in this many is left out, or none if zero
	favorites [3]int64
	arities   []int
	names     int
	sample    *Sample

	expressionUrn []func(*generator, valueType) *node
	statementUrn  []func(*generator) *node
	operators     map[valueType][]*operator
	accesses      map[valueType][]*operator

	types, imports, definitions *node
	linked                      bool // whether the module imports from Provider

	variableTypes []valueType // with repeats, for the types that the module favors
	references    map[valueType]reference
	globals       variables
	memories      []memory
	tables        []table
	families      []*family
	tags          []tag
	structs       []*structType
	arrays        []*arrayType

	*body
}

// New returns the module that a seed stands for.
func New(seed uint64, config Config) *Module {
	g := &generator{
		Rand:  rand.New(rand.NewPCG(seed, 0x7772756e)),
		types: list(), imports: list(), definitions: list(),
		references: map[valueType]reference{},
	}
	g.chooseStyle(config)
	g.declareObjectTypes()
	g.declareFamilies()
	g.declareMemories()
	g.declareTables()
	g.declareGlobals()
	g.declareTags()
	g.defineFunctions(g.between(config.Size/4, config.Size))

	m := &Module{root: g.do("(module # # #)", g.types, g.imports, g.definitions)}
	for i := range m.Arguments {
		m.Arguments[i] = Arguments{int32(g.integer()), int32(g.integer()), g.integer()}
	}
	return m
}

func (g *generator) chooseStyle(config Config) {
	g.features = g.chooseFeatures(config.Features)
	g.chooseSample(config)
	g.safety = pick(g, []int{0, 0, 0, 100, 30, 10})
	g.arities = []int{0, 1, 1, 1, 2, 2, 3, 4}
	if g.oneIn(3) {
		g.arities = append(g.arities, 7, 12, 20, 28)
	}
	g.linked = g.oneIn(8)
	for i := range g.favorites {
		g.favorites[i] = g.integer()
	}
	g.expressionUrn = weigh(g, expressionProductions())
	g.statementUrn = weigh(g, statementProductions())
	g.chooseOperators()

	g.variableTypes = []valueType{i32, i32, i64}
	g.offerType(i32)
	g.offerType(i64)
	g.offerType(f32)
	g.offerType(f64)
	if g.has(wasm.FeatureSIMD) {
		g.variableTypes = append(g.variableTypes, v128, v128)
		g.offerType(v128)
	}
}

// offerType lets variables have a type, often, seldom or never.
func (g *generator) offerType(t valueType) {
	g.variableTypes = append(g.variableTypes, slices.Repeat([]valueType{t}, pick(g, []int{0, 1, 1, 2, 6}))...)
}

func (g *generator) anyType() valueType { return pick(g, g.variableTypes) }

// someTypes returns a few types, or at times more than fit in registers.
func (g *generator) someTypes() []valueType {
	types := make([]valueType, pick(g, g.arities))
	for i := range types {
		types[i] = g.anyType()
	}
	return types
}

// resultTypes is someTypes, within what a function or a block may return.
func (g *generator) resultTypes() []valueType {
	types := g.someTypes()
	if !g.has(wasm.FeatureMultiValue) {
		return types[:min(len(types), 1)]
	}
	return types
}

// name returns an identifier that is new to the module.
func (g *generator) name(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func (g *generator) define(template string, given ...*node) {
	g.definitions.add(g.do(template, given...))
}

func (g *generator) declareGlobals() {
	g.define("(global " + g.globals.declare("$sp", i32) + " (mut i32) (i32.const 64))")
	g.define("(global $hash (mut i64) (i64.const 0))")
	g.define(fmt.Sprintf("(global $calls (mut i32) (i32.const %d))", recursionBudget))
	if g.linked {
		for range 2 {
			g.imports.add(g.do(`(import "provider" "global" (global ` + g.globals.declare(g.name("$g"), i32) + " (mut i32)))"))
		}
	}
	for range g.between(1, 6) {
		name, t := g.name("$g"), g.anyType()
		initial := g.constant(t)
		if t.isInteger() && g.has(wasm.FeatureExtendedConst) {
			initial = g.typed(t, "(<t>.[add|sub|mul] # {const:<t>})", initial)
		}
		if g.oneIn(5) {
			g.define(fmt.Sprintf("(global %s %s #)", g.globals.declareReadOnly(name, t), t), initial)
		} else {
			g.define(fmt.Sprintf("(global %s (mut %s) #)", g.globals.declare(name, t), t), initial)
		}
	}
}

type variable struct {
	name string
	typ  valueType
}

// variables are the locals or the globals that random code may use.
type variables struct {
	all                []variable
	readable, writable map[valueType][]string
}

func (v *variables) declareReadOnly(name string, t valueType) string {
	if v.all == nil {
		v.readable, v.writable = map[valueType][]string{}, map[valueType][]string{}
	}
	v.all = append(v.all, variable{name, t})
	v.readable[t] = append(v.readable[t], name)
	return name
}

func (v *variables) declare(name string, t valueType) string {
	v.declareReadOnly(name, t)
	v.writable[t] = append(v.writable[t], name)
	return name
}
