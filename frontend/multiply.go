package frontend

import (
	"fmt"
	"slices"

	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Without wide arithmetic, C, Zig and Rust multiply 128-bit numbers by calling
//
//	__multi3(result *[2]u64, xLow, xHigh, yLow, yHigh u64)
//
// which works in 32-bit halves. Such a function is known by what it computes: its
// body is evaluated symbolically, up to the order of sums and of other commuting
// operands, and compared with the two formulas that the runtime libraries use.

// wideStore is one of the two stores of a function that multiplies.
type wideStore struct {
	pos    uint32
	offset uint64 // 0 for the low half, 8 for the high one
}

var multiplierParams = []wasm.ValType{wasm.I32, wasm.I64, wasm.I64, wasm.I64, wasm.I64}

const (
	maxMultiplierSize = 256
	maxAddends        = 16
)

// findMultipliers returns the stores, in order, of each function that multiplies.
func findMultipliers(m *wasm.Module) map[uint32][]wideStore {
	found := map[uint32][]wideStore{}
	for index := m.ImportedFuncs; int(index) < len(m.Funcs); index++ {
		signature := m.FuncType(index)
		if len(m.Funcs[index].Body) <= maxMultiplierSize && len(signature.Results) == 0 && slices.Equal(signature.Params, multiplierParams) {
			if stores := multiplierStores(m.Body(index)); stores != nil {
				found[index] = stores
			}
		}
	}
	return found
}

// multiply stands in for the body of a function that multiplies.
func (t *Translator) multiply(stores []wideStore) {
	yLow, yHigh := t.pop2()
	result, xLow, xHigh := t.pop3()
	cross := t.binary(ssa.Add, t.binary(ssa.Mul, xLow, yHigh), t.binary(ssa.Mul, xHigh, yLow))
	halves := [2]ssa.Value{t.binary(ssa.Mul, xLow, yLow), t.binary(ssa.Add, t.binary(ssa.MulHighU, xLow, yLow), cross)}
	for _, s := range stores {
		t.pos = s.pos
		t.store(t.locate(&t.m.memories[0], result, s.offset, 8), halves[s.offset/8])
	}
}

// term names an expression. Two that are equal have the same value.
type term int

// algebra gives each distinct expression a term.
type algebra struct {
	terms   map[string]term
	addends map[term][]term // of sums
}

func (a *algebra) intern(op wasm.Opcode, constant uint64, operands ...term) term {
	key := fmt.Sprint(op, constant, operands)
	if a.terms[key] == 0 {
		a.terms[key] = term(len(a.terms) + 1)
	}
	return a.terms[key]
}

func (a *algebra) constant(x uint64) term { return a.intern(wasm.I64Const, x) }

// apply returns zero for an instruction that no formula uses.
func (a *algebra) apply(op wasm.Opcode, x, y term) term {
	switch op {
	case wasm.I64Add:
		return a.sum(x, y)
	case wasm.I64Mul, wasm.I64And, wasm.I64Or:
		return a.intern(op, 0, min(x, y), max(x, y))
	case wasm.I64GtU:
		return a.intern(wasm.I64LtU, 0, y, x)
	case wasm.I64LtU, wasm.I64Shl, wasm.I64ShrU:
		return a.intern(op, 0, x, y)
	}
	return 0
}

func (a *algebra) sum(operands ...term) term {
	var addends []term
	for _, x := range operands {
		if a.addends[x] != nil {
			addends = append(addends, a.addends[x]...)
		} else {
			addends = append(addends, x)
		}
	}
	slices.Sort(addends)
	sum := a.intern(wasm.I64Add, 0, addends...)
	if len(addends) <= maxAddends {
		a.addends[sum] = addends
	}
	return sum
}

// products returns the halves of x times y, by each formula.
func (a *algebra) products(x, y term) [][2]term {
	mul := func(x, y term) term { return a.apply(wasm.I64Mul, x, y) }
	low := func(x term) term { return a.apply(wasm.I64And, x, a.constant(1<<32-1)) }
	high := func(x term) term { return a.apply(wasm.I64ShrU, x, a.constant(32)) }
	raise := func(x term) term { return a.apply(wasm.I64Shl, x, a.constant(32)) }
	below := func(x, y term) term { return a.apply(wasm.I64LtU, x, y) }
	bottom, left, right, top := mul(low(x), low(y)), mul(high(x), low(y)), mul(low(x), high(y)), mul(high(x), high(y))

	// One adds in steps that cannot overflow.
	first := a.sum(high(bottom), left)
	second := a.sum(low(first), right)
	stepwise := [2]term{a.apply(wasm.I64Or, raise(second), low(bottom)), a.sum(top, high(first), high(second))}

	// The other recovers the carries.
	middle := a.sum(left, right)
	half := a.sum(bottom, raise(middle))
	upper := a.apply(wasm.I64Or, raise(below(middle, left)), high(middle))
	return [][2]term{stepwise, {half, a.sum(top, upper, below(half, bottom))}}
}

// multiplierStores returns nil unless the body stores the product and does nothing else.
func multiplierStores(body wasm.Reader) []wideStore {
	a := algebra{map[string]term{}, map[term][]term{}}
	var params []term
	for i := range multiplierParams {
		params = append(params, a.intern(wasm.LocalGet, uint64(i)))
	}
	stores, halves := a.evaluate(body, params)
	xLow, xHigh, yLow, yHigh := params[1], params[2], params[3], params[4]
	cross := a.sum(a.apply(wasm.I64Mul, xLow, yHigh), a.apply(wasm.I64Mul, xHigh, yLow))
	for _, product := range append(a.products(xLow, yLow), a.products(yLow, xLow)...) {
		if len(stores) == 2 && halves == [2]term{product[0], a.sum(product[1], cross)} {
			return stores
		}
	}
	return nil
}

// evaluate runs straight-line code. It returns no stores if it meets anything unknown.
func (a *algebra) evaluate(body wasm.Reader, params []term) (stores []wideStore, halves [2]term) {
	locals := append(slices.Clone(params), make([]term, len(body.Locals(nil)))...)
	var stack []term
	var in wasm.Instr
	for body.Next(&in) && in.Op != wasm.End {
		top := len(stack) - 1
		switch op := in.Op; {
		case op == wasm.LocalGet && locals[in.Index] != 0:
			stack = append(stack, locals[in.Index])
		case op == wasm.LocalSet:
			locals[in.Index], stack = stack[top], stack[:top]
		case op == wasm.LocalTee:
			locals[in.Index] = stack[top]
		case op == wasm.I64Const:
			stack = append(stack, a.constant(in.Value))
		case op == wasm.I64ExtendI32U && stack[top] != params[0]: // of a comparison, which keeps its term
		case op == wasm.I64Store && in.Index == 0 && in.Offset&^8 == 0 && stack[top-1] == params[0]:
			stores, halves[in.Offset/8], stack = append(stores, wideStore{in.Pos, in.Offset}), stack[top], stack[:top-1]
		case top > 0 && a.apply(op, stack[top-1], stack[top]) != 0:
			stack = append(stack[:top-1], a.apply(op, stack[top-1], stack[top]))
		default:
			return nil, halves
		}
	}
	return stores, halves
}
