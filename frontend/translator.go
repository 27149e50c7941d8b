package frontend

import (
	"github.com/wrun-project/wrun/internal/mechanism"
	"github.com/wrun-project/wrun/internal/reuse"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Translator translates one function at a time, and keeps its arrays between them.
// Its zero value is ready.
type Translator struct {
	// Limit, if not zero, is the Size past which translation stops.
	Limit int
	// weight is what the function will take besides its instructions.
	weight int

	builder
	frame
	m        *Module
	optimize bool
	in       wasm.Instr
	other    wasm.Instr // for looking ahead or back

	stack    []operand
	controls []control
	saved    []operand // the parameters of open ifs, for their else
	// dead says that no block is open, because the instruction is unreachable.
	dead   bool
	rank   uint32 // of the last block started
	serial uint32 // of the last construct opened or br_table read

	variables []variable // like ssa.Func.Vars
	epoch     uint32     // see variable
	unset     []uint32   // the variables to clear on entry

	targets    []ssa.BlockID // see dispatch
	loops      int           // how many are open
	allowance  int           // bytes left to inline
	unpaid     uint64        // instructions since fuel was last charged
	unpaidBulk ssa.Value     // the fuel for the last instruction's length, if any

	counting
	profiles func(index uint32) *Profile
	hotCount float32 // of a call, in the function's own profile
	entry    loopEntry

	args       []ssa.Value
	cases      []uint32
	succs      []ssa.BlockID
	localTypes []wasm.ValType
}

// frame is the state of one body: the function's own, or an inlined callee's.
type frame struct {
	reader     wasm.Reader
	index      uint32
	firstLocal uint32 // a variable
	outermost  int    // the control that stands for the body
	depth      int    // of inlining
	threading
	guidance
}

// operand is a value on the stack, with what its Wasm type proves of it.
type operand uint32

const (
	notNull operand = 1 << (31 - iota)
	notI31
)

func (o operand) value() ssa.Value { return ssa.Value(o &^ (notNull | notI31)) }

func (t *Translator) push(v ssa.Value) { t.stack = append(t.stack, operand(v)) }

func (t *Translator) pushTyped(v ssa.Value, typ wasm.ValType) {
	t.stack = append(t.stack, operand(v)|t.m.factsOf(typ))
}

func (t *Translator) popOperand() operand {
	n := len(t.stack) - 1
	o := t.stack[n]
	t.stack = t.stack[:n]
	return o
}

func (t *Translator) pop() ssa.Value { return t.popOperand().value() }

func (t *Translator) pop2() (x, y ssa.Value) {
	y = t.pop()
	return t.pop(), y
}

func (t *Translator) pop3() (x, y, z ssa.Value) {
	y, z = t.pop2()
	return t.pop(), y, z
}

// top returns the last n operands.
func (t *Translator) top(n int) []operand { return t.stack[len(t.stack)-n:] }

func (t *Translator) drop(n int) { t.stack = t.stack[:len(t.stack)-n] }

// Function resets f and fills it with a function of the module. An import becomes a
// forwarder, which calls through its FuncRef. With optimize, f is meant for
// ssa.Promoter and the optimizer.
func (t *Translator) Function(m *Module, f *ssa.Func, index uint32, optimize bool) {
	t.reset(m, f, optimize)
	t.function(index)
}

func (t *Translator) function(index uint32) {
	m, f := t.m, t.f
	if index < m.wasm.ImportedFuncs {
		t.forwarder(index)
		return
	}
	size := min(len(m.wasm.Funcs[index].Body), maxReserved)
	reuse.Reserve(&f.Insts, size)
	reuse.Reserve(&f.Blocks, size/8)
	signature := m.wasm.FuncType(index)
	t.pos, t.allowance = m.wasm.Funcs[index].Offset, inlineAllowance(&m.wasm.Funcs[index])
	if len(t.entry.path) > 0 {
		t.checkStack(index)
		t.takeOver(index)
	} else {
		t.receive(ssa.Param, 0, signature.Params)
		t.fetch(signature.Params, inMemory)
		t.checkStack(index)
		t.enter(index, t.readLocals(index))
	}
	t.beginGuidance()
	t.countEntry()
	t.pollEntry()
	if t.body(); t.Overflowed() {
		return
	}
	if !t.dead {
		t.leave(signature.Results)
	}
	t.emitReports()
	t.zeroAtEntry(t.unset)
}

// maxReserved is the largest body for which room is made ahead.
const maxReserved = 1 << 20

// What later passes spend on a block and on an allocation, in instructions.
const blockWeight, allocationWeight = 3, 24

// Size measures the last function, in proportion to the memory that compiling it takes.
func (t *Translator) Size() int { return len(t.f.Insts) + t.weight }

// Overflowed reports whether the last function went past Limit, which leaves it unusable.
func (t *Translator) Overflowed() bool { return t.Size() > t.Limit && t.Limit != 0 }

func (t *Translator) reset(m *Module, f *ssa.Func, optimize bool) {
	f.Reset()
	t.weight = 0
	f.CallsSwitchContext = m.switchesContext
	if len(m.memories) > 0 && m.memories[0].pinned {
		f.MinMemory = m.memories[0].minimum
	}
	t.builder, t.frame = builder{f: f, open: t.open[:0]}, frame{}
	t.m, t.optimize, t.dead = m, optimize, false
	t.stack, t.controls, t.saved, t.args = t.stack[:0], t.controls[:0], t.saved[:0], t.args[:0]
	t.variables, t.unset, t.targets = t.variables[:0], t.unset[:0], t.targets[:0]
	t.counting, t.profiles, t.entry = counting{sites: t.sites[:0], reports: t.reports[:0]}, nil, loopEntry{}
	t.rank, t.serial, t.epoch, t.loops, t.unpaid, t.unpaidBulk = 0, 0, 1, 0, 0, 0
}

func (t *Translator) uses(m mechanism.Set) bool { return t.optimize && !t.m.options.Off.Has(m) }

// readLocals fills localTypes, and returns a reader of the function's instructions.
func (t *Translator) readLocals(index uint32) wasm.Reader {
	reader := t.m.wasm.Body(index)
	t.localTypes = reader.Locals(append(t.localTypes[:0], t.m.wasm.FuncType(index).Params...))
	return reader
}

// enter begins a body, whose arguments are on the stack and whose locals were just read.
func (t *Translator) enter(index uint32, reader wasm.Reader) {
	signature := t.m.wasm.FuncType(index)
	t.reader, t.index, t.firstLocal, t.outermost = reader, index, uint32(len(t.variables)), len(t.controls)
	t.threading = threading{resumable: t.threads() && t.isResumable(index, reader)}
	t.openControl(wasm.Block, len(signature.Params), signature.Results)
	for _, typ := range t.localTypes {
		t.newVariable(typ)
	}
	for i, argument := range t.top(len(signature.Params)) {
		t.setLocal(uint32(i), argument.value())
	}
	t.drop(len(signature.Params))
}

// body translates up to the body's last end, and leaves its results on the stack.
func (t *Translator) body() {
	in, code, metered := &t.in, t.m.wasm.Bytes, t.m.options.Fuel
	for len(t.controls) > t.outermost {
		if t.Overflowed() && t.depth == 0 {
			return
		}
		form := t.next(code)
		t.pos = in.Pos
		if metered {
			t.meter(in.Op)
		}
		switch form.kind {
		case kindLocalGet:
			t.stack = append(t.stack, t.getLocal(in.Index))
		case kindLocalSet:
			t.setLocal(in.Index, t.pop())
		case kindLocalTee:
			t.setLocal(in.Index, t.top(1)[0].value())
		case kindNumber:
			t.push(t.constant(form.typ, in.Value))
		case kindUnary:
			t.push(t.unary(form.op, form.typ, t.pop()))
		case kindBinary:
			x, y := t.pop2()
			t.push(t.emit(form.op, form.typ, x, y))
		case kindLoad:
			t.push(t.memoryAccess(form, t.pop(), 0))
		case kindStore:
			index, x := t.pop2()
			t.memoryAccess(form, index, x)
		case kindBlock:
			t.openBlock()
		case kindControl:
			t.control()
		case kindCall:
			t.callInstr()
		case kindEqz:
			t.push(t.eqz(t.pop()))
		case kindWrap:
			t.push(t.wrap(t.pop()))
		default:
			rarer[form.kind](t, form)
		}
	}
}

// rarer translates the kinds that body does not.
var rarer = [...]func(*Translator, form){
	kindNop:          func(*Translator, form) {},
	kindSwapped:      (*Translator).swapped,
	kindFloatUnary:   (*Translator).floatUnary,
	kindFloatBinary:  (*Translator).floatBinary,
	kindDivide:       (*Translator).divide,
	kindTruncate:     (*Translator).truncate,
	kindWide:         (*Translator).wide,
	kindParametric:   (*Translator).parametric,
	kindGlobal:       (*Translator).globalInstr,
	kindMemory:       (*Translator).memoryInstr,
	kindTable:        (*Translator).tableInstr,
	kindReference:    (*Translator).referenceInstr,
	kindStruct:       (*Translator).structInstr,
	kindArray:        (*Translator).arrayInstr,
	kindVector:       (*Translator).vectorInstr,
	kindVectorAccess: (*Translator).vectorAccess,
	kindAtomic:       (*Translator).atomic,
	kindWait:         (*Translator).waitInstr,
}

// skipUnreachable reads on to the instruction that ends the innermost construct or its arm.
func (t *Translator) skipUnreachable() {
	for depth := 0; t.reader.Next(&t.in); {
		switch t.in.Op {
		case wasm.Block, wasm.Loop, wasm.If, wasm.Try, wasm.TryTable:
			depth++
		case wasm.End, wasm.Delegate:
			if depth--; depth < 0 {
				return
			}
		case wasm.Else, wasm.Catch, wasm.CatchAll:
			if depth == 0 {
				return
			}
		}
	}
}

func (t *Translator) parametric(form) {
	if t.in.Op == wasm.Drop {
		t.drop(1)
		return
	}
	x, y, condition := t.pop3()
	t.push(t.choose(condition, x, y))
}
