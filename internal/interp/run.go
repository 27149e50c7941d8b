package interp

import (
	"encoding/binary"
	"math"

	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/ssa"
)

const (
	// pollInterval is about how many bytes of instructions run between two Interrupted events.
	pollInterval = 1 << 22
	// stackMargin is room below the last frame for the return addresses of an overflow.
	stackMargin = 64
	// overflowPC is the offset within a function at which it runs out of stack.
	overflowPC = 1
)

// machine is the state of one call from Go.
type machine struct {
	thread    *native.Thread
	registers [4 * abi.RegisterValues]uint64 // see register
	context   abi.Address                    // for the next opEnter
	ticks     int64                          // left until the next poll
}

// Enter is native.Thread.Enter for code from a Generator.
func Enter(t *native.Thread, server native.Server, entry, code abi.Address) bool {
	m := machine{thread: t, context: t.Context, ticks: pollInterval}
	m.registers[0] = code
	for pc, sp := entry, push(t.SP, native.InterpreterReturn); ; {
		var event native.Event
		if pc, sp, event = m.run(pc, sp); pc == native.InterpreterReturn {
			return true
		}
		if t.SP = push(sp, pc); pc&overflowPC == 0 {
			t.Context = *word(sp + contextSlot)
		}
		if !server.Serve(event) {
			return false
		}
		if pc, sp = pop(t.SP); event == native.Interrupted {
			m.ticks = pollInterval
		} else {
			m.registers[0] = t.Values[0]
		}
	}
}

func word(at abi.Address) *uint64 { return native.At[uint64](at) }

// bytes lets an access be unaligned on every processor.
func bytes(at abi.Address) []byte { return native.At[[16]byte](at)[:] }

func push(sp, pc abi.Address) abi.Address {
	*word(sp - 8) = pc
	return sp - 8
}

func pop(sp abi.Address) (pc, newSP abi.Address) { return *word(sp), sp + 8 }

func f32(x uint64) float32     { return math.Float32frombits(uint32(x)) }
func f64(x uint64) float64     { return math.Float64frombits(x) }
func fromF32(x float32) uint64 { return uint64(math.Float32bits(x)) }

// cut clears the upper bits of a result.
func (in *inst) cut(x uint64) uint64 { return x & (math.MaxUint64 >> (in.aux & 63)) }

// count reduces a shift's count modulo the width.
func (in *inst) count(y uint64) uint64 { return y & uint64(63-in.aux) & 63 }

// run executes instructions up to an event, and returns the address of the next one. It is
// a single switch because a call for each instruction would double the cost of most.
func (m *machine) run(pc, sp abi.Address) (_, _ abi.Address, _ native.Event) {
	le := binary.LittleEndian
	for {
		in := native.At[inst](pc)
		pc += uint64(instSize)
		x, y, d := *word(sp + uint64(in.a)), *word(sp + uint64(in.b))+in.imm, sp+uint64(in.d)
		if in.checked != 0 {
			memory := native.At[abi.Memory](offsetBy(*word(sp + contextSlot), abi.ContextMemory))
			if x+y+uint64(in.checked) > memory.Length {
				return pc, sp, native.Trapped
			}
			x += memory.Base
		}
		switch in.op {
		case opCopy:
			*word(d) = y
		case opAdd:
			*word(d) = in.cut(x + y)
		case opSub:
			*word(d) = in.cut(x - y)
		case opMul:
			*word(d) = in.cut(x * y)
		case opAnd:
			*word(d) = x & y
		case opOr:
			*word(d) = x | y
		case opXor:
			*word(d) = x ^ y
		case opShl:
			*word(d) = in.cut(x << in.count(y))
		case opShrU:
			*word(d) = x >> in.count(y)
		case opShrS:
			*word(d) = uint64(int64(x<<(in.aux&63))>>in.count(y)) >> (in.aux & 63)
		case opRotl:
			*word(d) = in.cut(x<<in.count(y) | x>>in.count(-y))
		case opCompare:
			*word(d) = holds(in.aux, x, y)
		case opSelect:
			if y -= in.imm; x == 0 {
				y = *word(sp + in.imm)
			}
			*word(d) = y
		case opAddF32:
			*word(d) = fromF32(f32(x) + f32(y))
		case opSubF32:
			*word(d) = fromF32(f32(x) - f32(y))
		case opMulF32:
			*word(d) = fromF32(f32(x) * f32(y))
		case opAddF64:
			*word(d) = math.Float64bits(f64(x) + f64(y))
		case opSubF64:
			*word(d) = math.Float64bits(f64(x) - f64(y))
		case opMulF64:
			*word(d) = math.Float64bits(f64(x) * f64(y))
		case opDivF64:
			*word(d) = math.Float64bits(f64(x) / f64(y))

		case opLoad8U:
			*word(d) = uint64(bytes(x + y)[0])
		case opLoad8S:
			*word(d) = in.cut(uint64(int8(bytes(x + y)[0])))
		case opLoad16U:
			*word(d) = uint64(le.Uint16(bytes(x + y)))
		case opLoad16S:
			*word(d) = in.cut(uint64(int16(le.Uint16(bytes(x + y)))))
		case opLoad32U:
			*word(d) = uint64(le.Uint32(bytes(x + y)))
		case opLoad32S:
			*word(d) = uint64(int32(le.Uint32(bytes(x + y))))
		case opLoad64:
			*word(d) = le.Uint64(bytes(x + y))
		case opLoad128:
			*native.At[[16]byte](d) = *native.At[[16]byte](x + y)
		case opStore8:
			bytes(x + y)[0] = byte(*word(d))
		case opStore16:
			le.PutUint16(bytes(x+y), uint16(*word(d)))
		case opStore32:
			le.PutUint32(bytes(x+y), uint32(*word(d)))
		case opStore64:
			le.PutUint64(bytes(x+y), *word(d))
		case opStore128:
			*native.At[[16]byte](x + y) = *native.At[[16]byte](d)

		case opJump:
			goto jump
		case opJumpEq:
			if x == y {
				goto jump
			}
		case opJumpNe:
			if x != y {
				goto jump
			}
		case opJumpIf:
			if holds(in.aux, x, y) != 0 {
				goto jump
			}
		case opSwitch:
			pc += min(x, uint64(in.d-1)) * uint64(instSize)

		case opPass:
			m.registers[in.aux%uint16(len(m.registers))] = y
		case opReceive:
			*word(d) = m.registers[in.aux%uint16(len(m.registers))]
		case opEnter:
			if sp < m.thread.StackLimit+uint64(in.d)+stackMargin {
				return pc - uint64(instSize) + overflowPC, sp, native.Trapped
			}
			if sp = m.openFrame(in, sp); m.ticks < 0 {
				return pc, sp, native.Interrupted
			}
		case opStub:
			m.registers[ssa.StubParam], pc = uint64(in.d), in.imm
		case opCall:
			m.context, sp, pc = *word(sp + contextSlot), push(sp, pc), y
		case opCallAddress:
			m.context, sp, pc = y, push(sp, pc), x
		case opTailCall:
			m.context, sp, pc = *word(sp + contextSlot), d, y
		case opTailCallAddress:
			m.context, sp, pc = y, d, x
		case opReturn:
			if pc, sp = pop(d); pc == native.InterpreterReturn {
				return pc, sp, 0
			}
		case opRequest:
			return pc, sp, native.Event(in.imm)
		case opTrap:
			return pc, sp, native.Trapped
		default:
			if event, leaves := m.rare(in, sp, x, y); leaves {
				return pc, sp, event
			}
		}
		continue
	jump:
		// The distance of a jump backwards bounds the work of the loop that it closes.
		if pc = offsetBy(pc, int32(in.d)); int32(in.d) < 0 {
			if m.ticks += int64(int32(in.d)); m.ticks < 0 {
				return pc, sp, native.Interrupted
			}
		}
	}
}

func offsetBy(at abi.Address, distance int32) abi.Address { return at + uint64(distance) }

func (m *machine) openFrame(in *inst, sp abi.Address) abi.Address {
	sp -= uint64(in.d)
	*native.At[[3]uint64](sp) = [3]uint64{0, m.context, offsetBy(m.thread.Top(), -abi.ThreadOffset)}
	for at := sp + firstFreeSlot + 8*in.imm; at > sp+firstFreeSlot; at -= 8 {
		*word(at - 8) = 0
	}
	m.ticks -= int64(in.aux) * int64(instSize)
	return sp
}
