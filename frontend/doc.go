// Package frontend translates valid Wasm functions to SSA, in one pass over their
// bytes. Start with Translator.Function and the loop in translator.go, which the
// table in forms.go drives.
//
// The result has no phis and no unreachable block. Locals, and the values that
// branches carry, are variables; operands are SSA values, which may be used in any
// block that they dominate. That form is the quick tier's input, and ssa.Promoter
// readies it for the optimizer.
//
// Everything that Wasm leaves implicit is spelled out here against package abi:
// bounds, null and type checks, the layout of objects, the values that do not fit in
// registers, the matching of exceptions, and fuel. Where there are no signals,
// so are stack checks and polls (portable.go).
//
// Two optimizations need Wasm's structure and so happen during translation:
// inlining (inline.go, multiply.go) and the threading of Go's dispatch loops (thread.go,
// unwinding.go).
//
// For tiering, count.go makes quick code fill a Profile, guide.go optimizes with one,
// and loop_entry.go moves a running call from the one to the other.
package frontend
