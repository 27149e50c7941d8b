// Move and Fill, for vectors V0 to V8 of V bytes. Both take the destination in AX,
// the source or the byte in BX, and the length in SI. Up to eight vectors they work
// from both ends with accesses that may overlap, loading all before storing any.

#define BOTH_ENDS(mov, size, a, b) \
	mov (BX), a; \
	mov -size(BX)(SI*1), b; \
	mov a, (AX); \
	mov b, -size(AX)(SI*1)

#define LOAD4(at, p, a, b, c, d) \
	MOVV (at)(p), a; MOVV (at+V)(p), b; MOVV (at+2*V)(p), c; MOVV (at+3*V)(p), d
#define STORE4(at, p, a, b, c, d) \
	MOVV a, (at)(p); MOVV b, (at+V)(p); MOVV c, (at+2*V)(p); MOVV d, (at+3*V)(p)

// From this length on the string instructions win, by writing whole cache lines.
#define STRING_LENGTH (1<<20)

STUB(MOVE)
	CMPQ SI, $16
	JHI  over16
	CMPL SI, $8
	JCS  under8
	BOTH_ENDS(MOVQ, 8, CX, DX)
	RET

under8:
	CMPL SI, $4
	JCS  under4
	BOTH_ENDS(MOVL, 4, CX, DX)
	RET

under4:
	TESTL   SI, SI
	JEQ     empty
	MOVL    SI, DI
	SHRL    $1, DI
	MOVBLZX (BX), CX
	MOVBLZX -1(BX)(SI*1), DX
	MOVBLZX (BX)(DI*1), BX
	MOVB    CX, (AX)
	MOVB    BX, (AX)(DI*1)
	MOVB    DX, -1(AX)(SI*1)

empty:
	RET

over16:
	CMPQ SI, $32
	JHI  over32
	BOTH_ENDS(MOVOU, 16, X0, X1)
	RET

over32:
	CMPQ  SI, $64
	JHI   over64
	MOVOU 16(BX), X2
	MOVOU -32(BX)(SI*1), X3
	BOTH_ENDS(MOVOU, 16, X0, X1)
	MOVOU X2, 16(AX)
	MOVOU X3, -32(AX)(SI*1)
	RET

over64:
	CMPQ SI, $(4*V)
	JHI  over4Vectors
	MOVV V(BX), V2
	MOVV (-2*V)(BX)(SI*1), V3
	BOTH_ENDS(MOVV, V, V0, V1)
	MOVV V2, V(AX)
	MOVV V3, (-2*V)(AX)(SI*1)
	DONE

over4Vectors:
	LEAQ (BX)(SI*1), CX
	LEAQ (AX)(SI*1), DX
	CMPQ SI, $(8*V)
	JHI  long
	LOAD4(0, BX, V0, V1, V2, V3)
	LOAD4(-4*V, CX, V4, V5, V6, V7)
	STORE4(0, AX, V0, V1, V2, V3)
	STORE4(-4*V, DX, V4, V5, V6, V7)
	DONE

long:
	// The loops store aligned. The ends are loaded before them and stored after.
	MOVQ AX, DI
	SUBQ BX, DI
	CMPQ DI, SI
	JCS  backward
	CMPQ SI, $STRING_LENGTH
	JCS  forward
	CMPQ DI, $-4096
	JHI  forward
	MOVQ SI, CX
	MOVQ AX, DI
	MOVQ BX, SI
	REP; MOVSB
	RET

forward:
	MOVV (BX), V8
	LOAD4(-4*V, CX, V4, V5, V6, V7)
	SUBQ $(4*V), DX
	LEAQ V(AX), CX
	ANDQ $-V, CX
	MOVQ CX, BX
	SUBQ DI, BX
	PCALIGN $32

forwardLoop:
	LOAD4(0, BX, V0, V1, V2, V3)
	STORE4(0, CX, V0, V1, V2, V3)
	ADDQ $(4*V), BX
	ADDQ $(4*V), CX
	CMPQ CX, DX
	JCS  forwardLoop
	STORE4(0, DX, V4, V5, V6, V7)
	MOVV V8, (AX)
	DONE

backward:
	MOVV -V(CX), V8
	LOAD4(0, BX, V4, V5, V6, V7)
	LEAQ (-4*V-1)(DX), CX
	ANDQ $-V, CX
	MOVQ CX, BX
	SUBQ DI, BX
	PCALIGN $32

backwardLoop:
	LOAD4(0, BX, V0, V1, V2, V3)
	STORE4(0, CX, V0, V1, V2, V3)
	SUBQ $(4*V), BX
	SUBQ $(4*V), CX
	CMPQ CX, AX
	JHI  backwardLoop
	STORE4(0, AX, V4, V5, V6, V7)
	MOVV V8, -V(DX)
	DONE
	END_STUB

STUB(FILL)
	MOVBLZX BX, BX
	IMUL3L  $0x01010101, BX, BX
	MOVL    BX, X0
	CMPQ    SI, $16
	JHI     over16
	CMPL    SI, $4
	JCS     under4
	MOVL    SI, DI
	SHRL    $3, DI
	SHLL    $2, DI
	SUBQ    $4, SI
	CMPL    DI, $4
	JLS     four
	MOVL    $4, DI

four:
	// DI is 4 from eight bytes on, and otherwise 0.
	MOVL BX, (AX)
	MOVL BX, (AX)(DI*1)
	MOVL BX, (AX)(SI*1)
	SUBQ DI, SI
	MOVL BX, (AX)(SI*1)
	RET

under4:
	TESTL SI, SI
	JEQ   empty
	MOVB  BX, (AX)
	MOVB  BX, -1(AX)(SI*1)
	SHRL  $1, SI
	MOVB  BX, (AX)(SI*1)

empty:
	RET

over16:
	LEAQ   (AX)(SI*1), DX
	CMPQ   SI, $64
	JHI    over64
	PSHUFD $0, X0, X0
	MOVOU  X0, (AX)
	MOVOU  X0, -16(DX)
	CMPL   SI, $32
	JLS    empty
	MOVOU  X0, 16(AX)
	MOVOU  X0, -32(DX)
	RET

over64:
	CMPQ SI, $STRING_LENGTH
	JCC  string
	SPREAD
	CMPQ SI, $(4*V)
	JHI  over4Vectors
	MOVV V0, (AX)
	MOVV V0, V(AX)
	MOVV V0, (-2*V)(DX)
	MOVV V0, -V(DX)
	DONE

over4Vectors:
	STORE4(0, AX, V0, V0, V0, V0)
	SUBQ $(4*V), DX
	ADDQ $(4*V), AX
	CMPQ AX, DX
	JCC  last
	ANDQ $-V, AX
	PCALIGN $32

loop:
	STORE4(0, AX, V0, V0, V0, V0)
	ADDQ $(4*V), AX
	CMPQ AX, DX
	JCS  loop

last:
	STORE4(0, DX, V0, V0, V0, V0)
	DONE

string:
	MOVQ AX, DI
	MOVQ SI, CX
	MOVL BX, AX
	REP; STOSB
	RET
	END_STUB

#undef BOTH_ENDS
#undef LOAD4
#undef STORE4
#undef STRING_LENGTH
#undef V
#undef V0
#undef V1
#undef V2
#undef V3
#undef V4
#undef V5
#undef V6
#undef V7
#undef V8
#undef MOVV
#undef SPREAD
#undef DONE
#undef MOVE
#undef FILL
