//go:build linux

package native

import (
	"bytes"
	"encoding/binary"

	"github.com/wrun-project/wrun/internal/abi"
)

// callStub assembles call [r15+offset].
func callStub(offset int32) []byte {
	return binary.LittleEndian.AppendUint32([]byte{0x41, 0xff, 0x97}, uint32(offset))
}

var (
	ret = []byte{0xc3}
	// xor ebp,ebp; xor r14d,r14d; pcmpeqd xmm15,xmm15
	clobber = []byte{0x31, 0xed, 0x45, 0x31, 0xf6, 0x66, 0x45, 0x0f, 0x76, 0xff}
	// mov eax,7; call Exit; mov [r15],rax
	request = bytes.Join([][]byte{{0xb8, 7, 0, 0, 0}, callStub(abi.ContextExit), {0x49, 0x89, 0x07}}, nil)
	spin    = jumpBack(0)
	// mov eax,[r15+4096]
	loadBeyond = []byte{0x41, 0x8b, 0x87, 0, 0x10, 0, 0}
	// call itself
	recurse = []byte{0xe8, 0xfb, 0xff, 0xff, 0xff}
	// mov rax,[r15]; mov rbx,[r15+8]; mov rsi,[r15+16]
	loadArguments = []byte{0x49, 0x8b, 0x07, 0x49, 0x8b, 0x5f, 8, 0x49, 0x8b, 0x77, 16}
)

func jumpBack(distance int) []byte { return []byte{0xeb, byte(-distance - 2)} }
