package frontend

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Wasm has no goto, so Go's compiler, among others, sends every jump through one table:
//
//	loop $dispatch
//	  block ... block
//	    local.get $pc; br_table ...
//	  end ...
//	  i32.const 7; local.set $pc; br $dispatch
//
// Threading sends such a jump straight to the block of case 7. That is right for any
// loop of this shape: between its header and the table nothing happens, and the
// stack is empty. The table stays for the way in, so the graph becomes irreducible.

// dispatch describes a loop that opens with a br_table on a local.
type dispatch struct {
	selector uint32 // the local
	// first and count locate the cases in Translator.targets, once the table is read.
	first, count uint32
}

// threading is the state of one body.
type threading struct {
	// loop is the control whose br_table comes next, or zero.
	loop uint32
	// resumable says that the function follows Go's convention. It is entered with the
	// case to resume at, which is zero unless its goroutine was suspended, and returns
	// whether it is being suspended. Only guesses depend on that being so.
	resumable bool
	entered   bool // its first br_table is past
	// unwinding is the last result that was proven not to be zero.
	unwinding ssa.Value
}

const (
	dispatchFuel = 2 // for the local.get and the br_table
	resumeWeight = 1.0 / 65536
)

// threads holds in both tiers, so that quick code counts the edges that optimized code has.
func (t *Translator) threads() bool { return !t.m.options.Off.Has(mechanism.Thread) }

// isResumable recognizes Go's signature and its prologue, which caches the stack pointer.
func (t *Translator) isResumable(index uint32, reader wasm.Reader) bool {
	signature, in := t.m.wasm.FuncType(index), &t.other
	return len(signature.Params) == 1 && signature.Params[0] == wasm.I32 &&
		len(signature.Results) == 1 && signature.Results[0] == wasm.I32 &&
		reader.Next(in) && in.Op == wasm.GlobalGet && in.Index == 0 &&
		reader.Next(in) && in.Op == wasm.LocalSet && in.Index == 1 &&
		(t.skipBlocks(&reader) == wasm.LocalGet || in.Op == wasm.Loop && t.skipBlocks(&reader) == wasm.LocalGet) &&
		in.Index == 0 && reader.Next(in) && in.Op == wasm.BrTable
}

// skipBlocks reads up to the first instruction that is not an empty-typed block.
func (t *Translator) skipBlocks(reader *wasm.Reader) wasm.Opcode {
	in := &t.other
	for reader.Next(in) && in.Op == wasm.Block && in.Block == wasm.BlockEmpty {
	}
	return in.Op
}

// findDispatch looks ahead from the start of a loop.
func (t *Translator) findDispatch(loop *control) {
	if !t.threads() || len(loop.carried) > 0 {
		return
	}
	if reader := t.reader; t.skipBlocks(&reader) == wasm.LocalGet {
		selector := t.other.Index
		if reader.Next(&t.other) && t.other.Op == wasm.BrTable {
			loop.dispatch.selector, t.loop = selector, uint32(len(t.controls)-1)
		}
	}
}

// noteTable sees each br_table that carries nothing, once t.cases and t.succs are filled.
func (t *Translator) noteTable(index ssa.Value) {
	if t.loop != 0 {
		d := &t.controls[t.loop].dispatch
		d.first, d.count, t.loop = uint32(len(t.targets)), uint32(len(t.cases)), 0
		for _, succ := range t.cases {
			t.targets = append(t.targets, t.succs[succ])
		}
	}
	if t.resumable && !t.entered && len(t.succs) > 1 {
		// An ordinary call pays for one test, not for an indirect jump.
		resume := t.f.NewBlock()
		t.terminate(ssa.Branch, index, resume, t.succs[t.cases[0]])
		t.weigh(false, resumeWeight)
		t.proceed(resume)
		t.f.Blocks[resume].Cold = true
	}
	t.entered = true
}

// threadJump jumps past the header of a dispatch loop, if the case is known.
func (t *Translator) threadJump(loop *control) bool {
	d := &loop.dispatch
	if d.count == 0 {
		return false
	}
	selector := &t.variables[t.firstLocal+d.selector]
	index, ok := t.known(selector.value)
	if !ok || selector.epoch != t.epoch {
		if t.resumable {
			t.countIteration(loop)
		}
		return false
	}
	target := t.targets[d.first+min(uint32(index), d.count-1)]
	if backwards := t.f.Blocks[target].Rank != 0; backwards {
		t.countIteration(loop)
		t.poll()
	}
	if t.m.options.Fuel {
		t.charge(dispatchFuel)
	}
	t.jump(target)
	return true
}

// noteBranch marks the way out that a resumable function takes when a callee is suspended.
func (t *Translator) noteBranch(label ssa.BlockID, condition ssa.Value) {
	if t.unwinds(condition) {
		t.f.Blocks[label].Cold = true
	}
}

func (t *Translator) unwinds(condition ssa.Value) bool {
	return t.resumable && t.inst(condition).Op == ssa.Result
}

// noteCall marks the rare calls of a resumable function, and reports whether the callee
// always unwinds. The function's own conditions only jump, so a call inside an if grows
// the stack or reports a nil pointer. A callee that takes no case to resume at, nor
// anything else, is the collector's write barrier.
func (t *Translator) noteCall(target callee, signature *wasm.DefType) (unwinds bool) {
	if !t.resumable {
		return false
	}
	unwinds = target.op == ssa.Call && t.m.unwinds(target.index)
	if unwinds || t.labeled(0).op == wasm.If || len(signature.Params) == 0 {
		t.f.Blocks[t.block].Cold = true
	}
	return unwinds
}
