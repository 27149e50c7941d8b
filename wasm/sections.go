package wasm

import "iter"

// Section locates a section in a module's bytes.
type Section struct {
	ID byte
	// Start is the offset of its ID, and Contents that of the byte after its size.
	Start, Contents, End int
}

// The IDs of the sections that hold no code and declare nothing.
const (
	CustomSection = 0
	DataSection   = 11
)

// Sections yields the sections of a module, up to the first whose size is malformed. It
// reads nothing of a section before yielding the one before, and never reads contents.
func Sections(data []byte) iter.Seq[Section] {
	return func(yield func(Section) bool) {
		r := NewReader(data)
		for r.pos = min(headerSize, len(data)); r.remaining() > 0; {
			start := r.pos
			id := r.byteUpTo(0xff, "section id")
			contents := r.sized()
			if r.err != nil || contents.err != nil || !yield(Section{id, start, contents.pos, len(contents.code)}) {
				return
			}
		}
	}
}
