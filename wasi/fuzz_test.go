//go:build linux || darwin

package wasi

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Random arguments must give errnos: never a panic, and never a change outside the mount.
func FuzzCalls(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		dir := makeTree(t)
		before := fingerprint(t, filepath.Dir(dir), dir)
		g := newGuest(t, Config{Mounts: []Mount{Dir("/", dir), FS("/fs", os.DirFS(dir))}, Deterministic: true, Trace: io.Discard})
		// A busy disk can hold up fsync for longer than the 10 seconds that the fuzzer allows an input.
		const unsynced = ^(rightSync | rightDatasync)
		g.must("fd_fdstat_set_rights", args{firstMount, uint64(directoryRights & unsynced), allRights & uint64(unsynced)})
		g.memory = g.memory[:4096]
		var arrays []args
		for _, path := range strings.Fields(". .. file dir dir/ new up up/secret to-outside to-outside/ ../secret") {
			arrays = append(arrays, g.text(path))
		}
		arrays = append(arrays, g.vectors(g.buffer(9), g.buffer(9)), args{4095, 2}, args{1<<32 - 1, 1<<32 - 1})
		numbers := []uint64{0, 0, 0, 1, 1, 2, 3, 3, 4, 5, 6, 8, 4090, 1<<32 - 1, 1 << 63, 1<<64 - 1}
		random, functions := rand.New(rand.NewPCG(seed, 0)), preview1()
		for range 4000 {
			fn := &functions[random.IntN(len(functions))]
			var slots args
			for _, p := range fn.params {
				switch {
				case p.slots() == 2:
					slots = append(slots, arrays[random.IntN(len(arrays))]...)
				case p.kind == kindDescriptor:
					slots = append(slots, random.Uint64N(8))
				case p.name == "base" || p.name == "inheriting":
					slots = append(slots, readRights|random.Uint64())
				case p.name == "fd" || p.name == "to": // spares the mounts
					slots = append(slots, 5+random.Uint64N(4))
				default:
					slots = append(slots, numbers[random.IntN(len(numbers))])
				}
			}
			if _, err := g.system.invoke(g.ctx, fn, slices.Clone(g.memory), slots); err != nil && fn.name != "proc_raise" {
				t.Fatalf("%s%v stopped the guest: %v", fn.name, slots, err)
			}
		}
		equal(t, fingerprint(t, filepath.Dir(dir), dir), before)
	})
}
