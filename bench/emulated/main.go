//go:build unix

// Command emulated compares wrun's optimized code with wazero's by two measures that mean
// something under an emulator: its size, and the CPU time of running it.
//
//	emulated CORPUS [NAME...]
//
// CORPUS is the folder into which the benchmark has built the programs.
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/wrun-project/wrun/backend"
	"github.com/wrun-project/wrun/internal/abi"
	"github.com/wrun-project/wrun/internal/engine"
	"github.com/wrun-project/wrun/jit"
	"github.com/wrun-project/wrun/ssa"
	"github.com/wrun-project/wrun/wasi"
)

type program struct {
	Name, Stdin string
	Args        []string
	Mounts      map[string]string `json:"extra_mounts"`
	Checksum    string            `json:"stdout_sha256"`
}

// job is a program with its files.
type job struct {
	args   []string
	mounts map[string]string // by the guest's name
	stdin  io.Reader
	stdout bytes.Buffer
}

// A compiler returns the bytes of machine code for a module, and a function that runs it.
type compiler func(module []byte) (size uint64, run func(*job) error, err error)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: emulated CORPUS [NAME...]")
	}
	corpus, names := os.Args[1], os.Args[2:]
	var programs []program
	manifest, err := os.ReadFile(filepath.Join(corpus, "manifest.json"))
	if err != nil || json.Unmarshal(manifest, &programs) != nil {
		log.Fatalf("%s has no valid manifest.json", corpus)
	}
	fmt.Println("| Program | wrun, KB | wazero, KB | Ratio | wrun, s | wazero, s | Ratio |\n|---|---|---|---|---|---|---|")
	var sizeLogs, timeLogs, count float64
	for _, p := range programs {
		if len(names) > 0 && !slices.Contains(names, p.Name) {
			continue
		}
		size, seconds, err := p.measure(corpus, withWrun)
		if err != nil {
			log.Fatalf("%s on wrun: %v", p.Name, err)
		}
		peerSize, peerSeconds, err := p.measure(corpus, withWazero)
		if err != nil {
			log.Printf("%s on wazero: %.200v", p.Name, err)
			fmt.Printf("| %s | %.0f | fails | | %.2f | fails | |\n", p.Name, size, seconds)
			continue
		}
		fmt.Printf("| %s | %.0f | %.0f | %.2f | %.2f | %.2f | %.2f |\n", p.Name, size, peerSize, peerSize/size, seconds, peerSeconds, peerSeconds/seconds)
		sizeLogs, timeLogs, count = sizeLogs+math.Log(peerSize/size), timeLogs+math.Log(peerSeconds/seconds), count+1
	}
	fmt.Printf("| Geometric mean | | | %.2f | | | %.2f |\n", math.Exp(sizeLogs/count), math.Exp(timeLogs/count))
}

func (p program) measure(corpus string, compile compiler) (kilobytes, seconds float64, err error) {
	inputs := filepath.Join(corpus, "inputs", p.Name)
	module, err := os.ReadFile(filepath.Join(corpus, "modules", p.Name+".wasm"))
	var stdin []byte
	if err == nil && p.Stdin != "" {
		stdin, err = os.ReadFile(filepath.Join(inputs, p.Stdin))
	}
	if err != nil {
		return 0, 0, err
	}
	j := &job{args: append([]string{p.Name}, p.Args...), mounts: map[string]string{"/data": inputs}, stdin: bytes.NewReader(stdin)}
	for guest, host := range p.Mounts {
		j.mounts[guest] = filepath.Join(inputs, host)
	}
	size, run, err := compile(module)
	if err != nil {
		return 0, 0, err
	}
	runtime.GC()
	start := cpuTime()
	if err = run(j); err == nil && fmt.Sprintf("%x", sha256.Sum256(j.stdout.Bytes())) != p.Checksum {
		err = errors.New("wrong output")
	}
	return float64(size) / 1000, (cpuTime() - start).Seconds(), err
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func withWrun(binary []byte) (uint64, func(*job) error, error) {
	var size atomic.Uint64
	module, err := jit.Compile(binary, jit.WithTier(jit.TierOptimized), func(o *engine.Options) {
		o.Compiler.ObserveCode = func(_ *ssa.Func, code *abi.Code, _ *backend.Listing) {
			size.Add(uint64(len(code.Bytes)+abi.CodeAlignment-1) &^ (abi.CodeAlignment - 1))
		}
	})
	return size.Load(), func(j *job) error {
		config := wasi.Config{Args: j.args, Stdin: j.stdin, Stdout: &j.stdout}
		for guest, host := range j.mounts {
			config.Mounts = append(config.Mounts, wasi.Dir(guest, host))
		}
		return wasi.Run(context.Background(), module, config)
	}, err
}

func withWazero(binary []byte) (uint64, func(*job) error, error) {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "wazero")
	if err != nil {
		return 0, nil, err
	}
	defer os.RemoveAll(folder)
	cache, err := wazero.NewCompilationCacheWithDir(folder)
	if err != nil {
		return 0, nil, err
	}
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigCompiler().WithCompilationCache(cache).WithDebugInfoEnabled(false).
		WithCoreFeatures(api.CoreFeaturesV2|experimental.CoreFeaturesExceptionHandling))
	module, err := r.CompileModule(ctx, binary)
	if err != nil {
		return 0, nil, err
	}
	size, err := cachedCodeSize(folder)
	wasi_snapshot_preview1.MustInstantiate(ctx, r)
	return size, func(j *job) error {
		mounts := wazero.NewFSConfig()
		for guest, host := range j.mounts {
			mounts = mounts.WithDirMount(host, guest)
		}
		_, err := r.InstantiateModule(ctx, module, wazero.NewModuleConfig().WithArgs(j.args...).WithFSConfig(mounts).
			WithStdin(j.stdin).WithStdout(&j.stdout).WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader))
		return err
	}, err
}

// cachedCodeSize reads the one entry of wazero's cache. After a magic word, a version and
// an offset for each function, that gives the length of the code.
func cachedCodeSize(folder string) (uint64, error) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*", "*"))
	if len(paths) != 1 {
		return 0, fmt.Errorf("the cache has %d entries", len(paths))
	}
	entry, err := os.ReadFile(paths[0])
	if err != nil {
		return 0, err
	}
	entry = entry[7+int(entry[6]):]
	return binary.LittleEndian.Uint64(entry[4+8*binary.LittleEndian.Uint32(entry):]), nil
}
