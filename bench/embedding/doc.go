// Command embedding times what a host pays around a guest's code: calls in both directions,
// instantiation, snapshots and WASI I/O, on wrun, wazero, wazy and Wasmtime in one process.
//
//	go run ./embedding [-rounds N] [-only REGEXP] [-engines a,b] [-steps N] [-json FILE] [-cpuprofile FILE]
//
// workloads.go says what is timed, and each engine has a file that adapts its API.
// command.go runs an engine's own program instead.
// mechanisms.go adds calls between modules, traps, fuel and parsing text.
package main
