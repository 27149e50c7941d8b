// Package wasi gives guests WASI preview 1 and wasi-threads. It is built on package jit's public API.
//
// [Run] runs a command, such as a compiled C, Rust or Go program:
//
//	err := wasi.Run(ctx, module, wasi.Config{
//		Args:   []string{"grep", "needle", "/data/haystack.txt"},
//		Stdout: os.Stdout,
//		Mounts: []wasi.Mount{wasi.ReadOnlyDir("/data", "./corpus")},
//	})
//
// To call a module's exports instead, make a [System] with [New] and use [System.Instantiate].
// To link once and instantiate often, link with [Imports] and give each instance
// a System of its own through jit.WithState.
//
// A guest gets no files, environment or network beyond what its [Config] grants, no path leads out of
// a mount, and the end of a call's context interrupts whatever the guest is waiting for.
//
// Contributors start at functions.go, the table of every import:
//
//	imports.go, call.go, trace.go        from a Wasm call to a handler with checked arguments
//	process.go, clock.go, transfer.go,
//	fd.go, path.go, poll.go, socket.go   the handlers
//	descriptor.go, rights.go             the guest's descriptors
//	hostdir.go, fsdir.go, stream.go      what descriptors refer to
//	wait.go                              how a call blocks
//	system.go, threads.go                a guest's lifetime
package wasi
