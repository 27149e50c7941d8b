// The regexp program searches and rewrites a text with regular expressions.
package main

import (
	"fmt"
	"regexp"

	"github.com/wrun-project/wrun/bench/wide/go/internal/workload"
)

func main() {
	text := workload.Input()[:1<<17]
	for range workload.Rounds() {
		for _, pattern := range []string{`(\w+)@(\w+)\.org`, `(?i)\b(sta|tre)\w*`, `(\d+)\.\d+`} {
			fmt.Println(len(regexp.MustCompile(pattern).ReplaceAll(text, []byte("<$1>"))))
		}
	}
}
