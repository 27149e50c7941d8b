// Package ssa is the compiler's intermediate representation. Start with Func and
// Inst, then the table of operations in op.go.
//
// The IR is already at the level of package abi: Wasm's tables, globals, casts
// and checks are loads, stores and TrapIf here, so the optimizer sees all of
// them and a back end knows nothing of Wasm.
//
// A function starts with its locals as variables (GetVar and SetVar) and with no
// phis. The quick tier compiles that form. Promote turns variables into phis for
// the optimizer. Variables that it leaves behind stay in frame slots, so every
// pass accepts both.
//
// The graph may be irreducible. The entry is block 0 and has no predecessors.
//
// Nothing here is safe for concurrent use. A Func is reset and reused, so that
// compiling allocates nothing once its arrays have grown.
package ssa
