package main

import (
	"context"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/wrun-project/wrun/bench/internal/record"
)

// A sample is short, so that some escape whatever else the machine is doing.
const sampleTime = 2 * time.Millisecond

func main() {
	rounds := flag.Int("rounds", 100, "how many samples to take the minimum of")
	only := flag.String("only", "", "time the workloads that match this `regexp`")
	names := flag.String("engines", "wrun,wazero,wazy,wasmtime", "the engines, or paths to their commands; ratios are to the first")
	steps := flag.Int("steps", 2000, "how many WASI calls a guest makes")
	results := flag.String("json", "", record.Usage)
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

	engineNames := strings.Split(*names, ",")
	var chosen []engine
	for _, name := range engineNames {
		if engines[name] != nil {
			chosen = append(chosen, engines[name](ctx))
		} else {
			chosen = append(chosen, commandLine(must(exec.LookPath(name))))
		}
	}
	fmt.Printf("| | %s |\n|%s\n", strings.Join(engineNames, " | "), strings.Repeat("---|", len(chosen)+1))
	for _, w := range append(workloads(scratch, *steps), mechanisms()...) {
		if !pattern.MatchString(w.name) {
			continue
		}
		row := compare(w, chosen, *rounds)
		fmt.Printf("| %s |", w.name)
		for i, r := range row {
			fmt.Printf(" %s |", cell(row, i))
			if r.Workload, r.Engine = w.name, engineNames[i]; r.Nanoseconds != 0 {
				check(record.Append(*results, r))
			}
		}
		fmt.Println()
	}
}

// A result is the cost of one step, or zero if the engine lacks the feature.
type result struct {
	Workload    string  `json:"workload"`
	Engine      string  `json:"engine"`
	Nanoseconds float64 `json:"ns"`
	Allocations int     `json:"allocs"`
}

// compare lets the engines take turns, and returns the figures of each.
func compare(w workload, engines []engine, rounds int) []result {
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
	row := make([]result, len(engines))
	for i, op := range operations {
		if op != nil {
			row[i] = result{Nanoseconds: best[i], Allocations: allocations(op, counts[i]) / (counts[i] * w.steps)}
		}
	}
	return row
}

func cell(row []result, i int) string {
	if row[i].Nanoseconds == 0 {
		return "not supported"
	}
	text := formatNanoseconds(row[i].Nanoseconds)
	if i > 0 && row[0].Nanoseconds != 0 {
		text += fmt.Sprintf(" (%.2fx)", row[i].Nanoseconds/row[0].Nanoseconds)
	}
	return fmt.Sprintf("%s, %d allocs", text, row[i].Allocations)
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
