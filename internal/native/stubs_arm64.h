// A stub is position independent, and is copied into the arena up to this marker. It
// must hold no constant for which the assembler would use a literal or R27.
#define STUB(name) TEXT name(SB), NOSPLIT|NOFRAME, $0-0
#define END_STUB WORD $(const_stubEnd&0xffffffff); WORD $(const_stubEnd>>32)

// THREAD turns an address on a guest stack into that of its Thread.
#define THREAD(r) \
	ORR $const_slotMask, r; \
	SUB $(-const_threadOffset&0xfff), r; \
	SUB $(-const_threadOffset&0xfff000), r
