package text

import (
	"bytes"

	"github.com/wrun-project/wrun/wasm"
)

// code is the state of the instruction parser. Its buffers serve every function.
//
// Nesting lives in frames, not on Go's stack. A folded instruction is written
// before its operands but encoded after them, so its bytes wait in held until
// its parenthesis closes.
type code struct {
	out    *vector
	frames []frame
	held   []byte
	instr  wasm.Instr

	labels      []label
	labelLevels map[string]int // 1 + the position in labels of a name's innermost use

	// Of the current function.
	locals namespace
	body   vector
	hints  vector
}

type label struct {
	name     string
	shadowed int // what labelLevels had for the name
}

// A frameKind says what may come next inside a frame.
type frameKind uint8

const (
	inExpression   frameKind = iota // instructions, until the field's parenthesis
	inFlatBlock                     // instructions, until end
	inFoldedBlock                   // instructions, until the parenthesis of a block, loop or try_table
	inClause                        // instructions, until the parenthesis of a then, else, do or catch
	inOperands                      // folded instructions, until the parenthesis
	inCondition                     // folded instructions, until (then
	betweenClauses                  // the next clause of a folded if or try, or its parenthesis
)

// A frame is an instruction that has been opened and not yet closed.
type frame struct {
	kind   frameKind
	op     wasm.Opcode // the instruction, or its latest clause
	offset int
	held   int // where its bytes start in code.held
	label  []byte
	hint   branchHint
}

// expression encodes instructions up to a closing parenthesis, and then an end.
func (p *parser) expression(out *vector) {
	p.out, p.frames = out, append(p.frames[:0], frame{})
	for len(p.frames) > 1 || !p.atClose() {
		p.step()
	}
	p.emitPlain(wasm.End, p.token.start)
}

// foldedExpression encodes one folded instruction, and then an end.
func (p *parser) foldedExpression(out *vector) {
	start := p.token.start
	p.out, p.frames = out, append(p.frames[:0], frame{})
	for p.step(); len(p.frames) > 1; {
		p.step()
	}
	p.emitPlain(wasm.End, start)
}

func (p *parser) top() *frame { return &p.frames[len(p.frames)-1] }
func (p *parser) pop()        { p.frames = p.frames[:len(p.frames)-1] }

func (p *parser) emitPlain(op wasm.Opcode, offset int) {
	p.out.mark(offset)
	p.out.opcode(op)
}

// step consumes an instruction's head, a clause's head or a closing parenthesis.
func (p *parser) step() {
	switch top := p.top(); {
	case p.atClose():
		p.closeFrame(top)
	case top.kind == betweenClauses:
		p.foldedClause(top)
	case top.kind == inCondition && p.acceptGroup("then"):
		p.release(top)
		p.pushLabel(top.label)
		top.kind = inClause
	default:
		p.instruction(top.kind)
	}
}

func (p *parser) instruction(within frameKind) {
	f := frame{hint: p.branchHint(), held: len(p.held)}
	folded := p.token.kind == tokenOpen
	if folded {
		p.advance()
	} else if within == inOperands || within == inCondition {
		p.unexpected("an operand in parentheses")
	}
	f.offset, f.op = p.token.start, p.opcode()
	if f.hint.present && f.op != wasm.If && f.op != wasm.BrIf {
		p.fail(f.hint.offset, "a branch hint must precede an if or a br_if, not %v", f.op)
	}
	if endsClause(f.op) {
		if folded || within != inFlatBlock || !follows(f.op, p.top().op) {
			p.unexpected("an instruction")
		}
		p.flatClause(f.op)
		return
	}
	p.advance()
	isBlock := opensBlock(f.op)
	if isBlock {
		f.label = p.optionalID().name
		p.nameAnnotation(nil)
	}
	p.held = wasm.AppendInstr(p.held, p.immediates(f.op))
	p.open(&f, folded, isBlock)
}

func (p *parser) opcode() wasm.Opcode {
	if p.token.kind != tokenAtom {
		p.unexpected("an instruction")
	}
	op, ok := wasm.OpcodeByName(string(p.atom()))
	if !ok {
		p.fail(p.token.start, "unknown operator %s", excerpt(p.atom()))
	}
	return op
}

// open emits a held instruction or keeps it waiting, and gives it a frame if it needs one.
func (p *parser) open(f *frame, folded, isBlock bool) {
	switch {
	case !folded && !isBlock:
		p.release(f)
		return
	case !isBlock:
		f.kind = inOperands
	case !folded:
		f.kind = inFlatBlock
	case f.op == wasm.If:
		f.kind = inCondition
	case f.op == wasm.Try:
		p.expectGroup("do")
		f.kind = inClause
	default:
		f.kind = inFoldedBlock
	}
	if f.kind != inOperands && f.kind != inCondition {
		p.release(f)
		p.pushLabel(f.label)
	}
	if len(p.frames) > MaxNesting {
		p.fail(f.offset, "too many nested instructions: the limit is %d", MaxNesting)
	}
	p.frames = append(p.frames, *f)
}

// release emits the instruction that f holds.
func (p *parser) release(f *frame) {
	if f.hint.present {
		p.hints.count++
		p.hints.index(uint32(len(p.out.bytes)))
		p.hints.sized([]byte{f.hint.value})
	}
	p.out.mark(f.offset)
	p.out.bytes = append(p.out.bytes, p.held[f.held:]...)
	p.held = p.held[:f.held]
}

func (p *parser) closeFrame(top *frame) {
	switch top.kind {
	case inFlatBlock:
		p.fail(top.offset, "this block has no end")
	case inCondition:
		p.unexpected("(then ...)")
	case inClause:
		top.kind = betweenClauses
	case inOperands:
		p.release(top)
		p.pop()
	default:
		p.emitClause(wasm.End, p.token.start)
		p.pop()
	}
	p.advance()
}

func opensBlock(op wasm.Opcode) bool {
	imm := op.Info().Imm
	return imm == wasm.ImmBlock || imm == wasm.ImmTryTable
}

func endsBlock(op wasm.Opcode) bool { return op == wasm.End || op == wasm.Delegate }

// endsClause reports whether op continues or closes a block.
func endsClause(op wasm.Opcode) bool {
	return endsBlock(op) || op == wasm.Else || op == wasm.Catch || op == wasm.CatchAll
}

// follows reports whether op may end the clause that previous began.
func follows(op, previous wasm.Opcode) bool {
	switch op {
	case wasm.Else:
		return previous == wasm.If
	case wasm.Catch, wasm.CatchAll:
		return previous == wasm.Try || previous == wasm.Catch
	case wasm.Delegate:
		return previous == wasm.Try
	}
	return op == wasm.End
}

// emitClause encodes an instruction that endsClause, reading its immediate if it has one.
func (p *parser) emitClause(op wasm.Opcode, offset int) {
	p.top().op = op
	if endsBlock(op) {
		p.popLabel() // first, since a delegate's label counts from outside its try
	}
	p.out.mark(offset)
	p.out.instr(p.immediates(op))
}

func (p *parser) flatClause(op wasm.Opcode) {
	offset := p.token.start
	p.advance()
	hasImmediate := op == wasm.Catch || op == wasm.Delegate
	if !hasImmediate || p.atTwoIndices() {
		if id := p.optionalID(); id.name != nil && !bytes.Equal(id.name, p.top().label) {
			p.fail(id.offset, "mismatching label %v", id)
		}
	}
	p.emitClause(op, offset)
	if endsBlock(op) {
		p.pop()
	}
}

func (p *parser) foldedClause(top *frame) {
	op, _ := wasm.OpcodeByName(string(p.groupKeyword()))
	if op == wasm.End || !follows(op, top.op) {
		p.unexpected(`")" or the block's next clause`)
	}
	offset := p.ahead.start
	p.enterGroup()
	p.emitClause(op, offset)
	top.kind = inClause
	if op == wasm.Delegate {
		p.expectClose()
		p.expectClose()
		p.pop()
	}
}

func (p *parser) pushLabel(name []byte) {
	l := label{name: string(name)}
	if l.name != "" {
		l.shadowed = p.labelLevels[l.name]
		p.labelLevels[l.name] = len(p.labels) + 1
	}
	p.labels = append(p.labels, l)
}

func (p *parser) popLabel() {
	l := p.labels[len(p.labels)-1]
	p.labels = p.labels[:len(p.labels)-1]
	if l.shadowed != 0 {
		p.labelLevels[l.name] = l.shadowed
	} else {
		delete(p.labelLevels, l.name)
	}
}

// label reads a reference to a block, and returns its depth.
func (p *parser) label() uint32 {
	if p.atNumber() {
		return p.uint32()
	}
	id := p.optionalID()
	if id.name == nil {
		p.unexpected("a label")
	}
	level, ok := p.labelLevels[string(id.name)]
	if !ok {
		p.fail(id.offset, "unknown label %v", id)
	}
	return uint32(len(p.labels) - level)
}
