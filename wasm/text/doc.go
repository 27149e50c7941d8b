// Package text reads and writes the WebAssembly text format: all of WebAssembly
// 3.0, legacy exceptions, threads, wide arithmetic, custom page sizes, and the
// @custom, @name and @metadata.code.branch_hint annotations.
//
// [Compile] turns a .wat file into a binary, which package wasm validates. Its
// [SourceMap] leads from an offset in that binary back to a line and column.
// [Print] goes the other way, and [ParseScript] reads .wast test scripts.
//
// There is no syntax tree. A first pass gives every field its index, so that
// names may be used before they are defined, and a second encodes as it parses.
// Nothing recurses on the input, so nesting up to [MaxNesting] needs no stack.
//
//	lexer.go, strings.go, numbers.go    tokens and literals
//	cursor.go                           what the grammars below share
//	compile.go, names.go                the passes and index spaces: start here
//	types.go, storage.go                types, and those of tables and memories
//	fields.go, segments.go              module fields
//	expr.go, immediates.go              instructions, driven by wasm's opcode table
//	sections.go, annotations.go         the layout of the binary
//	script.go, values.go                .wast scripts
//	print*.go, listing.go               from a module to text
package text
