#include "textflag.h"

// Bits of CTR_EL0: the two steps that a processor may declare unnecessary.
#define DATA_IS_COHERENT 28
#define FETCH_IS_COHERENT 29

// FIRST_LINE sets R4 to the size of a line, whose log2 in words is at a place in R2, and
// R3 to the line that holds R0.
#define FIRST_LINE(place) \
	UBFX $place, R2, $4, R3; \
	MOVD $4, R4; \
	LSL  R3, R4; \
	NEG  R4, R3; \
	AND  R0, R3

#define NEXT_LINE(loop) \
	ADD R4, R3; \
	CMP R1, R3; \
	BLO loop

#define INNER_SHAREABLE 11

TEXT ·cleanCaches(SB), NOSPLIT, $0-16
	MOVD start+0(FP), R0
	MOVD end+8(FP), R1
	MRS  CTR_EL0, R2
	TBNZ $DATA_IS_COHERENT, R2, cleaned
	FIRST_LINE(16)

clean:
	DC CVAU, R3
	NEXT_LINE(clean)

cleaned:
	DSB  $INNER_SHAREABLE
	TBNZ $FETCH_IS_COHERENT, R2, invalidated
	FIRST_LINE(0)

invalidate:
	WORD $0xd50b7523 // IC IVAU, R3, which the assembler lacks
	NEXT_LINE(invalidate)
	DSB  $INNER_SHAREABLE

invalidated:
	ISB $15
	RET
