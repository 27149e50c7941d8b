package ssa

import (
	"math/bits"
	"strings"
	"sync"

	"github.com/wrun-project/wrun/wasm"
)

// Bits128 is a vector, low half first, or a scalar in the low half.
type Bits128 [2]uint64

// EvalVector computes a Vector instruction. The third operand of a shuffle is its
// pattern. NaNs are as for Eval, and a relaxed instruction acts as the strict one that
// it is named after, without fusing.
func EvalVector(opcode wasm.Opcode, lane uint, x, y, z Bits128) Bits128 {
	op := &vectorOps()[opcode]
	if op.whole != nil {
		return op.whole(op, lane, x, y, z)
	}
	var result Bits128
	for i := range 128 / max(op.width, op.from) {
		at := op.first + i
		result.set(op.width, i, op.each(op, op.read(&x, at), op.read(&y, at)))
	}
	return result
}

func (v *Bits128) get(width, i uint) uint64 {
	return v[i*width/64] >> (i * width % 64) & (1<<width - 1)
}

func (v *Bits128) set(width, i uint, x int64) {
	half, shift, mask := &v[i*width/64], i*width%64, uint64(1)<<width-1
	*half = *half&^(mask<<shift) | uint64(x)&mask<<shift
}

// vectorOp is what an instruction's name says of it. In i32x4.extmul_high_i16x8_u the
// width is 32, from is 16, first is 4, and the stem "extmul" selects the function.
type vectorOp struct {
	width, from uint // of a lane of the result, and of an operand
	first       uint // the operands' lane that the result's lane 0 comes from
	signed      bool
	scalar      Op // that does the same to one float
	each        laneFunc
	whole       wholeFunc
}

type (
	laneFunc  func(op *vectorOp, x, y int64) int64
	wholeFunc func(op *vectorOp, lane uint, x, y, z Bits128) Bits128
)

// read returns an operand's lane, extended.
func (op *vectorOp) read(v *Bits128, i uint) int64 {
	x := int64(v.get(op.from, i))
	if op.signed {
		return x << (64 - op.from) >> (64 - op.from)
	}
	return x
}

func (op *vectorOp) saturate(x int64) int64 {
	if op.signed {
		return min(max(x, -1<<(op.width-1)), 1<<(op.width-1)-1)
	}
	return min(max(x, 0), 1<<op.width-1)
}

// generate returns the vector whose every lane is a function of its position.
func (op *vectorOp) generate(lane func(i uint) int64) (result Bits128) {
	for i := range 128 / op.width {
		result.set(op.width, i, lane(i))
	}
	return result
}

func (op *vectorOp) floatType() Type { return floatOf(op.width) }

func floatOf(width uint) Type { return F32 + Type(width/64) }

var laneWidths = map[string]uint{"i8x16": 8, "i16x8": 16, "i32x4": 32, "i64x2": 64, "f32x4": 32, "f64x2": 64, "v128": 64}

var vectorOps = sync.OnceValue(func() *[wasm.NumOpcodes]vectorOp {
	var table [wasm.NumOpcodes]vectorOp
	for opcode := range wasm.NumOpcodes {
		if shape, name, _ := strings.Cut(opcode.String(), "."); laneWidths[shape] != 0 {
			table[opcode] = parseVectorOp(shape, name)
		}
	}
	return &table
})

func parseVectorOp(shape, name string) vectorOp {
	op := vectorOp{width: laneWidths[shape], from: laneWidths[shape], signed: shape[0] == 'i'}
	var words []string
	for word := range strings.SplitSeq(name, "_") {
		switch word {
		case "s", "u":
			op.signed = word == "s"
		case "high":
			op.first = 128 / op.width
		case "low", "zero", "relaxed", "i7x16":
		default:
			if laneWidths[word] != 0 {
				op.from = laneWidths[word]
			} else {
				words = append(words, word)
			}
		}
	}
	stem := strings.Join(words, "_")
	if op.whole, op.each = wholeFuncs[stem], integerLanes[stem]; shape[0] == 'f' {
		op.each, op.scalar = floatLanes[stem].each, floatLanes[stem].scalar
	}
	return op
}

func laneMask(holds bool) int64 {
	if holds {
		return -1
	}
	return 0
}

var integerLanes = map[string]laneFunc{
	"add":         func(_ *vectorOp, x, y int64) int64 { return x + y },
	"sub":         func(_ *vectorOp, x, y int64) int64 { return x - y },
	"mul":         func(_ *vectorOp, x, y int64) int64 { return x * y },
	"extmul":      func(_ *vectorOp, x, y int64) int64 { return x * y },
	"extend":      func(_ *vectorOp, x, _ int64) int64 { return x },
	"neg":         func(_ *vectorOp, x, _ int64) int64 { return -x },
	"abs":         func(_ *vectorOp, x, _ int64) int64 { return max(x, -x) },
	"min":         func(_ *vectorOp, x, y int64) int64 { return min(x, y) },
	"max":         func(_ *vectorOp, x, y int64) int64 { return max(x, y) },
	"avgr":        func(_ *vectorOp, x, y int64) int64 { return (x + y + 1) >> 1 },
	"popcnt":      func(_ *vectorOp, x, _ int64) int64 { return int64(bits.OnesCount8(uint8(x))) },
	"not":         func(_ *vectorOp, x, _ int64) int64 { return ^x },
	"and":         func(_ *vectorOp, x, y int64) int64 { return x & y },
	"andnot":      func(_ *vectorOp, x, y int64) int64 { return x &^ y },
	"or":          func(_ *vectorOp, x, y int64) int64 { return x | y },
	"xor":         func(_ *vectorOp, x, y int64) int64 { return x ^ y },
	"eq":          func(_ *vectorOp, x, y int64) int64 { return laneMask(x == y) },
	"ne":          func(_ *vectorOp, x, y int64) int64 { return laneMask(x != y) },
	"lt":          func(_ *vectorOp, x, y int64) int64 { return laneMask(x < y) },
	"gt":          func(_ *vectorOp, x, y int64) int64 { return laneMask(x > y) },
	"le":          func(_ *vectorOp, x, y int64) int64 { return laneMask(x <= y) },
	"ge":          func(_ *vectorOp, x, y int64) int64 { return laneMask(x >= y) },
	"add_sat":     func(op *vectorOp, x, y int64) int64 { return op.saturate(x + y) },
	"sub_sat":     func(op *vectorOp, x, y int64) int64 { return op.saturate(x - y) },
	"q15mulr_sat": multiplyQ15,
	"q15mulr":     multiplyQ15,
	"trunc_sat":   truncateLane,
	"trunc":       truncateLane,
}

func multiplyQ15(op *vectorOp, x, y int64) int64 { return op.saturate((x*y + 1<<14) >> 15) }

// floatLanes serves the instructions whose result has float lanes, or compares them.
var floatLanes = map[string]struct {
	each   laneFunc
	scalar Op
}{
	"add": {floatLane, FAdd}, "sub": {floatLane, FSub}, "mul": {floatLane, FMul}, "div": {floatLane, FDiv},
	"min": {floatLane, FMin}, "max": {floatLane, FMax}, "abs": {floatLane, FAbs}, "neg": {floatLane, FNeg},
	"ceil": {floatLane, FCeil}, "floor": {floatLane, FFloor}, "trunc": {floatLane, FTrunc}, "nearest": {floatLane, FNearest},
	"sqrt": {floatLane, FSqrt}, "demote": {resizeLane, FResize}, "promote": {resizeLane, FResize}, "convert": {convertLane, ConvertS},
	"eq": {compareLane, FEq}, "ne": {compareLane, FNe}, "lt": {compareLane, FLt}, "le": {compareLane, FLe},
	"gt": {compareSwapped, FLt}, "ge": {compareSwapped, FLe},

	"pmin": {func(op *vectorOp, x, y int64) int64 { return x ^ (x^y)&compareLane(op, y, x) }, FLt},
	"pmax": {func(op *vectorOp, x, y int64) int64 { return x ^ (x^y)&compareLane(op, x, y) }, FLt},
}

func floatLane(op *vectorOp, x, y int64) int64 {
	return int64(evalFloat(op.scalar, op.floatType(), uint64(x), uint64(y)))
}

func compareLane(op *vectorOp, x, y int64) int64 {
	return laneMask(evalComparison(op.scalar, op.floatType(), uint64(x), uint64(y)))
}

func compareSwapped(op *vectorOp, x, y int64) int64 { return compareLane(op, y, x) }

func resizeLane(op *vectorOp, x, _ int64) int64 {
	return int64(evalConversion(op.scalar, op.floatType(), floatOf(op.from), uint64(x)))
}

func convertLane(op *vectorOp, x, _ int64) int64 {
	return int64(evalConversion(op.scalar, op.floatType(), I64, uint64(x)))
}

func truncateLane(op *vectorOp, x, _ int64) int64 {
	return int64(saturate(I32, floatOf(op.from).float(uint64(x)), op.signed))
}

// wholeFuncs serves the instructions in which a lane does not depend on just one lane of two vectors.
var wholeFuncs = map[string]wholeFunc{
	"splat": func(op *vectorOp, _ uint, x, _, _ Bits128) Bits128 {
		return op.generate(func(uint) int64 { return int64(x[0]) })
	},
	"extract_lane": func(op *vectorOp, lane uint, x, _, _ Bits128) Bits128 {
		return Bits128{uint64(op.read(&x, lane)) & (1<<max(op.width, 32) - 1)}
	},
	"replace_lane": func(op *vectorOp, lane uint, x, y, _ Bits128) Bits128 {
		x.set(op.width, lane, int64(y[0]))
		return x
	},
	"shuffle": func(op *vectorOp, _ uint, x, y, z Bits128) Bits128 {
		return op.generate(func(i uint) int64 { return byteOf(&x, z.get(8, i)) | byteOf(&y, z.get(8, i)-16) })
	},
	"swizzle": func(op *vectorOp, _ uint, x, y, _ Bits128) Bits128 {
		return op.generate(func(i uint) int64 { return byteOf(&x, y.get(8, i)) })
	},
	"shl": func(op *vectorOp, _ uint, x, y, _ Bits128) Bits128 {
		return op.generate(func(i uint) int64 { return op.read(&x, i) << (uint(y[0]) % op.width) })
	},
	"shr": func(op *vectorOp, _ uint, x, y, _ Bits128) Bits128 {
		count := uint(y[0]) % op.width
		return op.generate(func(i uint) int64 {
			if op.signed {
				return op.read(&x, i) >> count
			}
			return int64(x.get(op.width, i) >> count)
		})
	},
	"narrow": func(op *vectorOp, _ uint, x, y, _ Bits128) Bits128 {
		source, halves, lanes := vectorOp{from: op.from, signed: true}, [2]Bits128{x, y}, 128/op.from
		return op.generate(func(i uint) int64 { return op.saturate(source.read(&halves[i/lanes], i%lanes)) })
	},
	"extadd_pairwise": func(op *vectorOp, _ uint, x, _, _ Bits128) Bits128 {
		return op.generate(func(i uint) int64 { return op.read(&x, 2*i) + op.read(&x, 2*i+1) })
	},
	"dot":     dotProduct,
	"dot_add": dotProduct,
	"any_true": func(_ *vectorOp, _ uint, x, _, _ Bits128) Bits128 {
		return Bits128{uint64(-laneMask(x != Bits128{}))}
	},
	"all_true": func(op *vectorOp, _ uint, x, _, _ Bits128) Bits128 {
		zeros := op.generate(func(i uint) int64 { return laneMask(op.read(&x, i) == 0) })
		return Bits128{uint64(-laneMask(zeros == Bits128{}))}
	},
	"bitmask": func(op *vectorOp, _ uint, x, _, _ Bits128) (result Bits128) {
		for i := range 128 / op.width {
			result[0] |= x.get(op.width, i) >> (op.width - 1) << i
		}
		return result
	},
	"bitselect":  selectBits,
	"laneselect": selectBits,
	"madd":       func(op *vectorOp, _ uint, x, y, z Bits128) Bits128 { return op.addProduct(FAdd, x, y, z) },
	"nmadd":      func(op *vectorOp, _ uint, x, y, z Bits128) Bits128 { return op.addProduct(FSub, x, y, z) },
}

// byteOf returns a byte of a vector, and zero past its end.
func byteOf(v *Bits128, i uint64) int64 {
	if i >= 16 {
		return 0
	}
	return int64(v.get(8, uint(i)))
}

func selectBits(_ *vectorOp, _ uint, x, y, z Bits128) Bits128 {
	return Bits128{x[0]&z[0] | y[0]&^z[0], x[1]&z[1] | y[1]&^z[1]}
}

// dotProduct sums products in pairs, which saturate if they are of bytes, and adds z.
func dotProduct(op *vectorOp, _ uint, x, y, z Bits128) Bits128 {
	pairs, half := op.width/op.from/2, vectorOp{width: 16, signed: true}
	return op.generate(func(i uint) (sum int64) {
		for pair := i * pairs; pair < (i+1)*pairs; pair++ {
			products := op.read(&x, 2*pair)*op.read(&y, 2*pair) + op.read(&x, 2*pair+1)*op.read(&y, 2*pair+1)
			if op.from == 8 {
				products = half.saturate(products)
			}
			sum += products
		}
		if pairs > 1 {
			sum += int64(z.get(op.width, i))
		}
		return sum
	})
}

func (op *vectorOp) addProduct(add Op, x, y, z Bits128) Bits128 {
	t, width := op.floatType(), op.width
	return op.generate(func(i uint) int64 {
		return int64(evalFloat(add, t, z.get(width, i), evalFloat(FMul, t, x.get(width, i), y.get(width, i))))
	})
}
