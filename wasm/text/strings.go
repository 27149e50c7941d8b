package text

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// skipString returns the offset just past the string that opens at start.
// Escapes are checked when the string is decoded.
func (s *source) skipString(start int) int {
	text := s.text
	for i := start + 1; i < len(text); {
		switch c := text[i]; {
		case c == '"':
			return i + 1
		case c == '\\' && (s.byteAt(i+1) == '"' || s.byteAt(i+1) == '\\'):
			i += 2
		case c == '\n' || c == '\r':
			s.fail(start, "unclosed string")
		case c < ' ' || c == 0x7f:
			s.failCharacter(i)
		default:
			i = s.skipCharacter(i)
		}
	}
	s.fail(start, "unclosed string")
	return 0
}

// appendString decodes the string that opens at start.
func (s *source) appendString(dst []byte, start int) (decoded []byte, end int) {
	end = s.skipString(start)
	for i := start + 1; i < end-1; {
		if c := s.text[i]; c != '\\' {
			dst = append(dst, c)
			i++
		} else {
			dst, i = s.appendEscape(dst, i, end-1)
		}
	}
	return dst, end
}

var shortEscapes = [256]byte{'t': '\t', 'n': '\n', 'r': '\r', '"': '"', '\'': '\'', '\\': '\\'}

// appendEscape decodes the escape whose backslash is at i, in a string whose
// closing quote is at limit.
func (s *source) appendEscape(dst []byte, i, limit int) (decoded []byte, end int) {
	first, second := s.text[i+1], s.byteAt(i+2)
	if c := shortEscapes[first]; c != 0 {
		return append(dst, c), i + 2
	}
	if high, low := digitValues[first], digitValues[second]; high < 16 && low < 16 {
		return append(dst, high<<4|low), i + 3
	}
	if first == 'u' && second == '{' {
		digits, _, closed := bytes.Cut(s.text[i+3:limit], []byte("}"))
		r, err := parseDigits(digits, 16)
		if closed && err == nil && r <= unicode.MaxRune && utf8.ValidRune(rune(r)) {
			return utf8.AppendRune(dst, rune(r)), i + len(`\u{}`) + len(digits)
		}
	}
	s.fail(i, "illegal escape in a string")
	return nil, 0
}

// quote returns data as a string literal in printable ASCII.
func quote(data string) string {
	const hex = "0123456789abcdef"
	dst := []byte{'"'}
	for i := range len(data) {
		if c := data[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			dst = append(dst, '\\', hex[c>>4], hex[c&15])
		} else {
			dst = append(dst, c)
		}
	}
	return string(append(dst, '"'))
}
