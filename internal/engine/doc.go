// Package engine turns a validated module into placed machine code, and answers
// questions about that code: where a function starts, and what a stack holds.
//
// Start at [Compile]. Every code address that leaves the package comes from a method
// in module.go. frames.go walks stacks, trace.go describes them, and source.go reads DWARF.
package engine
