#include "textflag.h"

#define IMPORT(function, jump, variable) \
	TEXT jump(SB), NOSPLIT, $0-0; \
	JMP function(SB); \
	GLOBL variable(SB), RODATA, $8; \
	DATA variable(SB)/8, $jump(SB)

IMPORT(wrun_jit_write_protect, writeProtectJump<>, ·writeProtect)
IMPORT(wrun_icache_invalidate, invalidateCacheJump<>, ·invalidateCache)
