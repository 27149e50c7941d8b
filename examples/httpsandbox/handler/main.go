//go:build wasip1

// Command handler greets whoever a request names, and misbehaves when asked to.
package main

import (
	"encoding/json"
	"fmt"
	"os"
)

var requests int

//go:wasmexport handle
func handle() (status int32) {
	requests++
	var request struct{ Name, Misbehave string }
	if err := json.NewDecoder(os.Stdin).Decode(&request); err != nil {
		fmt.Println(err)
		return 400
	}
	for request.Misbehave == "spin" {
	}
	for hoard := [][]byte{}; request.Misbehave == "hoard"; {
		hoard = append(hoard, make([]byte, 8<<20))
	}
	fmt.Printf("Hello, %s! This instance has served %d request.\n", request.Name, requests)
	return 200
}

func main() {}
