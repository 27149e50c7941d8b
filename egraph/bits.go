package egraph

import (
	"math"
	"math/bits"

	"github.com/wrun-project/wrun/ssa"
)

// possibleBits returns the bits that an instruction's result may have set.
func (g *graph) possibleBits(in *ssa.Inst) uint64 {
	ones := in.Type.Ones()
	if !in.Type.IsInt() {
		return math.MaxUint64
	}
	switch in.Op {
	case ssa.Const:
		return in.Imm
	case ssa.Load8U, ssa.Load16U, ssa.Load32U:
		return lowBits(8 * uint64(in.Op.Info().Bytes))
	case ssa.Clz, ssa.Ctz, ssa.Popcnt:
		return 2*in.Type.Width() - 1
	case ssa.Select:
		return g.bits(in.Args[1]) | g.bits(in.Args[2])
	}
	switch {
	case in.Op.Is(ssa.Compares):
		return 1
	case in.Op.IsScalar():
		return g.arithmeticBits(in, g.bits(in.Args[0]), g.bits(in.Args[1])) & ones
	}
	return ones
}

func (g *graph) arithmeticBits(in *ssa.Inst, x, y uint64) uint64 {
	switch in.Op {
	case ssa.Add:
		return span(min(bits.TrailingZeros64(x), bits.TrailingZeros64(y)), bits.Len64(x|y)+1)
	case ssa.Sub:
		return span(bits.TrailingZeros64(x|y), 64)
	case ssa.Mul:
		return span(bits.TrailingZeros64(x)+bits.TrailingZeros64(y), bits.Len64(x)+bits.Len64(y))
	case ssa.MulHighU:
		return span(0, max(bits.Len64(x)+bits.Len64(y)-64, 0))
	case ssa.And:
		return x & y
	case ssa.Or, ssa.Xor:
		return x | y
	case ssa.DivU:
		return span(0, bits.Len64(x))
	case ssa.RemU:
		return span(0, min(bits.Len64(x), bits.Len64(y)))
	case ssa.Shl, ssa.ShrS, ssa.ShrU, ssa.Rotl, ssa.Rotr:
		if _, ok := g.integer(in.Args[1]); !ok {
			if in.Op == ssa.ShrU {
				return span(0, bits.Len64(x))
			}
			break
		}
		fallthrough
	case ssa.Extend8S, ssa.Extend16S, ssa.Extend32S, ssa.ExtendS, ssa.ExtendU, ssa.Wrap:
		// These only move and copy bits, and so do the same to a mask.
		moved, _ := ssa.Eval(in.Op, in.Type, g.typeOf(in.Args[0]), [3]uint64{x, y})
		return moved
	}
	return math.MaxUint64
}

func (g *graph) bits(v ssa.Value) uint64 { return g.nodes[v].bits }

// fits reports whether v is known to have no bits outside a mask.
func (g *graph) fits(v ssa.Value, mask uint64) bool { return g.bits(v)&^mask == 0 }

// isBoolean reports whether v is known to be 0 or 1.
func (g *graph) isBoolean(v ssa.Value) bool { return g.fits(v, 1) }

func lowBits(n uint64) uint64 { return 1<<n - 1 }

// span returns the bits from one position up to, and without, another.
func span(from, to int) uint64 { return lowBits(uint64(to)) &^ lowBits(uint64(from)) }

func isPowerOfTwo(c uint64) bool { return bits.OnesCount64(c) == 1 }

func log2(c uint64) uint64 { return uint64(bits.Len64(c) - 1) }

// isSigned32 reports whether an I64 is the sign extension of an I32.
func isSigned32(c uint64) bool { return int64(int32(c)) == int64(c) }
