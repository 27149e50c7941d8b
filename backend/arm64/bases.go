package arm64

import (
	"math/bits"

	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
)

// baseSharer gives accesses the form that the processor has: a base with an index or with
// a short offset, never both. What is left over becomes a sum, which later accesses share
// and which leaves a loop that does not change it.
//
//	load [memory+v1+4]        v2 = add memory, v1
//	load [memory+v1+8]   =>   load [v2+4]
//	                          load [v2+8]
//
// A sum is not kept across a call, where saving it would cost more than repeating it. The
// pass requires dominators and loops, and keeps them valid.
type baseSharer struct {
	f     *ssa.Func
	homes []ssa.BlockID // by value
	// An era ends at a call. eras holds the one in which each block ends.
	eras         []uint32
	era, lastEra uint32
	loops        []loopState
	// sums is a cache. Its entries for earlier functions are of earlier eras.
	sums [1 << sumBits]sum

	block ssa.BlockID
	insts []ssa.Value
}

type loopState struct {
	calls   float32 // the frequency of its blocks that call
	hoisted int
}

type sumKey struct {
	base, index ssa.Value
	constant    int32
}

type sum struct {
	sumKey
	value ssa.Value
	era   uint32
}

const (
	sumBits   = 8
	lookAhead = 16
	// maxHoisted bounds the registers that sums take from a loop.
	maxHoisted = 8
	// What runs in less than this share of a loop's iterations does not count.
	rareShare = 0.2
)

func (s *baseSharer) run(f *ssa.Func) {
	if s.lastEra >= 1<<31 {
		s.lastEra, s.sums = 0, [1 << sumBits]sum{}
	}
	s.f = f
	s.homes, s.eras = reuse.Zeroed(s.homes, len(f.Insts)), reuse.Resized(s.eras, len(f.Blocks))
	s.weighCalls()
	for _, b := range f.Flow.Order {
		s.enter(b)
		for i, v := range f.Blocks[b].Insts {
			switch in := &f.Insts[v]; {
			case in.Op.Is(ssa.Loads | ssa.Stores):
				s.rewrite(v, f.Blocks[b].Insts[i+1:])
			case in.Op.Is(ssa.Calls):
				s.newEra()
			}
			s.homes[v], s.insts = b, append(s.insts, v)
		}
		if s.eras[b] = s.era; len(s.insts) > len(f.Blocks[b].Insts) {
			f.SetInsts(b, s.insts)
		}
	}
}

func (s *baseSharer) weighCalls() {
	f := s.f
	s.loops = reuse.Zeroed(s.loops, len(f.Flow.Loops))
	for _, b := range f.Flow.Order {
		node := &f.Flow.Nodes[b]
		for _, v := range f.Blocks[b].Insts {
			if node.Loop == 0 {
				break
			}
			if f.Insts[v].Op.Is(ssa.Calls) {
				s.loops[node.Loop].calls += node.Frequency
				break
			}
		}
	}
	for id := 1; id < len(s.loops); id++ {
		s.loops[f.Flow.Loops[id].Parent].calls += s.loops[id].calls
	}
}

func (s *baseSharer) newEra() {
	s.lastEra++
	s.era = s.lastEra
}

// enter continues the era in which all the predecessors end, if there is one.
func (s *baseSharer) enter(b ssa.BlockID) {
	flow := &s.f.Flow
	s.block, s.insts, s.era = b, s.insts[:0], 0
	for _, phi := range s.f.Blocks[b].Phis {
		s.homes[phi] = b
	}
	agreed := !flow.IsHeader(b) || s.isQuiet(flow.Nodes[b].Loop)
	for _, pred := range s.f.Blocks[b].Preds {
		if !flow.IsBackEdge(pred.Block, b) {
			agreed = agreed && (s.era == 0 || s.era == s.eras[pred.Block])
			s.era = s.eras[pred.Block]
		}
	}
	if !agreed || s.era == 0 {
		s.newEra()
	}
}

// isQuiet reports whether a loop is one round which values can stay in registers.
func (s *baseSharer) isQuiet(id ssa.LoopID) bool {
	flow := &s.f.Flow
	return id != 0 && !flow.Loops[id].Irreducible && s.loops[id].calls < rareShare*flow.Nodes[flow.Loops[id].Header].Frequency
}

func (s *baseSharer) rewrite(v ssa.Value, following []ssa.Value) {
	in := &s.f.Insts[v]
	base, index, offset := in.Args[0], in.Args[1], in.Offset()
	if offset < 0 || s.f.Insts[base].Type != ssa.I64 || s.f.Insts[index].Op == ssa.Const {
		return
	}
	if _, fits := offsetField(uint(bits.TrailingZeros32(s.f.AccessBytes(in))), offset); !fits {
		part := offset &^ 0xfff
		if _, hoists := s.preheader(base); hoists && index != 0 && !s.isInvariant(index) {
			part = offset
		}
		if part != 0 {
			base, offset = s.sum(sumKey{base: base, constant: part}), offset-part
		}
	}
	if key := (sumKey{base: base, index: index}); index != 0 && (offset != 0 || s.find(key) != 0 || s.isWantedSoon(key, following)) {
		base, index = s.sum(key), 0
	}
	in = &s.f.Insts[v]
	in.Args[0], in.Args[1], in.Imm = base, index, uint64(offset)
}

// isWantedSoon reports whether one of the next few accesses will need a sum anyway.
func (s *baseSharer) isWantedSoon(key sumKey, following []ssa.Value) bool {
	for _, v := range following[:min(len(following), lookAhead)] {
		switch in := &s.f.Insts[v]; {
		case in.Op.Is(ssa.Calls):
			return false
		case in.Args[1] == key.index && in.Args[0] == key.base && in.Op.Is(ssa.Loads|ssa.Stores) && in.Imm-1 < 0xfff:
			return true
		}
	}
	return false
}

func (s *baseSharer) entry(key sumKey) *sum {
	const golden = 0x9e3779b1
	return &s.sums[(uint32(key.index)+uint32(key.base)<<10+uint32(key.constant)*31)*golden>>(32-sumBits)]
}

func (s *baseSharer) find(key sumKey) ssa.Value {
	if e := s.entry(key); e.era == s.era && e.sumKey == key && s.f.Flow.Dominates(s.homes[e.value], s.block) {
		return e.value
	}
	return 0
}

func (s *baseSharer) isInvariant(v ssa.Value) bool {
	return !s.f.Flow.InLoop(s.homes[v], s.f.Flow.Nodes[s.block].Loop)
}

// preheader returns the block before the current loop, if a sum with base is worth moving there.
func (s *baseSharer) preheader(base ssa.Value) (ssa.BlockID, bool) {
	flow := &s.f.Flow
	node := &flow.Nodes[s.block]
	if !s.isQuiet(node.Loop) || s.loops[node.Loop].hoisted == maxHoisted || !s.isInvariant(base) {
		return 0, false
	}
	header := &flow.Nodes[flow.Loops[node.Loop].Header]
	return header.Idom, node.Frequency > rareShare*header.Frequency && s.f.Insts[s.f.Blocks[header.Idom].Last()].Op == ssa.Jump
}

func (s *baseSharer) sum(key sumKey) ssa.Value {
	if v := s.find(key); v != 0 {
		return v
	}
	home, hoists := s.preheader(key.base)
	if hoists && s.isInvariant(key.index) {
		s.loops[s.f.Flow.Nodes[s.block].Loop].hoisted++
	} else {
		home = s.block
	}
	addend := key.index
	if addend == 0 {
		addend = s.f.Const(ssa.I64, uint64(key.constant))
		s.homes = append(s.homes, 0)
	} else if s.f.Insts[addend].Type == ssa.I32 {
		addend = s.place(home, ssa.ExtendU, addend, 0)
	}
	v := s.place(home, ssa.Add, key.base, addend)
	*s.entry(key) = sum{key, v, s.era}
	return v
}

// place adds an instruction before the current one, or before the jump that ends an earlier block.
func (s *baseSharer) place(home ssa.BlockID, op ssa.Op, x, y ssa.Value) ssa.Value {
	v := s.f.New(ssa.Inst{Op: op, Type: ssa.I64, Args: [3]ssa.Value{x, y}})
	if s.homes = append(s.homes, home); home == s.block {
		s.insts = append(s.insts, v)
		return v
	}
	block := &s.f.Blocks[home]
	jump := block.Last()
	block.Insts[len(block.Insts)-1] = v
	s.f.Place(home, jump)
	return v
}
