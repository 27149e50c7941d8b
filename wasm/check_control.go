package wasm

func (c *checker) blockType(b BlockType) BlockType {
	if index, ok := b.TypeIndex(); ok {
		c.need(FeatureMultiValue, "a block with a type index")
		c.defType(index, HeapFunc)
	} else if b != BlockEmpty {
		c.valType(ValType(b))
	}
	if c.err != nil {
		return BlockEmpty
	}
	return b
}

func (c *checker) block() {
	block := c.blockType(c.in.Block)
	if c.in.Op == If {
		c.pop(I32)
	}
	params, _ := c.m.BlockSignature(block)
	c.popAll(params)
	c.pushFrame(c.in.Op, block)
	c.push(params...)
}

// follows checks that the instruction continues a block whose current arm began with
// one of the given opcodes.
func (c *checker) follows(opener, orArm Opcode) bool {
	if op := c.top().op; op != opener && op != orArm {
		c.fail(Malformed, "END opcode expected: this %v belongs to no %v", c.in.Op, opener)
		return false
	}
	return true
}

func (c *checker) elseArm() {
	if c.follows(If, If) {
		block := c.popFrame().block
		params, _ := c.m.BlockSignature(block)
		c.pushFrame(Else, block)
		c.push(params...)
	}
}

func (c *checker) end() {
	if c.top().op == If {
		c.elseArm() // a missing else passes the parameters on as results
	}
	if _, results := c.m.BlockSignature(c.popFrame().block); len(c.frames) > 0 {
		c.push(results...)
	}
}

func (c *checker) frameAt(depth uint32) *frame {
	if !c.known(depth, len(c.frames), "label") {
		return c.top()
	}
	return &c.frames[len(c.frames)-1-int(depth)]
}

// label returns the types that a branch to the given depth carries.
func (c *checker) label(depth uint32) []ValType {
	f := c.frameAt(depth)
	params, results := c.m.BlockSignature(f.block)
	if f.op == Loop {
		return params
	}
	return results
}

func (c *checker) results() []ValType { return c.label(uint32(len(c.frames) - 1)) }

// leave ends the reachable code with an instruction that takes the given operands.
func (c *checker) leave(operands ...ValType) {
	c.popAll(operands)
	c.markUnreachable()
}

func (c *checker) br()            { c.leave(c.label(c.in.Index)...) }
func (c *checker) returnResults() { c.leave(c.results()...) }

// mayBranch types a conditional branch, whose operands stay when it is not taken.
func (c *checker) mayBranch() {
	types := c.label(c.in.Index)
	c.popAll(types)
	c.push(types...)
}

// mayBranchWith types a conditional branch that adds ref to its operands when taken.
func (c *checker) mayBranchWith(ref ValType) {
	if len(c.label(c.in.Index)) == 0 {
		c.mismatch("a label that takes a reference", "one that takes nothing")
	}
	c.push(ref)
	c.mayBranch()
	c.popAny("a reference")
}

func (c *checker) brIf() {
	c.pop(I32)
	c.mayBranch()
}

func (c *checker) brTable() {
	c.pop(I32)
	fallback := c.label(c.in.Index)
	for _, depth := range c.in.Targets {
		f := c.frameAt(depth)
		if f.visitedAt == c.in.Pos {
			continue
		}
		f.visitedAt = c.in.Pos
		types := c.label(depth)
		if len(types) != len(fallback) {
			c.invalid("type mismatch: br_table's label %d takes %d values, and its default %d", depth, len(types), len(fallback))
		}
		if c.spend(c.peekAll(types)); c.err != nil {
			return
		}
	}
	c.leave(fallback...)
}

func (c *checker) brOnNull() {
	ref := c.popRef()
	c.mayBranch()
	c.push(ref.NonNull())
}

func (c *checker) brOnNonNull() { c.mayBranchWith(c.popRef().NonNull()) }

func (c *checker) brOnCast() {
	from, to := c.valType(c.in.Type), c.valType(c.in.Type2)
	if !c.m.Matches(to, from) {
		c.mismatch("a subtype of "+from.String(), to.String())
	}
	c.pop(from)
	taken, notTaken := to, RefType(from.Heap(), from.Nullable() && !to.Nullable())
	if c.in.Op == BrOnCastFail {
		taken, notTaken = notTaken, taken
	}
	c.mayBranchWith(taken)
	c.push(notTaken)
}

// noteCallee adds a function to the summary, once.
func (c *checker) noteCallee(index uint32) {
	if c.calledBy[index] != c.stamp {
		c.calledBy[index] = c.stamp
		c.callees = append(c.callees, index)
	}
}

func (c *checker) call() {
	callee := c.funcType(c.in.Index)
	if c.err == nil {
		c.noteCallee(c.in.Index)
	}
	c.invoke(callee)
}

func (c *checker) callIndirect() {
	table := c.table(c.in.Index2)
	callee := c.defType(c.in.Index, HeapFunc)
	if !c.m.Matches(table.Elem, FuncRef) {
		c.mismatch("a table of functions", "one of "+table.Elem.String())
	}
	c.pop(table.AddressType())
	c.invoke(callee)
}

func (c *checker) callRef() {
	callee := c.defType(c.in.Index, HeapFunc)
	c.pop(callee.nullableRef())
	c.invoke(callee)
}

func (c *checker) invoke(callee *DefType) {
	c.popAll(callee.Params)
	if c.in.Op.Info().Flags&HasTailCalls == 0 {
		c.push(callee.Results...)
		return
	}
	c.matchAll(callee.Results, c.results())
	c.markUnreachable()
}

func (c *checker) throw()    { c.leave(c.tagParams(c.in.Index)...) }
func (c *checker) throwRef() { c.leave(ExnRef) }

func (c *checker) tryTable() {
	for _, clause := range c.in.Catches {
		var payload []ValType
		if clause.Kind.HasTag() {
			payload = c.tagParams(clause.Tag)
		}
		want := c.label(clause.Label)
		if clause.Kind.HasRef() {
			last := max(len(want)-1, 0)
			c.matchAll([]ValType{ExnRef.NonNull()}, want[last:])
			want = want[:last]
		}
		if c.matchAll(payload, want); c.err != nil {
			return
		}
	}
	c.block()
}

func (c *checker) catchArm() {
	if c.follows(Try, Catch) {
		c.pushFrame(c.in.Op, c.popFrame().block)
		if c.in.Op == Catch {
			c.push(c.tagParams(c.in.Index)...)
		}
	}
}

func (c *checker) delegate() {
	if c.follows(Try, Try) {
		c.end()
		c.frameAt(c.in.Index)
	}
}

func (c *checker) rethrow() {
	if op := c.frameAt(c.in.Index).op; op != Catch && op != CatchAll {
		c.invalid("invalid rethrow label: %d is not a catch block", c.in.Index)
	}
	c.markUnreachable()
}
