module github.com/wrun-project/wrun

go 1.26.5

require (
	github.com/google/pprof v0.0.0-20261207092506-5fc685c84086
	github.com/klauspost/cpuid/v2 v2.4.2
	github.com/tetratelabs/wazero v1.12.0
	golang.org/x/arch v0.34.0
	golang.org/x/sys v0.51.0
	golang.org/x/term v0.49.0
)
