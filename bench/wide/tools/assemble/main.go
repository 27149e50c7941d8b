// Command assemble turns the text module on standard input into a binary on standard output.
// wabt cannot do so for modules that use GC.
package main

import (
	"io"
	"log"
	"os"

	"github.com/wrun-project/wrun/wasm/text"
)

func main() {
	source, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	binary, _, err := text.Compile("stdin", source)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := os.Stdout.Write(binary); err != nil {
		log.Fatal(err)
	}
}
