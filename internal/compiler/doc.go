// Package compiler runs the pipeline that turns one Wasm function into machine code.
//
// Start at [Compiler.Function]. target.go picks the back end and the processor's
// features, and limits.go says what becomes of very large functions.
package compiler
