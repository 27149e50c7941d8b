package amd64

import (
	"github.com/klauspost/cpuid/v2"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/mir"
)

// Features says which optional instructions code may use. Zero is x86-64-v2.
type Features uint8

// The features.
const (
	V3     Features = 1 << iota // AVX2, FMA, BMI1, BMI2, LZCNT and MOVBE
	AVX512                      // the F, VL, DQ and BW subsets
)

// HostFeatures returns what this machine offers.
func HostFeatures() Features {
	switch cpu := &cpuid.CPU; {
	case !cpu.Supports(cpuid.AVX, cpuid.AVX2, cpuid.FMA3, cpuid.BMI1, cpuid.BMI2, cpuid.LZCNT, cpuid.MOVBE):
		return 0
	case !cpu.Supports(cpuid.AVX512F, cpuid.AVX512VL, cpuid.AVX512DQ, cpuid.AVX512BW):
		return V3
	}
	return V3 | AVX512
}

const (
	rax mir.Reg = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15

	context = r15
	xmm0    = mir.FirstVector
	// scratch is free for any instruction or edit to use.
	scratch = xmm0 + 15
)

// Indices of convention.Clobbers.
const (
	clobbersNothing = iota
	clobbersWide
	clobbersBulk
)

var convention = backend.Convention{
	Machine: mir.Machine{
		Allocatable: 0xffff&^mir.SetOf(rsp, context) | 0x7fff<<xmm0,
		Clobbers: []mir.RegSet{
			clobbersWide: mir.SetOf(rax, rdx),
			clobbersBulk: mir.SetOf(rax, rbx, rcx, rdx, rsi, rdi) | 0xff<<xmm0,
		},
	},
	Values: [2][abi.RegisterValues]mir.Reg{
		{rax, rbx, rsi, rdi, r8, r9, r10, r11},
		{xmm0, xmm0 + 1, xmm0 + 2, xmm0 + 3, xmm0 + 4, xmm0 + 5, xmm0 + 6, xmm0 + 7},
	},
	Code:          rcx,
	CalleeContext: rdx,
	Context:       context,

	StoresImmediates: true,
}

type target struct {
	selector
	encoder
}

// New returns a target for one backend.Generator.
func New(features Features) backend.Target {
	v3 := features&V3 != 0
	return &target{selector{features: features, v3: v3}, encoder{avx: v3}}
}

func (t *target) Attach(s *backend.Selector, a *backend.Assembler) *backend.Convention {
	t.selector.Selector, t.encoder.Assembler = s, a
	return &convention
}
