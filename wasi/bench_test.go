package wasi

import (
	"io"
	"os"
	"slices"
	"testing"
)

// BenchmarkCalls times the host's side of the calls that I/O-heavy guests make.
func BenchmarkCalls(b *testing.B) {
	r, w, err := os.Pipe()
	check(b, err)
	defer w.Close()
	go io.Copy(io.Discard, r)
	g := newGuest(b, Config{Stdout: w, Mounts: []Mount{Dir("/", makeTree(b))}})
	file, twoBuffers := args{g.open("file", 0, allRights)}, g.vectors(g.buffer(64), g.buffer(64))
	stat := func(path string) args {
		return slices.Concat(args{firstMount, lookupFollow}, g.text(path), args{resultAt})
	}
	for _, c := range []struct {
		name, function string
		args           args
	}{
		{"clock", "clock_time_get", args{clockMonotonic, 0, resultAt}},
		{"write-discard", "fd_write", slices.Concat(args{2}, twoBuffers, args{resultAt})},
		{"write-pipe", "fd_write", slices.Concat(args{1}, twoBuffers, args{resultAt})},
		{"write-file", "fd_pwrite", slices.Concat(file, twoBuffers, args{0, resultAt})},
		{"read-file", "fd_pread", slices.Concat(file, twoBuffers, args{0, resultAt})},
		{"stat", "path_filestat_get", stat("file")},
		{"stat-deep", "path_filestat_get", stat("dir/sub/deep")},
		{"stat-through-link", "path_filestat_get", stat("to-dir/sub/deep")},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			f := lookupFunction(c.function)
			for b.Loop() {
				if result, err := g.system.invoke(g.ctx, f, g.memory, c.args); result != success || err != nil {
					b.Fatal(result, err)
				}
			}
		})
	}
}
