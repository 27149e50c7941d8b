package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// control is an open construct.
type control struct {
	op wasm.Opcode // that opened it, or its current arm
	// label is where a branch to it goes. It is made by the first such branch, with
	// variables from firstVar on for the values carried.
	label    ssa.BlockID
	firstVar uint32
	carried  []wasm.ValType
	height   uint32 // of the stack, below its parameters
	serial   uint32 // new for each arm
	stashed  uint32 // how many operands below it are in variables; see loop_entry.go

	// pending is where the next arm begins: an if's else, or a try's matching of tags.
	// For a loop it is the block that reports it as hot.
	pending ssa.BlockID
	saved   uint32 // where an if's parameters start in Translator.saved
	// handler is the control that catches what its instructions throw, or zero.
	handler   uint32
	exception uint32 // a variable, once a try has a pending block
	pos       uint32

	// succ is its place among the successors of the br_table with this serial number.
	succ, succSerial uint32
	dispatch         dispatch
}

// The weights of the two edges of a hinted branch.
const likelyWeight, unlikelyWeight = 1, 1.0 / 256

func (t *Translator) control() {
	switch in := &t.in; in.Op {
	case wasm.End:
		t.end()
	case wasm.Br:
		t.br(t.labeled(in.Index))
	case wasm.BrIf:
		t.brIf(t.labeled(in.Index), t.pop())
	case wasm.BrTable:
		t.brTable()
	case wasm.Return:
		t.br(&t.controls[t.outermost])
	case wasm.If:
		t.openIf()
	case wasm.Else:
		t.beginElse(t.labeled(0))
	case wasm.Loop:
		t.openLoop()
	case wasm.Unreachable:
		t.trap(abi.TrapUnreachable)
	case wasm.BrOnNull, wasm.BrOnNonNull, wasm.BrOnCast, wasm.BrOnCastFail:
		t.brOnReference()
	default:
		t.exceptionInstr()
	}
}

// start opens a block that may have any predecessors.
func (t *Translator) start(b ssa.BlockID) {
	t.rank, t.weight = t.rank+1, t.weight+blockWeight
	t.block, t.dead, t.f.Blocks[b].Rank = b, false, t.rank
	t.flow = 0
	t.forget()
}

// proceed opens a block that only the last one leads to. The quick tier would have
// to store the locals' values a second time to keep them.
func (t *Translator) proceed(b ssa.BlockID) {
	epoch := t.epoch
	if t.start(b); t.optimize {
		t.epoch = epoch
	}
}

func (t *Translator) jump(to ssa.BlockID) {
	t.terminate(ssa.Jump, 0, to)
	t.dead = true
}

// exit ends the block with a return or a tail call, whose operands are in t.args.
func (t *Translator) exit(op ssa.Op, imm uint64) {
	t.variadic(op, imm, t.args)
	t.finish()
	t.args, t.dead = t.args[:0], true
}

func (t *Translator) trap(trap abi.Trap) {
	t.placeAtSite(ssa.Trap, ssa.Void, trap)
	t.finish()
	t.dead = true
}

// branch ends the block, and goes on in next, which is one of its successors.
func (t *Translator) branch(condition ssa.Value, yes, no, next ssa.BlockID) {
	t.terminate(ssa.Branch, condition, yes, no)
	if f := &t.m.wasm.Funcs[t.index]; len(f.Hints) > 0 {
		if likely, ok := f.Hint(t.pos); ok {
			t.weigh(likely, unlikelyWeight)
		}
	}
	t.proceed(next)
}

// weigh says which way the branch that ended the last block goes.
func (t *Translator) weigh(taken bool, otherWeight float32) {
	succs := t.f.Blocks[t.block].Succs
	if succs[0].Weight, succs[1].Weight = likelyWeight, otherWeight; !taken {
		succs[0].Weight, succs[1].Weight = otherWeight, likelyWeight
	}
}

// jumpIf leaves for a block unless the condition is zero.
func (t *Translator) jumpIf(condition ssa.Value, to ssa.BlockID) {
	next := t.f.NewBlock()
	t.branch(condition, to, next, next)
}

// merge goes on in a block that earlier branches lead to.
func (t *Translator) merge(b ssa.BlockID) {
	if !t.dead {
		t.jump(b)
	}
	t.start(b)
}

func (t *Translator) labeled(depth uint32) *control {
	return &t.controls[len(t.controls)-1-int(depth)]
}

func (t *Translator) openControl(op wasm.Opcode, params int, carried []wasm.ValType) *control {
	n := len(t.controls)
	t.serial++
	t.controls = append(t.controls, control{})
	c := &t.controls[n]
	c.op, c.carried, c.height, c.serial = op, carried, uint32(len(t.stack)-params), t.serial
	if n > 0 {
		c.handler = t.controls[n-1].handler
	}
	return c
}

func (t *Translator) openBlock() *control {
	params, results := t.m.wasm.BlockSignature(t.in.Block)
	stashed := t.stash(len(params))
	c := t.openControl(t.in.Op, len(params), results)
	c.stashed = stashed
	return c
}

func (t *Translator) openLoop() {
	params, _ := t.m.wasm.BlockSignature(t.in.Block)
	stashed := t.stash(len(params))
	passesThrough := t.approachLoop()
	c := t.openControl(wasm.Loop, len(params), params)
	c.pos, c.stashed = t.pos, stashed
	t.jump(t.carry(c))
	t.arrive(c)
	if passesThrough {
		t.skipToLoop()
	}
	t.loops++
	t.poll()
	if t.findDispatch(c); !t.resumable { // whose loop every call passes; see threadJump
		t.countIteration(c)
	}
}

func (t *Translator) openIf() {
	condition := t.pop()
	c := t.openBlock()
	c.saved, t.saved = uint32(len(t.saved)), append(t.saved, t.stack[c.height:]...)
	then := t.f.NewBlock()
	c.pending = t.f.NewBlock()
	t.sourceBranch(condition, then, c.pending, then)
}

// endArm sends the end of an arm, if it is reached, to the end of its construct.
func (t *Translator) endArm(c *control) {
	if !t.dead {
		t.jump(t.carry(c))
	}
	t.serial++
	t.stack, c.serial = t.stack[:c.height], t.serial
}

func (t *Translator) beginElse(c *control) {
	t.endArm(c)
	t.start(c.pending)
	t.stack, t.saved = append(t.stack, t.saved[c.saved:]...), t.saved[:c.saved]
	c.op = wasm.Else
}

// labelOf returns the block that a branch to c goes to.
func (t *Translator) labelOf(c *control) ssa.BlockID {
	if c.label == 0 {
		c.label, c.firstVar = t.f.NewBlock(), uint32(len(t.variables))
		for _, typ := range c.carried {
			t.newVariable(typ)
		}
	}
	return c.label
}

// carry hands the top of the stack to c's label, which it returns. Only the label
// reads those variables, so the branch need not be taken.
func (t *Translator) carry(c *control) ssa.BlockID {
	label := t.labelOf(c)
	for i, o := range t.top(len(c.carried)) {
		t.setVar(c.firstVar+uint32(i), o.value())
	}
	return label
}

// arrive opens c's label, with the values carried on the stack.
func (t *Translator) arrive(c *control) {
	t.start(c.label)
	t.stack = t.stack[:c.height]
	for i, typ := range c.carried {
		t.pushTyped(t.getVar(c.firstVar+uint32(i)), typ)
	}
}

func (t *Translator) end() {
	c := t.labeled(0)
	switch c.op {
	case wasm.Loop:
		t.loops--
		t.popControl(c)
		return
	case wasm.If:
		if c.label == 0 && len(c.carried) == 0 {
			c.label = c.pending
		} else {
			t.beginElse(c)
		}
	case wasm.TryTable, wasm.Try, wasm.Catch:
		t.endTry(c, t.labeled(1).handler)
	}
	t.closeControl(c)
}

// closeControl needs no new block where nothing branches to the end.
func (t *Translator) closeControl(c *control) {
	if c.label != 0 {
		t.endArm(c)
		t.arrive(c)
	}
	t.popControl(c)
}

func (t *Translator) popControl(c *control) {
	if c.stashed != 0 && !t.dead {
		t.unstash(c)
	}
	t.controls = t.controls[:len(t.controls)-1]
}

func (t *Translator) br(c *control) {
	switch {
	case c == &t.controls[0]:
		t.leave(c.carried)
	case !t.threadJump(c):
		t.jump(t.carry(c))
	}
}

func (t *Translator) brIf(c *control, condition ssa.Value) {
	label := t.carry(c)
	t.noteBranch(label, condition)
	if condition == t.unwinding {
		t.jump(label)
	} else {
		next := t.f.NewBlock()
		t.sourceBranch(condition, label, next, next)
	}
}

func (t *Translator) brTable() {
	index, in := t.pop(), &t.in
	t.serial++
	t.cases, t.succs = t.cases[:0], t.succs[:0]
	in.Targets = append(in.Targets, in.Index)
	carries := len(t.labeled(in.Index).carried) > 0
	for _, depth := range in.Targets {
		c := t.labeled(depth)
		if c.succSerial != t.serial {
			c.succ, c.succSerial = uint32(len(t.succs)), t.serial
			if carries {
				t.succs = append(t.succs, t.f.NewBlock())
			} else {
				t.succs = append(t.succs, t.labelOf(c))
			}
		}
		t.cases = append(t.cases, c.succ)
	}
	if !carries {
		t.noteTable(index)
	}
	t.switchOn(index)
	for _, depth := range in.Targets {
		// Each edge carries the values to its own label only.
		if c := t.labeled(depth); carries && c.succSerial == t.serial {
			c.succSerial = 0
			t.start(t.succs[c.succ])
			t.jump(t.carry(c))
		}
	}
}

// switchOn ends the block with the table in t.cases and t.succs.
func (t *Translator) switchOn(index ssa.Value) {
	if len(t.succs) == 1 {
		t.jump(t.succs[0])
		return
	}
	t.countCases(index)
	t.terminate(ssa.Switch, index, t.succs...)
	t.inst(t.f.Blocks[t.block].Last()).Imm = t.f.NewCases(t.cases)
	t.weighCases()
	t.dead = true
}
