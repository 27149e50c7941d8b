// Package spectests runs .wast scripts, the form in which the WebAssembly
// specification's tests are written, on package jit's public API. It serves both
// "wrun wast" and this package's tests. Start at [Runner].
//
// The tests read the suite from $WRUN_SPEC_DIR, or else from ../shared/spec beside
// the repository. It is github.com/WebAssembly/testsuite at commit 193e551.
// Without it they skip, unless $CI is set.
//
//	runner.go       running a script, and counting its commands
//	commands.go     modules, instances and actions
//	assertions.go   what each assertion accepts
//	values.go       arguments and result patterns
//	host.go         the spectest module
//	features.go     scripts that were written for an older WebAssembly
package spectests
