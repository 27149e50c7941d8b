#include "go_asm.h"
#include "textflag.h"
#include "stubs_arm64.h"

// Offsets in siginfo and ucontext.
#define INFO_CODE 8
#define INFO_ADDRESS 16
#define SAVED_R27 400
#define SAVED_LINK 424
#define SAVED_SP 432
#define SAVED_PC 440

#define SI_TKILL -6

// INTERRUPT_ROOM is more than the interrupt stub puts on the stack.
#define INTERRUPT_ROOM 1024

// LOAD_PREVIOUS puts the signal's earlier handler in R16, the register from which a
// branch-protected function may be entered.
#define LOAD_PREVIOUS \
	ADD   $handlerState_previous, R3; \
	MOVWU R0, R6; \
	MOVD  (R3)(R6<<3), R16

// handler(signal R0, info R1, context R2) preserves its arguments and what C expects.
// That includes R27, which the assembler would use to read a variable by its name.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVD $·signals(SB), R3
	MOVD $·stubs(SB), R4
	MOVW INFO_CODE(R1), R5
	MOVD SAVED_PC(R2), R8
	MOVD handlerState_arenaStart(R3), R6
	SUB  R6, R8, R6
	MOVD $const_arenaSize, R7
	CMP  R7, R6
	BHS  chain
	MOVD SAVED_SP(R2), R9
	MOVD SAVED_LINK(R2), R11
	MOVD R9, R10
	THREAD(R10)
	CMPW $const_preemptSignal, R0
	BEQ  interrupt
	CMPW $const_privateSignal, R0
	BEQ  interrupt
	CMPW $const_faultSignal, R0
	BNE  dump

	// A signal that a process sent is no fault. Go decides what a real one means.
	CMP  $0, R5
	BLE  dump
	MOVD INFO_ADDRESS(R1), R6
	MOVD R6, Thread_FaultAddress(R10)
	MOVD R8, Thread_FaultPC(R10)
	MOVD R11, Thread_FaultLink(R10)
	MOVD stubTable_fault(R4), R6
	MOVD R6, SAVED_PC(R2)
	RET

dump:
	// Go sees the call that entered the guest. Its handler returns if the signal is awaited.
	MOVD  stubTable_interrupt(R4), R6 // the stubs before it switch stacks
	CMP   R6, R8
	BLO   chain
	STP.W (R30, R2), -32(RSP)
	STP   (R9, R8), 16(RSP)
	MOVD  Thread_goSP(R10), R6
	MOVD  Thread_goPC(R10), R7
	STP   (R6, R7), SAVED_SP(R2)
	LOAD_PREVIOUS
	CALL  (R16)
	LDP   16(RSP), (R9, R8)
	LDP.P 32(RSP), (R30, R2)
	STP   (R9, R8), SAVED_SP(R2)
	RET

interrupt:
	// Whoever sent the signal sends another if this one finds a crossing under way.
	MOVD stubTable_move(R4), R6
	CMP  R6, R8
	BLO  chain
	MOVD R8, SAVED_R27(R2)
	MOVD stubTable_interrupt(R4), R6
	MOVD Thread_limit(R10), R7
	SUB  $INTERRUPT_ROOM, R9, R12
	CMP  R7, R12
	BHS  divert

	// Code that spins at the very end of its stack must still stop.
	SUB  $1, R7, R9
	MOVD stubTable_fault(R4), R6

divert:
	MOVD R9, Thread_FaultAddress(R10)
	MOVD R8, Thread_FaultPC(R10)
	MOVD R11, Thread_FaultLink(R10)
	MOVD R6, SAVED_PC(R2)

	// Go must see its preemption signal, or it never sends this thread another.
chain:
	CMPW $const_privateSignal, R0
	BNE  previous
	CMP  $SI_TKILL, R5
	BEQ  done

previous:
	LOAD_PREVIOUS
	CBZ R16, done
	JMP (R16)

done:
	RET

TEXT ·signalHandler(SB), NOSPLIT, $0-8
	MOVD $handler<>(SB), R0
	MOVD R0, ret+0(FP)
	RET
