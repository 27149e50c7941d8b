package arm64

import (
	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// step is compute for a vector.
func (t *selector) step(w word, sources ...mir.Operand) mir.Operand {
	return t.compute(ssa.V128, w, sources...)
}

func (t *selector) selectVector(v ssa.Value, in *ssa.Inst) {
	op := vectorOps[in.Class]
	result, size := t.Def(v), uint(op.size)
	switch op.kind {
	case splat, extract, replace:
		t.selectLane(result, in, op)
	case shuffle:
		t.selectShuffle(result, in)
	case shift:
		t.selectVectorShift(v, in, op)
	case truth:
		t.emitSet(result, t.truthOf(in))
	case bitmask:
		t.selectBitmask(result, t.Use(in.Args[0]), size)
	case accumulate:
		if !t.selectAccumulation(result, in.Args[0], in.Args[1], size) && !t.selectAccumulation(result, in.Args[1], in.Args[0], size) {
			t.emit(op.word, result, t.Use(in.Args[0]), t.Use(in.Args[1]))
		}
	default:
		args := [3]mir.Operand{unused, unused, unused}
		for i, arg := range in.Args {
			if arg != 0 {
				args[i] = t.Use(arg)
			}
		}
		t.selectLanewise(op, result, args[0], args[1], args[2])
	}
}

// selectLanewise handles the instructions that take only vectors, and do not look into them.
func (t *selector) selectLanewise(op vectorOp, result, x, y, z mir.Operand) {
	switch w := op.word; op.kind {
	case direct:
		t.emit(w, result, x, y)
	case swapped:
		t.emit(w, result, y, x)
	case inverse:
		t.emit(vnot, result, t.step(w, x, y))
	case fused:
		t.emitUpdate(w, result, z, x, y)
	case bitselect:
		t.emitBitselect(result, x, y, z)
	case pseudoMin:
		t.emitBitselect(result, y, x, t.step(w, x, y))
	case pseudoMax:
		t.emitBitselect(result, y, x, t.step(w, y, x))
	case narrow:
		t.emitUpdate(w|upper, result, t.step(w, x), y)
	case truncateNarrow:
		t.emit(sqxtn|w&unsigned|laneS, result, t.step(w, x))
	case widenConvert:
		t.emit(w, result, t.step(sshll|w&unsigned|leftBy(2, 0), x))
	case wideMultiply:
		// The two cross products of the halves, shifted up, plus the product of the low ones.
		cross := t.step(saddlp|unsigned|laneS, t.step(vmul|laneS, x, t.step(rev64|laneS, y)))
		t.emitUpdate(umlal|laneS, result, t.step(vshl|leftBy(3, 32), cross), t.step(xtn|laneS, x), t.step(xtn|laneS, y))
	case dot:
		t.emitDot(result, x, y, uint(op.size))
	case dotAdd:
		if t.features&DotProduct != 0 {
			t.emitUpdate(sdot, result, z, x, y)
		} else {
			t.emitUpdate(sadalp|laneH, result, z, t.emitDot(t.NewDef(ssa.V128), x, y, 1))
		}
	default:
		panic("arm64: no such vector instruction")
	}
}

func (t *selector) emitBitselect(result, x, y, mask mir.Operand) {
	t.Emit(mir.Inst{Op: formBitselect, Flags: mir.Tied | mir.Commutes}, result, x, y, mask)
}

func (t *selector) emitDot(result, x, y mir.Operand, size uint) mir.Operand {
	product := smull | lanesOf(size-1)
	t.emit(addp|lanesOf(size), result, t.step(product, x, y), t.step(product|upper, x, y))
	return backend.UseOf(result)
}

// selectAccumulation computes x + y with MLA or a widening one, if y is a product.
func (t *selector) selectAccumulation(result mir.Operand, x, y ssa.Value, size uint) bool {
	product := t.Sole(y, ssa.Vector)
	if product == nil {
		return false
	}
	w := vectorOps[product.Class].word
	switch {
	case w == vmul|lanesOf(size):
		w ^= vmul ^ mla
	case w&^(unsigned|upper) == smull|lanesOf(size-1):
		w ^= smull ^ umlal ^ unsigned
	default:
		return false
	}
	t.emitUpdate(w, result, t.Use(x), t.Use(product.Args[0]), t.Use(product.Args[1]))
	return true
}

func (t *selector) selectLane(result mir.Operand, in *ssa.Inst, op vectorOp) {
	size, lane := uint(op.size), uint(in.Imm)
	switch op.kind {
	case extract:
		t.emit(op.word|laneAt(size, lane), result, t.Use(in.Args[0]))
	case splat:
		if from, at, ok := t.laneSource(in.Args[0], size); ok {
			t.emit(dupLane|laneAt(size, at), result, from)
		} else {
			t.emit(dupInteger|laneAt(size, 0), result, t.orZero(in.Args[0]))
		}
	case replace:
		if from, at, ok := t.laneSource(in.Args[1], size); ok {
			t.emitUpdate(insLane|laneAt(size, lane)|fromLane(size, at), result, t.Use(in.Args[0]), from)
		} else {
			t.emitUpdate(insInteger|laneAt(size, lane), result, t.Use(in.Args[0]), t.orZero(in.Args[1]))
		}
	}
}

// laneSource finds a scalar in a lane of a vector register, if it need not pass through an
// integer one.
func (t *selector) laneSource(v ssa.Value, size uint) (from mir.Operand, lane uint, ok bool) {
	switch in := t.Inst(v); {
	case t.isSoleLane(v, size):
		return t.Use(in.Args[0]), uint(in.Imm), true
	case in.Type.InVectorRegister():
		return t.Use(v), 0, true
	case t.canLoadLane(v, size):
		return t.loadLane(t.NewDef(ssa.F64), v, size), 0, true
	}
	return mir.Operand{}, 0, false
}

// isSoleLane reports whether a value is a lane of some size, extracted for one user.
func (t *selector) isSoleLane(v ssa.Value, size uint) bool {
	in := t.Sole(v, ssa.Vector)
	return in != nil && vectorOps[in.Class].kind == extract && uint(vectorOps[in.Class].size) == size
}

// laneAtBottom returns a vector register that starts with an extracted lane.
func (t *selector) laneAtBottom(in *ssa.Inst) mir.Operand {
	if in.Imm == 0 {
		return t.Use(in.Args[0])
	}
	return t.compute(ssa.F64, dupScalar|laneAt(uint(vectorOps[in.Class].size), uint(in.Imm)), t.Use(in.Args[0]))
}

func (t *selector) selectVectorShift(v ssa.Value, in *ssa.Inst, op vectorOp) {
	x, size := t.Use(in.Args[0]), uint(op.size)
	mask := uint64(8<<size - 1)
	switch n, known := t.constant(in.Args[1]); {
	case !known:
		w, _ := logicalImmediate(and, mask)
		count := t.compute(ssa.I32, w, t.register(in.Args[1]))
		if op.word != vshl {
			count = t.compute(ssa.I32, sub, zero, count)
		}
		// Only the low byte of each lane counts.
		t.emit(sshl|op.word&unsigned|lanesOf(size), t.Def(v), x, t.step(dupInteger|laneAt(0, 0), count))
	case n&mask == 0:
		t.emitCopy(v, x)
	case op.word == vshl:
		t.emit(vshl|leftBy(size, uint(n&mask)), t.Def(v), x)
	default:
		t.emit(op.word|rightBy(size, uint(n&mask)), t.Def(v), x)
	}
}

// truthOf returns the test of any_true or all_true.
func (t *selector) truthOf(in *ssa.Inst) comparison {
	x, all := t.Use(in.Args[0]), wasm.Opcode(in.Class) != wasm.V128AnyTrue
	if all {
		x = t.step(vectorOps[in.Class].word, x)
	}
	some := isNotZero(ssa.I64, t.compute(ssa.I64, fmovOut|wide|double, t.step(umaxp|laneS, x, x)))
	if all {
		return some.negated()
	}
	return some
}

// selectBitmask gives each negative lane the weight of its bit, and adds the lanes.
func (t *selector) selectBitmask(result, x mir.Operand, size uint) {
	if size == 3 {
		signs := t.step(sshr|unsigned|rightBy(size, 63), x)
		low, high := t.compute(ssa.I32, fmovOut, signs), t.compute(ssa.I32, umov|laneAt(2, 2), signs)
		t.emit(orr|amount(1), result, low, high)
		return
	}
	var weights [16]byte
	for lane := range 16 >> size {
		weights[lane<<size] = 1 << (lane % 8)
	}
	x = t.step(vand, t.step(cmltZero|lanesOf(size), x), t.Use(t.Func.VConst(weights)))
	if size == 0 {
		x, size = t.step(zip1, x, t.step(ext|fromLane(0, 8), x, x)), 1
	}
	t.emit(fmovOut, result, t.step(addv|lanesOf(size), x))
}
