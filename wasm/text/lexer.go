package text

import (
	"fmt"
	"strconv"
	"unicode/utf8"
)

type tokenKind uint8

const (
	tokenEOF    tokenKind = iota
	tokenOpen             // (
	tokenClose            // )
	tokenAtom             // a keyword or a number: only the parser knows which it wants
	tokenID               // $name or $"name"
	tokenString           // "bytes"

	// The opening of an annotation that has a meaning. Others are white space.
	tokenCustom
	tokenName
	tokenBranchHint
)

var annotationKinds = map[string]tokenKind{
	"custom":          tokenCustom,
	"name":            tokenName,
	branchHintSection: tokenBranchHint,
}

// A token is a range of the source.
type token struct {
	kind       tokenKind
	start, end int
}

// opens reports whether the token must be balanced by a closing parenthesis.
func (t token) opens() bool { return t.kind == tokenOpen || t.kind >= tokenCustom }

// isIDChar holds the bytes that keywords, numbers and plain identifiers are made of.
var isIDChar = func() (table [256]bool) {
	for c := '!'; c <= '~'; c++ {
		table[c] = true
	}
	for _, c := range `"(),;[]{}` {
		table[c] = false
	}
	return table
}()

// fail abandons parsing. Each entry point turns the panic into an error with catch.
func (s *source) fail(offset int, format string, args ...any) {
	panic(&Error{s.position(offset), fmt.Sprintf(format, args...)})
}

func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *Error:
		*err = r
	default:
		panic(r)
	}
}

// scan returns the first token at or after offset i.
func (s *source) scan(i int) token {
	for {
		i = s.skipSpace(i)
		if i == len(s.text) {
			return token{tokenEOF, i, i}
		}
		switch s.text[i] {
		case ')':
			return token{tokenClose, i, i + 1}
		case '(':
			if s.byteAt(i+1) != '@' {
				return token{tokenOpen, i, i + 1}
			}
			id, end := s.annotationID(i)
			if kind, ok := annotationKinds[string(id)]; ok {
				return token{kind, i, end}
			}
			i = s.skipGroup(i, end)
		default:
			return s.scanWord(i)
		}
	}
}

// byteAt returns 0 past the end.
func (s *source) byteAt(i int) byte {
	if i < len(s.text) {
		return s.text[i]
	}
	return 0
}

// scanWord scans an atom, an identifier or a string, which must be set apart
// from whatever follows it.
func (s *source) scanWord(start int) token {
	t := token{tokenAtom, start, s.skipIDChars(start)}
	switch c := s.text[start]; {
	case c == '"':
		t.kind, t.end = tokenString, s.skipString(start)
	case c == '$':
		t.kind = tokenID
		if t.end == start+1 {
			_, t.end = s.quotedName(t.end, "identifier")
		}
	case t.end == start:
		s.failCharacter(start)
	}
	switch c := s.byteAt(t.end); {
	case c == ' ', c == ')', c == '\n', c == '(', c == '\t', c == '\r', c == ';', t.end == len(s.text):
	case t.kind == tokenID && c >= utf8.RuneSelf:
		s.fail(t.end, `illegal character in an identifier: one that is not ASCII is written $"name"`)
	case c == '"' || isIDChar[c]:
		s.fail(t.end, "missing space between tokens")
	default:
		s.failCharacter(t.end)
	}
	return t
}

func (s *source) skipIDChars(i int) int {
	text := s.text
	for i < len(text) && isIDChar[text[i]] {
		i++
	}
	return i
}

func (s *source) failCharacter(i int) {
	r, _ := s.runeAt(i)
	s.fail(i, "illegal character %s", strconv.QuoteRune(r))
}

func (s *source) runeAt(i int) (r rune, size int) {
	r, size = utf8.DecodeRune(s.text[i:])
	if r == utf8.RuneError && size == 1 {
		s.fail(i, "malformed UTF-8 encoding")
	}
	return r, size
}

// skipSpace skips white space and comments.
func (s *source) skipSpace(i int) int {
	text := s.text
	for i < len(text) {
		switch c := text[i]; {
		case c == ' ', c == '\n', c == '\t', c == '\r':
			i++
		case c == ';' && s.byteAt(i+1) == ';':
			i = s.skipLineComment(i)
		case c == '(' && s.byteAt(i+1) == ';':
			i = s.skipBlockComment(i)
		default:
			return i
		}
	}
	return i
}

// skipCharacter steps over one character, checking its encoding.
func (s *source) skipCharacter(i int) int {
	if s.text[i] < utf8.RuneSelf {
		return i + 1
	}
	_, size := s.runeAt(i)
	return i + size
}

func (s *source) skipLineComment(i int) int {
	for i < len(s.text) && s.text[i] != '\n' && s.text[i] != '\r' {
		i = s.skipCharacter(i)
	}
	return i
}

func (s *source) skipBlockComment(start int) int {
	i := start + 2
	for depth := 1; depth > 0; {
		switch {
		case i == len(s.text):
			s.fail(start, "unclosed comment")
		case s.text[i] == '(' && s.byteAt(i+1) == ';':
			depth, i = depth+1, i+2
		case s.text[i] == ';' && s.byteAt(i+1) == ')':
			depth, i = depth-1, i+2
		default:
			i = s.skipCharacter(i)
		}
	}
	return i
}

// annotationID reads the name after the "(@" at start.
func (s *source) annotationID(start int) (id []byte, end int) {
	start += len("(@")
	if end = s.skipIDChars(start); end > start {
		return s.text[start:end], end
	}
	return s.quotedName(start, "annotation id")
}

// quotedName reads the string that follows a bare $ or @.
func (s *source) quotedName(start int, what string) (name []byte, end int) {
	if s.byteAt(start) == '"' {
		name, end = s.appendString(nil, start)
	}
	switch {
	case len(name) > 0:
	case s.byteAt(start) >= utf8.RuneSelf:
		s.fail(start, "illegal character in an %s: one that is not ASCII must be in quotes", what)
	default:
		s.fail(start-1, "empty %s", what)
	}
	if !utf8.Valid(name) {
		s.fail(start, "malformed UTF-8 encoding in an %s", what)
	}
	return name, end
}

// skipGroup returns the offset just past the parenthesis that closes the one at
// open, searching from i. It does not form tokens, so it is quick, and lets
// through the reserved words that annotations may hold.
func (s *source) skipGroup(open, i int) int {
	for depth := 1; depth > 0; {
		i = s.skipSpace(s.skipIDChars(i))
		if i == len(s.text) {
			s.fail(open, "unclosed parenthesis")
		}
		switch c := s.text[i]; {
		case c == '(':
			depth, i = depth+1, i+1
		case c == ')':
			depth, i = depth-1, i+1
		case c == '"':
			i = s.skipString(i)
		case c < ' ' || c > '~':
			s.failIllegalInGroup(i)
		default:
			i++
		}
	}
	return i
}

// failIllegalInGroup rescans the word around offset i, for the sake of the
// better message that an identifier gets.
func (s *source) failIllegalInGroup(i int) {
	start := i
	for start > 0 && isIDChar[s.text[start-1]] {
		start--
	}
	s.scanWord(start)
	s.failCharacter(i)
}
