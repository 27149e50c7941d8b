package frontend

import (
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasm"
)

// Without signals, code has to notice by itself that its stack has run out, and has to
// give Go a turn. It counts down abi.Context.Ticks in every cycle of calls or jumps, and
// requests Yield at zero. No other thread takes part, so this works while the world is stopped.

// A tick stands for up to this many bytes of code run, or of storage filled.
const codeTickShift, storageTickShift = 10, 10

func (t *Translator) callsAny(index uint32) bool {
	f := &t.m.wasm.Funcs[index]
	return len(f.Callees) > 0 || f.Flags&wasm.CallsIndirect != 0
}

// checkStack follows a function's parameters. One that calls nothing fits in the room below the limit.
func (t *Translator) checkStack(index uint32) {
	if t.m.options.Polls && t.callsAny(index) {
		limit := t.load(ssa.I64, field(ssa.TheThread, abi.ThreadStackLimit, volatile))
		t.trapIf(t.compare(ssa.LtU, t.unary(ssa.StackPointer, ssa.I64, 0), limit), abi.TrapStackOverflow)
	}
}

// pollEntry follows the arrival of the arguments.
func (t *Translator) pollEntry() {
	if t.callsAny(t.index) {
		t.poll()
	}
}

// poll charges for running the whole body once, which bounds the way to the next poll.
func (t *Translator) poll() {
	if t.m.options.Polls {
		t.spend(t.i64(1 + uint64(len(t.m.wasm.Funcs[t.index].Body))>>codeTickShift))
	}
}

// pollBefore charges for a bulk operation, before any address of it is computed.
func (t *Translator) pollBefore(length ssa.Value) {
	if n, known := t.known(length); t.m.options.Polls && (!known || n>>storageTickShift != 0) {
		t.spend(t.binaryConst(ssa.ShrU, t.widen(length), storageTickShift))
	}
}

func (t *Translator) spend(ticks ssa.Value) {
	counter := field(ssa.TheContext, abi.ContextTicks, volatile)
	left := t.binary(ssa.Sub, t.load(ssa.I64, counter), ticks)
	t.store(counter, left)
	yield, next, flow := t.f.NewBlock(), t.f.NewBlock(), t.flow
	t.terminate(ssa.Branch, t.compareConst(ssa.LtS, left, 0), yield, next)
	t.weigh(false, 1.0/abi.PollTicks)
	t.proceed(yield)
	t.f.Blocks[yield].Cold = true
	t.request(abi.Yield, immutable)
	t.jump(next)
	t.proceed(next)
	t.flow = flow
}

// longestBulk is the most that is moved or filled with no chance to stop.
const longestBulk = 4 << 20

// memoryBulk is bulk for a linear memory. Without signals it leaves a long one to the runtime.
func (t *Translator) memoryBulk(op ssa.Op, class ssa.Class, destination, source, length ssa.Value) {
	if n, known := t.known(length); !t.m.options.ChecksBounds || known && n <= longestBulk {
		t.bulk(op, class, destination, source, length)
		return
	}
	long, short, done, flow := t.f.NewBlock(), t.f.NewBlock(), t.f.NewBlock(), t.flow
	t.terminate(ssa.Branch, t.compareConst(ssa.GtU, length, longestBulk), long, short)
	t.proceed(long)
	t.f.Blocks[long].Cold = true
	t.request(abi.LongMove+abi.Request(op-ssa.Move), immutable, destination, source, length)
	// This says what the request wrote, which costs the optimizer less than a volatile one would.
	t.bulk(op, class, destination, source, t.i64(0))
	t.jump(done)
	t.proceed(short)
	t.bulk(op, class, destination, source, length)
	t.jump(done)
	t.proceed(done)
	t.flow = flow
}

// checkBounds makes sure of size bytes at an address, unless a guard does.
func (t *Translator) checkBounds(mem *memory, a address, size uint64) address {
	if !mem.checked {
		return a
	}
	a.fault = abi.NoTrap
	if a.index != 0 || uint64(a.offset)+size > mem.minimum {
		t.checkEnd(mem, t.distance(a.plus(int32(size))))
		if check := t.inst(t.open[len(t.open)-1]); mem.index == 0 && t.m.options.ChecksBounds {
			check.Class, check.Imm = ssa.BoundsCheck, mem.minimum
		}
	}
	return a
}
