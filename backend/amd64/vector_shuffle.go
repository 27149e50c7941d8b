package amd64

import (
	"slices"

	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// pattern says where each byte of a shuffle comes from: 0 to 15 in the first operand,
// and 16 to 31 in the second.
type pattern [16]byte

const (
	second = 16
	// cleared makes PSHUFB write a zero.
	cleared = 0x80
)

// exchanged returns the pattern for the operands the other way round.
func (p pattern) exchanged() pattern {
	for i := range p {
		p[i] ^= second
	}
	return p
}

// merged returns the pattern for two operands that are the same.
func (p pattern) merged() pattern {
	for i := range p {
		p[i] &^= second
	}
	return p
}

// ofFirst returns the PSHUFB control that takes the first operand's bytes, and clears the rest.
func (p pattern) ofFirst() pattern {
	for i, from := range p {
		if from >= second {
			p[i] = cleared
		}
	}
	return p
}

// inLanes returns, if the pattern moves whole lanes, the number of each one's source.
func (p pattern) inLanes(l lane) (lanes pattern, ok bool) {
	for i, from := range p {
		if lanes[i>>l] = p[i>>l<<l] >> l; int(from) != int(lanes[i>>l])<<l|i&(l.bytes()-1) {
			return lanes, false
		}
	}
	return lanes, true
}

// window returns the 16 bytes that start at an offset in the two operands, and wrap round.
func window(offset byte) (p pattern) {
	for i := range p {
		p[i] = (offset + byte(i)) % (2 * second)
	}
	return p
}

// interleaved returns the pattern of an unpack that starts at an offset in each operand.
func interleaved(l lane, offset int) (p pattern) {
	for i := range p {
		p[i] = byte(offset + i>>(l+1)<<l + i&(l.bytes()-1) + i>>l&1*second)
	}
	return p
}

// selectors packs four lane numbers as PSHUFD's immediate.
func selectors(lanes []byte) int64 {
	return int64(lanes[0]&3 | lanes[1]&3<<2 | lanes[2]&3<<4 | lanes[3]&3<<6)
}

func (t *selector) swizzle(x, y ssa.Value) vec {
	if indices, ok := t.known(y); ok {
		return t.permuteOrClear(once(x), indices)
	}
	if t.hasSmallBytes(y) {
		return t.op2(pshufb, once(x), once(y))
	}
	// An index above 15 ends with its top bit set.
	return t.op2(pshufb, once(x), t.op2(paddusb, once(y), t.repeated(lane8, cleared-second)))
}

// hasSmallBytes reports whether a vector is cut to nibbles, as for a table lookup.
func (t *selector) hasSmallBytes(v ssa.Value) bool {
	switch in := t.Inst(v); {
	case in.Op != ssa.Vector:
		return false
	case wasm.Opcode(in.Class) == wasm.I8x16ShrU:
		count, ok := t.immediate(in.Args[1])
		return ok && count&7 >= 4
	case wasm.Opcode(in.Class) == wasm.V128And:
		return slices.ContainsFunc(in.Args[:2], func(arg ssa.Value) bool {
			mask, ok := t.known(arg)
			return ok && slices.Max(mask[:]) < 16
		})
	}
	return false
}

func (t *selector) shuffle(x, y vec, p pattern) vec {
	switch other := p.exchanged(); {
	case x == y || p == p.merged():
		return t.permute(x, p.merged())
	case other == other.merged():
		return t.permute(y, other)
	case t.isZero(x):
		x, y, p = y, x, other
	}
	if t.isZero(y) {
		return t.permuteOrClear(x, p)
	}
	if enc, imm := t.shuffleInstruction(p); enc != 0 {
		return t.op2Imm(enc, x, y, imm)
	}
	if enc, imm := t.shuffleInstruction(p.exchanged()); enc != 0 {
		return t.op2Imm(enc, y, x, imm)
	}
	if p.merged() == window(0) {
		var mask [16]byte
		for i, from := range p {
			mask[i] = from/second - 1
		}
		return t.blend(x, y, t.constant(mask), true)
	}
	if _, ok := p.inLanes(lane32); ok { // neither permutation then needs a constant
		words, _ := p.inLanes(lane16)
		return t.op2Imm(pblendw, t.permute(x, p.spread()), t.permute(y, p.exchanged().spread()), fromSecond(words[:8]))
	}
	return t.op2(por, t.op2(pshufb, x, t.constant(p.ofFirst())), t.op2(pshufb, y, t.constant(p.exchanged().ofFirst())))
}

// spread returns the permutation that puts the first operand's bytes in their places.
func (p pattern) spread() pattern {
	for i, from := range p {
		if from >= second {
			p[i] = byte(i)
		}
	}
	return p
}

// fromSecond returns a bit for each lane that comes from the second operand.
func fromSecond(lanes []byte) (set int64) {
	for i, from := range lanes {
		set |= int64(int(from)/len(lanes)) << i
	}
	return set
}

// shuffleInstruction returns the instruction with two operands that has a pattern, if any.
func (t *selector) shuffleInstruction(p pattern) (encoding, int64) {
	if enc := unpackInstruction(p, false); enc != 0 {
		return enc, 0
	}
	words, inWords := p.inLanes(lane16)
	lanes, inDwords := p.inLanes(lane32)
	switch blends, taken := p.merged() == window(0), fromSecond(lanes[:4]); {
	case blends && inDwords && t.v3:
		return vpblendd, taken
	case blends && inWords:
		return pblendw, fromSecond(words[:8])
	case p[0] >= second && p == window(p[0]): // PALIGNR starts in its second operand
		return palignr, int64(p[0] - second)
	case inDwords && taken == 0b1100:
		return shufps, selectors(lanes[:])
	}
	return 0, 0
}

// unpackInstruction returns the unpack that has a pattern, if any, given one operand twice or two.
func unpackInstruction(p pattern, twice bool) encoding {
	for l := lane8; l <= lane64 && p[0]&^8 == 0; l++ {
		if want := interleaved(l, int(p[0])); p == want || twice && p == want.merged() {
			if p[0] == 0 {
				return punpckl[l]
			}
			return punpckh[l]
		}
	}
	return 0
}

// permute shuffles one operand. PSHUFB can do it all, but needs a constant.
func (t *selector) permute(x vec, p pattern) vec {
	identity := window(0)
	if p == identity {
		return x
	}
	if lanes, ok := p.inLanes(lane32); ok {
		return t.op1Imm(pshufd, x, selectors(lanes[:]))
	}
	words, inWords := p.inLanes(lane16)
	switch low, high := words[:4], words[4:8]; {
	case p == pattern{}:
		return t.broadcast(lane8, x)
	case inWords && words == pattern{}:
		return t.broadcast(lane16, x)
	case inWords && [8]byte(p[8:]) == [8]byte(identity[8:]) && fromSecond(low) == 0:
		return t.op1Imm(pshuflw, x, selectors(low))
	case inWords && [8]byte(p[:8]) == [8]byte(identity[:8]) && fromSecond(high) == 0b1111:
		return t.op1Imm(pshufhw, x, selectors(high))
	case p == window(p[0]).merged():
		return t.op2Imm(palignr, x.reused(), x.reused(), int64(p[0]))
	}
	if enc := unpackInstruction(p, true); enc != 0 {
		return t.op2(enc, x.reused(), x.reused())
	}
	return t.op2(pshufb, x, t.constant(p))
}

// permuteOrClear shuffles one operand with zeros, which any index from 16 up selects.
func (t *selector) permuteOrClear(x vec, p pattern) vec {
	if p = p.ofFirst(); !slices.Contains(p[:], cleared) {
		return t.permute(x, p)
	}
	switch up := 15 - p[15]; {
	case p[0] != cleared && p == window(p[0]).ofFirst():
		return t.opDigit(psrldq, x, int64(p[0]))
	case p[15] != cleared && p == window(-up).ofFirst():
		return t.opDigit(pslldq, x, int64(up))
	}
	for l := lane8; l < lane64; l++ {
		if p == interleaved(l, 0).ofFirst() {
			return t.extend(l, 0, x)
		} else if p == interleaved(l, 8).ofFirst() {
			return t.extend(l, highHalf, x)
		}
	}
	return t.op2(pshufb, x, t.constant(p))
}
