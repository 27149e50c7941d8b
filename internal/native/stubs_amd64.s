#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"
#include "stubs_amd64.h"

// Calls and returns stay paired across a request, which keeps the processor's
// return predictions right:
//
//	enter  CALL enterStub  CALL guest  CALL exitStub  JMP enter
//	enter  CALL dispatch  RET  JMP resumeStub  RET to the guest
//	guest  RET to enterStub  RET to enter
TEXT ·enter(SB), 0, $32-41
	NO_LOCAL_POINTERS
	MOVQ t+0(FP), DX
	MOVQ entry+24(FP), CX
	MOVQ code+32(FP), AX
	MOVQ Thread_Context(DX), R15
	MOVQ ·stubs+stubTable_enter(SB), BX
	LEAQ adopt<>(SB), SI
	TESTQ CX, CX
	CMOVQEQ SI, BX
	CALL BX

	// Every stub that leaves arrives here, with the event in AX and only SP intact.
	CMPQ AX, $const_returned
	JNE  serve
	CMPQ entry+24(FP), $0
	JNE  done
	MOVQ BX, Thread_Values(DX) // as an entry trampoline would

done:
	MOVB $1, ret+40(FP)
	RET

serve:
	LEAQ 32(SP), BP
	MOVQ server_itable+8(FP), BX
	MOVQ server_data+16(FP), CX
	MOVQ BX, 0(SP)
	MOVQ CX, 8(SP)
	MOVQ AX, 16(SP)
	CALL ·dispatch(SB)
	CMPB 24(SP), $0
	JEQ  abandon
	MOVQ t+0(FP), DX
	MOVQ ·stubs+stubTable_resume(SB), BX
	JMP  BX

abandon:
	MOVB $0, ret+40(FP)
	RET

// adopt stands for enterStub where a call is suspended already, with its event in AX.
TEXT adopt<>(SB), NOSPLIT|NOFRAME, $0-0
	MOVQ 0(SP), BX
	MOVQ BX, Thread_goPC(DX)
	MOVQ ·stubs+stubTable_adopted(SB), BX
	MOVQ BX, -8(DX) // the outermost return address
	RET

// TO_GUEST records Go's stack pointer afresh, since Go's stack may have moved. It points
// at the address to go on at.
#define TO_GUEST \
	MOVQ SP, Thread_goSP(DX); \
	MOVQ Thread_SP(DX), SP

#define TO_GO \
	MOVQ Thread_goSP(DX), SP; \
	MOVQ $0, Thread_goSP(DX)

#define CURRENT_THREAD \
	MOVQ SP, DX; \
	THREAD(DX)

// shortcutStub keeps this below Go's stack pointer, where nothing runs meanwhile.
#define SAVED_BP -8(SP)

// RESTORE_GO sets the registers that a Go caller relies on. For enter, BP is wrong.
#define RESTORE_GO \
	MOVQ  SAVED_BP, BP; \
	MOVQ  Thread_goroutine(DX), R14; \
	XORPS X15, X15

#define RETURN_TO_ENTER \
	CURRENT_THREAD; \
	TO_GO; \
	MOVQ AX, BX; \
	MOVQ $const_returned, AX; \
	RET

#define SUSPEND \
	MOVQ SP, Thread_SP(DX); \
	MOVQ R15, Thread_Context(DX); \
	TO_GO; \
	RESTORE_GO; \
	MOVQ 0(SP), BX; \
	MOVQ BX, Thread_goPC(DX); \
	LEAQ 8(SP), SP; \
	JMP  BX

// This calls CX with the context in R15. When that returns, its first integer result is in BX and the thread in DX.
STUB(enterStub<>)
	TO_GUEST
	CALL CX
	RETURN_TO_ENTER
	END_STUB

// An adopted call returns here, and not into shortcutStub.
STUB(adoptedStub<>)
	RETURN_TO_ENTER
	END_STUB

// Go calls this as the func value shortcut, by its internal convention. The arguments are
// where the guest wants them, the callee is in CX and shortcutClosure in DX. It returns the
// event in AX and the result in BX, or SUSPEND does so in its place.
STUB(shortcutStub<>)
	MOVWLZX R14, R10
	MOVQ    closure_guesses+guess_thread(DX)(R10*2), R12
	MOVQ    closure_guesses+guess_gate(DX)(R10*2), R10
	CMPQ    R10, Callee_Shortcut(CX)
	JNE     misguessed
	TESTQ   R10, R10
	JEQ     refuse
	CMPQ    R12, Gate_Thread(R10)
	JNE     misguessed

check:
	CMPQ  R14, Gate_Goroutine(R10)
	JNE   refuse
	CMPB  Gate_Held(R10), $0
	JNE   refuse
	MOVB  $1, Gate_Held(R10)
	CMPL  Gate_Revoked(R10), $0
	JNE   overtaken

	MOVQ    R14, Thread_goroutine(R12)
	MOVQ    R10, Thread_goPC(R12) // which only an event needs
	MOVQ    BP, SAVED_BP
	MOVQ    Callee_Context(CX), R15
	MOVQ    Callee_Final(CX), R11
	MOVQ    (R11), R11
	TESTQ   R11, R11
	CMOVQEQ Callee_Code(CX), R11
	CMPQ    Callee_Detour(CX), $0
	JNE     detour

call:
	MOVQ    SP, Thread_goSP(R12)
	MOVQ    R12, SP // the top of an idle stack
	CALL    R11
	MOVQ    SP, DX
	TO_GO
	RESTORE_GO
	MOVQ    AX, BX
	MOVQ    $const_Finished, AX
	MOVQ    $0, Thread_goroutine(DX)
	MOVQ    Thread_goPC(DX), R10
	MOVB    $0, Gate_Held(R10)
	CMPL    Gate_Revoked(R10), $0
	JNE     late
	RET

detour:
	MOVQ AX, Thread_Values+0(R12)
	MOVQ BX, Thread_Values+8(R12)
	MOVQ SI, Thread_Values+16(R12)
	MOVQ DI, Thread_Values+24(R12)
	MOVQ R8, Thread_Values+32(R12)
	MOVQ R9, Thread_Values+40(R12)
	MOVQ R11, AX
	MOVQ Callee_Detour(CX), R11
	JMP  call

late:
	MOVQ $const_FinishedLate, AX
	RET

misguessed:
	MOVQ  Callee_Shortcut(CX), R10
	TESTQ R10, R10
	JEQ   refuse
	MOVQ  Gate_Thread(R10), R12
	JMP   check

overtaken:
	MOVB $0, Gate_Held(R10)
	MOVQ $const_Overtaken, AX
	RET

refuse:
	MOVQ $const_Refused, AX
	RET
	END_STUB

// The event is in AX.
STUB(exitStub<>)
	CURRENT_THREAD
	SUSPEND
	END_STUB

STUB(resumeStub<>)
	MOVQ Thread_goPC(DX), BX
	LEAQ -8(SP), SP
	MOVQ BX, 0(SP)
	TO_GUEST
	MOVQ Thread_Context(DX), R15
	MOVQ Thread_Values(DX), AX
	RET
	END_STUB

STUB(trapStub<>)
	MOVQ $const_Trapped, AX
	CURRENT_THREAD
	SUSPEND
	END_STUB

STUB(faultStub<>)
	MOVQ $const_Faulted, AX
	CURRENT_THREAD
	SUSPEND
	END_STUB

#define INTEGERS(op) \
	op(AX, 0); op(BX, 8); op(CX, 16); op(DX, 24); op(SI, 32); op(DI, 40); op(BP, 48); \
	op(R8, 56); op(R9, 64); op(R10, 72); op(R11, 80); op(R12, 88); op(R13, 96); op(R14, 104)
#define NARROW(op) \
	op(X0, 128); op(X1, 144); op(X2, 160); op(X3, 176); op(X4, 192); op(X5, 208); op(X6, 224); op(X7, 240); \
	op(X8, 256); op(X9, 272); op(X10, 288); op(X11, 304); op(X12, 320); op(X13, 336); op(X14, 352); op(X15, 368)
#define WIDE(op) \
	op(Y0, 384); op(Y1, 416); op(Y2, 448); op(Y3, 480); op(Y4, 512); op(Y5, 544); op(Y6, 576); op(Y7, 608); op(Y15, 640)
#define SAVED 672

#define SAVE_INTEGER(r, at) MOVQ r, at(SP)
#define LOAD_INTEGER(r, at) MOVQ at(SP), r
#define SAVE_NARROW(r, at) MOVUPS r, at(SP)
#define LOAD_NARROW(r, at) MOVUPS at(SP), r
#define SAVE_WIDE(r, at) VMOVDQU r, at(SP)
#define LOAD_WIDE(r, at) VMOVDQU at(SP), r

#define BEGIN_INTERRUPT \
	PUSHFQ; \
	LEAQ -SAVED(SP), SP; \
	INTEGERS(SAVE_INTEGER)

#define YIELD \
	NARROW(SAVE_NARROW); \
	CURRENT_THREAD; \
	MOVQ $const_Interrupted, AX; \
	MOVQ Thread_exit(DX), BX; \
	CALL BX; \
	NARROW(LOAD_NARROW)

#define END_INTERRUPT \
	INTEGERS(LOAD_INTEGER); \
	LEAQ SAVED(SP), SP; \
	POPFQ; \
	RET

// The signal handler makes interrupted code call this.
STUB(interruptStub<>)
	BEGIN_INTERRUPT
	YIELD
	END_INTERRUPT
	END_STUB

// This one is for the routines that use whole YMM registers.
STUB(interruptWideStub<>)
	BEGIN_INTERRUPT
	WIDE(SAVE_WIDE)
	VZEROUPPER
	YIELD
	WIDE(LOAD_WIDE)
	END_INTERRUPT
	END_STUB

#define V 16
#define V0 X0
#define V1 X1
#define V2 X2
#define V3 X3
#define V4 X4
#define V5 X5
#define V6 X6
#define V7 X7
#define V8 X15
#define MOVV MOVOU
#define SPREAD PSHUFD $0, X0, X0
#define DONE RET
#define MOVE moveStub<>
#define FILL fillStub<>
#include "bulk_amd64.h"

#define V 32
#define V0 Y0
#define V1 Y1
#define V2 Y2
#define V3 Y3
#define V4 Y4
#define V5 Y5
#define V6 Y6
#define V7 Y7
#define V8 Y15
#define MOVV VMOVDQU
#define SPREAD VPBROADCASTD X0, Y0
#define DONE VZEROUPPER; RET
#define MOVE moveWideStub<>
#define FILL fillWideStub<>
#include "bulk_amd64.h"

#define SOURCE(stub, field) \
	LEAQ stub(SB), AX; \
	MOVQ AX, field(DI)

TEXT ·stubSources(SB), NOSPLIT, $0-8
	MOVQ table+0(FP), DI
	SOURCE(enterStub<>, stubTable_enter)
	SOURCE(adoptedStub<>, stubTable_adopted)
	SOURCE(shortcutStub<>, stubTable_shortcut)
	SOURCE(exitStub<>, stubTable_exit)
	SOURCE(resumeStub<>, stubTable_resume)
	SOURCE(trapStub<>, stubTable_trap)
	SOURCE(faultStub<>, stubTable_fault)
	SOURCE(interruptStub<>, stubTable_interrupt)
	SOURCE(interruptWideStub<>, stubTable_interruptWide)
	SOURCE(moveStub<>, stubTable_move)
	SOURCE(fillStub<>, stubTable_fill)
	SOURCE(moveWideStub<>, stubTable_moveWide)
	SOURCE(fillWideStub<>, stubTable_fillWide)
	RET

TEXT ·CurrentGoroutine(SB), NOSPLIT, $0-8
	MOVQ (TLS), AX
	MOVQ AX, ret+0(FP)
	RET
