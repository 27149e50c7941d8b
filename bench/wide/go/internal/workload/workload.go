// Package workload is what the Go programs share. Each takes a number of rounds and prints its results.
package workload

import (
	"io"
	"log"
	"os"
	"strconv"
)

// Rounds is the program's one argument.
func Rounds() int {
	if len(os.Args) != 2 {
		log.Fatal("want a number of rounds")
	}
	return Must(strconv.Atoi(os.Args[1]))
}

// Input is all of standard input.
func Input() []byte { return Must(io.ReadAll(os.Stdin)) }

// Must ends the program if err is set.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check ends the program if err is set.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
