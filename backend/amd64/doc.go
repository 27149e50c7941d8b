// Package amd64 selects and encodes x86-64 instructions. It builds on every host.
//
// A machine instruction is a form, which says how operands are arranged, and an
// encoding, which says which opcode it is (forms.go, encoding.go). So most operations
// are a row of a table in a select_*.go file. The few that need a branch or a fixed
// sequence have a form of their own, in macros.go.
//
// Two-address instructions are selected with three. The encoder adds a move if the
// allocator did not give the result the first operand's register.
//
// SIMD starts at vector_table.go, which has a row for each Wasm instruction, and at
// select_vector.go. The other vector_*.go files hold the longer sequences.
//
// Code needs x86-64-v2, and uses AVX, FMA, BMI, LZCNT and AVX-512 where Features allows.
package amd64
