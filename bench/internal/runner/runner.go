// Package runner is the side of the benchmark that runs inside each engine's process.
//
// A runner is invoked as
//
//	runner MODULE [HOST::GUEST...] -- ARG...
//
// It gives the guest its own standard streams, and afterwards writes one line to descriptor 3:
// compile time and run time in nanoseconds, then peak resident memory in KiB.
package runner

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// A Mount grants the guest a host folder.
type Mount struct{ Host, Guest string }

// A Job is one run of one module.
type Job struct {
	Binary []byte
	Mounts []Mount
	Args   []string // the program's name comes first
}

// An Engine compiles the job's module. The function it returns instantiates and runs it,
// and fails unless the guest exits with status 0.
type Engine func(Job) (run func() error, err error)

// Main times engine on the job that the command line describes.
func Main(engine Engine) {
	if err := measure(engine); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func measure(engine Engine) error {
	job, err := readJob(os.Args[1:])
	if err != nil {
		return err
	}
	start := time.Now()
	run, err := engine(job)
	if err != nil {
		return err
	}
	compiled := time.Now()
	if err := run(); err != nil {
		return err
	}
	finished := time.Now()
	peak, err := peakKiB()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(os.NewFile(3, "report"), int64(compiled.Sub(start)), int64(finished.Sub(compiled)), peak)
	return err
}

func readJob(args []string) (job Job, err error) {
	separator := slices.Index(args, "--")
	if separator < 1 {
		return job, fmt.Errorf("want MODULE [HOST::GUEST...] -- [ARG...], found %q", args)
	}
	for _, mount := range args[1:separator] {
		host, guest, _ := strings.Cut(mount, "::")
		job.Mounts = append(job.Mounts, Mount{host, guest})
	}
	job.Args = args[separator+1:]
	job.Binary, err = os.ReadFile(args[0])
	return job, err
}

// peakKiB avoids getrusage, whose figure starts at the parent's size when a process is spawned.
func peakKiB() (peak int64, err error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, field, _ := bytes.Cut(status, []byte("VmHWM:"))
	_, err = fmt.Sscan(string(field), &peak)
	return peak, err
}
