// Package interp runs SSA where machine code cannot run. It is a back end whose target
// is a small machine written in Go.
//
// Start at [Generator.Run], which takes the front end's output with explicit bounds
// checks, and at [Enter], which stands for [native.Thread.Enter].
//
//	inst.go     the machine's instructions
//	select.go   SSA to instructions, merging what would cost a dispatch of its own
//	slots.go    a place in the frame for each value
//	encode.go   the instructions as an abi.Code
//	run.go      the loop, with the commonest operations
//	rare.go     all other operations, through the evaluator of package ssa
//
// The machine keeps package abi's frames on the guest's stack, and leaves for the runtime
// with the same events as machine code does. Traces, exceptions and the collector
// therefore need to know nothing of it.
package interp
