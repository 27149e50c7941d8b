package wasm

// Entries of the operand stack that are not the types of values.
const (
	// frameMark lies under each block's operands. It equals no type, so an exact match
	// against the top of the stack also proves that the operand belongs to the block.
	frameMark ValType = 1

	// unknownType is popped from the empty stack of unreachable code. It matches any
	// type, and unknownRef matches any reference type.
	unknownType ValType = 2
	unknownRef  ValType = 1<<8 | codeRef
)

// frame is an open block. The outermost one is the function itself.
type frame struct {
	block       BlockType
	height      uint32 // of the stack under the block's operands, its mark included
	initialized uint32 // the length of localTypes.initOrder on entry
	visitedAt   uint32 // the position of the last br_table that checked this label
	op          Opcode // what opened the block or its current arm
	unreachable bool
}

func (c *checker) top() *frame { return &c.frames[len(c.frames)-1] }

func (c *checker) pushFrame(op Opcode, block BlockType) {
	if len(c.frames) > MaxNesting {
		c.fail(TooLarge, "too many nested blocks: the limit is %d", MaxNesting)
	}
	c.stack = append(c.stack, frameMark)
	c.frames = append(c.frames, frame{op: op, block: block, height: uint32(len(c.stack)), initialized: uint32(len(c.locals.initOrder))})
}

// popFrame closes the innermost block, which must leave exactly its results.
func (c *checker) popFrame() frame {
	f := *c.top()
	_, results := c.m.BlockSignature(f.block)
	c.popAll(results)
	if extra := c.stack[f.height:]; len(extra) > 0 {
		c.invalid("type mismatch: the block has %d results, but leaves %d more, the last of type %v", len(results), len(extra), extra[len(extra)-1])
	}
	c.locals.forget(f.initialized)
	c.stack, c.frames = c.stack[:f.height-1], c.frames[:len(c.frames)-1]
	return f
}

func (c *checker) markUnreachable() {
	f := c.top()
	c.stack, f.unreachable = c.stack[:f.height], true
}

// spend charges for work that is not proportional to an instruction's size. One
// operand is free, as it is in fastRun, so the outcome is the same on either path.
func (c *checker) spend(operands int) {
	if c.budget -= max(operands-1, 0); c.budget < 0 {
		c.fail(TooLarge, "too many operands passed: the limit is %d per byte of a function, and %d in all", MaxOperandsPerByte, MaxOperands)
	}
}

func (c *checker) push(types ...ValType) {
	c.spend(len(types))
	c.stack = append(c.stack, types...)
}

func (c *checker) mismatch(want, found string) {
	c.invalid("type mismatch: %v wants %s, found %s", c.in.Op, want, found)
}

func (c *checker) expect(found, want ValType) {
	if found == want || found == unknownType {
		return
	}
	if found == unknownRef && want.IsRef() || found != unknownRef && c.m.Matches(found, want) {
		return
	}
	c.mismatch(want.String(), found.String())
}

// popAny pops an operand of any type. The error for a missing one says what was wanted.
func (c *checker) popAny(want string) ValType {
	t := c.stack[len(c.stack)-1]
	if t != frameMark {
		c.stack = c.stack[:len(c.stack)-1]
		return t
	}
	if !c.top().unreachable {
		c.mismatch(want, "nothing")
	}
	return unknownType
}

// popRef pops an operand of any reference type.
func (c *checker) popRef() ValType {
	t := c.popAny("a reference")
	if t.IsRef() {
		return t
	}
	if t != unknownType {
		c.mismatch("a reference", t.String())
	}
	return unknownRef
}

// peekAll checks that the stack ends in the given types, and returns how many of them
// are really there: fewer only in unreachable code, or after an error.
func (c *checker) peekAll(types []ValType) int {
	f := c.top()
	n := min(len(types), len(c.stack)-int(f.height))
	for i := 1; i <= n; i++ {
		if found, want := c.stack[len(c.stack)-i], types[len(types)-i]; found != want {
			c.expect(found, want)
		}
	}
	if n < len(types) && !f.unreachable {
		c.mismatch(types[len(types)-n-1].String(), "nothing")
	}
	return n
}

// popAll costs nothing from the budget: whatever it pops was paid for when pushed.
func (c *checker) popAll(types []ValType) { c.stack = c.stack[:len(c.stack)-c.peekAll(types)] }

// pop pops operands, given in the order in which they were pushed.
func (c *checker) pop(types ...ValType) { c.popAll(types) }

// matchAll checks types that an instruction passes on without using the stack.
func (c *checker) matchAll(found, want []ValType) {
	c.spend(len(found))
	ok := len(found) == len(want)
	for i := 0; ok && i < len(found); i++ {
		ok = c.m.Matches(found[i], want[i])
	}
	if !ok && c.err == nil {
		c.mismatch("["+joinTypes(want, " ")+"]", "["+joinTypes(found, " ")+"]")
	}
}
