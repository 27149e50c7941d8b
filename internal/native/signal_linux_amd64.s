#include "go_asm.h"
#include "textflag.h"
#include "stubs_amd64.h"

// Offsets in siginfo and ucontext.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define SAVED_SP 160
#define SAVED_PC 168

#define SI_TKILL -6

// INTERRUPT_ROOM is more than the interrupt stubs put on the stack.
#define INTERRUPT_ROOM 1024

// LOAD_PREVIOUS puts the signal's earlier handler in AX.
#define LOAD_PREVIOUS \
	MOVL DI, CX; \
	LEAQ ·signals+handlerState_previous(SB), AX; \
	MOVQ (AX)(CX*8), AX

// handler(signal DI, info SI, context DX) preserves its arguments and what C expects.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ SAVED_PC(DX), R8
	MOVQ R8, AX
	SUBQ ·signals+handlerState_arenaStart(SB), AX
	MOVQ $const_arenaSize, CX
	CMPQ AX, CX
	JCC  chain
	MOVQ SAVED_SP(DX), R9
	MOVQ R9, R10
	THREAD(R10)
	CMPL DI, $const_preemptSignal
	JEQ  interrupt
	CMPL DI, $const_privateSignal
	JEQ  interrupt
	CMPL DI, $const_faultSignal
	JNE  dump

	// A signal that a process sent is no fault. Go decides what a real one means.
	CMPL INFO_CODE(SI), $0
	JLE  dump
	MOVQ INFO_ADDRESS(SI), AX
	MOVQ AX, Thread_FaultAddress(R10)
	MOVQ R8, Thread_FaultPC(R10)
	MOVQ ·stubs+stubTable_fault(SB), AX
	MOVQ AX, SAVED_PC(DX)
	RET

dump:
	// Go sees the call that entered the guest. Its handler returns if the signal is awaited.
	CMPQ  R8, ·stubs+stubTable_interrupt(SB) // the stubs before it switch stacks
	JCS   chain
	PUSHQ DX
	PUSHQ R8
	PUSHQ R9
	MOVQ  Thread_goSP(R10), AX
	MOVQ  (AX), CX
	MOVQ  CX, SAVED_PC(DX)
	ADDQ  $8, AX
	MOVQ  AX, SAVED_SP(DX)
	LOAD_PREVIOUS
	CALL  AX
	POPQ  R9
	POPQ  R8
	POPQ  DX
	MOVQ  R8, SAVED_PC(DX)
	MOVQ  R9, SAVED_SP(DX)
	RET

interrupt:
	// Whoever sent the signal sends another if this one finds a crossing under way.
	CMPQ R8, ·stubs+stubTable_move(SB)
	JCS  chain
	LEAQ -INTERRUPT_ROOM(R9), AX
	CMPQ AX, Thread_limit(R10)
	JCS  overflow
	MOVQ R8, Thread_FaultPC(R10)
	MOVQ R9, Thread_FaultAddress(R10)
	MOVQ R8, -8(R9)
	SUBQ $8, SAVED_SP(DX)
	MOVQ ·stubs+stubTable_interrupt(SB), AX
	CMPQ R8, ·stubs+stubTable_moveWide(SB)
	JCS  divert
	CMPQ R8, ·stubs+stubTable_end(SB)
	JCC  divert
	MOVQ ·stubs+stubTable_interruptWide(SB), AX
	JMP  divert

overflow:
	// Code that spins at the very end of its stack must still stop.
	MOVQ Thread_limit(R10), AX
	DECQ AX
	MOVQ AX, Thread_FaultAddress(R10)
	MOVQ R8, Thread_FaultPC(R10)
	MOVQ ·stubs+stubTable_fault(SB), AX

divert:
	MOVQ AX, SAVED_PC(DX)

	// Go must see its preemption signal, or it never sends this thread another.
chain:
	CMPL DI, $const_privateSignal
	JNE  previous
	CMPL INFO_CODE(SI), $SI_TKILL
	JEQ  done

previous:
	LOAD_PREVIOUS
	TESTQ AX, AX
	JEQ   done
	JMP   AX

done:
	RET

TEXT ·signalHandler(SB), NOSPLIT, $0-8
	LEAQ handler<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
