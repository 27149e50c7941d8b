package wasm

import (
	"math"
	"slices"
)

// checker types the instructions of one body or constant expression at a time, reusing
// its buffers. It runs the hot instructions in fastRun, and all others in step.
type checker struct {
	rules
	r      Reader
	in     Instr
	stack  []ValType
	frames []frame
	budget int // operands that may still be passed; see MaxOperandsPerByte
	locals localTypes

	summary       Summary
	stamp         uint32   // the current function's index, plus one
	calledBy      []uint32 // for each function, the stamp of its latest caller
	callees       []uint32
	mutatedTables map[uint32]bool
	readTables    map[uint32]bool

	_ [128]byte // keeps neighbouring workers off each other's cache lines
}

// body validates a function, and stores its summary.
func (c *checker) body(index uint32) {
	f := &c.m.Funcs[index]
	c.stamp, c.summary, c.callees = index+1, Summary{}, c.callees[:0]
	c.begin(c.m.Body(index), BlockIndex(f.Type))
	c.declareLocals(c.m.Types[f.Type].Params)
	for c.err == nil && len(c.frames) > 0 {
		c.fastRun()
		if c.next() {
			c.step()
		}
	}
	if c.r.expectEnd(); c.err == nil {
		c.err = c.r.err
	}
	if len(c.callees) > 0 {
		c.summary.Callees = slices.Clone(c.callees)
	}
	f.Summary = c.summary
}

// constExpr validates the constant expression that r starts with.
func (c *checker) constExpr(r Reader, want ValType) {
	c.begin(r, BlockResult(want))
	for c.err == nil && len(c.frames) > 0 && c.next() {
		c.requireConstant()
		c.step()
	}
}

// plainlyValid accepts c.in as a whole constant expression if typing it would change
// nothing. A module may have millions of offsets and elements of these kinds.
func (c *checker) plainlyValid(want ValType) bool {
	switch in := &c.in; {
	case in.Op == I32Const:
		return want == I32
	case !c.used.Has(FeatureReferenceTypes):
		return false
	case in.Op == RefNull:
		return want == in.Type
	default:
		return in.Op == RefFunc && want == FuncRef && in.Index < uint32(len(c.m.Funcs)) && c.m.Funcs[in.Index].Referenced
	}
}

func (c *checker) requireConstant() {
	switch in := &c.in; in.Op {
	case End, I32Const, I64Const, F32Const, F64Const, V128Const, RefNull, RefI31,
		StructNew, StructNewDefault, ArrayNew, ArrayNewDefault, ArrayNewFixed,
		AnyConvertExtern, ExternConvertAny:
	case I32Add, I32Sub, I32Mul, I64Add, I64Sub, I64Mul:
		c.need(FeatureExtendedConst, "arithmetic in a constant expression")
	case RefFunc:
		c.reference(in.Index)
	case GlobalGet:
		if c.global(in.Index).Mutable {
			c.invalid("constant expression required: global %d is mutable", in.Index)
		} else if in.Index >= c.m.ImportedGlobals {
			c.need(FeatureGC, "a constant expression that reads a global of its own module")
		}
	default:
		c.invalid("constant expression required: found %v", in.Op)
	}
}

// begin starts an expression whose results are those of block.
func (c *checker) begin(r Reader, block BlockType) {
	allowance := min(functionOperandAllowance, moduleOperandAllowance/max(len(c.m.Funcs), 1))
	c.r, c.at = r, r.pos
	c.budget = min(allowance+MaxOperandsPerByte*min(r.remaining(), MaxOperands), MaxOperands)
	// The second mark lets fastRun look two operands down without a test.
	c.stack, c.frames = append(c.stack[:0], frameMark), c.frames[:0]
	c.pushFrame(Block, block)
}

// next reads an instruction, which must exist.
func (c *checker) next() bool {
	c.at = c.r.pos
	if c.r.Next(&c.in) {
		return true
	}
	c.r.failAtEnd()
	c.err = c.r.err
	return false
}

// step types the instruction in c.in.
func (c *checker) step() {
	info := c.in.Op.Info()
	if features := info.Feature; features != 0 {
		if c.in.Op == Throw {
			features = c.tagFeature()
		}
		c.need(features, info.Name)
	}
	c.summary.Flags |= info.Flags
	if info.Simple {
		c.simple(info)
	} else {
		typingRules[c.in.Op](c)
	}
	if marks := 1 + len(c.frames); len(c.stack)-marks > MaxStackHeight {
		c.fail(TooLarge, "too many operands on the stack: the limit is %d", MaxStackHeight)
	}
}

// simple types an instruction whose signature is in the opcode table.
func (c *checker) simple(info *OpInfo) {
	switch info.Imm {
	case ImmMemArg, ImmMemArgLane:
		address := c.memArg(info)
		c.popAll(info.Params[1:])
		c.pop(address)
	case ImmShuffle:
		c.lane(slices.Max(c.in.V128[:]), 32)
		fallthrough
	default:
		c.popAll(info.Params)
	}
	if info.Lanes != 0 {
		c.lane(c.in.Lane, info.Lanes)
	}
	c.push(info.Results...)
}

func (c *checker) lane(lane, lanes uint8) {
	if lane >= lanes {
		c.invalid("invalid lane index: %v has lanes 0 to %d, found %d", c.in.Op, lanes-1, lane)
	}
}

// memArg checks a memory access's immediates, and returns the type of its address.
func (c *checker) memArg(info *OpInfo) ValType {
	in := &c.in
	address := c.memoryAddress(in.Index)
	switch {
	case in.Align > info.Align:
		c.invalid("alignment must not be larger than natural: %v has %d bytes", in.Op, 1<<info.Align)
	case in.Align < info.Align && info.Flags&UsesAtomics != 0:
		c.invalid("atomic alignment must be natural: %v has %d bytes", in.Op, 1<<info.Align)
	case address == I32 && in.Offset > math.MaxUint32:
		c.invalid("offset out of range for a 32-bit memory: %d", in.Offset)
	}
	return address
}

// typingRules types each instruction that has no fixed signature.
var typingRules = [NumOpcodes]func(*checker){
	Unreachable:  (*checker).markUnreachable,
	Block:        (*checker).block,
	Loop:         (*checker).block,
	If:           (*checker).block,
	Try:          (*checker).block,
	TryTable:     (*checker).tryTable,
	Else:         (*checker).elseArm,
	Catch:        (*checker).catchArm,
	CatchAll:     (*checker).catchArm,
	End:          (*checker).end,
	Delegate:     (*checker).delegate,
	Throw:        (*checker).throw,
	ThrowRef:     (*checker).throwRef,
	Rethrow:      (*checker).rethrow,
	Br:           (*checker).br,
	BrIf:         (*checker).brIf,
	BrTable:      (*checker).brTable,
	BrOnNull:     (*checker).brOnNull,
	BrOnNonNull:  (*checker).brOnNonNull,
	BrOnCast:     (*checker).brOnCast,
	BrOnCastFail: (*checker).brOnCast,
	Return:       (*checker).returnResults,

	Call:               (*checker).call,
	ReturnCall:         (*checker).call,
	CallIndirect:       (*checker).callIndirect,
	ReturnCallIndirect: (*checker).callIndirect,
	CallRef:            (*checker).callRef,
	ReturnCallRef:      (*checker).callRef,

	Drop:        (*checker).drop,
	Select:      (*checker).selectUntyped,
	SelectTyped: (*checker).selectTyped,
	LocalGet:    (*checker).localGet,
	LocalSet:    (*checker).localSet,
	LocalTee:    (*checker).localSet,
	GlobalGet:   (*checker).globalGet,
	GlobalSet:   (*checker).globalSet,

	MemorySize: (*checker).memorySize,
	MemoryGrow: (*checker).memoryGrow,
	MemoryFill: (*checker).memoryFill,
	MemoryCopy: (*checker).memoryCopy,
	MemoryInit: (*checker).memoryInit,
	DataDrop:   (*checker).dataDrop,
	TableGet:   (*checker).tableGet,
	TableSet:   (*checker).tableSet,
	TableSize:  (*checker).tableSize,
	TableGrow:  (*checker).tableGrow,
	TableFill:  (*checker).tableFill,
	TableCopy:  (*checker).tableCopy,
	TableInit:  (*checker).tableInit,
	ElemDrop:   (*checker).elemDrop,

	RefNull:          (*checker).refNull,
	RefIsNull:        (*checker).refIsNull,
	RefFunc:          (*checker).refFunc,
	RefAsNonNull:     (*checker).refAsNonNull,
	RefTest:          (*checker).refTest,
	RefTestNull:      (*checker).refTest,
	RefCast:          (*checker).refCast,
	RefCastNull:      (*checker).refCast,
	AnyConvertExtern: (*checker).anyConvertExtern,
	ExternConvertAny: (*checker).externConvertAny,

	StructNew:        (*checker).structNew,
	StructNewDefault: (*checker).structNewDefault,
	StructGet:        (*checker).structGet,
	StructGetS:       (*checker).structGet,
	StructGetU:       (*checker).structGet,
	StructSet:        (*checker).structSet,
	ArrayNew:         (*checker).arrayNew,
	ArrayNewDefault:  (*checker).arrayNewDefault,
	ArrayNewFixed:    (*checker).arrayNewFixed,
	ArrayNewData:     (*checker).arrayNewSegment,
	ArrayNewElem:     (*checker).arrayNewSegment,
	ArrayGet:         (*checker).arrayGet,
	ArrayGetS:        (*checker).arrayGet,
	ArrayGetU:        (*checker).arrayGet,
	ArraySet:         (*checker).arraySet,
	ArrayFill:        (*checker).arrayFill,
	ArrayCopy:        (*checker).arrayCopy,
	ArrayInitData:    (*checker).arrayInit,
	ArrayInitElem:    (*checker).arrayInit,
}
