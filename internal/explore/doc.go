// Package explore shows what the compiler makes of a function: its Wasm, its SSA after
// each pass and its machine code. Start at [New].
//
//	explore.go   compiles a function and records each stage as lines
//	machine.go   disassembles the code, and notes where each instruction came from
//	text.go      prints the stages one after another
//	html.go      writes them side by side, with page.css and page.js
package explore
