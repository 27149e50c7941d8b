//go:build linux || darwin

package wasi

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestThreadsDoNotInterleaveTheirWrites(t *testing.T) {
	const pieces, piece, rounds = 200, 512, 20
	dir := t.TempDir()
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", dir)}})
	fd := g.open("log", openCreate, allRights)
	var threads sync.WaitGroup
	for i, letter := range []string{"a", "b", "c"} {
		vectors := g.vectors(slices.Repeat([]args{g.text(strings.Repeat(letter, piece))}, pieces)...)
		threads.Go(func() {
			for range rounds {
				if result, err := g.try("fd_write", args{fd}, vectors, args{uint64(4 * i)}); result != success || err != nil {
					t.Errorf("fd_write = %v, %v", result, err)
				}
			}
		})
	}
	threads.Wait()
	log, err := os.ReadFile(filepath.Join(dir, "log"))
	check(t, err)
	equal(t, len(log), 3*rounds*pieces*piece)
	for write := range slices.Chunk(log, pieces*piece) {
		equal(t, bytes.Count(write, write[:1]), len(write))
	}
}

func TestFilesPast4GiB(t *testing.T) {
	g := newGuest(t, Config{Mounts: []Mount{Dir("/", t.TempDir())}})
	g.must("fd_pwrite", args{g.open("sparse", openCreate, allRights)}, g.vectors(g.text("x")), args{1 << 32, resultAt})
	fd := g.open("sparse", 0, readRights)
	g.must("fd_seek", args{fd, 1 << 32, 0, resultAt})
	equal(t, g.read(fd, 2), "x")
}
