package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Each call in a try has a landing of its own, which puts the exception in the try's
// variable and jumps to its pending block. That block compares tags, and passes what
// it does not catch to the next try out. Only the outermost asks the runtime to go on
// unwinding. Both encodings translate to this.

func (t *Translator) exceptionInstr() {
	switch in, c := &t.in, t.labeled(0); in.Op {
	case wasm.Try, wasm.TryTable:
		c = t.openBlock()
		c.handler, c.pos = uint32(len(t.controls)-1), in.Pos
	case wasm.Catch, wasm.CatchAll:
		t.beginCatch(c)
	case wasm.Delegate:
		t.endTry(c, t.labeled(in.Index+1).handler)
		t.closeControl(c)
	case wasm.Throw:
		payload := t.m.wasm.TagType(in.Index).Params
		t.deposit(payload, inRegister)
		t.deposit(payload, inMemory)
		t.storeWord(abi.MaxValueWords-1, t.i32(in.Index))
		t.request(abi.Throw, immutable)
		t.mayThrow(c.handler)
		t.trap(abi.TrapUnreachable)
	case wasm.ThrowRef:
		t.rethrow(t.popNonNull(abi.TrapNullException), c.handler)
	case wasm.Rethrow:
		t.rethrow(t.getVar(t.labeled(in.Index).exception), c.handler)
	}
}

// mayThrow follows a call and its results.
func (t *Translator) mayThrow(handler uint32) {
	if handler == 0 {
		return
	}
	normal, landing := t.f.NewBlock(), t.f.NewBlock()
	t.terminate(ssa.Invoke, 0, normal, landing)
	t.proceed(landing)
	t.f.Blocks[landing].Cold = true
	t.rethrow(t.unary(ssa.Caught, ssa.Ref, 0), handler)
	t.proceed(normal)
}

// rethrow sends an exception to a handler or, if that is zero, to the caller.
func (t *Translator) rethrow(exception ssa.Value, handler uint32) {
	if handler == 0 {
		t.request(abi.Rethrow, immutable, exception)
		t.trap(abi.TrapUnreachable)
		return
	}
	c := &t.controls[handler]
	if c.pending == 0 {
		c.pending, c.exception = t.f.NewBlock(), t.newVariable(wasm.ExnRef)
	}
	t.setVar(c.exception, exception)
	t.jump(c.pending)
}

// beginMatching ends an arm of a try, and returns the exception that is still to be caught.
func (t *Translator) beginMatching(c *control) ssa.Value {
	t.endArm(c)
	t.start(c.pending)
	c.pending = 0
	return t.getVar(c.exception)
}

// matchTag pushes the exception's payload if it has the tag, and else goes to the block returned.
func (t *Translator) matchTag(exception ssa.Value, tag uint32) (otherwise ssa.BlockID) {
	identity := t.load(ssa.I64, field(exception, abi.ExceptionTag, immutable))
	otherwise = t.f.NewBlock()
	t.jumpIf(t.compare(ssa.Ne, identity, t.contextWord(t.m.layout.Tags[tag])), otherwise)
	at := field(exception, abi.ExceptionValues, immutable)
	for _, typ := range t.m.wasm.TagType(tag).Params {
		t.pushTyped(t.load(t.m.typeOf(typ), at), typ)
		at.offset += 8 * wordsOf(t.m.typeOf(typ))
	}
	return otherwise
}

// beginCatch starts an arm of a legacy try, which stays unreachable if nothing throws.
func (t *Translator) beginCatch(c *control) {
	c.op, c.handler = wasm.Catch, t.labeled(1).handler
	if c.pending == 0 {
		t.endArm(c)
		return
	}
	if exception := t.beginMatching(c); t.in.Op == wasm.Catch {
		c.pending = t.matchTag(exception, t.in.Index)
	}
}

// endTry matches a try_table's clauses, and hands what is left to an outer handler.
func (t *Translator) endTry(c *control, outer uint32) {
	if c.pending == 0 {
		return
	}
	exception := t.beginMatching(c)
	if c.op == wasm.TryTable {
		reader := t.reader
		reader.SetPos(c.pos)
		reader.Next(&t.other)
		for _, clause := range t.other.Catches {
			if t.matchClause(exception, clause); t.dead {
				return
			}
		}
	}
	t.rethrow(exception, outer)
}

func (t *Translator) matchClause(exception ssa.Value, clause wasm.CatchClause) {
	var otherwise ssa.BlockID
	if clause.Kind.HasTag() {
		otherwise = t.matchTag(exception, clause.Tag)
	}
	if clause.Kind.HasRef() {
		t.push(exception)
	}
	target := t.labeled(clause.Label + 1)
	t.jump(t.carry(target))
	t.drop(len(target.carried))
	if otherwise != 0 {
		t.start(otherwise)
	}
}
