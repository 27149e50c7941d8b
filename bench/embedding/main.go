package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

// A sample is short, so that some escape whatever else the machine is doing.
const sampleTime = 2 * time.Millisecond

func main() {
	rounds := flag.Int("rounds", 100, "how many samples to take the minimum of")
	only := flag.String("only", "", "time the workloads that match this `regexp`")
	names := flag.String("engines", "wrun,wazero,wazy,wasmtime", "the engines; ratios are to the first")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.Parse()
	pattern := must(regexp.Compile(*only))
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	scratch := must(os.MkdirTemp("", "wrun-embedding"))
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()

	var chosen []engine
	for name := range strings.SplitSeq(*names, ",") {
		if engines[name] == nil {
			log.Fatalf("there is no engine %q", name)
		}
		chosen = append(chosen, engines[name](ctx))
	}
	fmt.Printf("| | %s |\n|%s\n", strings.ReplaceAll(*names, ",", " | "), strings.Repeat("---|", len(chosen)+1))
	for _, w := range append(workloads(scratch), mechanisms()...) {
		if pattern.MatchString(w.name) {
			fmt.Printf("| %s | %s |\n", w.name, strings.Join(compare(w, chosen, *rounds), " | "))
		}
	}
}

// compare lets the engines take turns, and returns a cell of the table for each.
func compare(w workload, engines []engine, rounds int) (cells []string) {
	operations, counts := make([]operation, len(engines)), make([]int, len(engines))
	for i, e := range engines {
		if operations[i] = w.prepare(e); operations[i] == nil {
			continue
		}
		operations[i](1)
		for counts[i] = 1; timeOf(operations[i], counts[i]) < sampleTime; {
			counts[i] *= 2
		}
	}
	best := slices.Repeat([]float64{math.Inf(1)}, len(engines))
	for range rounds {
		for i, op := range operations {
			if op != nil {
				best[i] = min(best[i], float64(timeOf(op, counts[i]))/float64(counts[i]*w.steps))
			}
		}
	}
	for i, op := range operations {
		if op == nil {
			cells = append(cells, "not supported")
			continue
		}
		cell := formatNanoseconds(best[i])
		if i > 0 && operations[0] != nil {
			cell += fmt.Sprintf(" (%.2fx)", best[i]/best[0])
		}
		cells = append(cells, fmt.Sprintf("%s, %d allocs", cell, allocations(op, counts[i])/(counts[i]*w.steps)))
	}
	return cells
}

func timeOf(op operation, n int) time.Duration {
	start := time.Now()
	op(n)
	return time.Since(start)
}

func allocations(op operation, n int) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	op(n)
	runtime.ReadMemStats(&after)
	return int(after.Mallocs - before.Mallocs)
}

func formatNanoseconds(ns float64) string {
	if ns < 1000 {
		return fmt.Sprintf("%.1f ns", ns)
	}
	return fmt.Sprintf("%.2f µs", ns/1000)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
