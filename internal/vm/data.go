package vm

import (
	"context"
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

const (
	// minImageData is the least data that is quicker to map than to copy.
	minImageData = 128 << 10
	// maxImageGap bounds the room between segments, which making an image reads.
	maxImageGap = 64 << 20
)

// copyStep is how much of a segment is copied before its source may be given back.
const copyStep = 1 << 20

// applyData copies the active segments, except those that an image has supplied.
//
// A module's only instance gives back the pages that it has copied from, so that the data
// is resident once. The kernel hands them to the memory next, while they are still in the cache.
func (s *store) applyData(ctx context.Context, i *Instance, only bool) error {
	w := i.module.wasm
	spent := 0 // where the bytes begin that nothing will read again
	for n := range w.Datas {
		d := &w.Datas[n]
		if n == 0 || w.Datas[n-1].Mode != wasm.Active {
			spent = int(d.Contents.Start)
		}
		if d.Mode != wasm.Active || d.Memory == 0 && i.hasData {
			continue
		}
		to, err := s.dataTarget(ctx, i, d)
		if err != nil {
			return err
		}
		for at := int(d.Contents.Start); len(to) > 0; {
			copied := copy(to[:min(len(to), copyStep)], w.Bytes[at:])
			if to, at = to[copied:], at+copied; only && at-spent >= copyStep {
				spent += native.Discard(w.Bytes[spent:at])
			}
		}
	}
	if !i.hasData && len(i.memories) > 0 {
		i.module.data.noteCopy(w, i.memories[0].Bytes())
	}
	return nil
}

// dataTarget returns the part of a memory that an active segment fills.
func (s *store) dataTarget(ctx context.Context, i *Instance, d *wasm.Data) ([]byte, error) {
	expr := wasm.ConstExpr(i.module.wasm.At(d.Offset))
	offset, constant := expr.Integer()
	if !constant {
		value, err := s.evaluate(ctx, i, expr)
		if err != nil {
			return nil, err
		}
		offset = value.low
	}
	memory, size := i.memories[d.Memory].Bytes(), uint64(d.Contents.End-d.Contents.Start)
	if !inBounds(offset, size, uint64(len(memory))) {
		return nil, &Trap{Kind: abi.TrapMemoryBounds}
	}
	return memory[offset : offset+size], nil
}

// dataImage is memory 0 as a module's active segments leave it. Instances map it
// copy-on-write, and so pay only for the pages that they touch. Making it costs a second
// copy, so it waits until a module proves to have a second instance.
type dataImage struct {
	copies atomic.Int64 // how many instances have copied the segments
	image  atomic.Pointer[memoryImage]
}

// noteCopy sees each memory 0 to which the segments were just applied.
func (d *dataImage) noteCopy(m *wasm.Module, memory []byte) {
	if d.copies.Add(1) != 2 {
		return
	}
	if end := imageExtent(m); end != 0 {
		// Without an image, instances go on copying.
		if image, err := native.NewImage(memory[:end]); err == nil {
			d.image.Store(&memoryImage{m.Memories[0].Min, image, newResource(image.Free)})
		}
	}
}

// imageExtent returns where the data of memory 0 ends, or zero if it is not the same for
// every instance, or not worth an image. An imported table rules one out: through that, an
// instance that fails before its data is due could be seen to have it.
func imageExtent(m *wasm.Module) (end uint64) {
	if m.ImportedMemories > 0 || m.ImportedTables > 0 {
		return 0
	}
	total := uint64(0)
	for i := range m.Datas {
		if d := &m.Datas[i]; d.Mode == wasm.Active && d.Memory == 0 {
			offset, constant := wasm.ConstExpr(m.At(d.Offset)).Integer()
			if !constant {
				return 0
			}
			size := uint64(len(m.At(d.Contents)))
			total, end = total+size, max(end, offset+size)
		}
	}
	if total < minImageData || end > total+maxImageGap {
		return 0
	}
	return end
}

func (d *dataImage) free() {
	if image := d.image.Load(); image != nil {
		image.resource.release()
	}
}
