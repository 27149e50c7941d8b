package ssa

import (
	"math"
	"testing"

	"github.com/wrun-project/wrun/internal/abi"
)

func TestEval(t *testing.T) {
	const ones, top = math.MaxUint64, 1 << 63
	double := math.Float64bits
	single := func(x float32) uint64 { return uint64(math.Float32bits(x)) }
	for _, c := range []struct {
		op         Op
		t, from    Type
		x, y, want uint64
		trap       abi.Trap
	}{
		{op: Sub, t: I32, y: 1, want: 0xffffffff},
		{op: MulHighS, t: I64, x: ones, y: 2, want: ones},
		{op: MulHighS, t: I64, x: top, y: top, want: 1 << 62},
		{op: MulHighU, t: I64, x: ones, y: 2, want: 1},
		{op: Shl, t: I32, x: 1, y: 33, want: 2},
		{op: ShrS, t: I32, x: 1 << 31, y: 31, want: 0xffffffff},
		{op: Rotl, t: I32, x: 0x80000001, y: 32, want: 0x80000001},
		{op: Rotr, t: I64, x: 1, y: 1, want: top},
		{op: Clz, t: I32, want: 32},
		{op: Ctz, t: I32, want: 32},
		{op: Extend8S, t: I32, x: 0x180, want: 0xffffff80},
		{op: Wrap, t: I32, x: ones, want: 0xffffffff},
		{op: DivS, t: I32, x: 0xfffffff9, y: 2, want: 0xfffffffd},
		{op: DivS, t: I32, x: 1 << 31, y: 0xffffffff, trap: abi.TrapIntegerOverflow},
		{op: RemS, t: I64, x: top, y: ones},
		{op: RemU, t: I64, x: 1, trap: abi.TrapDivideByZero},
		{op: LtS, t: I32, from: I32, x: 1 << 31, want: 1},
		{op: LtS, t: I32, from: I64, x: 1 << 31},
		{op: FNe, t: I32, from: F32, x: 0x7fc00000, y: 0x7fc00000, want: 1},
		{op: FLe, t: I32, from: F64, y: top, want: 1},
		{op: FMin, t: F64, y: top, want: top},
		{op: FMax, t: F32, x: 0x7f800000, y: 0x7f800001, want: 0x7fc00000},
		{op: FNeg, t: F32, x: 0x7f800001, want: 0xff800001},
		{op: FNearest, t: F64, x: double(-0.5), want: top},
		{op: FNearest, t: F32, x: single(2.5), want: single(2)},
		{op: FResize, t: F32, from: F64, x: double(1e300), want: 0x7f800000},
		{op: ConvertS, t: F32, from: I64, x: 0x20000020000001, want: single(0x1.000002p53)},
		{op: ConvertU, t: F32, from: I64, x: 0x8000008000000001, want: single(0x1.000002p63)},
		{op: ConvertU, t: F64, from: I32, x: 0xffffffff, want: double(4294967295)},
		{op: TruncSatS, t: I32, from: F64, x: double(-2147483649), want: 1 << 31},
		{op: TruncSatS, t: I64, from: F64, x: double(0x1p63), want: top - 1},
		{op: TruncSatU, t: I64, from: F64, x: double(0x1p63), want: top},
		{op: TruncSatU, t: I32, from: F32, x: single(-0.9)},
		{op: TruncSatU, t: I32, from: F32, x: 0x7fc00000},
		{op: Select, t: I64, x: 2, y: 7, want: 7},
	} {
		if got, trap := Eval(c.op, c.t, c.from, [3]uint64{c.x, c.y}); got != c.want || trap != c.trap {
			t.Errorf("%v.%v %#x, %#x = %#x (%v), want %#x (%v)", c.op, c.t, c.x, c.y, got, trap, c.want, c.trap)
		}
	}
}
