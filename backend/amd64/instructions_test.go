package amd64

import (
	"strings"

	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// instruction says what an encoding is. Each operand starts with its field: r and m for
// ModRM's two, v for the one that only VEX has, i for an immediate and = for fixed text.
// Then comes the bits of an integer register, or x for a vector. If memory has another
// size, that follows a slash, with 0 for no memory. A star allows only memory.
type instruction struct {
	mnemonic string
	enc      encoding
	operands string
}

type instructionList []instruction

// add pairs mnemonics with encodings.
func (list *instructionList) add(operands, mnemonics string, encodings ...encoding) {
	for i, mnemonic := range strings.Fields(mnemonics) {
		*list = append(*list, instruction{strings.ReplaceAll(mnemonic, "_", " "), encodings[i], operands})
	}
}

// addSized adds integer instructions at each of some widths, for which # stands.
func (list *instructionList) addSized(widths, operands, mnemonics string, encodings ...encoding) {
	for _, width := range strings.Fields(widths) {
		var sized []encoding
		for _, enc := range encodings {
			sized = append(sized, enc.narrowed(map[string]uint32{"8": 1, "16": 2, "32": 4, "64": 8}[width]))
		}
		list.add(strings.ReplaceAll(operands, "#", width), mnemonics, sized...)
	}
}

var conditionNames = strings.Fields("o no b ae e ne be a s ns p np l ge le g")

// instructions lists every encoding that the back end uses.
func instructions() (list instructionList) {
	list.addIntegers()
	list.addFloats(ssa.F32, "s", "32")
	list.addFloats(ssa.F64, "d", "64")
	list.addConversions()
	list.addPackedIntegers()
	list.addLaneMoves()
	return list
}

func (list *instructionList) addIntegers() {
	const all, usual = "8 16 32 64", "32 64"
	for i, name := range strings.Fields("add or adc sbb and sub xor cmp") {
		group := []encoding{groupAdd, groupOr, groupAdc, groupSbb, groupAnd, groupSub, groupXor, groupCmp}[i]
		list.addSized(all, "r# m#", name, fromRM(group))
		list.addSized(all, "m# r#", name, toRM(group))
		list.addSized(all, "m# i", name, withImm(group))
	}
	for i, name := range strings.Fields("rol ror shl shr sar") {
		shift := shifts[[]ssa.Op{ssa.Rotl, ssa.Rotr, ssa.Shl, ssa.ShrU, ssa.ShrS}[i]]
		list.addSized(usual, "m# i", name, shiftImm|shift.digit)
		list.addSized(usual, "m# =cl", name, shiftCL|shift.digit)
		if shift.flagless != 0 {
			list.addSized(usual, "r# m# v#", name+"x", shift.flagless)
		}
	}
	for cond, name := range conditionNames {
		list.addSized(usual, "r# m#", "cmov"+name, cmov|encoding(cond))
		list.add("m8", "set"+name, setcc|encoding(cond))
	}
	list.addSized(all, "m# r#", "mov xchg test", movStore, xchg, test)
	list.addSized(all, "m#* r#", "lock_xadd lock_cmpxchg", xadd, cmpxchg)
	list.addSized(all, "m# i", "mov test", movImm, testImm)
	list.addSized(usual, "m#", "not neg mul imul div idiv", not, neg, mulU, mulS, divU, divS)
	list.addSized(usual, "r# m#", "mov imul bsf bsr tzcnt lzcnt popcnt", movLoad, imul, bsf, bsr, bsf|prefixF3, bsr|prefixF3, popcnt)
	list.addSized(usual, "r# m# i", "imul rorx", imulImm, rorx)
	list.addSized(usual, "r# v# m#", "andn", andn)
	list.addSized(usual, "v# m#", "blsr blsi", blsr, blsi)
	list.addSized(usual, "r# m8", "movzx movsx", movzx8, movsx8)
	list.addSized(usual, "r# m16", "movzx movsx", movzx16, movsx16)
	list.addSized(usual, "r# m*", "lea", lea)
	list.addSized(usual, "m# r#", "bt", bitTest)
	list.addSized(usual, "m# i", "btc", bitImm|7*digit)
	list.add("r64 m32", "movsxd", movsxd)
	list.add("m64", "call jmp", callRM, jumpRM)
}

func rows(ops ...wasm.Opcode) (encodings []encoding) {
	for _, op := range ops {
		encodings = append(encodings, vectorOps[op].enc)
	}
	return encodings
}

func (list *instructionList) addFloats(t ssa.Type, suffix, bits string) {
	add := func(operands, mnemonics string, encodings ...encoding) {
		list.add(strings.ReplaceAll(operands, "#", bits), strings.ReplaceAll(mnemonics, "#", suffix), encodings...)
	}
	for i, op := range []ssa.Op{ssa.FAdd, ssa.FSub, ssa.FMul, ssa.FDiv, ssa.FMin, ssa.FMax, ssa.FSqrt} {
		add("rx vx mx/#", strings.Fields("add sub mul div min max sqrt")[i]+"s#", floatOps[op].scalar(t))
	}
	add("rx mx/#*", "movs#", loads[t])
	add("mx/#* rx", "movs#", stores[t])
	add("rx mx/#", "ucomis#", compareFloats(t))
	add("rx vx mx/# i", "rounds#", roundss|encoding(t-ssa.F32))
	add("rx vx m32", "cvtsi2s#", intToFloat.scalar(t))
	add("rx vx m64", "cvtsi2s#", intToFloat.scalar(t)|wide)
	add("r32 mx/#", "cvtts#2si", floatToInt.scalar(t))
	add("r64 mx/#", "cvtts#2si", floatToInt.scalar(t)|wide)
	l := lane32 + lane(t-ssa.F32)
	add("rx vx mx", "addp# subp# mulp# minp# maxp#", l.floats(addps), l.floats(floatSub), l.floats(mulps), l.floats(floatMin), l.floats(floatMax))
	add("rx vx mx", "vfmadd231p# vfnmadd231p# vfmadd132p# vfnmadd132p#", l.floats(fmadd), l.floats(fnmadd), l.floats(fmadd)-0x20, l.floats(fnmadd)-0x20)
	add("rx vx mx i", "cmpp#", l.floats(cmpps))
}

func (list *instructionList) addConversions() {
	list.add("rx vx mx", "andps andnps orps xorps", andps, andnps, orps, xorps)
	list.add("rx vx mx", "divps divpd", rows(wasm.F32x4Div, wasm.F64x2Div)...)
	list.add("rx mx", "sqrtps sqrtpd cvtpd2ps", rows(wasm.F32x4Sqrt, wasm.F64x2Sqrt, wasm.F32x4DemoteF64x2Zero)...)
	list.add("rx mx i", "roundps roundpd", roundps, roundpd)
	list.add("rx vx mx/32", "cvtss2sd", floatOps[ssa.FResize].scalar(ssa.F32))
	list.add("rx vx mx/64", "cvtsd2ss", floatOps[ssa.FResize].scalar(ssa.F64))
	list.add("rx mx", "cvtdq2ps cvttps2dq cvttpd2dq vcvtudq2ps vcvttps2udq vcvttpd2udq", cvtdq2ps, cvttps2dq, cvttpd2dq, vcvtudq2ps, vcvttps2udq, vcvttpd2udq)
	list.add("rx mx/64", "cvtdq2pd cvtps2pd", rows(wasm.F64x2ConvertLowI32x4S, wasm.F64x2PromoteLowF32x4)...)
	list.add("rx mx/0", "vcvtudq2pd", vcvtudq2pd)
}

func (list *instructionList) addPackedIntegers() {
	const binary = "rx vx mx"
	list.add(binary, "pand pandn por pxor", pand, pandn, por, pxor)
	list.add(binary, "paddb paddw paddd paddq", padd[:]...)
	list.add(binary, "psubb psubw psubd psubq", psub[:]...)
	list.add(binary, "pcmpeqb pcmpeqw pcmpeqd pcmpeqq", pcmpeq[:]...)
	list.add(binary, "pcmpgtb pcmpgtw pcmpgtd pcmpgtq", pcmpgt[:]...)
	list.add(binary, "pminsb pminsw pminsd", pmins[:]...)
	list.add(binary, "pminub pminuw pminud", pminu[:]...)
	list.add(binary, "pmaxsb pmaxsw pmaxsd", rows(wasm.I8x16MaxS, wasm.I16x8MaxS, wasm.I32x4MaxS)...)
	list.add(binary, "pmaxub pmaxuw pmaxud pavgb pavgw", rows(wasm.I8x16MaxU, wasm.I16x8MaxU, wasm.I32x4MaxU, wasm.I8x16AvgrU, wasm.I16x8AvgrU)...)
	list.add(binary, "paddsb paddusb paddsw paddusw", rows(wasm.I8x16AddSatS, wasm.I8x16AddSatU, wasm.I16x8AddSatS, wasm.I16x8AddSatU)...)
	list.add(binary, "psubsb psubusb psubsw psubusw", rows(wasm.I8x16SubSatS, wasm.I8x16SubSatU, wasm.I16x8SubSatS, wasm.I16x8SubSatU)...)
	list.add(binary, "packsswb packuswb packssdw packusdw", rows(wasm.I8x16NarrowI16x8S, wasm.I8x16NarrowI16x8U, wasm.I16x8NarrowI32x4S, wasm.I16x8NarrowI32x4U)...)
	list.add(binary, "pmullw pmulhw pmulhuw pmulhrsw pmulld vpmullq", pmullw, pmulhw, pmulhuw, pmulhrsw, pmulld, vpmullq)
	list.add(binary, "pmuldq pmuludq pmaddwd pmaddubsw", pmuldq, pmuludq, pmaddwd, pmaddubsw)
	list.add("rx mx", "pabsb pabsw pabsd vpabsq", pabs[:]...)
	list.add("rx mx", "ptest", ptest)
	list.add("rx vx mx i", "vpternlogd", vpternlogd)
	list.add("vx mx/0 i", "vprold vprolq psrldq pslldq", vprold, vprold|wide, psrldq, pslldq)
	for d, names := range [...]string{left: "psllw pslld psllq", right: "psrlw psrld psrlq", rightSigned: "psraw psrad vpsraq"} {
		row := packedShifts[d]
		list.add("vx mx/0 i", names, row[lane16].byImm, row[lane32].byImm, row[lane64].byImm)
		list.add(binary, names, row[lane16].byReg, row[lane32].byReg, row[lane64].byReg)
	}
}

func (list *instructionList) addLaneMoves() {
	list.add("rx mx", "movups movaps", movups, movaps)
	list.add("mx rx", "movups", movupsOut)
	list.add("rx vx mx", "pshufb", pshufb)
	list.add("rx vx mx", "punpcklbw punpcklwd punpckldq punpcklqdq", punpckl[:]...)
	list.add("rx vx mx", "punpckhbw punpckhwd punpckhdq punpckhqdq", punpckh[:]...)
	list.add("rx mx i", "pshufd pshuflw pshufhw", pshufd, pshuflw, pshufhw)
	list.add("rx vx mx i", "shufps palignr pblendw vpblendd", shufps, palignr, pblendw, vpblendd)
	list.add("rx vx mx =xmm7", "vpblendvb", vpblendvb)
	list.add("rx vx mx/32 i", "insertps", insertps)
	list.add("rx vx mx/0", "movlhps movsd", movlhps, movsd)
	list.add("rx vx mx/64*", "movhps", movlhps)
	list.add("rx mx/64", "pmovsxbw pmovsxwd pmovsxdq", pmovsx[:]...)
	list.add("rx mx/64", "pmovzxbw pmovzxwd pmovzxdq", pmovzx[:]...)
	list.add("rx mx/32", "pmovsxbd pmovsxwq pmovzxbd pmovzxwq", pmovsxTwice[0], pmovsxTwice[1], pmovzxTwice[0], pmovzxTwice[1])
	list.add("r32 mx/0", "pmovmskb movmskps movmskpd", movmsk[lane8], movmsk[lane32], movmsk[lane64])
	list.add("rx m32", "movd", movdIn)
	list.add("rx m64", "movq", movdIn|wide)
	list.add("m32 rx", "movd", movdOut)
	list.add("m64 rx", "movq", movdOut|wide)
	for l, scalar := range []string{"32/8", "32/16", "32/32", "64/64"} {
		suffix := "bwdq"[l : l+1]
		list.add("rx vx m"+scalar+" i", "pinsr"+suffix, pinsr[l])
		list.add("m"+scalar+" rx i", "pextr"+suffix, pextr[l])
		list.add("rx m"+scalar[:2]+"/0", "vpbroadcast"+suffix, vpbroadcastInteger[l])
		list.add("rx mx"+scalar[2:], strings.Fields("vpbroadcastb vpbroadcastw vpbroadcastd movddup")[l], vpbroadcast[l])
	}
}
