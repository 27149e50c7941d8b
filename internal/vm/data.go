package vm

import (
	"sync/atomic"

	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/wasm"
)

const (
	// minImageData is the least data that is quicker to map than to copy.
	minImageData = 128 << 10
	// maxImageGap bounds the room between segments, which making an image reads.
	maxImageGap = 64 << 20
)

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
			offset, constant := d.Offset.Integer()
			if !constant {
				return 0
			}
			total, end = total+uint64(len(d.Bytes)), max(end, offset+uint64(len(d.Bytes)))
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
