package wasm

import "slices"

// memArgHasMemory is the bit of a memory access's flags that announces a memory index.
const memArgHasMemory = 0x40

// Locals reads the declarations that start a body, and appends each local's type to
// dst. Pass the function's parameters in dst to get the whole index space.
func (r *Reader) Locals(dst []ValType) []ValType {
	r.localRuns(len(dst), func(count int, t ValType) {
		dst = slices.Grow(dst, count)
		for range count {
			dst = append(dst, t)
		}
	})
	return dst
}

// localRuns reads local declarations, which follow the given number of parameters.
func (r *Reader) localRuns(params int, visit func(count int, t ValType)) {
	start, total := r.pos, uint64(params)
	for range r.length() {
		count, t := r.u32(), r.valType()
		if r.err != nil {
			return
		}
		if total += uint64(count); total <= MaxLocals {
			visit(int(count), t)
		}
	}
	if total > MaxLocals {
		kind := TooLarge
		if total-uint64(params) >= 1<<32 {
			kind = Malformed
		}
		r.fail(kind, start, "too many locals: %d, and the limit is %d", total, MaxLocals)
	}
}

// Next decodes one instruction into in. It returns false after the last one, which in
// a body is the final end, and on malformed input.
func (r *Reader) Next(in *Instr) bool {
	pos := r.pos
	if uint(pos) >= uint(len(r.code)) {
		return false
	}
	r.pos++
	op := plainOpcodes[r.code[pos]]
	if op == InvalidOpcode {
		op = r.prefixedOpcode(pos)
	}
	in.Op, in.Pos = op, uint32(pos)
	switch imm := opcodes[op].Imm; imm {
	case ImmNone:
	case ImmLabel, ImmFunc, ImmLocal, ImmGlobal, ImmTable, ImmMemory, ImmTag, ImmType, ImmData, ImmElem:
		if b := r.peek(); b < 0x80 { // u32, which is too large to be inlined
			r.pos++
			in.Index = uint32(b)
			return true
		}
		in.Index = uint32(r.leb(32, false))
	case ImmI32:
		in.Value = uint64(uint32(r.signed(32)))
	case ImmI64:
		in.Value = uint64(r.signed(64))
	case ImmMemArg:
		r.memArg(in)
	case ImmBlock:
		in.Block = r.blockType()
	default:
		r.rareImmediates(in, imm)
	}
	return r.err == nil
}

func (r *Reader) prefixedOpcode(pos int) Opcode {
	prefix := r.code[pos]
	if prefix < firstPrefix || prefix > lastPrefix {
		r.fail(Malformed, pos, "illegal opcode %02x", prefix)
		return InvalidOpcode
	}
	table := &prefixedOpcodes[prefix-firstPrefix]
	code := r.u32()
	if code >= uint32(len(table)) || table[code] == InvalidOpcode {
		r.fail(Malformed, pos, "illegal opcode %02x %02x", prefix, code)
		return InvalidOpcode
	}
	return table[code]
}

func (r *Reader) rareImmediates(in *Instr, imm ImmKind) {
	switch imm {
	case ImmTryTable:
		in.Block = r.blockType()
		in.Catches = appendVector(r, in.Catches[:0], r.count(MaxCatchClauses, "catch clauses"), r.catchClause)
	case ImmBrTable:
		in.Targets = appendVector(r, in.Targets[:0], r.count(MaxBrTableTargets, "br_table targets"), r.u32)
		in.Index = r.u32()
	case ImmBrOnCast:
		flags := r.byteUpTo(3, "br_on_cast flags")
		in.Index = r.u32()
		in.Type = RefType(r.heapType(), flags&1 != 0)
		in.Type2 = RefType(r.heapType(), flags&2 != 0)
	case ImmSelectTypes:
		in.Types = appendVector(r, in.Types[:0], r.count(MaxResults, "results"), r.valType)
		if len(in.Types) > 0 {
			in.Type = in.Types[0]
		}
	case ImmHeapType, ImmRefType:
		in.Type = RefType(r.heapType(), in.Op != RefTest && in.Op != RefCast)
	case ImmMemArgLane:
		r.memArg(in)
		in.Lane = r.byte()
	case ImmLane:
		in.Lane = r.byte()
	case ImmF32:
		in.Value = uint64(r.bits32())
	case ImmF64:
		in.Value = r.bits64()
	case ImmV128, ImmShuffle:
		in.V128 = [16]byte(r.fixed(16))
	case ImmZero:
		r.byteUpTo(0, "reserved byte, zero byte expected")
	default:
		in.Index = r.u32()
		in.Index2 = r.u32()
	}
}

// appendVector appends n items to dst, or fewer if r fails.
func appendVector[T any](r *Reader, dst []T, n int, item func() T) []T {
	dst = slices.Grow(dst, n)
	for i := 0; i < n && r.err == nil; i++ {
		dst = append(dst, item())
	}
	return dst
}

func (r *Reader) memArg(in *Instr) {
	start := r.pos
	flags := r.u32()
	in.Align, in.Index = uint8(flags)&^memArgHasMemory, 0
	if flags >= 2*memArgHasMemory {
		r.fail(Malformed, start, "malformed memop flags: %#x", flags)
	} else if flags >= memArgHasMemory {
		in.Index = r.u32()
	}
	in.Offset = r.u64()
}

func (r *Reader) blockType() BlockType {
	if r.accept(codeEmpty) {
		return BlockEmpty
	}
	start := r.pos
	if r.peek()&0xc0 == 0x40 { // a negative number of one byte
		return BlockResult(r.valType())
	}
	index := r.signed(33)
	if index < 0 {
		r.fail(Malformed, start, "malformed block type")
	}
	return BlockIndex(uint32(index))
}

func (r *Reader) catchClause() (c CatchClause) {
	if c.Kind = CatchKind(r.byteUpTo(byte(CatchAnyRef), "catch clause")); c.Kind.HasTag() {
		c.Tag = r.u32()
	}
	c.Label = r.u32()
	return c
}
