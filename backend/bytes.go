package backend

import "github.com/wrun-project/wrun/ssa"

// Word is an integer that a tree of shifts, masks and Ors puts together byte by byte.
// Wasm has no byte swap, so that is how producers spell one, and big-endian loads.
type Word struct {
	// Source is the value whose low Bytes are taken or, with IsLoad, the load whose address
	// they are read from. The bytes above them are zero.
	Source          ssa.Value
	Bytes           uint32
	IsLoad, Swapped bool
}

// origin says where one byte comes from. It is zero if it has no source.
type origin struct {
	source ssa.Value
	offset int32 // within a value or, for a load, from its base and index
	loaded bool
}

type origins [8]origin

// maxByteNodes bounds the operations that MatchBytes looks at.
const maxByteNodes = 40

type byteMatcher struct {
	*Selector
	visits int
	loads  [8]ssa.Value
	count  int
}

// MatchBytes recognizes a Word. If it is a load, the instruction in hand must perform it.
// It faults exactly when one of the loads that it replaces would.
func (s *Selector) MatchBytes(v ssa.Value) (Word, bool) {
	m := byteMatcher{Selector: s}
	bytes, n := m.combine(s.Inst(v), v), int32(0)
	for n < 8 && bytes[n].source != 0 {
		n++
	}
	if n != 2 && n != 4 && n != 8 {
		return Word{}, false
	}
	low, step := bytes[0], bytes[1].offset-bytes[0].offset
	if step == -1 {
		low = bytes[n-1]
	}
	for i, b := range bytes {
		if int32(i) >= n && b.source != 0 || int32(i) < n && (!m.sameSource(b, low) || b.offset != bytes[0].offset+step*int32(i)) {
			return Word{}, false
		}
	}
	word := Word{Source: low.source, Bytes: uint32(n), IsLoad: low.loaded, Swapped: step == -1}
	if !low.loaded {
		return word, word.Swapped && low.offset == 0 && n > 2 && m.count == 0
	}
	if step != 1 && step != -1 || !m.coversLoads(low, n) {
		return Word{}, false
	}
	for _, load := range m.loads[:m.count] {
		s.Fold(load)
	}
	return word, true
}

// coversLoads reports whether n bytes from low are all that the tree's loads read.
func (m *byteMatcher) coversLoads(low origin, n int32) bool {
	for _, load := range m.loads[:m.count] {
		in := m.Inst(load)
		if !m.sameSource(origin{source: load, loaded: true}, low) || in.Offset() < low.offset || in.Offset()-low.offset > n-int32(m.Func.AccessBytes(in)) {
			return false
		}
	}
	return m.Inst(low.source).Offset() == low.offset
}

func (m *byteMatcher) sameSource(a, b origin) bool {
	if !a.loaded || !b.loaded {
		return a.source == b.source && a.loaded == b.loaded
	}
	x, y := m.Inst(a.source), m.Inst(b.source)
	return x.Args == y.Args && x.Trap == y.Trap
}

// trace follows an operand's bytes back as far as values have no other user.
func (m *byteMatcher) trace(v ssa.Value) (bytes origins) {
	in := m.Inst(v)
	if m.visits++; m.visits > maxByteNodes || !m.IsSole(v) {
		return whole(in, v)
	}
	if op := in.Op; (op == ssa.Load8U || op == ssa.Load16U || op == ssa.Load32U) && in.Class.Kind() == ssa.LinearMemory && m.CanFold(v) && m.count < len(m.loads) {
		m.loads[m.count], m.count = v, m.count+1
		for i := range int32(m.Func.AccessBytes(in)) {
			bytes[i] = origin{v, in.Offset() + i, true}
		}
		return bytes
	}
	return m.combine(in, v)
}

func whole(in *ssa.Inst, v ssa.Value) (bytes origins) {
	for i := range int32(in.Type.Size()) {
		bytes[i] = origin{source: v, offset: i}
	}
	return bytes
}

func (m *byteMatcher) combine(in *ssa.Inst, v ssa.Value) (bytes origins) {
	size := int(in.Type.Size())
	switch in.Op {
	case ssa.ExtendU:
		return m.trace(in.Args[0])
	case ssa.Or:
		bytes = m.trace(in.Args[0])
		for i, b := range m.trace(in.Args[1]) {
			if b.source != 0 && bytes[i].source != 0 {
				return whole(in, v)
			} else if b.source != 0 {
				bytes[i] = b
			}
		}
		return bytes
	case ssa.And, ssa.Shl, ssa.ShrU, ssa.Rotl:
		if c := m.Inst(in.Args[1]); c.Op == ssa.Const && (in.Op == ssa.And || c.Imm%8 == 0 && c.Imm/8 < uint64(size)) {
			if bytes, ok := rearrange(in.Op, m.trace(in.Args[0]), size, c.Imm); ok {
				return bytes
			}
		}
	}
	return whole(in, v)
}

func rearrange(op ssa.Op, from origins, size int, c uint64) (to origins, ok bool) {
	switch by := int(c / 8); op {
	case ssa.Shl:
		copy(to[by:size], from[:])
	case ssa.ShrU:
		copy(to[:], from[by:size])
	case ssa.Rotl:
		copy(to[by:size], from[:])
		copy(to[:by], from[size-by:size])
	case ssa.And:
		for i := range size {
			if mask := uint8(c >> (8 * i)); mask == 0xff {
				to[i] = from[i]
			} else if mask != 0 {
				return to, false
			}
		}
	}
	return to, true
}
