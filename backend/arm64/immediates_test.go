package arm64

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/ssa"
)

// decoded returns Go's disassembly of an instruction.
func decoded(w word) string {
	in, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(w)))
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(arm64asm.GNUSyntax(in))
}

func wantDecoded(t *testing.T, w word, ok bool, want string) {
	t.Helper()
	if got := decoded(w); !ok || got != want {
		t.Fatalf("got %s (%v), want %s", got, ok, want)
	}
}

func TestLogicalImmediates(t *testing.T) {
	valid := map[uint64]bool{}
	for period := 2; period <= 64; period *= 2 {
		for ones := 1; ones < period; ones++ {
			for rotation := range period {
				n := bits.RotateLeft64((1<<ones-1)*(math.MaxUint64/(uint64(math.MaxUint64)>>(64-period))), rotation)
				valid[n] = true
				w, ok := logicalImmediate(eor|wide, n)
				wantDecoded(t, w|rd(1)|rn(2), ok, fmt.Sprintf("eor x1, x2, #%#x", n))
				if w, ok := logicalImmediate(and, n); period < 64 {
					wantDecoded(t, w, ok, fmt.Sprintf("and w0, w0, #%#x", uint32(n)))
				}
			}
		}
	}
	for n := range valid {
		for bit := range 64 {
			if _, ok := logicalImmediate(orr|wide, n^1<<bit); ok != valid[n^1<<bit] {
				t.Fatalf("%#x fits: %v", n^1<<bit, ok)
			}
		}
	}
}

func TestArithmeticImmediates(t *testing.T) {
	for n := int64(1); n < 1<<12; n++ {
		w, ok := arithmeticImmediate(add|wide, -n)
		wantDecoded(t, w, ok, fmt.Sprintf("sub x0, x0, #%#x", n))
		w, ok = arithmeticImmediate(subs, -n<<12)
		wantDecoded(t, w|rd(zr), ok, fmt.Sprintf("cmn w0, #%#x, lsl #12", n))
	}
	for _, n := range []int64{4097, -4097, 1 << 24, math.MinInt64, math.MinInt32} {
		if _, ok := arithmeticImmediate(add, n); ok {
			t.Errorf("%d fits", n)
		}
	}
}

func TestIntegerConstants(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var n, got uint64
		for range 4 {
			n = n<<16 | [...]uint64{0, 0, 0xffff, 0xff00, random.Uint64N(1 << 16)}[random.IntN(5)]
		}
		for _, w := range integerWords(n, new([4]word)) {
			parts := strings.Split(decoded(w), "#")
			imm, _ := strconv.ParseUint(strings.TrimSuffix(parts[1], ", lsl "), 0, 64)
			shift := 0
			if len(parts) > 2 {
				shift, _ = strconv.Atoi(parts[2])
			}
			switch parts[0][:4] {
			case "movk":
				got = got&^(0xffff<<shift) | imm<<shift
			case "movn":
				got = ^(imm << shift)
			default:
				got = imm << shift
			}
			if strings.Contains(parts[0], "w0") {
				got = uint64(uint32(got))
			}
		}
		if got != n {
			t.Fatalf("made %#x for %#x", got, n)
		}
	}
}

func TestFloatImmediates(t *testing.T) {
	for sixteenths := -40.0; sixteenths <= 40; sixteenths += 0.5 {
		for exponent := -6; exponent <= 6; exponent++ {
			f := math.Ldexp(sixteenths/16, exponent)
			fraction, scale := math.Frexp(math.Abs(f))
			fits := f != 0 && fraction*32 == math.Trunc(fraction*32) && -2 <= scale && scale <= 5
			for typ, n := range map[ssa.Type]uint64{ssa.F32: uint64(math.Float32bits(float32(f))), ssa.F64: math.Float64bits(f)} {
				imm, ok := floatImmediate(typ, n)
				_, number, _ := strings.Cut(decoded(fmovLiteral.sized(typ)|imm<<13), "#")
				if got, _ := strconv.ParseFloat(number, 64); ok != fits || ok && got != f {
					t.Fatalf("%v %v: got %v, %v", typ, f, got, ok)
				}
			}
		}
	}
}

func TestVectorImmediates(t *testing.T) {
	want := func(n uint64, text string) {
		t.Helper()
		w, ok := vectorImmediate([16]byte(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, n), n)))
		wantDecoded(t, w, ok, text)
	}
	for b := uint64(1); b < 0xff; b++ {
		var mask uint64
		for i := range 8 {
			mask |= b >> i & 1 * 0xff << (8 * i)
		}
		want(mask, fmt.Sprintf("movi v0.2d, #%#x", mask))
		want(b*0x0101010101010101, fmt.Sprintf("movi v0.16b, #%#x", b))
		want(b*0x0100010001000100, fmt.Sprintf("movi v0.8h, #%#x, lsl #8", b))
		want(^(b * 0x0001000100010001), fmt.Sprintf("mvni v0.8h, #%#x", b))
		want(b*0x0001000000010000, fmt.Sprintf("movi v0.4s, #%#x, lsl #16", b))
		want(^(b * 0x0100000001000000), fmt.Sprintf("mvni v0.4s, #%#x, lsl #24", b))
	}
}

func TestOffsets(t *testing.T) {
	for typ, register := range map[ssa.Type]string{ssa.I32: "w0", ssa.I64: "x0", ssa.F32: "s0", ssa.V128: "q0"} {
		bytes := int32(typ.Size())
		for offset := int32(-300); offset < 4100*bytes; offset++ {
			mode, ok := offsetField(loads[typ].size(), offset)
			switch operands := fmt.Sprintf("%s, [x0,#%d]", register, offset); {
			case offset == 0:
			case offset > 0 && offset%bytes == 0 && offset < 4096*bytes:
				wantDecoded(t, loads[typ]|mode, ok, "ldr "+operands)
			case -256 <= offset && offset < 256:
				wantDecoded(t, storeOf(typ)|mode, ok, "stur "+operands)
			case ok:
				t.Fatalf("%s fits", operands)
			}
		}
	}
}

func TestBranchesAtTheEndsOfTheirRanges(t *testing.T) {
	for _, c := range []struct {
		branch        word
		bits          uint8
		text, negated string
	}{
		{bcond | hi, branchOffsetBits, "b.hi", "b.ls"},
		{cbz | wide | rd(3), branchOffsetBits, "cbz x3,", "cbnz x3,"},
		{testBit(40) | notZero, testOffsetBits, "tbnz x0, #40,", "tbz x0, #40,"},
	} {
		var e encoder
		for reach, step := int32(2)<<c.bits, int32(-16); step <= 16; step += 4 {
			for _, distance := range []int32{reach + step, -reach + step} {
				code := binary.LittleEndian.AppendUint32(nil, uint32(c.branch))
				code = e.AppendJump(code, c.bits, e.JumpSize(c.bits, distance), distance)
				first := word(binary.LittleEndian.Uint32(code))
				if len(code) == 4 {
					wantDecoded(t, first, true, fmt.Sprintf("%s .+%#x", c.text, uint64(distance+4)))
					continue
				}
				wantDecoded(t, first, true, c.negated+" .+0x8")
				wantDecoded(t, word(binary.LittleEndian.Uint32(code[4:])), e.JumpSize(backend.Always, distance) == 4, fmt.Sprintf("b .+%#x", uint64(distance)))
			}
		}
	}
}
