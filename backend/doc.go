// Package backend turns SSA into machine code, with the help of a Target for the ISA.
// It holds what the ISAs share:
//
//	select.go     the backward walk that selects instructions, and what a Target may ask
//	calls.go      parameters, calls and returns under package abi's convention
//	layout.go     the order of blocks
//	assembler.go  labels, constants, traps and the metadata of abi.Code
//	link.go       the sizes of jumps, and the final bytes
//
// Start with Generator.Run.
package backend
