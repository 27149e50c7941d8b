//go:build !amd64 && !arm64

#include "textflag.h"

// Go's assembler documents where each processor keeps the current goroutine.

#ifdef GOARCH_386
#define STORE_G(to) MOVL TLS, CX; MOVL 0(CX)(TLS*1), AX; MOVL AX, to
#endif
#ifdef GOARCH_arm
#define STORE_G(to) MOVW g, to
#endif
#ifdef GOARCH_mips
#define STORE_G(to) MOVW g, to
#endif
#ifdef GOARCH_mipsle
#define STORE_G(to) MOVW g, to
#endif
#ifdef GOARCH_mips64
#define STORE_G(to) MOVV g, to
#endif
#ifdef GOARCH_mips64le
#define STORE_G(to) MOVV g, to
#endif
#ifdef GOARCH_loong64
#define STORE_G(to) MOVV g, to
#endif
#ifdef GOARCH_riscv64
#define STORE_G(to) MOV g, to
#endif
#ifndef STORE_G
#define STORE_G(to) MOVD g, to
#endif

TEXT ·CurrentGoroutine(SB), NOSPLIT, $0
	STORE_G(ret+0(FP))
	RET
