package arm64

import (
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// word is an instruction, or some of its fields.
type word uint32

// The register fields.
func rd(r mir.Reg) word { return word(r & 31) }
func rn(r mir.Reg) word { return word(r&31) << 5 }
func ra(r mir.Reg) word { return word(r&31) << 10 }
func rm(r mir.Reg) word { return word(r&31) << 16 }

const (
	wide   word = 1 << 31 // X registers
	double word = 1 << 22 // D registers or lanes
)

// sized selects the width of an integer or float instruction.
func (w word) sized(t ssa.Type) word {
	switch t {
	case ssa.I64, ssa.Ref:
		return w | wide
	case ssa.F64:
		return w | double
	}
	return w
}

func widthOf(t ssa.Type) uint { return 8 * uint(t.Size()) }

// Arithmetic and logic with a shifted register. See immediates.go for the other variants.
const (
	add  word = 0x0b000000
	sub  word = 0x4b000000
	subs word = 0x6b000000
	and  word = 0x0a000000
	orr  word = 0x2a000000
	eor  word = 0x4a000000
	ands word = 0x6a000000

	opposite word = add ^ sub
	inverted word = 1 << 21 // BIC, ORN and EON

	lsl word = 0 << 22
	lsr word = 1 << 22
	asr word = 2 << 22
	ror word = 3 << 22

	extended word = 1 << 21 // with one of the following
	uxtb     word = 0 << 13
	uxth     word = 1 << 13
	uxtw     word = 2 << 13
	uxtx     word = 3 << 13
	sxtb     word = 4 << 13
	sxth     word = 5 << 13
	sxtw     word = 6 << 13
)

// amount is the field that holds the count of a shift.
func amount(n uint) word { return word(n) << 10 }

// The other integer instructions.
const (
	movn   word = 0x12800000
	movz   word = 0x52800000
	movk   word = 0x72800000
	adr    word = 0x10000000
	sbfm   word = 0x13000000
	ubfm   word = 0x53000000
	extr   word = 0x13800000
	madd   word = 0x1b000000
	msub   word = 0x1b008000
	smaddl word = 0x9b200000
	umaddl word = 0x9ba00000
	smulh  word = 0x9b407c00
	umulh  word = 0x9bc07c00
	udiv   word = 0x1ac00800
	sdiv   word = 0x1ac00c00
	lslv   word = 0x1ac02000
	lsrv   word = 0x1ac02400
	asrv   word = 0x1ac02800
	rorv   word = 0x1ac02c00
	rbit   word = 0x5ac00000
	clz    word = 0x5ac01000
	csel   word = 0x1a800000
	csinc  word = 0x1a800400
	csinv  word = 0x5a800000
	ccmp   word = 0x7a400000
	ccmn   word = 0x3a400000

	ccmpImmediate word = 1 << 11 // in the place of Rm
)

// Branches and barriers.
const (
	b      word = 0x14000000
	bl     word = 0x94000000
	bcond  word = 0x54000000
	cbz    word = 0x34000000
	tbz    word = 0x36000000
	br     word = 0xd61f0000
	blr    word = 0xd63f0000
	ret    word = 0xd65f03c0
	nop    word = 0xd503201f
	dmbISH word = 0xd5033bbf

	notZero word = 1 << 24 // CBNZ and TBNZ
)

// Scalar floats.
const (
	fmul        word = 0x1e200800
	fdiv        word = 0x1e201800
	fadd        word = 0x1e202800
	fsub        word = 0x1e203800
	fmax        word = 0x1e204800
	fmin        word = 0x1e205800
	fmov        word = 0x1e204000
	fabs        word = 0x1e20c000
	fneg        word = 0x1e214000
	fsqrt       word = 0x1e21c000
	fcvtWiden   word = 0x1e22c000
	fcvtNarrow  word = 0x1e624000
	frintn      word = 0x1e244000
	frintp      word = 0x1e24c000
	frintm      word = 0x1e254000
	frintz      word = 0x1e25c000
	scvtf       word = 0x1e220000
	ucvtf       word = 0x1e230000
	fcvtzs      word = 0x1e380000
	fcvtzu      word = 0x1e390000
	fmovOut     word = 0x1e260000
	fmovIn      word = 0x1e270000
	fmovLiteral word = 0x1e201000
	fcmp        word = 0x1e202000
	fcmpZero    word = 0x1e202008
	fccmp       word = 0x1e200400
	fcsel       word = 0x1e200c00
)

// Loads and stores, with an unscaled offset. Each takes a size.
const (
	store       word = 0x38000000
	load        word = 0x38400000
	loadSigned  word = 0x38c00000 // into a W register
	loadSignedX word = 0x38800000
	floating    word = 1 << 26
	quad        word = floating | 1<<23 // in the place of a size

	scaledOffset   word = 1 << 24
	registerOffset word = 1<<21 | 2<<10 // with uxtw or uxtx
	scaledIndex    word = 1 << 12

	stp        word = 0x29000000
	pushPair   word = 0xa9bf0000 // STP of X registers to [Rn, #-16]!
	popPair    word = 0xa8c10000 // LDP of X registers from [Rn], #16
	ldrLiteral word = 0x1c000000 // of a float or vector
)

// Atomics, all with acquire and release ordering as far as they load and store.
const (
	ldar    word = 0x08dffc00
	stlr    word = 0x089ffc00
	ldaxr   word = 0x085ffc00
	stlxr   word = 0x0800fc00
	casal   word = 0x08e0fc00
	ldaddal word = 0x38e00000
	ldclral word = 0x38e01000
	ldeoral word = 0x38e02000
	ldsetal word = 0x38e03000
	swpal   word = 0x38e08000
)

// NEON, on whole registers. Most take the size of a lane, and float ones take double.
const (
	laneB word = 0 << 22
	laneH word = 1 << 22
	laneS word = 2 << 22
	laneD word = 3 << 22

	unsigned word = 1 << 29
	// upper makes a widening or narrowing instruction work on the upper half.
	upper word = 1 << 30

	vadd     word = 0x4e208400
	vsub     word = 0x6e208400
	vmul     word = 0x4e209c00
	mla      word = 0x4e209400
	sqadd    word = 0x4e200c00
	sqsub    word = 0x4e202c00
	smax     word = 0x4e206400
	smin     word = 0x4e206c00
	urhadd   word = 0x6e201400
	cmeq     word = 0x6e208c00
	cmgt     word = 0x4e203400
	cmge     word = 0x4e203c00
	sshl     word = 0x4e204400
	sqrdmulh word = 0x6e20b400
	addp     word = 0x4e20bc00
	umaxp    word = 0x6e20a400
	sdot     word = 0x4e809400

	vand word = 0x4e201c00
	vbic word = 0x4e601c00
	vorr word = 0x4ea01c00
	veor word = 0x6e201c00
	bsl  word = 0x6e601c00
	bit  word = 0x6ea01c00
	bif  word = 0x6ee01c00

	vabs     word = 0x4e20b800
	vneg     word = 0x6e20b800
	vnot     word = 0x6e205800
	cnt      word = 0x4e205800
	cmeqZero word = 0x4e209800
	cmltZero word = 0x4e20a800
	saddlp   word = 0x4e202800
	sadalp   word = 0x4e206800
	addv     word = 0x4e31b800
	rev64    word = 0x4e200800
	rev32    word = 0x6e200800
	rev16    word = 0x4e201800

	xtn    word = 0x0e212800
	sqxtn  word = 0x0e214800
	sqxtun word = 0x2e212800
	smull  word = 0x0e20c000
	umlal  word = 0x2e208000

	vfadd   word = 0x4e20d400
	vfsub   word = 0x4ea0d400
	vfmul   word = 0x6e20dc00
	vfdiv   word = 0x6e20fc00
	vfmax   word = 0x4e20f400
	vfmin   word = 0x4ea0f400
	fcmeq   word = 0x4e20e400
	fcmge   word = 0x6e20e400
	fcmgt   word = 0x6ea0e400
	fmla    word = 0x4e20cc00
	fmls    word = 0x4ea0cc00
	vfabs   word = 0x4ea0f800
	vfneg   word = 0x6ea0f800
	vfsqrt  word = 0x6ea1f800
	vfrintn word = 0x4e218800
	vfrintm word = 0x4e219800
	vfrintp word = 0x4ea18800
	vfrintz word = 0x4ea19800
	vfcvtzs word = 0x4ea1b800
	vscvtf  word = 0x4e21d800
	fcvtn   word = 0x0e616800
	fcvtl   word = 0x0e617800

	// These take leftBy or rightBy.
	sshr  word = 0x4f000400
	vshl  word = 0x4f005400
	sli   word = 0x6f005400
	sshll word = 0x0f00a400

	// These take laneAt, and insLane also takes fromLane.
	dupLane    word = 0x4e000400
	dupInteger word = 0x4e000c00
	dupScalar  word = 0x5e000400
	insInteger word = 0x4e001c00
	insLane    word = 0x6e000400
	smov       word = 0x0e002c00
	umov       word = 0x0e003c00

	uzp1     word = 0x4e001800
	trn1     word = 0x4e002800
	zip1     word = 0x4e003800
	oddParts word = 0x4000     // UZP2, TRN2 and ZIP2
	ext      word = 0x6e000000 // takes fromLane, in bytes
	tbl      word = 0x4e000000
	tblPair  word = 0x4e002000

	movi word = 0x4f000400 // see vectorImmediate
)

// Below, size is the log2 of the bytes in a lane or an access.

func accessOf(size uint) word { return word(size) << 30 }
func lanesOf(size uint) word  { return word(size) << 22 }

func laneAt(size, index uint) word   { return word(index<<1|1) << size << 16 }
func fromLane(size, index uint) word { return word(index) << size << 11 }
func leftBy(size, n uint) word       { return word(8<<size+n) << 16 }
func rightBy(size, n uint) word      { return word(16<<size-n) << 16 }

// size returns the size of a load or store.
func (w word) size() uint {
	if w&quad == quad {
		return 4
	}
	return uint(w >> 30)
}

// The conditions, as the processor numbers them. Flipping the low bit negates one.
const (
	eq = iota
	ne
	hs
	lo
	mi
	_
	vs
	_
	hi
	ls
	ge
	lt
	gt
	le
)

// when is the field that holds the condition of a select or a conditional compare.
func when(cond uint8) word { return word(cond) << 12 }
