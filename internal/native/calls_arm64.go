package native

import "encoding/binary"

// CallReach bounds the distance that a direct call can span.
const CallReach = 128 << 20

// A stub stands for a function that may not be compiled yet. It jumps to the address in
// its slot. Until that is replaced, this leads to a resolver, with the function's index
// in the register of ssa.StubParam.
const (
	StubSize = 32
	StubSlot = 24 // the slot's offset
)

func appendInstructions(code []byte, instructions ...uint32) []byte {
	for _, in := range instructions {
		code = binary.LittleEndian.AppendUint32(code, in)
	}
	return code
}

// appendJumpThrough appends a jump to the address that is stored some distance ahead.
func appendJumpThrough(code []byte, distance uint32) []byte {
	return appendInstructions(code, 0x58000010|distance/4<<5, 0xd61f0200) // ldr x16, there; br x16
}

// AppendStub appends the stub that will be at an address. The resolver must be in reach.
func AppendStub(code []byte, at, resolver Address, index uint32) []byte {
	code = appendInstructions(appendJumpThrough(code, StubSlot),
		0x52800008|index&0xffff<<5, // movz w8
		0x72a00008|index>>16<<5,    // movk w8, lsl 16
		aim(0x14000000, int64(resolver-at)-16),
		CodePadding)
	return binary.LittleEndian.AppendUint64(code, at+8)
}

// FarJumpSize is the size of what AppendFarJump appends.
const FarJumpSize = 16

// AppendFarJump appends a jump that reaches any address, and changes no argument.
func AppendFarJump(code []byte, target Address) []byte {
	return binary.LittleEndian.AppendUint64(appendJumpThrough(code, 8), target)
}

// RebindCall is BindCall for code that other threads may be running, and a target in
// reach. They see the old call or the new one. The caller excludes other changes to the
// same function.
func RebindCall(at, target Address) {
	word, shift := *At[uint64](at &^ 7), 8*(at%8)
	call := aim(uint32(word>>shift), int64(target-at))
	ReplaceAddress(at&^7, word&^(0xffffffff<<shift)|uint64(call)<<shift)
	publishBranch(at)
}
