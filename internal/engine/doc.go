// Package engine turns a validated module into placed machine code, and answers
// questions about that code: where a function starts, and what a stack holds.
//
// Start at [Compile]. Every code address that leaves the package comes from a method
// in module.go or lazy.go.
//
//	compile.go   what is compiled before the module runs
//	lazy.go      what is compiled while it runs
//	place.go     writing code, with its calls bound
//	link.go      stubs and constant tables, and what changes when a function is optimized
//	chunk.go     the memory that holds code
//	frames.go    walking stacks; trace.go describes them, and source.go reads DWARF
//	unwind.go    finding exception handlers
//	sample.go    stacks for a profiler
//	platform.go  substitutes for what the process cannot do
//
// Except under TierOptimized, each function has a stub, which leads to its best code so
// far or else compiles it. Optimized code is final: whatever can be pointed straight at
// it is. No code is freed before its module, so an old address always works.
package engine
