// Package testkit holds what the tests of several packages share: expected text
// (golden.go), the spec suite and real modules (inputs.go), and [Must].
package testkit
