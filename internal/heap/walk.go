package heap

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Walk finds the objects that some roots lead to, and moves none. Unlike a collection,
// it can take more roots as it goes. It is good until the heap next collects.
type Walk struct {
	seen    map[abi.Address]uint64 // a bit for each word, by runs of 64
	pending []abi.Address
}

// Add takes a collected reference as a root.
func (w *Walk) Add(ref uint64) {
	run, bit := ref>>9, uint64(1)<<(ref>>3&63)
	if !IsObject(ref) || w.seen[run]&bit != 0 {
		return
	}
	if w.seen == nil {
		w.seen = map[abi.Address]uint64{}
	}
	w.seen[run] |= bit
	w.pending = append(w.pending, ref)
}

// AddHandles takes the objects of a heap that Go holds as roots.
func (w *Walk) AddHandles(h *Heap) { h.visitHandles(func(ref *uint64) { w.Add(*ref) }) }

// Next passes on the references in one more object, those to functions included, and
// returns the object. It returns zero when every root has had its turn.
func (w *Walk) Next(visit func(t wasm.ValType, ref uint64)) abi.Address {
	last := len(w.pending) - 1
	if last < 0 {
		return 0
	}
	object := w.pending[last]
	w.pending = w.pending[:last]
	visitAllRefs(object, func(t wasm.ValType, at abi.Address) { visit(t, *native.At[uint64](at)) })
	return object
}
