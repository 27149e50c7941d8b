#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"
#include "stubs_arm64.h"

// Nothing here or in compiled code changes R28, which Go's signal handler relies on, or R18.
//
// Calls and returns stay paired across a request, which keeps the processor's
// return predictions right:
//
//	enter  BL enterStub  BL guest  BL exitStub  B enter
//	enter  BL dispatch  RET  B resumeStub  RET to the guest
//	guest  RET to enterStub  RET to enter
TEXT ·enter(SB), 0, $32-41
	NO_LOCAL_POINTERS
	MOVD t+0(FP), R16
	MOVD entry+24(FP), R8
	MOVD code+32(FP), R0
	MOVD ·stubs+stubTable_enter(SB), R17
	CALL (R17)

	// Every stub that leaves arrives here, with the event in R0 and only RSP and g intact.
	SUB  $8, RSP, R29
	CMP  $const_returned, R0
	BNE  serve
	MOVD $1, R0
	MOVB R0, ret+40(FP)
	RET

serve:
	MOVD  server_itable+8(FP), R1
	MOVD  server_data+16(FP), R2
	STP   (R1, R2), 8(RSP)
	MOVD  R0, 24(RSP)
	CALL  ·dispatch(SB)
	MOVBU 32(RSP), R0
	CBZ   R0, abandon
	MOVD  t+0(FP), R16
	MOVD  ·stubs+stubTable_resume(SB), R17
	JMP   (R17)

abandon:
	MOVB ZR, ret+40(FP)
	RET

// TO_GUEST records Go's stack pointer afresh, since Go's stack may have moved. It leaves
// Thread.SP in R17.
#define TO_GUEST \
	MOVD RSP, R17; \
	MOVD R17, Thread_goSP(R16); \
	MOVD Thread_Context(R16), R26; \
	SUB  $const_fieldsDistance, R26, R25; \
	MOVD Thread_SP(R16), R17

// TO_GO leaves the address to go on at in R30.
#define TO_GO \
	MOVD Thread_goSP(R16), R17; \
	MOVD R17, RSP; \
	MOVD ZR, Thread_goSP(R16); \
	MOVD Thread_goPC(R16), R30

#define CURRENT_THREAD \
	MOVD RSP, R16; \
	THREAD(R16)

// SUSPEND takes the event in R0, and Thread.SP in R17.
#define SUSPEND \
	CURRENT_THREAD; \
	MOVD R17, Thread_SP(R16); \
	MOVD R26, Thread_Context(R16); \
	TO_GO; \
	JMP  (R30)

// A suspended call has its return address where the callee's frame would.
#define SUSPEND_CALL \
	SUB  $8, RSP, R17; \
	MOVD R30, (R17); \
	SUSPEND

STUB(enterStub<>)
	MOVD R30, Thread_goPC(R16)
	TO_GUEST
	AND  $~15, R17
	MOVD R17, RSP
	CALL (R8)
	CURRENT_THREAD
	TO_GO
	MOVD $const_returned, R0
	RET
	END_STUB

STUB(exitStub<>)
	SUSPEND_CALL
	END_STUB

STUB(resumeStub<>)
	TO_GUEST
	MOVD (R17), R30
	ADD  $8, R17, RSP
	MOVD Thread_Values(R16), R0
	RET
	END_STUB

STUB(trapStub<>)
	MOVD $const_Trapped, R0
	SUSPEND_CALL
	END_STUB

STUB(faultStub<>)
	MOVD $const_Faulted, R0
	MOVD RSP, R17
	SUSPEND
	END_STUB

#define INTEGERS(op) \
	op(R0, R1, 16); op(R2, R3, 32); op(R4, R5, 48); op(R6, R7, 64); op(R8, R9, 80); op(R10, R11, 96); \
	op(R12, R13, 112); op(R14, R15, 128); op(R16, R17, 144); op(R19, R20, 160); op(R21, R22, 176); \
	op(R23, R24, 192); op(R25, R27, 208); op(R29, R30, 224)
#define VECTORS(op) \
	op(F0, F1, 240); op(F2, F3, 272); op(F4, F5, 304); op(F6, F7, 336); op(F8, F9, 368); op(F10, F11, 400); \
	op(F12, F13, 432); op(F14, F15, 464); op(F16, F17, 496); op(F18, F19, 528); op(F20, F21, 560); \
	op(F22, F23, 592); op(F24, F25, 624); op(F26, F27, 656); op(F28, F29, 688); op(F30, F31, 720)

// The top 16 bytes stay as they are: a prologue or an epilogue has its return address there.
#define SAVED 768

#define SAVE_INTEGERS(a, b, at) STP (a, b), at(RSP)
#define LOAD_INTEGERS(a, b, at) LDP at(RSP), (a, b)
#define SAVE_VECTORS(a, b, at) FSTPQ (a, b), at(RSP)
#define LOAD_VECTORS(a, b, at) FLDPQ at(RSP), (a, b)

// The signal handler sends interrupted code here, with its PC in R27.
STUB(interruptStub<>)
	SUB  $SAVED, RSP
	INTEGERS(SAVE_INTEGERS)
	VECTORS(SAVE_VECTORS)
	MRS  NZCV, R0
	MOVD R0, 8(RSP)
	CURRENT_THREAD
	MOVD $const_Interrupted, R0
	MOVD Thread_exit(R16), R17
	CALL (R17)

	// A store-exclusive that was interrupted must fail, whatever Go's code has loaded since.
	CLREX
	MOVD 8(RSP), R0
	MSR  R0, NZCV
	VECTORS(LOAD_VECTORS)
	INTEGERS(LOAD_INTEGERS)
	ADD  $SAVED, RSP
	JMP  (R27)
	END_STUB

#include "bulk_arm64.h"

#define SOURCE(stub, field) \
	MOVD $stub(SB), R1; \
	MOVD R1, field(R0)

TEXT ·stubSources(SB), NOSPLIT, $0-8
	MOVD table+0(FP), R0
	SOURCE(enterStub<>, stubTable_enter)
	SOURCE(exitStub<>, stubTable_exit)
	SOURCE(resumeStub<>, stubTable_resume)
	SOURCE(trapStub<>, stubTable_trap)
	SOURCE(faultStub<>, stubTable_fault)
	SOURCE(interruptStub<>, stubTable_interrupt)
	SOURCE(moveStub<>, stubTable_move)
	SOURCE(fillStub<>, stubTable_fill)
	RET

TEXT ·CurrentGoroutine(SB), NOSPLIT, $0-8
	MOVD g, ret+0(FP)
	RET
