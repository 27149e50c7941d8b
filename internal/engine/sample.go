package engine

import (
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// maxSample is how many frames a sample keeps.
const maxSample = 256

// Function is an entry of a module's function index space.
type Function struct {
	Module *wasm.Module
	Index  uint32
}

// Sample appends the calls on a thread that made a request or was interrupted,
// innermost first. Code that was inlined into the innermost call counts as that call's.
func Sample(stack []Function, t *native.Thread) []Function {
	f := SuspendedFrame(t)
	if f.Done() {
		// A signal diverted the thread, perhaps in a stub that has no frame.
		f = Frame{SP: t.FaultAddress, thread: t, pc: t.FaultPC, faulted: true}
		f.locate(f.pc)
		stack = f.appendFunctions(stack)
		top := f.SP
		if f.Next(); !f.atCall() {
			if native.HasLinkRegister {
				top -= 8
			}
			f.returnThrough(top) // the epilogue had removed the frame
		}
	}
	for ; !f.Done() && len(stack) < maxSample; f.Next() {
		stack = f.appendFunctions(stack)
	}
	return stack
}

func (f *Frame) atCall() bool {
	_, known := f.Site()
	return known || !f.Done() && (f.unit == nil || f.unit.kind != unitFunction)
}

func (f *Frame) appendFunctions(stack []Function) []Function {
	if f.unit == nil || f.unit.kind != unitFunction && f.unit.kind != unitThunk {
		return stack
	}
	site, _ := f.Site()
	for inline := site.Inline; inline != 0; {
		call := f.unit.code.Inlined[inline-1]
		stack, inline = append(stack, Function{f.chunk.module.Wasm, call.Func}), call.Parent
	}
	return append(stack, Function{f.chunk.module.Wasm, f.unit.index})
}
