// Package wasm decodes and validates WebAssembly binaries: all of WebAssembly 3.0,
// legacy exceptions, threads, wide arithmetic and custom page sizes.
//
// Start at [Decode], which returns a valid [Module] or an [*Error]. Function bodies
// stay in their binary form, and a [Reader] walks them one [Instr] at a time.
//
// One table (opcode_table.go) gives each instruction's name, encoding, immediates,
// signature and effects. It drives the reader, the encoder and the validator, so an
// instruction with a fixed signature needs a constant and a row, and nothing else.
//
//	types.go, registry.go, subtype.go   types, and their identity across modules
//	header.go, decode*.go               the binary format
//	validate.go, validate_bodies.go     the module's rules, and the parallel driver
//	check*.go                           typing of instructions
//	limits.go                           what is refused as too large
package wasm
