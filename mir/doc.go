// Package mir is machine code before registers: one instruction type for every
// ISA, whose operands carry constraints. Instruction selection writes a Func, the
// register allocator fills in registers and adds Edits, and an encoder reads it.
//
// A Func is in SSA form, and shares its control-flow graph with the ssa.Func that
// it came from. Condition flags never live between two instructions: a comparison
// and its user are one instruction, so an Edit may go anywhere.
package mir
