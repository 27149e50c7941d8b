package wasm

import (
	"encoding/binary"
	"unicode/utf8"
)

// Reader decodes the binary format. It is a small value: a copy is a bookmark.
//
// Its first error sticks. The reader then stands at its end, so that every later read
// yields zero and every later count is empty, and callers check once.
type Reader struct {
	code []byte
	pos  int
	err  *Error
}

// NewReader returns a reader of instructions, such as those of a [ConstExpr].
func NewReader(code []byte) Reader { return Reader{code: code} }

// Pos returns the position of the next instruction.
func (r *Reader) Pos() uint32 { return uint32(r.pos) }

// SetPos continues reading at pos, which came from Pos or Instr.Pos.
func (r *Reader) SetPos(pos uint32) { r.pos = int(pos) }

// Err returns the [*Error] that stopped the reader. It is nil on a valid module's code.
func (r *Reader) Err() error {
	if r.err == nil {
		return nil
	}
	return r.err
}

func (r *Reader) remaining() int { return len(r.code) - r.pos }

func (r *Reader) fail(kind ErrorKind, offset int, format string, args ...any) {
	if r.err == nil {
		r.err = newError(kind, offset, format, args...)
	}
	r.pos = len(r.code)
}

func (r *Reader) failAtEnd() {
	r.fail(Malformed, len(r.code), "unexpected end of section or function")
}

// peek returns the next byte, or 0xff at the end: no caller takes that as complete.
func (r *Reader) peek() byte {
	if uint(r.pos) < uint(len(r.code)) {
		return r.code[r.pos]
	}
	return 0xff
}

// accept consumes the next byte if it is b.
func (r *Reader) accept(b byte) bool {
	if r.peek() != b {
		return false
	}
	r.pos++
	return true
}

func (r *Reader) byte() byte {
	if r.pos >= len(r.code) {
		r.failAtEnd()
		return 0
	}
	r.pos++
	return r.code[r.pos-1]
}

// byteUpTo reads a byte that selects one of a few cases.
func (r *Reader) byteUpTo(last byte, what string) byte {
	b := r.byte()
	if b > last {
		r.fail(Malformed, r.pos-1, "malformed %s: %#02x", what, b)
		return 0
	}
	return b
}

var zeros [16]byte

// fixed reads n bytes, at most 16.
func (r *Reader) fixed(n int) []byte {
	if n > r.remaining() {
		r.failAtEnd()
		return zeros[:n]
	}
	r.pos += n
	return r.code[r.pos-n : r.pos]
}

func (r *Reader) u32() uint32 {
	if b := r.peek(); b < 0x80 {
		r.pos++
		return uint32(b)
	}
	return uint32(r.leb(32, false))
}

func (r *Reader) u64() uint64 {
	if b := r.peek(); b < 0x80 {
		r.pos++
		return uint64(b)
	}
	return r.leb(64, false)
}

func (r *Reader) signed(bits uint) int64 {
	if b := r.peek(); b < 0x80 {
		r.pos++
		return int64(int8(b<<1) >> 1)
	}
	return int64(r.leb(bits, true))
}

// leb reads a LEB128 number of at most the given width.
func (r *Reader) leb(bits uint, signed bool) uint64 {
	var value uint64
	var shift uint
	for i, b := range r.code[r.pos:] {
		value |= uint64(b&0x7f) << (shift & 63)
		shift += 7
		if shift >= bits && !r.checkLastByte(b, bits+7-shift, signed) {
			return 0
		}
		if b < 0x80 {
			r.pos += i + 1
			if signed && b&0x40 != 0 {
				value |= ^uint64(0) << shift
			}
			return value
		}
	}
	r.failAtEnd()
	return 0
}

// checkLastByte checks the last byte that a number may have, of which it uses some
// bits. The rest must extend it with zeros or with its sign.
func (r *Reader) checkLastByte(b byte, used uint, signed bool) bool {
	if signed {
		used--
	}
	switch rest := b >> used; {
	case b >= 0x80:
		r.fail(Malformed, r.pos, "integer representation too long")
	case rest == 0 || signed && rest == 0x7f>>used:
		return true
	default:
		r.fail(Malformed, r.pos, "integer too large")
	}
	return false
}

func (r *Reader) bits32() uint32 { return binary.LittleEndian.Uint32(r.fixed(4)) }
func (r *Reader) bits64() uint64 { return binary.LittleEndian.Uint64(r.fixed(8)) }

// length reads the length of a vector. Every item takes at least a byte, so a length
// past the remaining input is refused before anything is allocated for it.
func (r *Reader) length() int {
	start := r.pos
	n := r.u32()
	if uint64(n) > uint64(r.remaining()) {
		r.fail(Malformed, start, "unexpected end of section or function: length out of bounds: %d, with %d bytes left", n, r.remaining())
		return 0
	}
	return int(n)
}

// count reads the length of a vector that has a stated limit.
func (r *Reader) count(limit int, what string) int { return r.countMore(0, limit, what) }

// countMore is count for a vector whose items join some that were read earlier.
func (r *Reader) countMore(have, limit int, what string) int {
	start := r.pos
	n := r.length()
	if have+n > limit {
		r.fail(TooLarge, start, "too many %s: %d, and the limit is %d", what, have+n, limit)
		return 0
	}
	return n
}

// bytes reads a vector of bytes without copying it.
func (r *Reader) bytes() []byte {
	n := r.length()
	r.pos += n
	return r.code[r.pos-n : r.pos : r.pos]
}

// sized reads a length, and returns a reader of that many bytes, which r skips.
func (r *Reader) sized() Reader {
	n := len(r.bytes())
	return Reader{code: r.code[:r.pos], pos: r.pos - n, err: r.err}
}

func (r *Reader) name() string {
	b := r.bytes()
	if !utf8.Valid(b) {
		r.fail(Malformed, r.pos-len(b), "malformed UTF-8 encoding")
		return ""
	}
	return string(b)
}

func (r *Reader) heapType() HeapType {
	start := r.pos
	if heap := HeapType(r.peek()); heap.IsAbstract() {
		r.pos++
		return heap
	}
	index := r.signed(33)
	if index < 0 {
		r.fail(Malformed, start, "malformed heap type")
		return HeapNone
	}
	return HeapIndex(uint32(index))
}

func (r *Reader) valType() ValType {
	code := r.peek()
	if t := ValType(code); V128 <= t && t <= I32 {
		r.pos++
		return t
	}
	return r.refTypeOr("value")
}

func (r *Reader) refType() ValType { return r.refTypeOr("reference") }

func (r *Reader) refTypeOr(what string) ValType {
	start := r.pos
	switch code := r.byte(); {
	case HeapType(code).IsAbstract():
		return RefType(HeapType(code), true)
	case code == codeRef || code == codeRefNull:
		return RefType(r.heapType(), code == codeRefNull)
	default:
		r.fail(Malformed, start, "malformed %s type: %#02x", what, code)
		return FuncRef
	}
}
