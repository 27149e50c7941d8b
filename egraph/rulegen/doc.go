// Rulegen compiles egraph/rules/*.rules to Go. Run it with go generate ./egraph.
//
// Each rule becomes a method that searches the forms of its operands for the pattern, and
// returns the result or zero. Each op gets a function that tries its rules in order, once
// the operands' shapes show that they may match.
package main
