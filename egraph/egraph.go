package egraph

import (
	"encoding/binary"
	"math/bits"

	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// graph is an acyclic e-graph laid over a function's instructions.
//
// A class of equal values goes by the name of its cheapest form, the leader. Operands
// are always leaders. The other forms hang from the leader in a list of Union nodes,
// so that rules can match them:
//
//	v5 = shl v1, 2     <- the leader, with others = v6
//	v6 = union v4, 0
//	v4 = mul v1, 4
//
// Rules run once, when a node is created, and a class never changes afterwards. There
// is therefore no rebuilding, and no cycle.
type graph struct {
	f     *ssa.Func
	off   mechanism.Set
	nodes []node // by Value

	table    []ssa.Value // hash-conses the pure nodes
	interned int
	births   uint32
	depth    int    // of rewrites within rewrites
	pos      uint32 // of the node being rewritten, which its new forms inherit

	// The state of the walk.
	order   []ssa.BlockID // the dominator tree in preorder
	blocks  []blockState
	block   ssa.BlockID
	effects effects // of the block so far
	clock   uint32  // counts instructions, and so rises along every path of the tree
	loops   []loopState
	origins []origin
	facts   []fact
	scopes  []int // by depth in the dominator tree: how many facts hold above it
	memory  memory
	sets    stratifiedSets

	openChecks []openCheck
	allocates  bool
}

// node is what is known of a value wherever it is available.
type node struct {
	bits   uint64 // that may be set
	shapes uint64 // the shape of each form of the class
	leader ssa.Value
	others ssa.Value // a Union, or zero
	// since is the clock when the last of the value's impure inputs was defined.
	since    uint32
	born     uint32 // orders nodes by creation, and so after their operands
	fact     uint32 // in graph.facts: the latest about this value
	accesses uint32 // in memory.accesses: the latest through this value
	held     bool   // an instruction that is not pure has used it
}

const (
	maxRewriteDepth = 5
	maxForms        = 4
)

// shape gives each op a bit, with which rules rule out a match quickly. Some share one.
func shape(op ssa.Op) uint64 { return 1 << (op % 64) }

func (g *graph) reset(f *ssa.Func, off mechanism.Set) {
	g.f, g.off, g.interned, g.births = f, off, 0, 0
	g.nodes = reuse.Zeroed(g.nodes, len(f.Insts))
	g.table = reuse.Zeroed(g.table, 1<<bits.Len(uint(len(f.Insts)+32)))
}

func (g *graph) isHeld(v ssa.Value) bool { return g.nodes[v].held }

func (g *graph) typeOf(v ssa.Value) ssa.Type { return g.f.Insts[v].Type }

// leader returns the class of a value that has been visited, or of a constant.
func (g *graph) leader(v ssa.Value) ssa.Value {
	if leader := g.nodes[v].leader; leader != 0 || v == 0 {
		return leader
	}
	return g.internUnplaced(v)
}

func (g *graph) internUnplaced(v ssa.Value) ssa.Value {
	slot := g.find(v)
	if *slot == 0 {
		g.define(v, 0)
		g.enter(slot, v)
		return v
	}
	g.nodes[v].leader = *slot
	return *slot
}

// define makes a value a class of its own.
func (g *graph) define(v ssa.Value, since uint32) {
	in, n := &g.f.Insts[v], &g.nodes[v]
	g.births++
	n.leader, n.since, n.born, n.shapes, n.bits = v, since, g.births, shape(in.Op), g.possibleBits(in)
}

func (g *graph) add(in ssa.Inst) ssa.Value {
	g.nodes = append(g.nodes, node{})
	return g.f.New(in)
}

// constant returns the class of a constant, whose bits are cut to size.
func (g *graph) constant(t ssa.Type, bits uint64) ssa.Value {
	v := g.add(ssa.Inst{Op: ssa.Const, Type: t, Imm: bits & t.Ones()})
	leader := g.internUnplaced(v)
	if leader != v {
		g.f.Insts, g.nodes = g.f.Insts[:v], g.nodes[:v]
	}
	return leader
}

// integer returns the bits of an integer constant.
func (g *graph) integer(v ssa.Value) (bits uint64, ok bool) {
	in := &g.f.Insts[v]
	return in.Imm, in.Op == ssa.Const && in.Type.IsInt()
}

// isInteger reports whether v is a given integer constant.
func (g *graph) isInteger(v ssa.Value, n int64) bool {
	in := &g.f.Insts[v]
	return in.Op == ssa.Const && in.Imm == uint64(n)&in.Type.Ones() && in.Type.IsInt()
}

// make returns the class of a pure operation on classes.
func (g *graph) make(op ssa.Op, t ssa.Type, x, y, z ssa.Value) ssa.Value {
	return g.intern(g.add(ssa.Inst{Op: op, Type: t, Args: [3]ssa.Value{x, y, z}, Pos: g.pos}))
}

// intern returns the class of a pure instruction whose operands are leaders. If no
// node is like it, it becomes one, and is rewritten.
func (g *graph) intern(v ssa.Value) ssa.Value {
	g.orderOperands(&g.f.Insts[v])
	slot := g.find(v)
	if *slot != 0 && !g.off.Has(mechanism.GVN) {
		return g.nodes[*slot].leader
	}
	args := &g.f.Insts[v].Args
	g.define(v, max(g.nodes[args[0]].since, g.nodes[args[1]].since, g.nodes[args[2]].since))
	g.enter(slot, v)
	if g.off.Has(mechanism.Rules) {
		return v
	}
	leader := g.fold(v)
	if leader == 0 {
		leader = g.rewrite(v)
	}
	g.nodes[v].leader = leader
	return leader
}

// orderOperands puts a constant on the right, where rules and back ends look for it.
func (g *graph) orderOperands(in *ssa.Inst) {
	if g.f.Insts[in.Args[0]].Op != ssa.Const {
		return
	}
	if in.Op.ComparesIntegers() {
		in.Op = in.Op.Swapped()
	} else if !in.Op.Is(ssa.Commutes) {
		return
	}
	in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
}

// fold returns the constant that an instruction gives, or zero. A NaN is left for the
// machine to compute, so that its payload does not depend on the tier.
func (g *graph) fold(v ssa.Value) ssa.Value {
	in := &g.f.Insts[v]
	if !in.Op.IsScalar() || in.Op == ssa.Select {
		return 0
	}
	x, y := &g.f.Insts[in.Args[0]], &g.f.Insts[in.Args[1]]
	if x.Op != ssa.Const || y.Op != ssa.Const && in.Args[1] != 0 {
		if g.nodes[v].bits == 0 {
			return g.constant(in.Type, 0)
		}
		return 0
	}
	result, trap := ssa.Eval(in.Op, in.Type, x.Type, [3]uint64{x.Imm, y.Imm})
	if trap != 0 || in.Type.IsNaN(result) {
		return 0
	}
	return g.constant(in.Type, result)
}

// rewrite applies the rules to a new node, and returns the leader of its class.
func (g *graph) rewrite(v ssa.Value) ssa.Value {
	in := &g.f.Insts[v]
	if g.depth == maxRewriteDepth {
		return v
	}
	t := in.Type
	if in.Op.Is(ssa.Compares) {
		t = g.typeOf(in.Args[0])
	}
	outer := g.pos
	g.depth, g.pos = g.depth+1, in.Pos
	leader := g.applyRules(in.Op, v, t, in.Args[0], in.Args[1], in.Args[2])
	g.depth, g.pos = g.depth-1, outer
	return leader
}

// unite adds a form to the class that grows from the new node root, and returns the
// class's leader. A form that existed before has a class already, which stays as it is.
// Nor may forms be united that need different inputs: one might be missing where the
// other is used.
func (g *graph) unite(root, leader, form ssa.Value) ssa.Value {
	if form == leader {
		return leader
	}
	if !g.isCheaper(leader, form) {
		leader, form = form, leader
	}
	if g.nodes[leader].born < g.nodes[root].born || g.nodes[leader].since != g.nodes[form].since || g.countForms(leader) == maxForms {
		return leader
	}
	union := g.add(ssa.Inst{Op: ssa.Union, Type: g.typeOf(form), Args: [3]ssa.Value{form, g.nodes[leader].others}})
	class := &g.nodes[leader]
	class.others = union
	class.shapes |= shape(g.f.Insts[form].Op)
	class.bits &= g.nodes[form].bits
	return leader
}

func (g *graph) countForms(leader ssa.Value) int {
	count := 1
	for union := g.nodes[leader].others; union != 0; union = g.f.Insts[union].Args[1] {
		count++
	}
	return count
}

// nextForm steps through a list of unions. The form is zero at its end.
func (g *graph) nextForm(union ssa.Value) (form, rest ssa.Value) {
	args := &g.f.Insts[union].Args
	return args[0], args[1]
}

// find returns the slot of the table that holds a node like v, or else an empty one.
func (g *graph) find(v ssa.Value) *ssa.Value {
	in, mask := &g.f.Insts[v], uint64(len(g.table)-1)
	for i := g.hash(in); ; i++ {
		slot := &g.table[i&mask]
		if *slot == 0 || g.isAlike(in, &g.f.Insts[*slot]) {
			return slot
		}
	}
}

func (g *graph) hash(in *ssa.Inst) uint64 {
	const mixer = 0x9e3779b97f4a7c15
	imm := in.Imm
	if in.Op == ssa.VConst {
		bytes := &g.f.Vectors[imm]
		imm = binary.LittleEndian.Uint64(bytes[:])*mixer + binary.LittleEndian.Uint64(bytes[8:])
	}
	x, y := uint64(min(in.Args[0], in.Args[1])), uint64(max(in.Args[0], in.Args[1]))
	kind := uint64(in.Op)<<56 | uint64(in.Type)<<52 | uint64(in.Class)<<36 | uint64(in.Args[2])
	high, low := bits.Mul64((x<<32|y)*mixer+kind^imm, mixer)
	return high ^ low>>32
}

func (g *graph) isAlike(a, b *ssa.Inst) bool {
	switch {
	case a.Op != b.Op || a.Type != b.Type || a.Class != b.Class:
		return false
	case a.Op == ssa.VConst:
		return g.f.Vectors[a.Imm] == g.f.Vectors[b.Imm]
	}
	return a.Imm == b.Imm && (a.Args == b.Args || a.Args[0] == b.Args[1] && a.Args[1] == b.Args[0] && a.Op.Is(ssa.Commutes))
}

// enter fills a slot that find returned.
func (g *graph) enter(slot *ssa.Value, v ssa.Value) {
	*slot = v
	if g.interned++; 2*g.interned <= len(g.table) {
		return
	}
	old := g.table
	g.table = make([]ssa.Value, 2*len(old))
	for _, v := range old {
		if v != 0 {
			*g.find(v) = v
		}
	}
}
