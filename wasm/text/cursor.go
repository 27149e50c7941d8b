package text

import (
	"errors"
	"strconv"
	"unicode/utf8"
)

// A cursor reads tokens on demand, with the lookahead of one that tells
// "(param" from "(result". Seeking is free, so no token list is ever built.
type cursor struct {
	*source
	token token
	ahead token // the token after this one, if this one is tokenOpen
}

func (c *cursor) seek(offset int) { c.moveTo(c.scan(offset)) }

func (c *cursor) moveTo(t token) {
	c.token = t
	if t.kind == tokenOpen {
		c.ahead = c.scan(t.end)
	}
}

func (c *cursor) advance() {
	if c.token.kind == tokenOpen {
		c.moveTo(c.ahead)
	} else {
		c.seek(c.token.end)
	}
}

func (c *cursor) spelling(t token) []byte { return c.text[t.start:t.end] }

// atom returns the current token's text if it is an atom, and otherwise nil.
func (c *cursor) atom() []byte {
	if c.token.kind != tokenAtom {
		return nil
	}
	return c.spelling(c.token)
}

// groupKeyword returns the atom after the current token if that is an opening
// parenthesis, and otherwise nil.
func (c *cursor) groupKeyword() []byte {
	if c.token.kind != tokenOpen || c.ahead.kind != tokenAtom {
		return nil
	}
	return c.spelling(c.ahead)
}

func (c *cursor) atKeyword(keyword string) bool { return string(c.atom()) == keyword }
func (c *cursor) atGroup(keyword string) bool   { return string(c.groupKeyword()) == keyword }
func (c *cursor) atClose() bool                 { return c.token.kind == tokenClose }

func (c *cursor) atNumber() bool {
	return c.token.kind == tokenAtom && digitValues[c.text[c.token.start]] < 10
}

func (c *cursor) atIndex() bool { return c.token.kind == tokenID || c.atNumber() }

// atTwoIndices reports whether an optional leading index is present.
func (c *cursor) atTwoIndices() bool {
	next := *c
	next.advance()
	return c.atIndex() && next.atIndex()
}

func (c *cursor) acceptKeyword(keyword string) bool {
	found := c.atKeyword(keyword)
	if found {
		c.advance()
	}
	return found
}

// acceptGroup consumes "(keyword" if that comes next.
func (c *cursor) acceptGroup(keyword string) bool {
	found := c.atGroup(keyword)
	if found {
		c.enterGroup()
	}
	return found
}

// enterGroup consumes an opening parenthesis and its keyword.
func (c *cursor) enterGroup() { c.seek(c.ahead.end) }

func (c *cursor) expectGroup(keyword string) {
	if !c.acceptGroup(keyword) {
		c.unexpected("(" + keyword + " ...)")
	}
}

func (c *cursor) expectClose() {
	if !c.atClose() {
		c.unexpected(`")"`)
	}
	c.advance()
}

// leaveGroup skips to just after the end of the group that opened at an offset.
// The cursor must be directly inside that group.
func (c *cursor) leaveGroup(open int) { c.seek(c.skipGroup(open, c.token.start)) }

// skip steps over the group that the current token opens.
func (c *cursor) skip() { c.seek(c.skipGroup(c.token.start, c.token.end)) }

func (c *cursor) unexpected(want string) {
	t := c.token
	switch {
	case t.kind == tokenEOF:
		c.fail(t.start, "unexpected end of text: want %s", want)
	case t.kind >= tokenCustom:
		c.fail(t.start, "misplaced %s annotation", excerpt(c.spelling(t)[1:]))
	case c.groupKeyword() != nil:
		c.fail(t.start, "unexpected token (%s: want %s", excerpt(c.groupKeyword()), want)
	}
	c.fail(t.start, "unexpected token %s: want %s", excerpt(c.spelling(t)), want)
}

// excerpt makes a piece of the source fit to appear in a message.
func excerpt(text []byte) string {
	const limit = 60
	var out []byte
	for i, r := range string(text) {
		switch {
		case i >= limit:
			return string(out) + "..."
		case strconv.IsPrint(r):
			out = utf8.AppendRune(out, r)
		default:
			out = append(strconv.AppendInt(append(out, `\u{`...), int64(r), 16), '}')
		}
	}
	return string(out)
}

// An identifier is a $name. Its name has neither the $ nor quotes, and is nil
// where an optional identifier was left out.
type identifier struct {
	name   []byte
	offset int
}

func (id identifier) String() string { return "$" + excerpt(id.name) }

func (c *cursor) optionalID() identifier {
	id := identifier{offset: c.token.start}
	if c.token.kind != tokenID {
		return id
	}
	if id.name = c.spelling(c.token)[1:]; id.name[0] == '"' {
		id.name, _ = c.appendString(nil, id.offset+1)
	}
	c.advance()
	return id
}

// strings reads any number of strings, and joins them.
func (c *cursor) strings() []byte {
	var data []byte
	for ; c.token.kind == tokenString; c.advance() {
		data, _ = c.appendString(data, c.token.start)
	}
	return data
}

// name reads one string, which must decode to UTF-8.
func (c *cursor) name() string {
	if c.token.kind != tokenString {
		c.unexpected("a string")
	}
	name, _ := c.appendString(nil, c.token.start)
	if !utf8.Valid(name) {
		c.fail(c.token.start, "malformed UTF-8 encoding in a name")
	}
	c.advance()
	return string(name)
}

// number consumes the current token, given the outcome of parsing it.
func (c *cursor) number(value uint64, err error) uint64 {
	if errors.Is(err, errRange) {
		c.fail(c.token.start, "%v: %s", err, excerpt(c.atom()))
	} else if err != nil {
		c.unexpected("a number")
	}
	c.advance()
	return value
}

func (c *cursor) unsigned(width int) uint64 { return c.number(parseUnsigned(c.atom(), width)) }
func (c *cursor) integer(width int) uint64  { return c.number(parseInteger(c.atom(), width)) }
func (c *cursor) float(width int) uint64    { return c.number(parseFloat(c.atom(), width)) }
func (c *cursor) uint32() uint32            { return uint32(c.unsigned(32)) }

func (c *cursor) lane(s shape) uint64 {
	if s.float {
		return c.float(s.width)
	}
	return c.integer(s.width)
}

func (c *cursor) vectorShape() shape {
	s, ok := vectorShapes[string(c.atom())]
	if !ok {
		c.unexpected("a vector shape such as i32x4")
	}
	c.advance()
	return s
}
