// Package testkit finds the files that the tests of several packages read: expected
// text (golden.go), and the spec suite and real modules (inputs.go).
package testkit
