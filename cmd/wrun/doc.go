// Wrun runs WebAssembly programs. See "wrun help", or docs/cli.md.
//
// Contributors start at the table of commands in main.go. Each command has a file of its own,
// load.go reads .wasm and .wat files for all of them, and failure.go turns errors into
// messages and exit statuses.
package main
