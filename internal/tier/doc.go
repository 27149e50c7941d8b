// Package tier decides what to compile in the background, and in which order. It knows
// functions only by index and size; package engine does the compiling.
//
// Quick code sends a [Report] each time that a function has run about [Quantum] bytes
// of Wasm. A function is due once that adds up to a multiple of its size, and the one
// that has run most for its size goes first. heat.go has these rules, and scheduler.go
// the workers.
package tier
