// A reactor with the start-up work and the allocation that are usual in a plugin.
package main

import (
	"encoding/json"
	"fmt"
)

var calls int32

//go:wasmexport next
func next(n int32) int32 {
	calls++
	var parsed struct{ N int32 }
	if err := json.Unmarshal(fmt.Appendf(nil, `{"N": %d}`, n), &parsed); err != nil {
		panic(err)
	}
	return parsed.N + calls
}

func main() {}
