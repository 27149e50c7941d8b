package text

import (
	"bytes"
	"fmt"
	"slices"
	"sort"
	"sync"
	"unicode/utf8"
)

// The limits of a text. Those of package wasm apply to the binary that it becomes.
const (
	MaxSourceSize = 1<<31 - 1 // bytes
	MaxNesting    = 1_000_000 // open blocks and folded instructions
)

const byteOrderMark = "\xef\xbb\xbf"

// A Position is a place in a text file. Lines and columns count from 1, and
// columns count characters rather than bytes.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.File == "" {
		return fmt.Sprintf("%d:%d", p.Line, p.Column)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// An Error says why and where a text is malformed.
type Error struct {
	Position Position
	Message  string
}

func (e *Error) Error() string { return e.Position.String() + ": " + e.Message }

// A source is one file's text. Everything else refers to it by byte offset, so
// lines are only counted when somebody asks for a position.
type source struct {
	name       string
	text       []byte
	lineStarts func() []uint32
}

func newSource(name string, text []byte) (*source, error) {
	text = bytes.TrimPrefix(text, []byte(byteOrderMark))
	start := Position{name, 1, 1}
	if len(text) > MaxSourceSize {
		return nil, &Error{start, fmt.Sprintf("text is longer than the limit of %d bytes", MaxSourceSize)}
	}
	if bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")) {
		return nil, &Error{start, "text is encoded as UTF-16: save it as UTF-8"}
	}
	return &source{name, text, sync.OnceValue(func() []uint32 { return findLineStarts(text) })}, nil
}

// findLineStarts accepts LF, CRLF and a lone CR as line ends, as the format does.
func findLineStarts(text []byte) []uint32 {
	starts := []uint32{0}
	for i, c := range text {
		if c == '\n' || c == '\r' && (i+1 == len(text) || text[i+1] != '\n') {
			starts = append(starts, uint32(i+1))
		}
	}
	return starts
}

func (s *source) position(offset int) Position {
	starts := s.lineStarts()
	line, atStart := slices.BinarySearch(starts, uint32(offset))
	if atStart {
		line++
	}
	return Position{s.name, line, 1 + utf8.RuneCount(s.text[starts[line-1]:offset])}
}

// A mark says that the bytes from one binary offset up to the next mark came
// from the text at another offset.
type mark struct{ binary, text uint32 }

// A SourceMap leads from a compiled binary back to its text, which it retains.
// It is safe for concurrent use.
type SourceMap struct {
	source *source
	marks  []mark // ordered by binary offset
}

// Position returns the place of the instruction or module field that was
// encoded at an offset in the binary, such as that of a validation error or a
// trap. An offset in a section's header belongs to the section's first field.
func (m *SourceMap) Position(offset int) Position {
	after := sort.Search(len(m.marks), func(i int) bool { return int(m.marks[i].binary) > offset })
	return m.source.position(int(m.marks[max(after-1, 0)].text))
}

// IsText reports whether a file with these first bytes may be in the text format: after
// any byte order mark and white space, it has a parenthesis, a comment or nothing yet.
func IsText(head []byte) bool {
	rest := bytes.TrimLeft(bytes.TrimPrefix(head, []byte(byteOrderMark)), " \t\r\n")
	if len(rest) == 0 {
		return len(head) > 0
	}
	return rest[0] == '(' || rest[0] == ';'
}
