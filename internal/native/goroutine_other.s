//go:build !amd64 && !arm64

#include "textflag.h"

// Go's assembler documents where each processor keeps the current goroutine.

#ifdef GOARCH_386
#define RETURN_G MOVL TLS, CX; MOVL 0(CX)(TLS*1), AX; MOVL AX, ret+0(FP)
#endif
#ifdef GOARCH_arm
#define RETURN_G MOVW g, ret+0(FP)
#endif
#ifdef GOARCH_mips
#define RETURN_G MOVW g, ret+0(FP)
#endif
#ifdef GOARCH_mipsle
#define RETURN_G MOVW g, ret+0(FP)
#endif
#ifdef GOARCH_mips64
#define RETURN_G MOVV g, ret+0(FP)
#endif
#ifdef GOARCH_mips64le
#define RETURN_G MOVV g, ret+0(FP)
#endif
#ifdef GOARCH_loong64
#define RETURN_G MOVV g, ret+0(FP)
#endif
#ifdef GOARCH_riscv64
#define RETURN_G MOV g, ret+0(FP)
#endif
#ifndef RETURN_G
#define RETURN_G MOVD g, ret+0(FP)
#endif

TEXT ·CurrentGoroutine(SB), NOSPLIT, $0
	RETURN_G
	RET
