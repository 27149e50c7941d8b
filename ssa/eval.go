package ssa

import (
	"math"
	"math/bits"

	"github.com/wrun-project/wrun/internal/abi"
)

// IsScalar reports whether Eval handles op.
func (op Op) IsScalar() bool { return Add <= op && op <= Select }

// IsDivision reports whether op is one of DivS to RemU.
func (op Op) IsDivision() bool { return DivS <= op && op <= RemU }

// IsInt reports whether t is I32 or I64.
func (t Type) IsInt() bool { return t == I32 || t == I64 }

// Width returns the bits of a scalar type.
func (t Type) Width() uint64 { return 8 * uint64(t.Size()) }

// Ones returns the value of a scalar type that has every bit set.
func (t Type) Ones() uint64 {
	if t == I32 || t == F32 {
		return math.MaxUint32
	}
	return math.MaxUint64
}

// SignBit returns the highest bit of a scalar type.
func (t Type) SignBit() uint64 { return t.Ones() ^ t.Ones()>>1 }

// Signed reads the bits of an integer as two's complement.
func (t Type) Signed(x uint64) int64 {
	if t == I32 {
		return int64(int32(x))
	}
	return int64(x)
}

// IsNaN reports whether t is a float type, and x a NaN of it.
func (t Type) IsNaN(x uint64) bool { return (t == F32 || t == F64) && math.IsNaN(t.float(x)) }

// Eval computes a scalar op that gives a result of type t, and whose first operand
// has type from. Values are bits, as in a Const. Arithmetic gives the canonical NaN
// for every NaN. Only divisions trap.
func Eval(op Op, t, from Type, args [3]uint64) (uint64, abi.Trap) {
	x, y := args[0], args[1]
	var result uint64
	switch {
	case op.IsDivision():
		return evalDivision(op, t, x, y)
	case op <= Wrap:
		result = evalInteger(op, t, x, y)
	case op.Is(Compares):
		if evalComparison(op, from, x, y) {
			result = 1
		}
	case op <= FNearest:
		result = evalFloat(op, t, x, y)
	case op != Select:
		result = evalConversion(op, t, from, x)
	case x != 0:
		result = y
	default:
		result = args[2]
	}
	return result & t.Ones(), abi.NoTrap
}

func evalInteger(op Op, t Type, x, y uint64) uint64 {
	width := t.Width()
	count := y & (width - 1)
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case MulHighS, MulHighU:
		high, _ := bits.Mul64(x, y)
		if op == MulHighS {
			high -= x&uint64(int64(y)>>63) + y&uint64(int64(x)>>63)
		}
		return high
	case And:
		return x & y
	case Or:
		return x | y
	case Xor:
		return x ^ y
	case Shl:
		return x << count
	case ShrS:
		return uint64(t.Signed(x) >> count)
	case ShrU:
		return x >> count
	case Rotl:
		return x<<count | x>>(width-count)
	case Rotr:
		return x>>count | x<<(width-count)
	}
	return evalUnary(op, width, x)
}

func evalUnary(op Op, width, x uint64) uint64 {
	switch op {
	case Clz:
		return width - uint64(bits.Len64(x))
	case Ctz:
		return min(width, uint64(bits.TrailingZeros64(x)))
	case Popcnt:
		return uint64(bits.OnesCount64(x))
	case Extend8S:
		return uint64(int8(x))
	case Extend16S:
		return uint64(int16(x))
	case Extend32S, ExtendS:
		return uint64(int32(x))
	}
	return x // ExtendU and Wrap
}

func evalDivision(op Op, t Type, x, y uint64) (uint64, abi.Trap) {
	switch {
	case y == 0:
		return 0, abi.TrapDivideByZero
	case op == DivU:
		return x / y, abi.NoTrap
	case op == RemU:
		return x % y, abi.NoTrap
	case op == RemS:
		return uint64(t.Signed(x)%t.Signed(y)) & t.Ones(), abi.NoTrap
	case x == t.SignBit() && y == t.Ones():
		return 0, abi.TrapIntegerOverflow
	}
	return uint64(t.Signed(x)/t.Signed(y)) & t.Ones(), abi.NoTrap
}

func evalComparison(op Op, t Type, x, y uint64) bool {
	switch op {
	case Eq, Ne:
		return (x == y) == (op == Eq)
	case LtS, GeS:
		return (t.Signed(x) < t.Signed(y)) == (op == LtS)
	case GtS, LeS:
		return (t.Signed(x) > t.Signed(y)) == (op == GtS)
	case LtU, GeU:
		return (x < y) == (op == LtU)
	case GtU, LeU:
		return (x > y) == (op == GtU)
	case FEq, FNe:
		return (t.float(x) == t.float(y)) == (op == FEq)
	case FLt:
		return t.float(x) < t.float(y)
	}
	return t.float(x) <= t.float(y)
}

func (t Type) float(x uint64) float64 {
	if t == F32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

func (t Type) fromFloat(x float64) uint64 {
	switch {
	case math.IsNaN(x) && t == F32:
		return 0x7fc0_0000
	case math.IsNaN(x):
		return 0x7ff8_0000_0000_0000
	case t == F32:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// floatOps work in double precision, which is so much wider than single that
// rounding twice gives the same result as rounding once.
var floatOps = [FNearest + 1]func(x, y float64) float64{
	FAdd:     func(x, y float64) float64 { return x + y },
	FSub:     func(x, y float64) float64 { return x - y },
	FMul:     func(x, y float64) float64 { return x * y },
	FDiv:     func(x, y float64) float64 { return x / y },
	FMin:     func(x, y float64) float64 { return min(x, y) },
	FMax:     func(x, y float64) float64 { return max(x, y) },
	FSqrt:    func(x, _ float64) float64 { return math.Sqrt(x) },
	FCeil:    func(x, _ float64) float64 { return math.Ceil(x) },
	FFloor:   func(x, _ float64) float64 { return math.Floor(x) },
	FTrunc:   func(x, _ float64) float64 { return math.Trunc(x) },
	FNearest: func(x, _ float64) float64 { return math.RoundToEven(x) },
}

func evalFloat(op Op, t Type, x, y uint64) uint64 {
	switch sign := t.SignBit(); op {
	case FCopysign:
		return x&^sign | y&sign
	case FAbs:
		return x &^ sign
	case FNeg:
		return x ^ sign
	}
	return t.fromFloat(floatOps[op](t.float(x), t.float(y)))
}

func evalConversion(op Op, t, from Type, x uint64) uint64 {
	switch {
	case op == Bitcast:
		return x
	case op == FResize:
		return t.fromFloat(from.float(x))
	case op == ConvertS && t == F32: // directly, since 64 bits do not fit a double
		return uint64(math.Float32bits(float32(from.Signed(x))))
	case op == ConvertU && t == F32:
		return uint64(math.Float32bits(float32(x)))
	case op == ConvertS:
		return math.Float64bits(float64(from.Signed(x)))
	case op == ConvertU:
		return math.Float64bits(float64(x))
	}
	return saturate(t, from.float(x), op != TruncSatU)
}

func saturate(t Type, x float64, signed bool) uint64 {
	switch half := float64(t.SignBit()); {
	case math.IsNaN(x), !signed && x <= 0:
		return 0
	case !signed && x >= 2*half:
		return t.Ones()
	case !signed:
		return uint64(x)
	case x >= half:
		return t.SignBit() - 1
	case x <= -half:
		return t.SignBit()
	}
	return uint64(int64(x))
}
