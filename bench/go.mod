module github.com/wrun-project/wrun/bench

go 1.26.5

replace github.com/wrun-project/wrun => ..

require (
	github.com/bytecodealliance/wasmtime-go/v44 v44.0.0
	github.com/samyfodil/wazy v0.8.0
	github.com/tetratelabs/wazero v1.12.0
	github.com/wrun-project/wrun v0.0.0-00010101000000-000000000000
)

require (
	github.com/klauspost/cpuid/v2 v2.4.2 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/term v0.49.0 // indirect
)
