package ssa

import (
	"strings"
	"testing"

	"github.com/wrun-project/wrun/internal/abi"
)

// specimen is a valid function with one of most things, and names for its values.
type specimen struct {
	*Func
	param, object, inside, fill, call, result, sum, caught, phi Value
}

const specimenText = `b0:
  v1 = param.i32 #0
  v2 = param.ref #1
  v3 = interior.i64 v2, 8
  fill v3, v1, 16 {field3}
  call f7 v1
  v4 = result.i32 #0
  invoke -> b1, b2
b1:
  v5 = add.i32 v4, -1
  store8 [context+v5+4], v1 {memory0} !out_of_bounds_memory_access
  jump -> b3
b2:
  v6 = caught.ref
  jump -> b3
b3: <- b1, b2
  v7 = phi.i32 v5, v1
  return v7
`

func newSpecimen() (s specimen) {
	f := new(Func)
	f.Reset()
	join, normal, landing := f.NewBlock(), f.NewBlock(), f.NewBlock()
	s.Func = f
	s.param = f.Emit(0, Inst{Op: Param, Type: I32})
	s.object = f.Emit(0, Inst{Op: Param, Type: Ref, Imm: 1})
	s.inside = f.Emit(0, Inst{Op: Interior, Type: I64, Args: [3]Value{s.object, f.Const(I64, 8)}})
	s.fill = f.Emit(0, Inst{Op: Fill, Args: [3]Value{s.inside, s.param, f.Const(I64, 16)}, Class: NewClass(ObjectField, 3)})
	s.call = f.Emit(0, Inst{Op: Call, Args: f.List(s.param), Imm: 7})
	s.result = f.Emit(0, Inst{Op: Result, Type: I32, Args: [3]Value{s.call}})
	f.Emit(0, Inst{Op: Invoke})
	f.AddEdge(0, normal)
	f.AddEdge(0, landing)
	s.sum = f.Emit(normal, Inst{Op: Add, Type: I32, Args: [3]Value{s.result, f.Const(I32, 1<<32-1)}})
	f.Emit(normal, Inst{Op: Store8, Args: [3]Value{TheContext, s.sum, s.param}, Imm: 4, Class: NewClass(LinearMemory, 0), Trap: abi.TrapMemoryBounds})
	f.Jump(normal, join)
	s.caught = f.Emit(landing, Inst{Op: Caught, Type: Ref})
	f.Jump(landing, join)
	s.phi = f.NewPhi(join, I32)
	copy(f.Args(s.phi), []Value{s.sum, s.param})
	f.Emit(join, Inst{Op: Return, Args: f.List(s.phi)})
	return s
}

func TestString(t *testing.T) {
	if got := newSpecimen().String(); got != specimenText {
		t.Errorf("got\n%s\nwant\n%s", got, specimenText)
	}
}

func TestVerify(t *testing.T) {
	if err := newSpecimen().Verify(); err != nil {
		t.Fatal(err)
	}
	nine := func(v Value) []Value { return []Value{v, v, v, v, v, v, v, v, v} }
	for want, damage := range map[string]func(s specimen){
		"does not point back":           func(s specimen) { s.Blocks[1].Preds[0].Index = 1 },
		"has a predecessor":             func(s specimen) { s.AddEdge(1, 0) },
		"has 1 successors":              func(s specimen) { s.AddEdge(1, 1); s.AppendArg(s.phi, s.phi) },
		"one terminator":                func(s specimen) { s.Emit(1, Inst{Op: Return}) },
		"placed twice":                  func(s specimen) { s.Blocks[2].Insts[0] = s.inside },
		"does not belong":               func(s specimen) { s.Replace(s.sum, s.param) },
		"uses a copy":                   func(s specimen) { s.Args(s.phi)[0] = s.New(Inst{Op: Copy, Type: I32}) },
		"no block defines":              func(s specimen) { s.Args(s.phi)[0] = s.New(s.Insts[s.sum]) },
		"does not dominate":             func(s specimen) { s.Args(s.phi)[1] = s.sum },
		"may have thrown":               func(s specimen) { s.Args(s.phi)[1] = s.result },
		"each predecessor":              func(s specimen) { s.AppendArg(s.phi, s.param) },
		"operand of the wrong type":     func(s specimen) { s.Args(s.phi)[1] = s.caught },
		"second operand cannot be ref":  func(s specimen) { s.Args(s.sum)[1] = s.object },
		"first operand cannot be void":  func(s specimen) { s.Args(s.sum)[0] = 0 },
		"must open the entry":           func(s specimen) { s.Insts[s.sum] = s.Insts[s.param] },
		"must follow its call":          func(s specimen) { s.Insts[s.sum] = s.Insts[s.result] },
		"must follow a call":            func(s specimen) { s.Insts[s.result] = Inst{Op: Clz, Type: I32, Args: [3]Value{s.param}} },
		"must open a landing":           func(s specimen) { s.Insts[s.sum] = s.Insts[s.caught] },
		"the second opens with caught":  func(s specimen) { s.Insts[s.caught] = Inst{Op: Fence} },
		"than fit in registers":         func(s specimen) { s.Insts[s.call].Args = s.List(nine(s.param)...) },
		"names no variable":             func(s specimen) { s.Insts[s.sum] = Inst{Op: GetVar, Type: I32} },
		"interior address after a safe": func(s specimen) { s.Insts[s.sum] = Inst{Op: Wrap, Type: I32, Args: [3]Value{s.inside}} },
	} {
		s := newSpecimen()
		damage(s)
		if err := s.Verify(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
