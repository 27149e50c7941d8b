// Package arm64 selects and encodes instructions for ARMv8.0, with LSE atomics and dot
// products where the processor has them. It builds on every host.
//
// Selection writes finished instruction words, and the encoder mostly adds registers:
//
//	target.go              registers and features
//	words.go, immediates.go  the instruction words, and which constants fit in them
//	probes.go              which stores are known to be in bounds
//	bases.go               sums of a base and an index that several accesses share
//	select*.go             SSA to forms, by family; vector_ops.go is the table for SIMD
//	forms.go               the forms, and where their encoding starts
//	access.go              addressing modes, pairs, probes and atomics
//	moves.go, control.go   copies and constants; frames, calls and branches
//
// # Frames
//
// The stack pointer is a multiple of 16. A function that calls or needs slots keeps the
// link register in the top word of its frame. Any other has no frame at all.
//
// # Stores
//
// The architecture lets a store that straddles the end of a memory write its first bytes
// before it faults. A load of the same bytes therefore precedes every such store that is
// not known to be in bounds, and takes the fault in its place.
package arm64
