// Package heap holds the structs, arrays, exceptions and host references of a group
// of instances, and collects them by copying.
//
// Start at [Heap.Allocate]. collect.go is Cheney's algorithm, which reads the shapes
// that types.go keeps beside each abi.TypeInfo. host.go ties the heap to Go's own:
// boxes let guests hold Go values, and handles let Go hold objects. walk.go finds
// what is reachable without moving it.
//
// A Heap is not safe for concurrent use. The type table is.
package heap
