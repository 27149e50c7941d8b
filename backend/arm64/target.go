package arm64

import (
	"github.com/klauspost/cpuid/v2"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// Features says which optional instructions code may use. Zero is ARMv8.0.
type Features uint8

// The features.
const (
	LSE        Features = 1 << iota // atomics without a loop
	DotProduct                      // SDOT
)

// HostFeatures returns what this machine offers.
func HostFeatures() (features Features) {
	if cpuid.CPU.Has(cpuid.ATOMICS) {
		features |= LSE
	}
	if cpuid.CPU.Has(cpuid.ASIMDDP) {
		features |= DotProduct
	}
	return features
}

// X18 belongs to the platform, X27 to interrupts and X28 to Go.
const (
	x0 mir.Reg = 0
	// Any instruction or edit may use these two, the first for an address.
	scratch  mir.Reg = 16
	scratch2 mir.Reg = 17
	// fields is abi.FieldsDistance below context, where short offsets reach its fields.
	fields  mir.Reg = 25
	context mir.Reg = 26
	link    mir.Reg = 30
	// The instruction decides which of these its register 31 is.
	sp, zr mir.Reg = 31, 31

	v0 = mir.FirstVector
	// vectorScratch and the register after it are as free as scratch.
	vectorScratch = v0 + 30
)

// Indices of the convention's Clobbers.
const (
	clobbersNothing = iota
	clobbersBulk
)

const (
	// literalReach is the range of ADR and of a literal load.
	literalReach = 1 << 20
	// maxFunction keeps a function and its veneers within the range of B and BL.
	maxFunction = 127 << 20
)

var convention = backend.Convention{
	Machine: mir.Machine{
		Allocatable: 0xffff | mir.SetOf(19, 20, 21, 22, 23, 24, 29) | (1<<30-1)<<v0,
		Clobbers:    []mir.RegSet{clobbersBulk: 0x3f | 0xff<<v0},
	},
	Values: [2][abi.RegisterValues]mir.Reg{
		{0, 1, 2, 3, 4, 5, 6, 7},
		{v0, v0 + 1, v0 + 2, v0 + 3, v0 + 4, v0 + 5, v0 + 6, v0 + 7},
	},
	Code:          8,
	CalleeContext: 9,
	Context:       context,
	Reach:         literalReach,
	MaxSize:       maxFunction,
}

type target struct {
	selector
	encoder
	probes probeRemover
	bases  baseSharer
}

// New returns a target for one backend.Generator.
func New(features Features) backend.Target { return &target{selector: selector{features: features}} }

func (t *target) Attach(s *backend.Selector, a *backend.Assembler) *backend.Convention {
	t.selector.Selector, t.encoder.Assembler = s, a
	own := convention
	own.Prepare = func(f *ssa.Func) {
		t.probes.run(f)
		t.bases.run(f)
	}
	return &own
}
