package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/wrun-project/wrun/bench/internal/record"
)

type metric int

const (
	compileTime metric = iota
	runTime
	processTime
	peakMemory
	metricCount
)

// A sample holds times in milliseconds and memory in MiB.
type sample [metricCount]float64

// An outcome is the minimum of each metric over the rounds, or the reason there is none.
type outcome struct {
	best sample
	err  error
}

type results struct {
	programs []program
	engines  []engine
	outcomes [][]outcome // by program, then engine
}

// A run is one line of the -json file. It has either figures or an error.
type run struct {
	Set     string  `json:"set"`
	Startup bool    `json:"startup"`
	Program string  `json:"program"`
	Engine  string  `json:"engine"`
	Round   int     `json:"round"`
	Compile float64 `json:"compile_ms,omitzero"`
	Run     float64 `json:"run_ms,omitzero"`
	Process float64 `json:"process_ms,omitzero"`
	Peak    float64 `json:"peak_mib,omitzero"`
	Error   string  `json:"error,omitzero"`
}

// measureAll interleaves the engines and rotates their order, so that the machine's noise falls on all alike.
func measureAll(programs []program, engines []engine, o options) (results, error) {
	r := results{programs: programs, engines: engines}
	for range programs {
		r.outcomes = append(r.outcomes, make([]outcome, len(engines)))
	}
	for round := range o.rounds {
		for i, p := range programs {
			fmt.Fprintf(os.Stderr, "round %d of %d: %s\n", round+1, o.rounds, p)
			for turn := range engines {
				j := (turn + round) % len(engines)
				if r.outcomes[i][j].err != nil {
					continue
				}
				s, err := measure(p, engines[j], o)
				r.outcomes[i][j].record(s, err)
				this := run{o.set, o.startup, p.Name, engines[j].name, round + 1, s[compileTime], s[runTime], s[processTime], s[peakMemory], ""}
				if err != nil {
					this.Error = err.Error()
				}
				if err := record.Append(o.json, this); err != nil {
					return r, err
				}
			}
		}
	}
	return r, nil
}

func (out *outcome) record(s sample, err error) {
	out.err = err
	for m, value := range s {
		if out.best[m] == 0 || value < out.best[m] {
			out.best[m] = value
		}
	}
}

// measure runs p once in a process of its own and checks what it prints.
func measure(p program, e engine, o options) (sample, error) {
	scratch, err := os.MkdirTemp("", "wrun-bench")
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(scratch)
	// Files rather than pipes: node:wasi passes a full pipe's EAGAIN on to Go guests.
	var files [3]*os.File
	for i, name := range []string{"stdout", "stderr", "report"} {
		if files[i], err = os.Create(filepath.Join(scratch, name)); err != nil {
			return sample{}, err
		}
		defer files[i].Close()
	}
	elapsed, runErr := execute(p, e, o, files)
	var written [3][]byte
	for i, f := range files {
		if written[i], err = os.ReadFile(f.Name()); err != nil {
			return sample{}, err
		}
	}
	stdout, stderr, report := written[0], written[1], written[2]
	if runErr != nil {
		return sample{}, fmt.Errorf("%w: %.200q", runErr, strings.Join(strings.Fields(string(stderr)), " "))
	}
	if got := checksum(stdout); got != p.StdoutSHA256 {
		return sample{}, fmt.Errorf("wrong output: its SHA-256 is %s, want %s", got, p.StdoutSHA256)
	}
	var compileNanos, runNanos, peakKiB float64
	if _, err := fmt.Fscan(bytes.NewReader(report), &compileNanos, &runNanos, &peakKiB); err != nil {
		return sample{}, fmt.Errorf("the runner's report: %w", err)
	}
	return sample{compileNanos / 1e6, runNanos / 1e6, elapsed.Seconds() * 1e3, peakKiB / 1024}, nil
}

// execute runs the process with outputs as its descriptors 1 to 3.
func execute(p program, e engine, o options, outputs [3]*os.File) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(context.Background(), o.timeout)
	defer cancel()
	argv := append(e.command(o), p.runnerArgs(o.corpus)...)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), e.env...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = outputs[0], outputs[1], outputs[2:]
	if p.Stdin != "" {
		stdin, err := os.Open(p.input(o.corpus, p.Stdin))
		if err != nil {
			return 0, err
		}
		defer stdin.Close()
		cmd.Stdin = stdin
	}
	start := time.Now()
	err := cmd.Run()
	if ctx.Err() != nil {
		return 0, fmt.Errorf("still running after %v", o.timeout)
	}
	return time.Since(start), err
}
