package wasm

import "sync"

// Opcode identifies an instruction. The values are dense, and are not the encodings.
type Opcode uint16

// ImmKind says which immediates follow an opcode, and which [Instr] fields hold them.
type ImmKind uint8

// The kinds of immediates. Pairs of indices are in their binary order.
const (
	ImmNone         ImmKind = iota
	ImmBlock                // Block
	ImmTryTable             // Block, Catches
	ImmBrTable              // Targets, and the default label in Index
	ImmBrOnCast             // label Index, from Type, to Type2
	ImmSelectTypes          // Types; a valid select has one, which is also in Type
	ImmHeapType             // Type, the nullable reference to the heap type
	ImmRefType              // Type; its nullability selects the encoding
	ImmMemArg               // memory Index, Align, Offset
	ImmMemArgLane           // memory Index, Align, Offset, Lane
	ImmLane                 // Lane
	ImmI32                  // Value, zero-extended
	ImmI64                  // Value
	ImmF32                  // Value, as bits
	ImmF64                  // Value, as bits
	ImmV128                 // V128
	ImmShuffle              // V128, as 16 lane numbers
	ImmZero                 // a reserved zero byte
	ImmLabel                // Index
	ImmFunc                 // Index
	ImmLocal                // Index
	ImmGlobal               // Index
	ImmTable                // Index
	ImmMemory               // Index
	ImmTag                  // Index
	ImmType                 // Index
	ImmData                 // Index
	ImmElem                 // Index
	ImmCallIndirect         // type Index, table Index2
	ImmField                // type Index, field Index2
	ImmTypeCount            // type Index, length Index2
	ImmTypeData             // type Index, data segment Index2
	ImmTypeElem             // type Index, element segment Index2
	ImmTypeType             // destination type Index, source type Index2
	ImmDataMemory           // data segment Index, memory Index2
	ImmElemTable            // element segment Index, table Index2
	ImmMemoryMemory         // destination memory Index, source memory Index2
	ImmTableTable           // destination table Index, source table Index2
)

func (k ImmKind) isIndex() bool     { return ImmLabel <= k && k <= ImmElem }
func (k ImmKind) isIndexPair() bool { return k >= ImmCallIndirect }

// OpInfo is one row of the opcode table.
type OpInfo struct {
	Name    string // in the text format
	Prefix  byte   // 0xfb to 0xfe, or 0 for a one-byte opcode
	Code    uint16 // the byte itself, or the LEB128 number after the prefix
	Imm     ImmKind
	Align   uint8     // log2 of the bytes that a memory access touches
	Lanes   uint8     // the bound of a lane immediate
	Feature Features  // what must be switched on
	Flags   FuncFlags // what the instruction adds to its function's Summary

	// Simple reports that Params and Results are the whole signature. The address of
	// a memory access is given as I32; it is I64 on a 64-bit memory.
	Simple          bool
	Params, Results []ValType

	// sig spells Params and Results as "params:results" in the letters of sigLetters.
	sig string
}

var sigLetters = [...]ValType{
	'i': I32, 'I': I64, 'f': F32, 'F': F64, 'v': V128,
	'e': EqRef, 'a': ArrayRef, 'j': I31Ref, 'J': I31Ref&^codeMask | codeRef,
}

const firstPrefix, lastPrefix = 0xfb, 0xfe

// The opcodes by encoding.
var (
	plainOpcodes    [256]Opcode
	prefixedOpcodes [lastPrefix - firstPrefix + 1][0x114]Opcode
)

func init() {
	// All signatures share one allocation, because this runs at every start-up.
	pool := make([]ValType, 0, 3*NumOpcodes)
	for op := InvalidOpcode + 1; op < NumOpcodes; op++ {
		info := &opcodes[op]
		if info.Prefix == 0 {
			plainOpcodes[info.Code] = op
		} else {
			prefixedOpcodes[info.Prefix-firstPrefix][info.Code] = op
		}
		if info.Simple = info.sig != ""; !info.Simple {
			continue
		}
		start := len(pool)
		for _, letter := range []byte(info.sig) {
			if letter == ':' {
				info.Params, start = pool[start:len(pool):len(pool)], len(pool)
			} else {
				pool = append(pool, sigLetters[letter])
			}
		}
		info.Results = pool[start:len(pool):len(pool)]
	}
	initFastOps()
}

// Info returns the opcode's row of the table, which must not be modified.
func (op Opcode) Info() *OpInfo { return &opcodes[op] }

// String returns the opcode's name in the text format.
func (op Opcode) String() string { return opcodes[op].Name }

var opcodesByName = sync.OnceValue(func() map[string]Opcode {
	byName := make(map[string]Opcode, NumOpcodes)
	for op := NumOpcodes - 1; op > InvalidOpcode; op-- {
		byName[op.String()] = op
	}
	return byName
})

// OpcodeByName finds an opcode by its name in the text format. The three shared names
// give Select, RefTest and RefCast, never SelectTyped, RefTestNull or RefCastNull.
func OpcodeByName(name string) (Opcode, bool) {
	op, ok := opcodesByName()[name]
	return op, ok
}
