package frontend

import (
	"slices"

	"github.com/wrun-project/wrun/wasm"
)

// Go follows each call with a br_if on its result, which says that the goroutine is
// being suspended. After a call that panics, the other way falls into whatever block
// comes next, and keeps that block's operands alive all the way from the hot code.
// Such callees have no way to return zero, so that edge can be left out.

const (
	maxUnwinderSize = 4096
	// A body up to this size may pass on the result of a larger unwinder.
	maxWrapperSize = 32
)

// The states of Module.unwinders.
const (
	notScanned = iota
	isUnwinder
	isNoUnwinder
)

// unwinds reports whether a function's one result is an i32 that is never zero.
func (m *Module) unwinds(index uint32) bool {
	state := &m.unwinders()[index]
	if state.Load() == notScanned {
		if m.neverReturnsZero(index) {
			state.Store(isUnwinder)
		} else {
			state.Store(isNoUnwinder)
		}
	}
	return state.Load() == isUnwinder
}

func (m *Module) isWrapper(index uint32) bool { return len(m.wasm.Funcs[index].Body) <= maxWrapperSize }

func (m *Module) neverReturnsZero(index uint32) bool {
	f, results := &m.wasm.Funcs[index], m.wasm.FuncType(index).Results
	if index < m.wasm.ImportedFuncs || len(f.Body) > maxUnwinderSize || f.Flags&(wasm.HasTailCalls|wasm.HasHandlers) != 0 ||
		len(results) != 1 || results[0] != wasm.I32 {
		return false
	}
	reader := m.wasm.Body(index)
	reader.Locals(nil)
	var in wasm.Instr
	// nonzero says that the value below the top few, which global.get pushed, is not zero.
	nonzero, above := false, 0
	for depth := uint32(0); reader.Next(&in); {
		switch in.Op {
		case wasm.GlobalGet:
			above++
			continue
		case wasm.LocalSet:
			if above > 0 {
				above--
				continue
			}
		case wasm.Block, wasm.Loop, wasm.If:
			depth++
		case wasm.End, wasm.Return:
			if (in.Op == wasm.Return || depth == 0) && (!nonzero || above > 0) {
				return false
			} else if in.Op == wasm.End {
				depth--
			}
		default:
			if branchesTo(&in, depth) {
				return false
			}
		}
		nonzero, above = in.Op == wasm.Unreachable || in.Op == wasm.I32Const && in.Value != 0 ||
			in.Op == wasm.Call && m.isWrapper(index) && !m.isWrapper(in.Index) && m.unwinds(in.Index), 0
	}
	return true
}

func branchesTo(in *wasm.Instr, label uint32) bool {
	switch in.Op.Info().Imm {
	case wasm.ImmLabel, wasm.ImmBrOnCast:
		return in.Index == label
	case wasm.ImmBrTable:
		return in.Index == label || slices.Contains(in.Targets, label)
	}
	return false
}
