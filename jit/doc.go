// Package jit compiles WebAssembly modules to machine code and runs them in a sandbox.
//
// [Compile] a module once, [Module.Link] it to its imports once, then
// [Linked.Instantiate] it from any goroutine:
//
//	module, err := jit.Compile(binary)
//	linked, err := module.Link(jit.Imports{"env": {"log": jit.Host2(log)}})
//	instance, err := linked.Instantiate(ctx)
//	defer instance.Close()
//	add, err := jit.Export2[int32, int32, int32](instance, "add")
//	sum, err := add(ctx, 1, 2)
//
// A guest reaches nothing but its imports, stays within its [Limits], and stops
// when the context of the call ends.
//
// # Concurrency and lifetime
//
// Modules, linked modules, snapshots, pools, host functions and memories are safe
// for concurrent use. An instance runs one call at a time: a host function may
// call back in, but another goroutine gets [ErrBusy].
//
// An instance that imports another's function, or any table, unshared memory, or
// global that is mutable or holds a reference, forms a group with its provider. A
// group runs one call at a time, may pass references among its members, and keeps
// whatever an open member can reach. Instances that have only shared memories,
// tags and host functions in common run in parallel.
//
// Close gives memory back at once. Whatever is dropped unclosed is reclaimed by
// Go's collector.
package jit
