package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// fuelClass makes fuel a global. The optimizer then keeps it in a register between calls,
// and no charge waits for the store of the one before.
var fuelClass = ssa.NewClass(ssa.GlobalCell, ssa.MaxClassIndex)

// bulkShift makes a bulk instruction cost one more unit for each 64 bytes that it writes.
const bulkShift = 6

// meter counts an instruction, before it is translated. Each costs one unit, except
// those that only give structure. The sum is charged wherever control may split or
// join. Those places depend on the source alone, so inlining and threading change
// neither the count nor the point at which it runs out.
//
// A length is charged just after its instruction, so that a wild one is a trap of its own
// kind and costs nothing.
func (t *Translator) meter(op wasm.Opcode) {
	if t.unpaidBulk != 0 {
		t.payFuel(t.unpaidBulk)
		t.unpaidBulk = 0
	}
	switch op {
	case wasm.Nop, wasm.Block, wasm.Loop, wasm.Else, wasm.End, wasm.Try, wasm.TryTable, wasm.Catch, wasm.CatchAll, wasm.Delegate:
	default:
		t.unpaid++
		t.meterLength(op)
	}
	if kind := forms[op].kind; t.unpaid > 0 && (kind == kindControl || kind == kindCall) {
		t.charge(t.unpaid)
		t.unpaid = 0
	}
}

// meterLength notes what a bulk instruction owes for its length, which is its last operand.
func (t *Translator) meterLength(op wasm.Opcode) {
	var itemShift uint64
	switch op {
	case wasm.MemoryFill, wasm.MemoryCopy, wasm.MemoryInit:
	case wasm.TableFill, wasm.TableCopy, wasm.TableInit:
		itemShift = wordShift
	case wasm.ArrayNew, wasm.ArrayNewDefault, wasm.ArrayNewData, wasm.ArrayNewElem,
		wasm.ArrayFill, wasm.ArrayCopy, wasm.ArrayInitData, wasm.ArrayInitElem:
		itemShift = newMember(t.m.wasm.Types[t.in.Index].Fields[0], 0).shift
	default:
		return
	}
	t.unpaidBulk = t.binaryConst(ssa.ShrU, t.widen(t.top(1)[0].value()), bulkShift-itemShift)
}

func (t *Translator) charge(units uint64) { t.payFuel(t.i64(units)) }

func (t *Translator) payFuel(units ssa.Value) {
	fuel := field(ssa.TheThread, abi.ThreadFuel, fuelClass)
	left := t.binary(ssa.Sub, t.load(ssa.I64, fuel), units)
	t.store(fuel, left)
	t.trapIf(t.compareConst(ssa.LtS, left, 0), abi.TrapOutOfFuel)
}
