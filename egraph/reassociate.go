package egraph

import (
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// reassociator shortens chains of one associative operation, by joining the operand that
// is ready last at the end:
//
//	v1 = add sum, a        v2 = add a, b
//	v2 = add v1, b    =>   v3 = add v2, c
//	v3 = add v2, c         v4 = add v3, sum     <- one step from sum, not three
//
// Producers leave that to a scheduler for the real machine. It decides the speed of
// unrolled reductions and of hash rounds. Only one operand moves, so a chain holds at most
// one more register.
//
// It requires a function without copies or dead code, and keeps it so.
type reassociator struct {
	f     *ssa.Func
	links []chainLink // by value
	block ssa.BlockID
}

type chainLink struct {
	block ssa.BlockID
	uses  uint32
	// ready estimates the cycle at which the value is known, from the start of its block.
	ready uint32
	// For an operation of a chain: its operand that is ready last, the operation that
	// takes that, and when the chain's value would be ready without it.
	latest, taker ssa.Value
	rest          uint32
	inner         bool // only the next operation of a chain uses it
}

// minGain is the cycles that a move must save, since the estimates are rough.
const minGain = 1

func (r *reassociator) run(f *ssa.Func) {
	r.f, r.links = f, reuse.Zeroed(r.links, len(f.Insts))
	f.OrderBlocks()
	for _, b := range f.Flow.Order {
		for _, list := range [...][]ssa.Value{f.Blocks[b].Phis, f.Blocks[b].Insts} {
			for _, v := range list {
				r.links[v].block = b
				for _, arg := range f.Args(v) {
					r.links[arg].uses++
				}
			}
		}
	}
	for _, r.block = range f.Flow.Order {
		block := &f.Blocks[r.block]
		if !r.markChains(block) {
			continue
		}
		// A value that goes round a loop is as late as the trip before makes it.
		for i, pred := range block.Preds {
			if pred.Block == r.block {
				r.schedule(block, false)
				for _, phi := range block.Phis {
					r.links[phi].ready = r.ready(f.Args(phi)[i])
				}
			}
		}
		r.schedule(block, true)
	}
}

func associates(in *ssa.Inst) bool {
	switch in.Op {
	case ssa.Add, ssa.Sub, ssa.And, ssa.Or, ssa.Xor, ssa.Mul:
		return true
	case ssa.Vector:
		switch wasm.Opcode(in.Class) {
		case wasm.I8x16Add, wasm.I16x8Add, wasm.I32x4Add, wasm.I64x2Add, wasm.V128And, wasm.V128Or, wasm.V128Xor:
			return true
		}
	}
	return false
}

// joinedBy lets a sum run through the first operand of a subtraction.
func joinedBy(op ssa.Op) ssa.Op {
	if op == ssa.Sub {
		return ssa.Add
	}
	return op
}

// markChains reports whether a block has any. Constants stay outermost, where addresses
// and immediates take them.
func (r *reassociator) markChains(block *ssa.Block) (found bool) {
	for _, v := range block.Insts {
		in := &r.f.Insts[v]
		if !r.isLink(in) {
			continue
		}
		for i, arg := range in.Args[:2] {
			inner, link := &r.f.Insts[arg], &r.links[arg]
			if (in.Op != ssa.Sub || i == 0) && joinedBy(inner.Op) == joinedBy(in.Op) && inner.Class == in.Class && link.uses == 1 && link.block == r.block && r.isLink(inner) {
				link.inner, found = true, true
			}
		}
	}
	return found
}

func (r *reassociator) isLink(in *ssa.Inst) bool {
	return associates(in) && r.f.Insts[in.Args[1]].Op != ssa.Const
}

func (r *reassociator) ready(v ssa.Value) uint32 {
	if r.links[v].block != r.block {
		return 0
	}
	return r.links[v].ready
}

func latency(in *ssa.Inst) uint32 {
	if in.Op == ssa.Mul || in.Op == ssa.MulHighU || in.Op == ssa.MulHighS {
		return 3
	}
	return 1
}

// schedule estimates when each value is ready. A load counts as one step, because the
// processor runs it far ahead unless its address is late.
func (r *reassociator) schedule(block *ssa.Block, rewrite bool) {
	for i, v := range block.Insts {
		in, link := &r.f.Insts[v], &r.links[v]
		link.ready = 0
		for _, arg := range r.f.Args(v) {
			link.ready = max(link.ready, r.ready(arg))
		}
		if link.ready += latency(in); !r.isLink(in) {
			continue
		}
		r.findLatest(v)
		best := max(link.rest, r.ready(link.latest)) + latency(in)
		if rewrite && !link.inner && link.taker != v && r.f.Insts[link.taker].Op != ssa.Sub && best+minGain <= link.ready {
			r.moveLatest(block.Insts[:i+1])
			link.ready = best
		}
	}
}

func (r *reassociator) findLatest(v ssa.Value) {
	in, link := &r.f.Insts[v], &r.links[v]
	latest := func(arg ssa.Value) ssa.Value {
		if r.links[arg].inner {
			return r.links[arg].latest
		}
		return arg
	}
	side, other := in.Args[0], in.Args[1]
	if in.Op != ssa.Sub && r.ready(latest(other)) > r.ready(latest(side)) {
		side, other = other, side
	}
	link.latest, link.taker, link.rest = latest(side), v, r.ready(other)
	if inner := &r.links[side]; inner.inner {
		link.taker, link.rest = inner.taker, max(inner.rest, link.rest)+latency(in)
	}
}

// maxChainSpan bounds the instructions that a move shifts, and the life that it lengthens.
const maxChainSpan = 64

// moveLatest rewrites the chain that ends insts. The operation that took the latest operand
// leaves its place, and comes back as the chain's last but one.
func (r *reassociator) moveLatest(insts []ssa.Value) {
	insts = insts[max(len(insts)-maxChainSpan, 0):]
	last := len(insts) - 1
	root, link := &r.f.Insts[insts[last]], &r.links[insts[last]]
	at := last
	for at >= 0 && insts[at] != link.taker {
		at--
	}
	if at < 0 {
		return
	}
	taker := &r.f.Insts[link.taker]
	kept := taker.Args[0] ^ taker.Args[1] ^ link.latest
	for _, v := range insts[at+1:] {
		for i, arg := range r.f.Args(v) {
			if arg == link.taker {
				r.f.Args(v)[i] = kept
			}
		}
	}
	copy(insts[at:], insts[at+1:last])
	insts[last-1] = link.taker
	taker.Op, root.Op = root.Op, taker.Op
	taker.Args, root.Args = root.Args, [3]ssa.Value{link.taker, link.latest}
}
