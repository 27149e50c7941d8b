//go:build wasip1

// Command wordcount is a plugin that keeps a running count of words.
package main

import (
	"bytes"
	"fmt"
	"unsafe"
)

var (
	line  []byte
	words int
)

//go:wasmimport host emit
func emit(line string)

//go:wasmexport reserve
func reserve(size uint32) *byte {
	line = make([]byte, size)
	return unsafe.SliceData(line)
}

//go:wasmexport handle
func handle(address *byte, size uint32) {
	text := unsafe.Slice(address, size)
	words += len(bytes.Fields(text))
	emit(fmt.Sprintf("%4d %s", words, text))
}

func main() {}
