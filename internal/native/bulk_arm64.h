// Move and Fill take the destination in R0, the source or the byte in R1, and the length
// in R2. Up to 128 bytes they work from both ends with accesses that may overlap, loading
// all before storing any. R3 is the end of the destination, and R4 that of the source.

#define BOTH_ENDS(mov, size, a, b) \
	mov (R1), a; \
	mov -size(R4), b; \
	mov a, (R0); \
	mov b, -size(R3)

#define LOAD64(at, p, a, b, c, d) FLDPQ (at)(p), (a, b); FLDPQ (at+32)(p), (c, d)
#define STORE64(at, p, a, b, c, d) FSTPQ (a, b), (at)(p); FSTPQ (c, d), (at+32)(p)

STUB(moveStub<>)
	ADD R2, R0, R3
	ADD R2, R1, R4
	CMP $16, R2
	BHI over16
	CMP $8, R2
	BLO under8
	BOTH_ENDS(MOVD, 8, R16, R17)
	RET

under8:
	TBZ $2, R2, under4
	BOTH_ENDS(MOVWU, 4, R16, R17)
	RET

under4:
	CBZ   R2, empty
	LSR   $1, R2
	MOVBU (R1)(R2), R5
	BOTH_ENDS(MOVBU, 1, R16, R17)
	MOVB  R5, (R0)(R2)

empty:
	RET

over16:
	CMP $32, R2
	BHI over32
	BOTH_ENDS(FMOVQ, 16, F0, F1)
	RET

over32:
	CMP   $64, R2
	BHI   over64
	FLDPQ (R1), (F0, F1)
	FLDPQ -32(R4), (F2, F3)
	FSTPQ (F0, F1), (R0)
	FSTPQ (F2, F3), -32(R3)
	RET

over64:
	CMP $128, R2
	BHI over128
	LOAD64(0, R1, F0, F1, F2, F3)
	LOAD64(-64, R4, F4, F5, F6, F7)
	STORE64(0, R0, F0, F1, F2, F3)
	STORE64(-64, R3, F4, F5, F6, F7)
	RET

	// The loops store aligned blocks. What they leave at either end is loaded before them
	// and stored after them.
over128:
	SUB R1, R0, R5
	CMP R2, R5
	BLO backward
	FMOVQ (R1), F30
	LOAD64(-64, R4, F4, F5, F6, F7)
	ADD $16, R0, R16
	AND $~15, R16
	SUB R5, R16, R1
	SUB $64, R3, R17

up:
	LOAD64(0, R1, F0, F1, F2, F3)
	STORE64(0, R16, F0, F1, F2, F3)
	ADD $64, R1
	ADD $64, R16
	CMP R17, R16
	BLO up
	STORE64(-64, R3, F4, F5, F6, F7)
	FMOVQ F30, (R0)
	RET

backward:
	FMOVQ -16(R4), F30
	LOAD64(0, R1, F4, F5, F6, F7)
	AND $~15, R3, R16
	SUB R5, R16, R4
	ADD $64, R0, R17

down:
	LOAD64(-64, R4, F0, F1, F2, F3)
	STORE64(-64, R16, F0, F1, F2, F3)
	SUB $64, R4
	SUB $64, R16
	CMP R17, R16
	BHI down
	STORE64(0, R0, F4, F5, F6, F7)
	FMOVQ F30, -16(R3)
	RET
	END_STUB

#define FILL_ENDS(mov, size, x) \
	mov x, (R0); \
	mov x, -size(R3)

STUB(fillStub<>)
	ADD  R2, R0, R3
	VDUP R1, V0.B16
	CMP  $16, R2
	BHS  from16
	TBZ  $3, R2, under8
	FILL_ENDS(FMOVD, 8, F0)
	RET

under8:
	TBZ $2, R2, under4
	FILL_ENDS(FMOVS, 4, F0)
	RET

under4:
	CBZ  R2, empty
	LSR  $1, R2
	MOVB R1, (R0)(R2)
	FILL_ENDS(MOVB, 1, R1)

empty:
	RET

from16:
	CMP $32, R2
	BHI over32
	FILL_ENDS(FMOVQ, 16, F0)
	RET

over32:
	FSTPQ (F0, F0), (R0)
	CMP   $64, R2
	BHI   over64
	FSTPQ (F0, F0), -32(R3)
	RET

over64:
	ADD $32, R0
	AND $~15, R0
	SUB $64, R3, R17
	CMP R17, R0
	BHS last

loop:
	STORE64(0, R0, F0, F0, F0, F0)
	ADD $64, R0
	CMP R17, R0
	BLO loop

last:
	STORE64(-64, R3, F0, F0, F0, F0)
	RET
	END_STUB
