package backend

import (
	"math"
	"math/bits"

	"github.com/wrun-project/wrun/ssa"
)

// boundDepth is how many operations UpperBound looks through.
const boundDepth = 4

// UpperBound returns a number that an integer, taken as unsigned, does not exceed.
func (s *Selector) UpperBound(v ssa.Value) uint64 { return s.bound(v, boundDepth) }

func (s *Selector) bound(v ssa.Value, depth int) uint64 {
	in, width := s.Inst(v), uint64(64)
	if in.Type == ssa.I32 {
		width = 32
	}
	all := ^uint64(0) >> (64 - width)
	switch {
	case in.Op == ssa.Const:
		return in.Imm
	case in.Op == ssa.Load8U:
		return math.MaxUint8
	case in.Op == ssa.Load16U:
		return math.MaxUint16
	case in.Op == ssa.Load32U:
		return math.MaxUint32
	case in.Op.Is(ssa.Compares):
		return 1
	case in.Op == ssa.Clz || in.Op == ssa.Ctz || in.Op == ssa.Popcnt:
		return width
	case depth == 0:
		return all
	}
	depth--
	switch x, y := in.Args[0], in.Args[1]; in.Op {
	case ssa.ExtendU, ssa.Wrap:
		return min(s.bound(x, depth), all)
	case ssa.And:
		return min(s.bound(x, depth), s.bound(y, depth))
	case ssa.Or, ssa.Xor:
		return 1<<bits.Len64(s.bound(x, depth)|s.bound(y, depth)) - 1
	case ssa.Add:
		if sum, carry := bits.Add64(s.bound(x, depth), s.bound(y, depth), 0); carry == 0 {
			return min(sum, all)
		}
	case ssa.ShrU:
		if count := s.Inst(y); count.Op == ssa.Const {
			return s.bound(x, depth) >> (count.Imm % width)
		}
	case ssa.Shl:
		if count := s.Inst(y); count.Op == ssa.Const {
			if b := s.bound(x, depth); b <= all>>(count.Imm%width) {
				return b << (count.Imm % width)
			}
		}
	}
	return all
}

// Index is an access's index and offset, as Value<<Scale + Offset. Value may be none.
type Index struct {
	Value  ssa.Value
	Scale  uint8
	Offset int32
}

// SplitIndex takes constants, and shifts by up to maxScale, out of an access's index. It
// leaves alone any 32-bit arithmetic that may wrap.
func (s *Selector) SplitIndex(access *ssa.Inst, maxScale uint64) Index {
	index := Index{Value: access.Args[1], Offset: access.Offset()}
	if index.Value == 0 {
		return index
	}
	in := s.Inst(index.Value)
	if in.Op == ssa.Const && index.add(in.Imm) {
		index.Value = 0
		return index
	}
	if in.Op == ssa.Add && s.Inst(in.Args[1]).Op == ssa.Const {
		if c := s.Inst(in.Args[1]).Imm; (in.Type == ssa.I64 || s.UpperBound(in.Args[0])+c <= math.MaxUint32) && index.add(c) {
			index.Value = in.Args[0]
			in = s.Inst(index.Value)
		}
	}
	if in.Op == ssa.Shl && s.IsLocal(index.Value) {
		count := s.Inst(in.Args[1])
		if count.Op == ssa.Const && count.Imm <= maxScale && (in.Type == ssa.I64 || s.UpperBound(in.Args[0])<<count.Imm <= math.MaxUint32) {
			index.Value, index.Scale = in.Args[0], uint8(count.Imm)
		}
	}
	return index
}

func (i *Index) add(c uint64) bool {
	sum := int64(c) + int64(i.Offset)
	if int64(c) != int64(int32(c)) || sum != int64(int32(sum)) {
		return false
	}
	i.Offset = int32(sum)
	return true
}
