// Package difftest runs generated modules on wrun and on a reference engine, and
// shrinks those on which the two differ. Start at [Hunt].
//
// The tests compare with wazero's interpreter and, for the features that wazero
// lacks, with wrun itself with every mechanism off. The command bench/difftest
// compares with Wasmtime and V8. For a longer run:
//
//	go test ./internal/difftest -run Wazero -v -first 1000 -seeds 200000 -timeout 0
//	go test ./internal/difftest -run Itself -v -without simd,gc -configs baseline -size 1000
//	go test ./internal/difftest -fuzz FuzzWazero
//
// Each worker runs every module in the default configuration, and in one of the other
// tiers, modes and CPUs in turn. This gives half an hour to each reference, with both back
// ends and with mutated functions of real programs:
//
//	GOARCH=arm64 go test -c -o /tmp/arm64.test ./internal/difftest
//	go test ./internal/difftest -run Against -v -timeout 0 -for 30m -seeds 1000000000 -hang 2m \
//		-corpus '/path/to/*.wasm' -worker= -worker 'qemu-aarch64 /tmp/arm64.test'
//
// A failure is printed as a .wast script with the reference's results. Once it is
// fixed, keep the script in testdata, where every configuration runs it.
//
//	job.go       what is done with a module, and what is observed
//	host.go      the host functions that modules import
//	wrun.go      the table of wrun's configurations
//	process.go   engines in another process, whose crashes and hangs are outcomes
//	hunt.go      seeds, comparison and shrinking
//	flags.go     the command line that the tests and bench/difftest share
package difftest
