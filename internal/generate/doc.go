// Package generate makes random modules for differential testing. Start at [New].
//
// Every module is valid, terminates, and has one outcome on all correct engines:
//
//   - Loops are counted, or spend a budget on each back edge. Calls go to functions
//     that were generated earlier, or spend a budget too.
//   - Floats whose NaN bits are unspecified have types of their own, and are
//     canonicalized wherever their bits would show.
//   - Relaxed SIMD gets only operands for which its result is determined.
//
// A module exports functions of type (i32 i32 i64) -> i64, which return a hash of
// what they computed, and its memories. It may import [Provider]'s exports, and host
// functions from "host" whose names spell their types, as in "iIf:F".
//
// A module is a tree of text templates. Whatever keeps the promises above is fixed
// text and never a subtree, so [Module.Shrink] keeps them too.
//
//	node.go, template.go        the tree, and the notation in which it is built
//	random.go, constants.go     choices and edge values
//	module.go, function.go      declarations and function bodies
//	expression.go, statement.go the weighted grammar
//	operators.go, idioms.go     wasm's opcode table, and shapes that optimizers look for
//	control.go, dispatch.go     blocks, loops, branches, and Go's dispatch loop
//	checks.go                   code that is right only where a condition holds
//	proofs.go                   code that is safe only because an earlier load did not trap
//	words.go, views.go          integers made of bytes, and two looks at one value
//	call.go, table.go, memory.go, exception.go, object.go
//	sample.go                   mutated copies of functions from real programs
//	shrink.go                   making a failing module small
//	scale.go                    huge regular functions, for measuring the compiler
package generate
