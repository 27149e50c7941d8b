// Package goguest builds Go programs for WASI, for tests. No module is kept in the repository.
package goguest
