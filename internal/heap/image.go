package heap

import (
	"slices"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

// Image is a copy of a heap's live objects.
type Image struct {
	start abi.Address
	words []uint64
	boxes []box
	// The indices of the words that point to objects, and to functions.
	objectRefs, funcRefs []uint64
}

// Capture collects, and copies what is left. The roots then fit the image.
func (h *Heap) Capture() (*Image, error) {
	if err := h.collect(0); err != nil {
		return nil, err
	}
	start := h.spaces.active.Start()
	image := &Image{start: start, words: slices.Clone(native.Slice[uint64](start, h.used()/8)), boxes: slices.Clone(h.boxes)}
	for object := start; object < h.free.Next; object += sizeOf(*native.At[abi.Object](object)) {
		visitAllRefs(object, func(t wasm.ValType, at abi.Address) {
			switch ref := *native.At[uint64](at); {
			case IsObject(ref) && Collected(t):
				image.objectRefs = append(image.objectRefs, (at-start)/8)
			case IsObject(ref):
				image.funcRefs = append(image.funcRefs, (at-start)/8)
			}
		})
	}
	return image, nil
}

// visitAllRefs visits an object's references, those to functions included.
func visitAllRefs(object abi.Address, visit func(t wasm.ValType, at abi.Address)) {
	switch kind, defined := TypeOf(object); kind {
	case abi.KindArray:
		if t := defined.Def().Fields[0].Type; t.IsRef() {
			for i := range uint64(native.At[abi.Object](object).Length) {
				visit(t, object+uint64(abi.ObjectData)+8*i)
			}
		}
	case abi.KindStruct, abi.KindException:
		typeKey{defined, kind}.visitFields(func(t wasm.ValType, offset uint32) {
			if t.IsRef() {
				visit(t, object+uint64(offset))
			}
		})
	}
}

// Restore copies an image into the heap, adding funcShift to its function references.
// It returns what to add to the references to objects that were captured with it.
func (h *Heap) Restore(image *Image, funcShift, limit uint64) (objectShift uint64, err error) {
	size := uint64(len(image.words))
	start, err := h.Allocate(8*size, limit)
	if err != nil {
		return 0, err
	}
	words := native.Slice[uint64](start, size)
	copy(words, image.words)
	objectShift = start - image.start
	for _, i := range image.objectRefs {
		words[i] += objectShift
	}
	for _, i := range image.funcRefs {
		words[i] += funcShift
	}
	for _, b := range image.boxes {
		h.addBox(box{b.object + objectShift, b.value})
	}
	return objectShift, nil
}
