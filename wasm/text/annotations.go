package text

const branchHintSection = "metadata.code.branch_hint"

// nameAnnotation returns the name in the @name annotation that may come next,
// and otherwise the fallback.
func (c *cursor) nameAnnotation(fallback []byte) []byte {
	if c.token.kind != tokenName {
		return fallback
	}
	c.advance()
	name := c.name()
	c.expectClose()
	return []byte(name)
}

// customAnnotation reads a @custom annotation up to its closing parenthesis.
func (p *parser) customAnnotation() {
	custom := customSection{placement: afterLast}
	custom.contents.mark(p.token.start)
	p.advance()
	custom.name = p.name()
	if p.token.kind == tokenOpen {
		custom.placement = p.placement()
		p.expectClose()
	}
	custom.contents.bytes = p.strings()
	p.customs = append(p.customs, custom)
}

func (c *cursor) placement() placement {
	switch {
	case c.acceptGroup("before"):
		if c.acceptKeyword("first") {
			return beforeFirst
		}
		return c.sectionKeyword().before()
	case c.acceptGroup("after"):
		if c.acceptKeyword("last") {
			return afterLast
		}
		return c.sectionKeyword().after()
	}
	c.unexpected("(before ...) or (after ...)")
	return 0
}

func (c *cursor) sectionKeyword() section {
	for s := range sectionCount {
		if c.acceptKeyword(sectionInfo[s].keyword) {
			return s
		}
	}
	c.unexpected("a kind of section")
	return 0
}

// A branchHint says which way an if or a br_if usually goes.
type branchHint struct {
	present bool
	value   byte
	offset  int
}

// branchHint reads the annotation if one comes next.
func (c *cursor) branchHint() branchHint {
	if c.token.kind != tokenBranchHint {
		return branchHint{}
	}
	offset := c.token.start
	c.advance()
	value := c.strings()
	if len(value) != 1 || value[0] > 1 {
		c.fail(offset, `a branch hint must be "\00" or "\01"`)
	}
	c.expectClose()
	return branchHint{true, value[0], offset}
}
