package wasi

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// A guest calls WASI as a module would, with a Go slice for its memory.
type guest struct {
	t      testing.TB
	ctx    context.Context
	system *System
	memory []byte
	free   uint64
}

const (
	firstMount = 3
	resultAt   = 0 // where calls put their results
	readRights = uint64(fileRights|directoryRights) &^ uint64(rightWrite)
	allRights  = uint64(fileRights | directoryRights)
)

func newGuest(t testing.TB, config Config) *guest {
	t.Helper()
	system, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { system.Close() })
	return &guest{t: t, ctx: t.Context(), system: system, memory: make([]byte, 4<<20), free: 256}
}

func lookupFunction(name string) *function {
	functions := preview1()
	return &functions[slices.IndexFunc(functions, func(f function) bool { return f.name == name })]
}

// args is a call's Wasm arguments, in which a path or a list of vectors is two.
type args = []uint64

func (g *guest) try(name string, parts ...args) (errno, error) {
	return g.system.invoke(g.ctx, lookupFunction(name), g.memory, slices.Concat(parts...))
}

func (g *guest) call(name string, parts ...args) errno {
	g.t.Helper()
	result, err := g.try(name, parts...)
	if err != nil {
		g.t.Fatalf("%s stopped the guest: %v", name, err)
	}
	return result
}

func (g *guest) want(want errno, name string, parts ...args) {
	g.t.Helper()
	if got := g.call(name, parts...); got != want {
		g.t.Fatalf("%s = %v, want %v", name, got, want)
	}
}

func (g *guest) must(name string, parts ...args) {
	g.t.Helper()
	g.want(success, name, parts...)
}

func (g *guest) result32() uint64 { return uint64(le.Uint32(g.memory[resultAt:])) }
func (g *guest) result64() uint64 { return le.Uint64(g.memory[resultAt:]) }

// text places s in memory.
func (g *guest) text(s string) args {
	at := g.free
	g.free += uint64(copy(g.memory[at:], s))
	return args{at, uint64(len(s))}
}

func (g *guest) buffer(size int) args { return g.text(string(make([]byte, size))) }

func (g *guest) vectors(buffers ...args) args {
	var list []byte
	for _, b := range buffers {
		list = le.AppendUint32(le.AppendUint32(list, uint32(b[0])), uint32(b[1]))
	}
	return args{g.text(string(list))[0], uint64(len(buffers))}
}

func (g *guest) contents(b args, n uint64) string { return string(g.memory[b[0]:][:n]) }

func (g *guest) tryOpen(dir uint64, path string, oflags, rights uint64) (uint64, errno) {
	result := g.call("path_open", args{dir, lookupFollow}, g.text(path), args{oflags, rights, allRights, 0, resultAt})
	return g.result32(), result
}

func (g *guest) open(path string, oflags, rights uint64) uint64 {
	g.t.Helper()
	fd, result := g.tryOpen(firstMount, path, oflags, rights)
	if result != success {
		g.t.Fatalf("opening %s: %v", path, result)
	}
	return fd
}

func (g *guest) read(fd uint64, size int) string {
	g.t.Helper()
	b := g.buffer(size)
	g.must("fd_read", args{fd}, g.vectors(b), args{resultAt})
	return g.contents(b, g.result32())
}

func (g *guest) write(fd uint64, s string) {
	g.t.Helper()
	g.must("fd_write", args{fd}, g.vectors(g.text(s)), args{resultAt})
	equal(g.t, g.result32(), uint64(len(s)))
}

func (g *guest) stat(path string, lookup uint64) (filestat, errno) {
	result := g.call("path_filestat_get", args{firstMount, lookup}, g.text(path), args{resultAt})
	field := func(i int) uint64 { return le.Uint64(g.memory[resultAt+8*i:]) }
	return filestat{inode: field(1), kind: filetype(field(2)), size: field(4), accessed: field(5), modified: field(6)}, result
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// makeTree returns a folder to mount. Beside it is a file "secret" and a folder "outside".
func makeTree(t testing.TB) string {
	top := t.TempDir()
	for name, content := range map[string]string{
		"secret": "hidden", "outside/secret": "hidden", "mount/file": "0123456789", "mount/dir/sub/deep": "deep",
	} {
		path := filepath.Join(top, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(content), 0o644))
	}
	for link, target := range map[string]string{
		"to-file": "file", "to-dir": "dir", "dir/back": "../file", "loop": "loop",
		"up": "..", "to-secret": "../secret", "to-outside": "../outside", "absolute": filepath.Join(top, "outside"),
	} {
		check(t, os.Symlink(target, filepath.Join(top, "mount", link)))
	}
	return filepath.Join(top, "mount")
}
