package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// fuelClass makes fuel a global that every metered function writes. The optimizer then keeps
// it in a register between calls, and no charge waits for the store of the one before.
var fuelClass = ssa.NewClass(ssa.GlobalCell, ssa.MaxClassIndex)

// meter counts an instruction, before it is translated. Each costs one unit, except
// those that only give structure. The sum is charged wherever control may split or
// join. Those places depend on the source alone, so inlining and threading change
// neither the count nor the point at which it runs out.
func (t *Translator) meter(op wasm.Opcode) {
	switch op {
	case wasm.Nop, wasm.Block, wasm.Loop, wasm.Else, wasm.End, wasm.Try, wasm.TryTable, wasm.Catch, wasm.CatchAll, wasm.Delegate:
	default:
		t.unpaid++
	}
	if kind := forms[op].kind; t.unpaid > 0 && (kind == kindControl || kind == kindCall) {
		t.charge(t.unpaid)
		t.unpaid = 0
	}
}

func (t *Translator) charge(units uint64) {
	fuel := field(ssa.TheThread, abi.ThreadFuel, fuelClass)
	left := t.binaryConst(ssa.Sub, t.load(ssa.I64, fuel), units)
	t.store(fuel, left)
	t.trapIf(t.compareConst(ssa.LtS, left, 0), abi.TrapOutOfFuel)
}
