package egraph

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/wrun-project/wrun/egraph/dsl"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
)

// trial builds random expressions in a graph, and evaluates them.
type trial struct {
	random *rand.Rand
	f      ssa.Func
	g      graph
	names  map[string]ssa.Value
	inputs []ssa.Value
	values map[ssa.Value]uint64
	recent []uint64 // constants, from which others are derived
}

func (r *trial) reset(off mechanism.Set) {
	r.f.Reset()
	r.g.reset(&r.f, off)
	r.names, r.inputs, r.recent = map[string]ssa.Value{}, nil, []uint64{0}
}

// number favors the values at which rules go wrong, and those that make them fire.
func (r *trial) number(t ssa.Type) uint64 {
	random := r.random
	near := func(x uint64) uint64 { return x + random.Uint64N(3) - 1 }
	recent := r.recent[random.IntN(len(r.recent))]
	choices := [...]uint64{
		random.Uint64N(4), random.Uint64N(70), -random.Uint64N(20), 8 * random.Uint64N(9),
		near(1 << random.UintN(64)), near(1 << (8 << random.UintN(4))), near(1 << (8<<random.UintN(4) - 1)), -near(1 << random.UintN(64)),
		random.Uint64(), random.Uint64() >> random.UintN(64),
		near(recent), t.Width() - recent, ^recent, near(recent * random.Uint64N(1<<random.UintN(63))),
	}
	return choices[random.IntN(len(choices))] & t.Ones()
}

func (r *trial) constant(t ssa.Type) ssa.Value {
	r.recent = append(r.recent, r.number(t))
	return r.g.constant(t, r.recent[len(r.recent)-1])
}

// variable returns an input, of which some bits may be known.
func (r *trial) variable(t ssa.Type) ssa.Value {
	v := r.g.add(ssa.Inst{Op: ssa.Param, Type: t})
	r.g.define(v, 1)
	if t.IsInt() && r.random.IntN(2) == 0 {
		r.g.nodes[v].bits = r.number(t) | 1<<r.random.UintN(2)
	}
	r.inputs = append(r.inputs, v)
	return v
}

func (r *trial) operandType(op ssa.Op, result ssa.Type) ssa.Type {
	switch _, fixed := dsl.Types(op); {
	case fixed != ssa.Void:
		return fixed
	case op.ComparesIntegers():
		return ssa.I32 + ssa.Type(r.random.IntN(2))
	case op.Is(ssa.Compares):
		return ssa.F32 + ssa.Type(r.random.IntN(2))
	}
	return result
}

// instantiate builds a pattern. It returns zero if the pattern cannot have the type.
func (r *trial) instantiate(term *dsl.Term, t ssa.Type) ssa.Value {
	if term.Kind == dsl.Operation {
		return r.operation(term, t)
	}
	if term.Kind != dsl.Variable && !t.IsInt() {
		return 0
	}
	switch {
	case term.Kind == dsl.Literal:
		n, _ := strconv.ParseInt(term.Text, 0, 64)
		return r.g.constant(t, uint64(n))
	case r.names[term.Text] != 0:
	case term.Kind == dsl.Constant:
		r.names[term.Text] = r.constant(t)
	default:
		r.names[term.Text] = r.variable(t)
	}
	if r.g.typeOf(r.names[term.Text]) != t {
		return 0
	}
	return r.names[term.Text]
}

func (r *trial) operation(term *dsl.Term, t ssa.Type) ssa.Value {
	result, _ := dsl.Types(term.Op)
	if result != ssa.Void && result != t || term.Op != ssa.Select && t.IsInt() == (term.Op >= ssa.FAdd) {
		return 0
	}
	in := ssa.Inst{Op: term.Op, Type: t}
	operands := r.operandType(term.Op, t)
	for i, arg := range term.Args {
		want := operands
		if term.Op == ssa.Select && i == 0 {
			want = ssa.I32
		}
		if in.Args[i] = r.instantiate(arg, want); in.Args[i] == 0 {
			return 0
		}
	}
	v := r.g.add(in)
	r.g.define(v, 1)
	r.names[term.Alias] = v
	return v
}

// eval also checks each node's types, and what the graph claims of its bits.
func (r *trial) eval(t *testing.T, v ssa.Value) (uint64, abi.Trap) {
	in := &r.f.Insts[v]
	if x, ok := r.values[v]; ok || in.Op == ssa.Const {
		return x | in.Imm, abi.NoTrap
	}
	var args [3]uint64
	operands := r.f.Args(v)
	for i, arg := range operands {
		args[i], _ = r.eval(t, arg)
	}
	last := r.g.typeOf(operands[len(operands)-1])
	result, fixed := dsl.Types(in.Op)
	if len(operands) > 1 && r.g.typeOf(operands[len(operands)-2]) != last || fixed != ssa.Void && fixed != last ||
		result != ssa.Void && in.Type != result || result == ssa.Void && in.Type != last {
		t.Fatalf("%s has the wrong types", r.show(v))
	}
	x, trap := ssa.Eval(in.Op, in.Type, r.g.typeOf(in.Args[0]), args)
	if x&^r.g.bits(v) != 0 {
		t.Fatalf("%s is %#x, outside the bits %#x", r.show(v), x, r.g.bits(v))
	}
	r.values[v] = x
	return x, trap
}

func (r *trial) show(v ssa.Value) string {
	in := &r.f.Insts[v]
	if in.Op == ssa.Const || in.Op == ssa.Param {
		return in.Op.String() + "=0x" + strconv.FormatUint(in.Imm|r.values[v], 16)
	}
	text := "(" + in.Op.String() + "." + in.Type.String()
	for _, arg := range r.f.Args(v) {
		text += " " + r.show(arg)
	}
	return text + ")"
}

// requireEqual compares two values on several inputs.
func (r *trial) requireEqual(t *testing.T, before, after ssa.Value) {
	for range 12 {
		r.values = map[ssa.Value]uint64{}
		for _, v := range r.inputs {
			r.values[v] = r.number(r.g.typeOf(v)) & r.g.bits(v)
		}
		want, trap := r.eval(t, before)
		if got, _ := r.eval(t, after); got != want || trap != abi.NoTrap || r.g.typeOf(before) != r.g.typeOf(after) {
			t.Fatalf("%s is %#x (%v), but became %s, which is %#x", r.show(before), want, trap, r.show(after), got)
		}
	}
}

func loadRules(t *testing.T) []dsl.Rule {
	rules, err := dsl.Load(os.DirFS("rules"))
	if err != nil {
		t.Fatal(err)
	}
	if len(rules) != len(compiledRules) {
		t.Fatal("the rules have changed: run go generate")
	}
	return rules
}

var scalarTypes = [...]ssa.Type{ssa.I32, ssa.I64, ssa.I32, ssa.I64, ssa.F32, ssa.F64}

// TestEachRule applies each rule alone to instances of its pattern.
func TestEachRule(t *testing.T) {
	r := trial{random: rand.New(rand.NewPCG(1, 1))}
	for i, rule := range loadRules(t) {
		t.Run(rule.Where, func(t *testing.T) {
			fired, wanted := 0, 200
			if rule.Pattern.Op.IsDivision() {
				wanted = 3000
			}
			for n := 0; n < 40*wanted && fired < wanted; n++ {
				r.reset(mechanism.Rules)
				root := r.instantiate(rule.Pattern, scalarTypes[n%len(scalarTypes)])
				if root == 0 {
					continue
				}
				in := r.f.Insts[root]
				if in.Op.Is(ssa.Compares) {
					in.Type = r.g.typeOf(in.Args[0])
				}
				if result := compiledRules[i](&r.g, in.Type, in.Args[0], in.Args[1], in.Args[2]); result != 0 {
					fired++
					r.requireEqual(t, root, result)
				}
			}
			if fired < 10 {
				t.Errorf("%s fired only %d times", rule.Text, fired)
			}
		})
	}
}

// TestRulesTogether nests the patterns in each other, and compares the result with the
// leader of its class.
func TestRulesTogether(t *testing.T) {
	r, rules := trial{random: rand.New(rand.NewPCG(2, 2))}, loadRules(t)
	for range 30000 {
		r.reset(0)
		var root ssa.Value
		for range 6 {
			pattern := rules[r.random.IntN(len(rules))].Pattern
			if v := r.instantiate(pattern, scalarTypes[r.random.IntN(2)]); v != 0 && !pattern.Op.IsDivision() {
				root, r.names = v, map[string]ssa.Value{"x": v, "y": r.names["x"]}
			}
		}
		if root != 0 {
			r.requireEqual(t, root, r.rebuild(root, map[ssa.Value]ssa.Value{}))
		}
	}
}

func (r *trial) rebuild(v ssa.Value, done map[ssa.Value]ssa.Value) ssa.Value {
	in := r.f.Insts[v]
	if !in.Op.IsScalar() {
		return v
	}
	if done[v] == 0 {
		done[v] = r.g.make(in.Op, in.Type, r.rebuild(in.Args[0], done), r.rebuild(in.Args[1], done), r.rebuild(in.Args[2], done))
	}
	return done[v]
}

// TestIntervals checks that a value stays within its interval as comparisons narrow it.
func TestIntervals(t *testing.T) {
	r := trial{random: rand.New(rand.NewPCG(3, 3))}
	for n := range 50000 {
		typ := scalarTypes[n%2]
		x, y := r.numberAfter(typ, 0), uint64(0)
		left, right := between(typ, 0, typ.Ones()), interval{}
		for range 5 {
			y = r.numberAfter(typ, x)
			right = between(typ, y-min(y, r.random.Uint64N(2)*r.number(typ)), y|r.random.Uint64N(2)*r.number(typ))
			op := ssa.Eq + ssa.Op(r.random.IntN(int(ssa.LeU-ssa.Eq)+1))
			if holds, _ := ssa.Eval(op, ssa.I32, typ, [3]uint64{x, y}); holds == 0 {
				op = op.Negated()
			}
			if left.compare(right)&orderings[op] == 0 {
				t.Fatalf("%#x %v %#x, which %v and %v rule out", x, op, y, left, right)
			}
			if left = left.narrow(typ, op, right); r.random.IntN(3) == 0 {
				c := r.number(typ)
				x, left = (x+c)&typ.Ones(), left.plus(typ, c)
			}
			if left.intersect(exactly(typ, x)).isEmpty() {
				t.Fatalf("%#x is outside %v", x, left)
			}
		}
	}
}

func (r *trial) numberAfter(t ssa.Type, recent uint64) uint64 {
	r.recent = append(r.recent[:0], recent)
	return r.number(t)
}
