// Package disassemble turns the code that the back ends write into text. The decoding
// is golang.org/x/arch's; this package fills its gaps and finds the addresses that
// instructions refer to.
package disassemble
