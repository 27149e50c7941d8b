package arm64

import (
	"sync"

	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// picks says which of the 32 bytes of two vectors each byte of a shuffle's result is.
type picks = [16]byte

// permutation is an instruction that performs one shuffle.
type permutation struct {
	word  word
	unary bool
}

// picksOf spells out a shuffle of lanes of some size, which source numbers from 0 to 2*count.
func picksOf(size uint, source func(lane, count uint) uint) (p picks) {
	for i := range uint(len(p)) {
		p[i] = byte(source(i>>size, 16>>size)<<size | i&(1<<size-1))
	}
	return p
}

func masked(p picks, flip, keep byte) picks {
	for i := range p {
		p[i] = (p[i] ^ flip) & keep
	}
	return p
}

// permutations lists the shuffles that one instruction does. Those that pick only from the
// first vector take it for both operands.
var permutations = sync.OnceValue(func() map[picks]permutation {
	known := map[picks]permutation{}
	learn := func(w word, unary bool, size uint, source func(lane, count uint) uint) {
		p := picksOf(size, source)
		known[p], known[masked(p, 0, 15)] = permutation{w, unary}, permutation{w, unary}
	}
	for n := uint(1); n < 16; n++ {
		learn(ext|fromLane(0, n), false, 0, func(i, _ uint) uint { return i + n })
	}
	for size := range uint(4) {
		for part := range uint(2) {
			variant := lanesOf(size) | word(part)*oddParts
			learn(uzp1|variant, false, size, func(i, _ uint) uint { return 2*i + part })
			learn(trn1|variant, false, size, func(i, n uint) uint { return i&^1 + part + i%2*n })
			learn(zip1|variant, false, size, func(i, n uint) uint { return (i+part*n)/2 + i%2*n })
		}
		for lane := range uint(16) >> size {
			learn(dupLane|laneAt(size, lane), true, size, func(_, _ uint) uint { return lane })
		}
		for i, reverse := range [...]word{rev16, rev32, rev64} {
			if group := uint(i + 1); group > size {
				learn(reverse|lanesOf(size), true, size, func(i, _ uint) uint { return i ^ (1<<(group-size) - 1) })
			}
		}
	}
	learn(vorr, false, 0, func(i, _ uint) uint { return i })
	return known
})

func (t *selector) selectShuffle(result mir.Operand, in *ssa.Inst) {
	p, x, y := t.Func.Vectors[in.Imm], in.Args[0], in.Args[1]
	switch low := masked(p, 0, 15); {
	case x == y || p == low:
		p, y = low, x
	case masked(p, 16, 31) == low:
		p, x = low, y
	}
	if t.selectPermutation(result, p, x, y) || x != y && t.selectPermutation(result, masked(p, 16, 31), y, x) {
		return
	}
	// Indices from 16 on pick zeros from a table of one register.
	if t.isZeroVector(x) {
		p, x, y = masked(p, 16, 31), y, x
	}
	if indices := t.Use(t.Func.VConst(p)); x == y && p == masked(p, 0, 15) || t.isZeroVector(y) {
		t.emit(tbl, result, t.Use(x), indices)
	} else {
		t.Emit(mir.Inst{Op: formLookUpPair}, result, t.Use(x), t.Use(y), indices)
	}
}

func (t *selector) isZeroVector(v ssa.Value) bool {
	in := t.Inst(v)
	return in.Op == ssa.VConst && t.Func.Vectors[in.Imm] == picks{}
}

func (t *selector) selectPermutation(result mir.Operand, p picks, x, y ssa.Value) bool {
	if known, ok := permutations()[p]; ok && known.unary {
		t.emit(known.word, result, t.Use(x))
		return true
	} else if ok {
		t.emit(known.word, result, t.Use(x), t.Use(y))
		return true
	}
	for size := range uint(4) {
		if to, from, ok := movedLane(p, size); ok {
			if from < 16>>size {
				y = x
			}
			t.emitUpdate(insLane|laneAt(size, to)|fromLane(size, from%(16>>size)), result, t.Use(x), t.Use(y))
			return true
		}
	}
	return false
}

// movedLane matches a shuffle that keeps the first vector but for one lane.
func movedLane(p picks, size uint) (to, from uint, ok bool) {
	for i := range p {
		if p[i] != byte(i) {
			to, from = uint(i)>>size, uint(p[i])>>size
		}
	}
	return to, from, p == picksOf(size, func(lane, _ uint) uint {
		if lane == to {
			return from
		}
		return lane
	})
}
