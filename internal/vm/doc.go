// Package vm instantiates compiled modules and serves their running code. Package
// jit is its public face.
//
// Start at instantiate.go, which builds an [Instance], and call.go, which runs it.
//
//	store.go              the group that linked instances form: its lock, and what it frees when
//	reach.go              the search for closed members that no reference leads to
//	reservation.go        how a goroutine that keeps calling takes that lock cheaply
//	serve.go, request.go  what happens when guest code leaves
//	steps.go              long fills and copies, in pieces between which they can be stopped
//	tiers.go              the requests for code, and the FuncRefs that follow it
//	data.go               active data, and the image that spares instances the copying of it
//	exception.go, wait.go throwing; atomic wait and notify
//	memory.go, table.go, global.go, func.go   the things that can be imported
//	value.go, convert.go  values as Go holds them, and their passage to and from words
//	object.go, const.go   allocation and the collector's roots; constant expressions
//	portable.go           polls, and memories that move where address space is short
//	sample.go             stacks for a profiler
//	snapshot.go           copies of an instance
//
// Native memory never holds a Go pointer that matters to Go's collector. Where it has
// the address of a Go object, such as a table's elements, the store keeps that alive.
package vm
