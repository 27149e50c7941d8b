package arm64

import (
	"encoding/binary"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/mir"
	"github.com/wrun-project/wrun/ssa"
)

// The forms, with their operands. Encoding is the instruction without its registers.
// "compared" is Rn and Rm for that and, if the high half of Imm holds a conditional
// compare, Rn and Rm for that too.
const (
	formPlain  = mir.FirstForm + iota // Rd, Rn, Rm, Ra, or the first few of them
	formUpdate                        // Rd, what Rd holds before, Rn, Rm
	formAccess                        // Rt, base, index

	formChoose     // Rd, Rn, Rm, compared; the low half of Imm is the conditional select
	formBranch     // compared
	formTrapIf     // compared
	formBranchOn   // Rt; Encoding is CBZ or one of its kin
	formTrapOn     // likewise
	formSwitch     // index; Imm is the highest possible one
	formDivide     // result, dividend, divisor; traps on overflow
	formBitselect  // result, x, y, mask
	formLookUpPair // result, x, y, indices

	formAtomic      // Rt, address, Rs
	formAtomicLoop  // result, address, x; Encoding computes the new value, and Imm is the size
	formCompareSwap // result, expected, address, replacement
	formCompareLoop // likewise
	formBulk        // the arguments of the routine at Disp from the context

	formCopy = mir.Op(ssa.Copy) // result, x
)

type encoder struct {
	*backend.Assembler
	previous pairable
	// flags is the comparison that the flags reflect, if the code still ends at end.
	flags struct {
		end  int
		word word
		heir *mir.Inst // may use them although a label precedes it
	}
	// traps counts the function's traps, and trapExit is the code that they may share.
	traps    int
	trapExit backend.Label
}

func (e *encoder) emit(w word) { e.Code = binary.LittleEndian.AppendUint32(e.Code, uint32(w)) }

// follows reports whether the next instruction can be reached only from the one that ends at end.
func (e *encoder) follows(end int) bool { return end == len(e.Code) && e.Entered != end }

var registerFields = [4]uint8{0, 5, 16, 10}

func (e *encoder) Encode(in *mir.Inst) {
	ops, w := e.Func.OperandsOf(in), word(in.Encoding)
	switch in.Op {
	case formPlain:
		for i := range ops {
			w |= rd(ops[i].Reg) << registerFields[i&3]
		}
		e.emit(w)
	case formUpdate:
		e.move(e.typeOf(ops[0]), ops[0].Reg, ops[1].Reg)
		for i := 2; i < len(ops); i++ {
			w |= rd(ops[i].Reg) << registerFields[i-1]
		}
		e.emit(w | rd(ops[0].Reg))
	case formAccess:
		e.encodeAccess(in, ops)
	case formCopy:
		e.move(e.typeOf(ops[0]), ops[0].Reg, ops[1].Reg)
	case formChoose:
		e.encodeChoice(in, ops)
	case formBranch, formTrapIf, formBranchOn, formTrapOn:
		e.encodeBranch(in, ops)
	case formSwitch:
		e.encodeSwitch(in, ops[0].Reg)
	case formDivide:
		e.encodeDivide(w, ops[0].Reg, ops[1].Reg, ops[2].Reg)
	case formBitselect:
		e.bitselect(ops[0].Reg, ops[1].Reg, ops[2].Reg, ops[3].Reg)
	case formLookUpPair:
		e.lookUpPair(ops[0].Reg, ops[1].Reg, ops[2].Reg, ops[3].Reg)
	case formAtomic, formAtomicLoop, formCompareSwap, formCompareLoop:
		e.encodeAtomic(in, ops)
	case formBulk:
		e.callStub(blr, in.Disp)
		e.Called()
	default:
		e.encodeCall(in)
	}
}

func (e *encoder) typeOf(op mir.Operand) ssa.Type { return e.Func.Values[op.V].Type }

func (e *encoder) encodeDivide(w word, to, x, y mir.Reg) {
	minusOne, _ := arithmeticImmediate(subs|w&wide, -1)
	e.emit(minusOne | rd(zr) | rn(y))
	// Only the lowest integer overflows when one is taken from it.
	e.emit(ccmp | w&wide | ccmpImmediate | when(eq) | rn(x) | rm(1))
	e.jumpIf(bcond|vs, e.TrapLabel())
	e.emit(w | rd(to) | rn(x) | rm(y))
}

// bitselect uses the one of three instructions that overwrites the right operand.
func (e *encoder) bitselect(to, x, y, mask mir.Reg) {
	switch to {
	case y:
		e.emit(bit | rd(to) | rn(x) | rm(mask))
	case x:
		e.emit(bif | rd(to) | rn(y) | rm(mask))
	default:
		e.move(ssa.V128, to, mask)
		e.emit(bsl | rd(to) | rn(x) | rm(y))
	}
}

// lookUpPair needs its table in consecutive registers.
func (e *encoder) lookUpPair(to, x, y, indices mir.Reg) {
	if y != x+1 {
		e.move(ssa.V128, vectorScratch, x)
		e.move(ssa.V128, vectorScratch+1, y)
		x = vectorScratch
	}
	e.emit(tblPair | rd(to) | rn(x) | rm(indices))
}
