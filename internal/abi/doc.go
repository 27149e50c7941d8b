// Package abi is the contract between compiled code and the runtime: memory
// layouts, trap codes, runtime calls and the metadata that comes with code.
//
// # Registers
//
// One register (R15 on amd64, X26 on arm64) is pinned to the running instance's context
// pointer, which is also the address of its own memory 0. Context fields lie
// below it, behind a guard:
//
//	| per-module fields | Context | guard | memory 0 ... guard |
//	                                      ^ context pointer
//
// Compiled code may use every other register except the stack pointer, and
// saves none for its caller. It keeps no frame pointer and nothing below the
// stack pointer. On amd64 it uses only the low 128 bits of vector registers.
//
// On arm64, X25 is always FieldsDistance below the context pointer. Code leaves
// alone X18, X27 and X28, and interrupts leave alone 16 bytes below the stack pointer.
//
// # Calls
//
// The first RegisterValues integer or reference arguments, and as many float or
// vector ones, travel in registers: RAX, RBX, RSI, RDI, R8 to R11 and XMM0 to
// XMM7 on amd64, X0 to X7 and V0 to V7 on arm64. Results use the same registers.
// The rest go through
// Thread.Values, so no call has stack arguments and a tail call is a jump. An
// i32 in a register is always zero-extended.
//
// A frame is a return address above Code.FrameSize bytes of slots, and is
// aligned to 8 bytes, or to 16 on arm64.
//
// # Crossing to and from Go
//
// The runtime sees values only as words in Thread.Values: one for each value,
// two for a v128 (low half first), with i32 and f32 zero-extended.
//
// To call a function it stores the arguments there, pins the function's context
// and calls the entry trampoline for its type with the code address as the only
// argument. The results replace the arguments.
//
// To leave, compiled code stores its arguments there and calls Context.Exit with
// a Request as the only argument. The stub returns with the results in their
// place and the context register restored.
package abi
