package wasm

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// fastKind selects a case of fastRun.
type fastKind uint8

const (
	notFast fastKind = iota
	fastLocalGet
	fastLocalSet
	fastGlobalGet
	fastGlobalSet
	fastInteger
	fastUnary
	fastBinary
	fastLoad
	fastStore
	fastDrop
	fastSelect
	fastBlock
	fastEnd
	fastBr
	fastBrIf
	fastBrTable
	fastCall
)

// fastOp is a row of the opcode table, packed for fastRun. Types are single bytes.
type fastOp struct {
	kind                  fastKind
	first, second, result uint8
	align                 uint8
	pops                  uint8 // for the kinds that serve several opcodes
	op                    Opcode
}

// fastOps is indexed by an instruction's first byte.
var fastOps [256]fastOp

// initFastOps admits only instructions that need no feature.
func initFastOps() {
	special := [...]fastOp{
		LocalGet: {kind: fastLocalGet}, LocalSet: {kind: fastLocalSet, pops: 1}, LocalTee: {kind: fastLocalSet},
		GlobalGet: {kind: fastGlobalGet}, GlobalSet: {kind: fastGlobalSet},
		Drop: {kind: fastDrop}, Select: {kind: fastSelect},
		Block: {kind: fastBlock}, Loop: {kind: fastBlock}, If: {kind: fastBlock, pops: 1}, End: {kind: fastEnd},
		Br: {kind: fastBr}, BrIf: {kind: fastBrIf}, BrTable: {kind: fastBrTable}, Call: {kind: fastCall},
	}
	for code, op := range plainOpcodes {
		info, fast := op.Info(), &fastOps[code]
		switch params := len(info.Params); {
		case info.Feature != 0:
		case int(op) < len(special):
			*fast = special[op]
		case info.Imm == ImmI32 || info.Imm == ImmI64:
			fast.kind = fastInteger
		case info.Imm == ImmMemArg:
			fast.kind = fastLoad + fastKind(params-1)
		case info.Imm == ImmNone && params > 0:
			fast.kind = fastUnary + fastKind(params-1)
		}
		var types [2]ValType
		copy(types[:], info.Params)
		fast.op, fast.align, fast.first, fast.second = op, info.Align, uint8(types[0]), uint8(types[1])
		if len(info.Results) > 0 {
			fast.result = uint8(info.Results[0])
		}
	}
}

// lebSize returns the size of the LEB128 number in the low bytes of word: 9 if it does
// not end there.
func lebSize(word uint64) int { return bits.TrailingZeros64(^word&0x8080808080808080)/8 + 1 }

// shortIndex decodes an index from the low bytes of word. One of more than two bytes comes
// out as 2^28 or more, which is past every index space. It is small enough to be inlined.
func shortIndex(word uint64) (index uint, size int) {
	if word&0x80 == 0 {
		return uint(word & 0x7f), 1
	}
	return uint(word&0x7f | word>>1&0x3f80 | word&0x8000<<13), 2
}

// longIndex is shortIndex for any index below 2^28, and for those that linkers pad.
func longIndex(word uint64) (index uint, size int) {
	size = lebSize(word)
	word &= 1<<(8*uint(size)) - 1
	return uint(word&0x7f | word>>1&0x3f80 | word>>2&0x1fc000 | word>>3&0xfe00000 | min(word>>32, 1)<<28 | uint64(size/6)<<28), size
}

// fastRun types instructions for as long as they are common and plainly valid: operand
// types match exactly, labels carry nothing, and no buffer has to grow. It stops at
// anything else, having changed nothing for it, and step takes over. So it can only
// accept; every error, and every rule in full, is step's.
//
// It is one function so that the position and the stack stay in registers.
func (c *checker) fastRun() {
	// An instruction and its immediates are read as a byte and a word. The word may
	// reach past the body; an instruction that does so leaves the body without its end.
	const window = 9
	code, pos := c.m.Bytes, c.r.pos
	end := min(len(c.r.code), len(code)-window)
	stack, sp := c.stack[:max(len(c.stack), min(cap(c.stack), MaxStackHeight))], len(c.stack)
	locals := c.locals.direct
	address := ValType(0)
	if len(c.m.Memories) > 0 {
		address = c.m.Memories[0].AddressType()
	}
run:
	for pos < end && sp < len(stack) {
		next := (*[window]byte)(code[pos : pos+window])
		op, word := &fastOps[next[0]], binary.LittleEndian.Uint64(next[1:])
		switch op.kind {
		case fastLocalGet:
			index, size := shortIndex(word)
			if index >= uint(len(locals)) {
				break run
			}
			stack[sp] = locals[index]
			sp, pos = sp+1, pos+1+size
		case fastLocalSet:
			index, size := shortIndex(word)
			if index >= uint(len(locals)) || stack[sp-1] != locals[index] {
				break run
			}
			sp, pos = sp-int(op.pops), pos+1+size
		case fastGlobalGet:
			index, size := shortIndex(word)
			if size > 1 {
				index, size = longIndex(word)
			}
			if index >= uint(len(c.m.Globals)) {
				break run
			}
			stack[sp] = c.m.Globals[index].Type
			sp, pos = sp+1, pos+1+size
		case fastGlobalSet:
			index, size := shortIndex(word)
			if size > 1 {
				index, size = longIndex(word)
			}
			if index >= uint(len(c.m.Globals)) || c.m.Globals[index].GlobalType != (GlobalType{stack[sp-1], true}) {
				break run
			}
			sp, pos = sp-1, pos+1+size
		case fastInteger:
			size := lebSize(word)
			if size > 4 && !plainInteger(word, size, ValType(op.result)) {
				break run
			}
			stack[sp] = ValType(op.result)
			sp, pos = sp+1, pos+1+size
		case fastUnary:
			if stack[sp-1] != ValType(op.first) {
				break run
			}
			stack[sp-1] = ValType(op.result)
			pos++
		case fastBinary:
			if stack[sp-1] != ValType(op.second) || stack[sp-2] != ValType(op.first) {
				break run
			}
			stack[sp-2] = ValType(op.result)
			sp, pos = sp-1, pos+1
		case fastLoad:
			size := lebSize(word >> 8)
			if uint8(word) > op.align || size > 4 && !plainOffset(word>>8, size) || stack[sp-1] != address {
				break run
			}
			stack[sp-1] = ValType(op.result)
			pos += 2 + size
		case fastStore:
			size := lebSize(word >> 8)
			if uint8(word) > op.align || size > 4 && !plainOffset(word>>8, size) || stack[sp-1] != ValType(op.second) || stack[sp-2] != address {
				break run
			}
			sp, pos = sp-2, pos+2+size
		case fastDrop:
			if stack[sp-1] == frameMark {
				break run
			}
			sp, pos = sp-1, pos+1
		case fastSelect:
			if t := stack[sp-2]; stack[sp-1] != I32 || t < V128 || t > I32 || stack[sp-3] != t {
				break run
			}
			sp, pos = sp-2, pos+1
		case fastBlock:
			n := len(c.frames)
			if uint8(word) != codeEmpty || n >= min(cap(c.frames), MaxNesting) || op.pops != 0 && stack[sp-1] != I32 {
				break run
			}
			sp -= int(op.pops)
			stack[sp] = frameMark
			sp, pos = sp+1, pos+2
			c.frames = c.frames[:n+1]
			c.frames[n] = frame{op: op.op, height: uint32(sp), initialized: uint32(len(c.locals.initOrder))}
		case fastEnd: // never the function's, whose block is not empty
			if f := c.top(); f.block != BlockEmpty || stack[sp-1] != frameMark || f.initialized != uint32(len(c.locals.initOrder)) {
				break run
			}
			c.frames = c.frames[:len(c.frames)-1]
			sp, pos = sp-1, pos+1
		case fastBr:
			depth, size := shortIndex(word)
			if !c.emptyLabel(depth) {
				break run
			}
			f := c.top()
			f.unreachable = true
			sp, pos = int(f.height), pos+1+size
		case fastBrIf:
			depth, size := shortIndex(word)
			if !c.emptyLabel(depth) || stack[sp-1] != I32 {
				break run
			}
			sp, pos = sp-1, pos+1+size
		case fastBrTable:
			after := c.skipEmptyLabels(pos+1, end)
			if after == 0 || stack[sp-1] != I32 {
				break run
			}
			f := c.top()
			f.unreachable = true
			sp, pos = int(f.height), after
		case fastCall:
			index, size := longIndex(word)
			height := c.fastCall(index, stack[:sp])
			if height == 0 {
				break run
			}
			sp, pos = height, pos+1+size
		default:
			break run
		}
	}
	c.stack, c.r.pos = stack[:sp], min(pos, len(c.r.code))
}

// plainInteger reports whether a constant of five bytes or more is well formed, and
// ends within word. Linkers pad the addresses that they fill in to five bytes.
func plainInteger(word uint64, size int, t ValType) bool {
	excess := word >> 32 & 0xf8
	return t == I64 && size <= 8 || excess == 0 || excess == 0x78
}

// plainOffset reports whether an offset of five bytes or more has 32 bits.
func plainOffset(word uint64, size int) bool { return size == 5 && word>>32&0xf0 == 0 }

func (c *checker) emptyLabel(depth uint) bool {
	return depth < uint(len(c.frames)) && c.frames[uint(len(c.frames))-1-depth].block == BlockEmpty
}

// skipEmptyLabels returns where a br_table's immediates end, or 0 unless they lie before
// end and all its labels carry nothing.
func (c *checker) skipEmptyLabels(pos, end int) int {
	count, size := shortIndex(uint64(binary.LittleEndian.Uint16(c.m.Bytes[pos:])))
	if count >= 1<<28 {
		return 0
	}
	pos += size
	for range count + 1 {
		if pos >= end {
			return 0
		}
		depth, size := shortIndex(uint64(binary.LittleEndian.Uint16(c.m.Bytes[pos:])))
		if pos += size; !c.emptyLabel(depth) {
			return 0
		}
	}
	return pos
}

// fastCall types a call with at most one result, for which stack has room. It returns
// the stack's new height, or 0 to leave the call to step.
func (c *checker) fastCall(index uint, stack []ValType) int {
	if index >= uint(len(c.m.Funcs)) {
		return 0
	}
	callee := c.m.FuncType(uint32(index))
	base := len(stack) - len(callee.Params)
	if base < 0 || len(callee.Results) > 1 || !slices.Equal(stack[base:], callee.Params) {
		return 0
	}
	c.noteCallee(uint32(index))
	if len(callee.Results) == 0 {
		return base
	}
	stack[:base+1][base] = callee.Results[0]
	return base + 1
}
