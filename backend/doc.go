// Package backend turns SSA into machine code, with the help of a Target for the ISA.
// It holds what the ISAs share:
//
//	quick*.go     the quick tier: one forward walk that allocates registers as it encodes
//	select.go     the backward walk that selects instructions, and what a Target may ask
//	index.go      what is known of indexes; bytes.go finds byte swaps
//	calls.go      parameters, calls and returns under package abi's convention
//	layout.go     the order of blocks; tails.go repeats short ones
//	switch.go     which cases are compared, and which go through a table
//	assembler.go  labels, constants, traps and the metadata of abi.Code
//	link.go       the sizes of jumps, and the final bytes
//	listing.go    where each part of the code came from
//
// Start with Generator.Run.
package backend
