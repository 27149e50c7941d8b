// A stub is position independent, and is copied into the arena up to this marker.
#define STUB(name) TEXT name(SB), NOSPLIT|NOFRAME, $0-0
#define END_STUB QUAD $const_stubEnd

// THREAD turns an address on a guest stack into that of its Thread.
#define THREAD(r) \
	ORQ  $const_slotMask, r; \
	ADDQ $const_threadOffset, r
