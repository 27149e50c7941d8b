// The json program decodes, sorts and encodes records through reflection.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/wrun-project/wrun/bench/wide/go/internal/workload"
)

type record struct {
	ID     int
	Name   string
	Score  float64
	Tags   []string
	Counts map[string]int
}

func main() {
	input := workload.Input()
	for range workload.Rounds() {
		var records []record
		workload.Check(json.Unmarshal(input, &records))
		slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.Name, b.Name) })
		fmt.Println(crc32.ChecksumIEEE(workload.Must(json.Marshal(records))))
	}
}
