package native

import "encoding/binary"

// CallReach bounds the distance that a direct call can span.
const CallReach = MaxCodeBlock

// A stub stands for a function that may not be compiled yet. It jumps to the address in
// its slot. Until that is replaced, this leads to a resolver, with the function's index
// in the register of ssa.StubParam.
const (
	StubSize = 24
	StubSlot = 16 // the slot's offset
)

// AppendStub appends the stub that will be at an address. The resolver must be in reach.
func AppendStub(code []byte, at, resolver Address, index uint32) []byte {
	code = append(code, 0xff, 0x25, StubSlot-6, 0, 0, 0)               // jmp [slot]
	code = binary.LittleEndian.AppendUint32(append(code, 0xb9), index) // mov ecx, index
	code = binary.LittleEndian.AppendUint32(append(code, 0xe9), uint32(resolver-at-StubSlot))
	return binary.LittleEndian.AppendUint64(code, at+6)
}

// FarJumpSize is the size of what AppendFarJump appends.
const FarJumpSize = 16

// AppendFarJump appends a jump that reaches any address, and changes no argument.
func AppendFarJump(code []byte, target Address) []byte {
	return binary.LittleEndian.AppendUint64(append(code, 0xff, 0x25, 2, 0, 0, 0, CodePadding, CodePadding), target)
}

// RebindCall is BindCall for code that other threads may be running, and a target in
// reach. They see the old call or the new one, since a processor fetches an aligned
// word whole. A call that straddles two words is left as it is. The caller excludes
// other changes to the same function.
func RebindCall(at, target Address) {
	if at%8 > 4 {
		return
	}
	word, shift := At[uint64](at&^7), 8*(at%8)
	ReplaceAddress(at&^7, *word&^(0xffffffff<<shift)|uint64(uint32(target-at-4))<<shift)
}
