package main

import (
	"fmt"
	"io"
	"math"
	"strings"
)

var metricTitles = [metricCount]string{
	compileTime: "Compile time, ms",
	runTime:     "Run time, ms",
	processTime: "Whole-process time, ms",
	peakMemory:  "Peak memory, MiB",
}

func (r results) print(w io.Writer) {
	fmt.Fprintf(w, "Each figure is the minimum over the rounds. A ratio above 1 means that %s needs less.\n", r.engines[0])
	for m := range metricCount {
		r.printTable(w, m)
	}
	heading := "\n### Failures\n\n"
	for i, p := range r.programs {
		for j, e := range r.engines {
			if err := r.outcomes[i][j].err; err != nil {
				fmt.Fprintf(w, "%s- %s on %s: %v\n", heading, p, e, err)
				heading = ""
			}
		}
	}
}

func (r results) printTable(w io.Writer, m metric) {
	fmt.Fprintf(w, "\n### %s\n\n", metricTitles[m])
	printRow(w, "Program", r.engines, engine.String)
	fmt.Fprintf(w, "|---|%s\n", strings.Repeat("--:|", len(r.engines)))
	columns := make([]int, len(r.engines))
	for j := range columns {
		columns[j] = j
	}
	for i, p := range r.programs {
		printRow(w, p.Name, columns, func(j int) string { return r.cell(i, j, m) })
	}
	printRow(w, "**Geometric mean**", columns, func(j int) string { return r.mean(j, m) })
}

func printRow[T any](w io.Writer, label string, columns []T, cell func(T) string) {
	fmt.Fprintf(w, "| %s |", label)
	for _, column := range columns {
		fmt.Fprintf(w, " %s |", cell(column))
	}
	fmt.Fprintln(w)
}

// ratio compares engine j with the baseline on program i, if both ran it.
func (r results) ratio(i, j int, m metric) (float64, bool) {
	base, other := r.outcomes[i][0], r.outcomes[i][j]
	return other.best[m] / base.best[m], base.err == nil && other.err == nil
}

func (r results) cell(i, j int, m metric) string {
	out := r.outcomes[i][j]
	if out.err != nil {
		return "cannot run"
	}
	if ratio, ok := r.ratio(i, j, m); ok && j > 0 {
		return fmt.Sprintf("%.1f (%.2fx)", out.best[m], ratio)
	}
	return fmt.Sprintf("%.1f", out.best[m])
}

// mean is the geometric mean of engine j's ratios; it says so when programs are left out.
func (r results) mean(j int, m metric) string {
	var logSum float64
	count := 0
	for i := range r.programs {
		if ratio, ok := r.ratio(i, j, m); ok {
			logSum += math.Log(ratio)
			count++
		}
	}
	if count == 0 {
		return "none"
	}
	text := fmt.Sprintf("**%.2fx**", math.Exp(logSum/float64(count)))
	if count < len(r.programs) {
		text += fmt.Sprintf(" (%d of %d)", count, len(r.programs))
	}
	return text
}
