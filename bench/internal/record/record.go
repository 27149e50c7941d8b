// Package record keeps the benchmarks' results for other programs to read.
package record

import (
	"cmp"
	"encoding/json"
	"os"
)

// Usage describes the flag that names the file.
const Usage = "also append each result to this `file`, as a line of JSON"

// Append adds a result to a file as one line of JSON. Without a path it does nothing.
func Append[T any](path string, result T) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(json.NewEncoder(file).Encode(result), file.Close())
}
