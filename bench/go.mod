module github.com/wrun-project/wrun/bench

go 1.26.0

replace github.com/wrun-project/wrun => ..

require (
	github.com/bytecodealliance/wasmtime-go/v44 v44.0.0 // indirect
	github.com/samyfodil/wazy v0.8.0 // indirect
	github.com/tetratelabs/wazero v1.12.0 // indirect
	golang.org/x/sys v0.44.0 // indirect
)
