package native

import (
	"bytes"
	"os"
)

// Image is the contents of a memory, which regions map copy-on-write. Where there
// are no files in memory, they copy it.
type Image struct {
	file *os.File
	copy Space // if there is no file
	view Address
	size uint64
}

// NewImage copies contents, which must not be empty. Pages of zeros take no room.
func NewImage(contents []byte) (*Image, error) {
	size := AlignUp(uint64(len(contents)), PageSize)
	file, err := sysMemoryFile("wrun-image", size)
	if err != nil {
		return newCopiedImage(contents)
	}
	image := &Image{file: file, size: size}
	if err = writeSparse(file, contents); err == nil {
		image.view, err = sysMapReadOnly(file, size)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return image, nil
}

func newCopiedImage(contents []byte) (*Image, error) {
	space, err := NewSpace(uint64(len(contents)))
	if err != nil {
		return nil, err
	}
	copy(Slice[byte](space.start, space.size), contents)
	return &Image{copy: space, view: space.start, size: space.size}, nil
}

func writeSparse(file *os.File, contents []byte) error {
	zeros := make([]byte, 64<<10)
	for at := 0; at < len(contents); at += len(zeros) {
		chunk := contents[at:min(at+len(zeros), len(contents))]
		if bytes.Equal(chunk, zeros[:len(chunk)]) {
			continue
		}
		if _, err := file.WriteAt(chunk, int64(at)); err != nil {
			return err
		}
	}
	return nil
}

// Free releases an image that no region in use maps.
func (m *Image) Free() {
	if m.file == nil {
		m.copy.Free()
		return
	}
	evictRegions(func(r *Region) bool { return r.image == m })
	sysUnmap(m.view, m.size)
	m.file.Close()
}
