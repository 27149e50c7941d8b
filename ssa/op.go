package ssa

// Op is an operation. Scalar ops serve every width: Inst.Type tells which.
type Op uint16

// The operations. Operands are listed in order; Imm is Inst.Imm.
const (
	Invalid Op = iota

	Const   // Imm is the bits, zero-extended; a Ref constant is null or an i31
	VConst  // Imm indexes Func.Vectors
	Context // the context pointer, which is also the base of a defined memory 0
	Thread  // the last byte of the stack's slot, which abi.Thread's offsets count from

	Copy  // x; stands for x until a pass resolves it, and never reaches a back end
	Union // x, y; two forms of one value, inside the e-graph only
	Phi   // one operand for each predecessor

	// Param opens the entry block, and Result follows its call, with nothing else
	// between. Imm counts from zero within the value's register class.
	Param
	Result // call
	Caught // the exception, as the first instruction of a landing block

	GetVar // Imm indexes Func.Vars
	SetVar // x

	StackPointer // after the prologue

	// Shifts and rotations take a count of the same type, modulo the width.
	Add
	Sub
	Mul
	MulHighS // the upper half of the product, I64 only
	MulHighU
	And
	Or
	Xor
	Shl
	ShrS
	ShrU
	Rotl
	Rotr
	Clz
	Ctz
	Popcnt
	Extend8S
	Extend16S
	Extend32S // I64 to I64
	ExtendS   // I32 to I64
	ExtendU   // I32 to I64
	Wrap      // I64 to I32

	// Divisions stay below the check that their divisor is not zero. DivS raises its
	// Trap on overflow. With no Trap it cannot overflow. RemS by -1 is zero.
	DivS
	DivU
	RemS
	RemU

	// Comparisons give an I32, 0 or 1. Eq and Ne also compare Refs.
	Eq
	Ne
	LtS
	GeS
	GtS
	LeS
	LtU
	GeU
	GtU
	LeU
	FEq
	FNe
	FLt
	FLe

	FAdd
	FSub
	FMul
	FDiv
	FMin
	FMax
	FCopysign
	FAbs
	FNeg
	FSqrt
	FCeil
	FFloor
	FTrunc
	FNearest
	FResize // F32 to F64 or back
	ConvertS
	ConvertU
	TruncSatS
	TruncSatU
	// TruncS is TruncSatS for an operand that was checked to be in range. For others
	// its result is arbitrary.
	TruncS
	// Bitcast goes between types of one size. Only the low bit, nullness and an i31's
	// value may be drawn from a Ref's bits, since the rest change when it moves.
	Bitcast

	Select // condition (an I32, true unless zero), x, y
	// Vector is the SIMD instruction whose wasm.Opcode is in Class, with the same
	// operands. Imm is its lane or, for a shuffle, indexes Func.Vectors.
	Vector
	Interior // ref, offset (I64); an address, dead before the next safepoint

	// Fixed reads base + Imm, which never changes and is always readable. Its base
	// is Context or another Fixed.
	Fixed

	// An access touches base + index + Imm. The base is an I64 or a Ref. The index
	// is none, an I64, or an I32 that is zero-extended. Imm is an int32, sign-extended.
	Load // base, index
	Load8U
	Load8S
	Load16U
	Load16S
	Load32U // to I64, or to V128 with the other lanes zero
	Load32S
	Load64U // to V128 with the other lane zero
	Store   // base, index, x
	Store8
	Store16
	Store32

	// Atomics act on Imm bytes at an aligned address, and zero-extend what they
	// read. They order all accesses to linear memory.
	AtomicLoad  // address
	AtomicStore // address, x
	AtomicAdd
	AtomicSub
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicSwap
	AtomicCompareSwap // address, expected (wrapped to Imm bytes), replacement
	Fence

	Count // base (a Const); adds one to the I32 at base + Imm, in the quick tier only

	// These write any part of Class, and take checked addresses and an I64 length.
	Move // destination, source, length
	Fill // destination, byte (I32), length

	// Alloc returns uninitialized bytes in the collected heap, and is a safepoint.
	// Stores fill the whole object before the next safepoint.
	Alloc  // size (I64)
	TrapIf // condition; see also BoundsCheck

	// Calls are safepoints. They pass at most abi.RegisterValues arguments of each
	// class; the front end moves the rest through abi.Thread.
	Call         // arguments...; Imm is the function's index
	CallIndirect // code, arguments...; the callee shares the context
	CallRef      // code, context, arguments...
	// Request leaves for the runtime: Imm is the abi.Request. Class is Volatile if
	// it may change anything, and Immutable if it changes no storage.
	Request

	Jump
	Branch // condition; to successor 0 unless it is zero, else to successor 1
	Switch // index (I32); see Func.Cases
	// Invoke follows a call and its Results directly. Successor 0 is the return and
	// successor 1 the landing, where those Results are undefined. Neither has
	// another predecessor.
	Invoke
	Return // results...
	TailCall
	TailCallIndirect
	TailCallRef
	Trap

	NumOps
)

// Traits say how an op may be treated.
type Traits uint16

// The traits. An op that is neither Pure nor Effect stays where it is, and goes if unused.
const (
	Pure     Traits = 1 << iota // depends on its operands alone, and may run anywhere
	Unplaced                    // is in no block, and is available in all
	Effect                      // must run, in order
	Commutes
	Compares
	Loads  // a plain access, with base and index
	Stores // likewise
	Atomic
	Calls // may write anything that its callee does, and may throw
	Safepoint
	Terminates
	Variadic
)

// OpInfo is one row of the table of operations.
type OpInfo struct {
	Name   string
	Args   uint8 // at most; an access may lack its index, and a Vector has one to three
	Traits Traits
	Bytes  uint8 // that a narrow access touches
}

const (
	constant   = Pure | Unplaced
	symmetric  = Pure | Commutes
	comparison = Pure | Compares
	call       = Effect | Calls | Safepoint | Variadic
	exit       = Effect | Terminates
)

var ops = [NumOps]OpInfo{
	Invalid: {"invalid", 0, 0, 0},
	Const:   {"const", 0, constant, 0},
	VConst:  {"vconst", 0, constant, 0},
	Context: {"context", 0, constant, 0},
	Thread:  {"thread", 0, constant, 0},
	Copy:    {"copy", 1, Pure, 0},
	Union:   {"union", 2, Pure, 0},
	Phi:     {"phi", 0, Variadic, 0},
	Param:   {"param", 0, 0, 0},
	Result:  {"result", 1, 0, 0},
	Caught:  {"caught", 0, Effect, 0},
	GetVar:  {"getvar", 0, 0, 0},
	SetVar:  {"setvar", 1, Effect, 0},

	StackPointer: {"stack_pointer", 0, 0, 0},

	Add:       {"add", 2, symmetric, 0},
	Sub:       {"sub", 2, Pure, 0},
	Mul:       {"mul", 2, symmetric, 0},
	MulHighS:  {"mulhigh_s", 2, symmetric, 0},
	MulHighU:  {"mulhigh_u", 2, symmetric, 0},
	And:       {"and", 2, symmetric, 0},
	Or:        {"or", 2, symmetric, 0},
	Xor:       {"xor", 2, symmetric, 0},
	Shl:       {"shl", 2, Pure, 0},
	ShrS:      {"shr_s", 2, Pure, 0},
	ShrU:      {"shr_u", 2, Pure, 0},
	Rotl:      {"rotl", 2, Pure, 0},
	Rotr:      {"rotr", 2, Pure, 0},
	Clz:       {"clz", 1, Pure, 0},
	Ctz:       {"ctz", 1, Pure, 0},
	Popcnt:    {"popcnt", 1, Pure, 0},
	Extend8S:  {"extend8_s", 1, Pure, 0},
	Extend16S: {"extend16_s", 1, Pure, 0},
	Extend32S: {"extend32_s", 1, Pure, 0},
	ExtendS:   {"extend_s", 1, Pure, 0},
	ExtendU:   {"extend_u", 1, Pure, 0},
	Wrap:      {"wrap", 1, Pure, 0},
	DivS:      {"div_s", 2, 0, 0},
	DivU:      {"div_u", 2, 0, 0},
	RemS:      {"rem_s", 2, 0, 0},
	RemU:      {"rem_u", 2, 0, 0},

	Eq:  {"eq", 2, comparison | Commutes, 0},
	Ne:  {"ne", 2, comparison | Commutes, 0},
	LtS: {"lt_s", 2, comparison, 0},
	GeS: {"ge_s", 2, comparison, 0},
	GtS: {"gt_s", 2, comparison, 0},
	LeS: {"le_s", 2, comparison, 0},
	LtU: {"lt_u", 2, comparison, 0},
	GeU: {"ge_u", 2, comparison, 0},
	GtU: {"gt_u", 2, comparison, 0},
	LeU: {"le_u", 2, comparison, 0},
	FEq: {"feq", 2, comparison | Commutes, 0},
	FNe: {"fne", 2, comparison | Commutes, 0},
	FLt: {"flt", 2, comparison, 0},
	FLe: {"fle", 2, comparison, 0},

	FAdd:      {"fadd", 2, symmetric, 0},
	FSub:      {"fsub", 2, Pure, 0},
	FMul:      {"fmul", 2, symmetric, 0},
	FDiv:      {"fdiv", 2, Pure, 0},
	FMin:      {"fmin", 2, symmetric, 0},
	FMax:      {"fmax", 2, symmetric, 0},
	FCopysign: {"fcopysign", 2, Pure, 0},
	FAbs:      {"fabs", 1, Pure, 0},
	FNeg:      {"fneg", 1, Pure, 0},
	FSqrt:     {"fsqrt", 1, Pure, 0},
	FCeil:     {"fceil", 1, Pure, 0},
	FFloor:    {"ffloor", 1, Pure, 0},
	FTrunc:    {"ftrunc", 1, Pure, 0},
	FNearest:  {"fnearest", 1, Pure, 0},
	FResize:   {"fresize", 1, Pure, 0},
	ConvertS:  {"convert_s", 1, Pure, 0},
	ConvertU:  {"convert_u", 1, Pure, 0},
	TruncSatS: {"trunc_sat_s", 1, Pure, 0},
	TruncSatU: {"trunc_sat_u", 1, Pure, 0},
	TruncS:    {"trunc_s", 1, Pure, 0},
	Bitcast:   {"bitcast", 1, Pure, 0},
	Select:    {"select", 3, Pure, 0},
	Vector:    {"vector", 3, Pure, 0},
	Interior:  {"interior", 2, 0, 0},
	Fixed:     {"fixed", 1, Pure, 0},

	Load:    {"load", 2, Loads, 0},
	Load8U:  {"load8_u", 2, Loads, 1},
	Load8S:  {"load8_s", 2, Loads, 1},
	Load16U: {"load16_u", 2, Loads, 2},
	Load16S: {"load16_s", 2, Loads, 2},
	Load32U: {"load32_u", 2, Loads, 4},
	Load32S: {"load32_s", 2, Loads, 4},
	Load64U: {"load64_u", 2, Loads, 8},
	Store:   {"store", 3, Effect | Stores, 0},
	Store8:  {"store8", 3, Effect | Stores, 1},
	Store16: {"store16", 3, Effect | Stores, 2},
	Store32: {"store32", 3, Effect | Stores, 4},

	AtomicLoad:        {"atomic_load", 1, Effect | Atomic, 0},
	AtomicStore:       {"atomic_store", 2, Effect | Atomic, 0},
	AtomicAdd:         {"atomic_add", 2, Effect | Atomic, 0},
	AtomicSub:         {"atomic_sub", 2, Effect | Atomic, 0},
	AtomicAnd:         {"atomic_and", 2, Effect | Atomic, 0},
	AtomicOr:          {"atomic_or", 2, Effect | Atomic, 0},
	AtomicXor:         {"atomic_xor", 2, Effect | Atomic, 0},
	AtomicSwap:        {"atomic_swap", 2, Effect | Atomic, 0},
	AtomicCompareSwap: {"atomic_compare_swap", 3, Effect | Atomic, 0},
	Fence:             {"fence", 0, Effect | Atomic, 0},

	Count:  {"count", 1, Effect, 0},
	Move:   {"move", 3, Effect, 0},
	Fill:   {"fill", 3, Effect, 0},
	Alloc:  {"alloc", 1, Effect | Safepoint, 0},
	TrapIf: {"trap_if", 1, Effect, 0},

	Call:         {"call", 0, call, 0},
	CallIndirect: {"call_indirect", 0, call, 0},
	CallRef:      {"call_ref", 0, call, 0},
	Request:      {"request", 0, call, 0},

	Jump:             {"jump", 0, exit, 0},
	Branch:           {"branch", 1, exit, 0},
	Switch:           {"switch", 1, exit, 0},
	Invoke:           {"invoke", 0, exit, 0},
	Return:           {"return", 0, exit | Variadic, 0},
	TailCall:         {"tail_call", 0, exit | Variadic, 0},
	TailCallIndirect: {"tail_call_indirect", 0, exit | Variadic, 0},
	TailCallRef:      {"tail_call_ref", 0, exit | Variadic, 0},
	Trap:             {"trap", 0, exit, 0},
}

// Info returns the op's row of the table.
func (op Op) Info() *OpInfo { return &ops[op] }

// Is reports whether op has any of the traits.
func (op Op) Is(t Traits) bool { return ops[op].Traits&t != 0 }

func (op Op) String() string { return ops[op].Name }

// ComparesIntegers reports whether op is one of Eq to LeU.
func (op Op) ComparesIntegers() bool { return Eq <= op && op <= LeU }

// Negated returns the opposite of an integer comparison.
func (op Op) Negated() Op { return Eq + ((op - Eq) ^ 1) }

// Swapped returns the integer comparison that takes its operands the other way round.
func (op Op) Swapped() Op { return [...]Op{Eq, Ne, GtS, LeS, LtS, GeS, GtU, LeU, LtU, GeU}[op-Eq] }
